//! `check FILE`.

use std::path::PathBuf;

use il2cpp_delegates_build::Builder;

/// Report every error in a delegates.toml, without building
#[derive(clap::Args)]
#[command(after_help = "Example:\n  il2cpp-delegates check delegates.toml")]
pub struct Args {
    /// The declarations
    file: PathBuf,
}

pub fn run(args: &Args) -> anyhow::Result<()> {
    crate::report(&Builder::new(&args.file).check()?);
    crate::print(&format!("{}: no errors\n", args.file.display()))
}
