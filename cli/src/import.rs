//! The `import` command, which turns types in a dump into declarations.

use std::path::PathBuf;

use crate::output;

/// Print delegates.toml declarations for types in a game's dump.cs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The dump.cs that Il2CppDumper or the il2cpp_dumper crate wrote
    dump: PathBuf,
    /// The delegates, structs, enums or classes to declare, named as in delegates.toml. Give a
    /// generic type with its arguments, and one member of a class as CLASS::MEMBER
    #[arg(required = true, value_name = "TYPE")]
    types: Vec<String>,
    /// Also declare the events, fields, properties, methods and constructors of each class
    #[arg(long)]
    members: bool,
}

const EXAMPLES: &str = "\
Examples:
  il2cpp-delegates import dump.cs BeatmapObjectManager.NoteWasCutDelegate > delegates.toml
  il2cpp-delegates import dump.cs \"Action<Scene, LoadSceneMode>\" NoteCutInfo
  il2cpp-delegates import dump.cs ScoreController::scoreChanged ScoreController::Load
  il2cpp-delegates import dump.cs --members NoteData";

pub fn run(args: &Args) -> anyhow::Result<()> {
    let import = match args.members {
        true => il2cpp_delegates_build::__import_members,
        false => il2cpp_delegates_build::__import,
    };
    let (toml, warnings) = import(&args.dump, &args.types)?;
    output::report(&warnings);
    output::print(&toml)
}
