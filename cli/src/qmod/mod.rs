//! The `qmod` command, which packs a built mod for the Quest's mod installers.

mod archive;
mod cargo;
mod library;
mod mod_json;
mod settings;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::cargo::Workspace;
use self::library::Library;
use self::mod_json::ModJson;
use crate::output;

/// Pack a mod's Android library as a .qmod. Run this in the mod's folder
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The mod's shared library, built for aarch64-linux-android and named lib*.so
    library: PathBuf,
    /// The .qmod to write. An existing file is replaced
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
}

const EXAMPLES: &str = r#"Example:
  il2cpp-delegates qmod target/libdemo.so --output target/demo.qmod

The name, version, authors and description come from [package] in Cargo.toml. That file also needs
this table, in which every key is optional:

  [package.metadata.qmod]
  name = "My Mod"                           # the name that installers show
  game-package = "com.beatgames.beatsaber"  # the game that the mod is for
  game-version = "1.37.0_9064817954"        # that game's exact version
  early = true                              # load the mod before IL2CPP starts"#;

pub fn run(args: &Args) -> Result<()> {
    let library = Library::read(&args.library)
        .with_context(|| format!("cannot pack `{}`", args.library.display()))?;
    let workspace = Workspace::ask_cargo()?;
    let package = workspace.package_of(&library.name)?;
    let mod_json = ModJson::new(package, &library.name)?;
    let archive = archive::pack(&[
        ("mod.json", mod_json.to_text()?.as_bytes()),
        (&library.name, &library.data),
    ])?;

    // The output is opened only now, so that no refusal above can damage an existing file.
    let root_manifest = workspace.root_manifest();
    let inputs = [&*args.library, &package.manifest_path, &root_manifest];
    save(&args.output, &archive, &inputs)
        .with_context(|| format!("cannot write `{}`", args.output.display()))?;
    output::print(&format!(
        "Packed {} {} as `{}`\n",
        package.name,
        package.version,
        args.output.display()
    ))
}

/// Writes the file at `path`, unless that is one of `inputs` under any name.
fn save(path: &Path, contents: &[u8], inputs: &[&Path]) -> Result<()> {
    if path.is_file() {
        for input in inputs {
            ensure!(
                !same_file::is_same_file(path, input)?,
                "it is the input `{}`; give `--output` another file",
                input.display()
            );
        }
    }
    Ok(fs::write(path, contents)?)
}
