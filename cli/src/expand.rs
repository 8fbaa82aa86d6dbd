//! The `expand` command, which prints the generated code.

use std::path::PathBuf;

use il2cpp_delegates_build::Builder;

use crate::output;

/// Print the Rust that a delegates.toml generates
#[derive(clap::Args)]
#[command(after_help = "Example:\n  il2cpp-delegates expand delegates.toml > delegates.rs")]
pub struct Args {
    /// The delegates.toml to generate code from
    file: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    let generated = Builder::new(&args.file).generate()?;
    output::report(generated.warnings());
    output::print(generated.code())
}
