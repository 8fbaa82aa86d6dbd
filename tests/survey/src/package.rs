//! Writes a Cargo package that compiles the declarations as a mod would, and uses each of them.

use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::declaration::{self, Declaration};

const BUILD_SCRIPT: &str = r#"fn main() { il2cpp_delegates_build::generate("delegates.toml"); }"#;

pub fn write(folder: &Path, declarations: &[Declaration]) -> Result<()> {
    let count = declarations.len();
    let uses: String = (0..count)
        .map(|index| format!("class_of::<delegates::D{index}>()?;\n"))
        .collect();
    let main = format!(
        r#"#![deny(warnings)]
        use il2cpp_delegates::__private::class_of;
        mod delegates {{ include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }}
        fn main() -> il2cpp_delegates::Result<()> {{
            il2cpp_delegates_host::start();
            {uses}println!("{count} delegate types compiled and passed their first use");
            Ok(())
        }}"#
    );
    write_files(folder, &declaration::to_toml(declarations), &main)
}

/// Writes a package with this `delegates.toml` and this `src/main.rs`.
pub fn write_files(folder: &Path, declarations: &str, main: &str) -> Result<()> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let host = root.join("host");
    let codegen = root.join("codegen");
    let manifest = format!(
        "[workspace]
        [package]
        name = 'surveyed'
        edition = '2024'
        [dependencies]
        il2cpp-delegates.path = {root:?}
        il2cpp-delegates-host.path = {host:?}
        [build-dependencies]
        il2cpp-delegates-build.path = {codegen:?}
        [profile.dev]
        debug = 'line-tables-only'"
    );
    fs::create_dir_all(folder.join("src"))?;
    fs::write(folder.join("Cargo.toml"), manifest)?;
    fs::copy(root.join("Cargo.lock"), folder.join("Cargo.lock"))?;
    fs::write(folder.join("build.rs"), BUILD_SCRIPT)?;
    fs::write(folder.join("src/main.rs"), main)?;
    fs::write(folder.join("delegates.toml"), declarations)?;
    Ok(())
}
