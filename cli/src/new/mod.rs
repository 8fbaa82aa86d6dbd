//! The `new` command, which writes a starter mod.

mod dependency_path;
mod name;
mod source;

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, ensure};

use self::name::Name;
use self::source::Source;
use crate::output;

/// Make a starter mod for the Quest, with a desktop test
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  il2cpp-delegates new my-mod
  il2cpp-delegates new my-mod --source ../il2cpp-delegates")]
pub struct Args {
    /// The mod's name, which is also the name of its folder
    #[arg(value_parser = Name::parse)]
    name: Name,
    /// Take the il2cpp-delegates crates from this checkout or git repository [default: where this
    /// command was built from]
    #[arg(long, value_name = "PATH_OR_GIT_URL")]
    source: Option<String>,
}

/// The path of each file of the mod, with its template. Some templates have other names than their
/// files, because Cargo would not package a nested `Cargo.toml` or a hidden file.
const FILES: &[(&str, &str)] = &[
    ("Cargo.toml", include_str!("template/manifest.toml")),
    ("README.md", include_str!("template/README.md")),
    ("build.rs", include_str!("template/build.rs")),
    ("delegates.toml", include_str!("template/delegates.toml")),
    ("src/lib.rs", include_str!("template/src/lib.rs")),
    ("src/loader.rs", include_str!("template/src/loader.rs")),
    ("src/log.rs", include_str!("template/src/log.rs")),
    ("src/tests.rs", include_str!("template/src/tests.rs")),
    (".cargo/config.toml", include_str!("template/config.toml")),
    (".github/workflows/ci.yml", include_str!("template/ci.yml")),
    (".gitignore", "/target\n"),
];

pub fn run(args: &Args) -> anyhow::Result<()> {
    let source = Source::find(args.source.as_deref())?;
    let name = args.name.as_str();
    let folder = Path::new(name);

    let taken: Vec<_> = FILES
        .iter()
        .map(|(path, _)| *path)
        .filter(|path| folder.join(path).symlink_metadata().is_ok())
        .collect();
    ensure!(
        taken.is_empty(),
        "`{name}` already has {}; nothing was written",
        taken.join(", ")
    );

    let values = [
        ("name", name.to_owned()),
        ("library", args.name.library()),
        ("runtime", source.dependency("")),
        ("generator", source.dependency("codegen")),
        ("host", source.dependency("host")),
        ("cli", source.install_arguments()),
    ];
    for (path, template) in FILES {
        let path = folder.join(path);
        create(&path, &fill(template, &values))
            .with_context(|| format!("cannot create `{}`", path.display()))?;
    }
    output::print(&format!(
        "Made `{name}`, with the crates from {source}. Next:\n\n  cd {name}\n  cargo test\n"
    ))
}

/// Replaces each `{{key}}` in one pass, so that a value is never taken for a key.
fn fill(template: &str, values: &[(&str, String)]) -> String {
    // Git on Windows may have checked the templates out with CRLF line endings.
    let template = template.replace("\r\n", "\n");
    let mut pieces = template.split("{{");
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (key, rest) = piece.split_once("}}").expect("a template closes its keys");
        let value = values.iter().find(|(known, _)| *known == key);
        text += &value.expect("a template has only known keys").1;
        text += rest;
    }
    text
}

fn create(path: &Path, text: &str) -> io::Result<()> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    File::create_new(path)?.write_all(text.as_bytes())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mod_has_the_same_line_endings_from_every_checkout() {
        let values = [("name", "demo".to_owned())];
        assert_eq!(fill("# {{name}}\r\n\r\n", &values), "# demo\n\n");
    }
}
