//! The `il2cpp-delegates` command.

mod check;
mod expand;
mod file_kind;
mod import;
mod new;
mod output;
mod qmod;
mod size;

use std::process::ExitCode;

use anstream::eprintln;
use clap::{Parser, Subcommand};

/// Tools for mods that use il2cpp-delegates.
#[derive(Parser)]
#[command(name = "il2cpp-delegates", version, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const AFTER_HELP: &str = "\
Exit codes:
  0  success, perhaps with warnings
  1  the input has errors, cannot be read, or is over its budget
  2  the command line is wrong

`il2cpp-delegates help COMMAND` shows examples.";

#[derive(Subcommand)]
enum Command {
    Check(check::Args),
    Expand(expand::Args),
    Import(import::Args),
    Size(size::Args),
    New(new::Args),
    Qmod(qmod::Args),
}

fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Check(args) => check::run(&args),
        Command::Expand(args) => expand::run(&args),
        Command::Import(args) => import::run(&args),
        Command::Size(args) => size::run(&args),
        Command::New(args) => new::run(&args),
        Command::Qmod(args) => qmod::run(&args),
    };
    let Err(error) = outcome else {
        return ExitCode::SUCCESS;
    };
    match error.downcast_ref() {
        Some(diagnostics) => output::report(diagnostics),
        None => eprintln!("error: {error:#}"),
    }
    ExitCode::FAILURE
}
