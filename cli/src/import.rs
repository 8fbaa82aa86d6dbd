//! `import DUMP TYPE...`.

use std::path::PathBuf;

use crate::output;

/// Print the TOML that declares types as a game's dump.cs has them
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The dump.cs that Il2CppDumper wrote
    dump: PathBuf,
    /// Delegates, structs, enums or classes, in any spelling; generic ones with their arguments
    #[arg(required = true, value_name = "TYPE")]
    types: Vec<String>,
}

const EXAMPLES: &str = "\
Examples:
  il2cpp-delegates import dump.cs BeatmapObjectManager.NoteWasCutDelegate > delegates.toml
  il2cpp-delegates import dump.cs \"Action<Scene, LoadSceneMode>\" NoteCutInfo";

pub fn run(args: &Args) -> anyhow::Result<()> {
    let (toml, warnings) = il2cpp_delegates_build::__import(&args.dump, &args.types)?;
    output::report(&warnings);
    output::print(&toml)
}
