//! The `check` command, which reports the errors in a `delegates.toml`.

use std::path::PathBuf;

use il2cpp_delegates_build::Builder;

use crate::output;

/// Report every error in a delegates.toml, without building
#[derive(clap::Args)]
#[command(after_help = "Example:\n  il2cpp-delegates check delegates.toml")]
pub struct Args {
    /// The delegates.toml to check
    file: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    output::report(&Builder::new(&args.file).check()?);
    output::print(&format!("{}: no errors\n", args.file.display()))
}
