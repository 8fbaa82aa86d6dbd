//! Writes a Cargo package that compiles the members as a mod would, and checks each of them.

use std::path::Path;

use anyhow::Result;
use il2cpp_delegates_build::Builder;

pub fn write(folder: &Path, declarations: &str) -> Result<()> {
    let generated = Builder::from_text(folder.join("delegates.toml"), declarations).generate()?;
    let checks: String = constants(generated.code())
        .map(|constant| format!("|| delegates::{constant}.check(),\n"))
        .collect();
    let main = format!(
        r#"#![deny(warnings)]
        mod delegates {{ include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }}
        const CHECKS: &[fn() -> il2cpp_delegates::Result<()>] = &[{checks}];
        fn main() {{
            il2cpp_delegates_host::start();
            let errors = CHECKS.iter().filter_map(|check| check().err());
            let failed = errors.inspect(|error| eprintln!("FAILED {{error}}")).count();
            println!("{{}} members compiled, and {{failed}} failed their first use", CHECKS.len());
            assert!(failed == 0 && !CHECKS.is_empty());
        }}"#
    );
    crate::package::write_files(folder, declarations, &main)
}

/// Returns the path of each member's constant in the generated `code`.
fn constants(code: &str) -> impl Iterator<Item = String> {
    let mut class = "";
    code.lines().filter_map(move |line| {
        if let Some(name) = line.strip_prefix("    impl ") {
            class = name.trim_end_matches(" {");
        }
        let (name, ty) = line
            .trim_start()
            .strip_prefix("pub const ")?
            .split_once(": ")?;
        ty.starts_with("rt::").then(|| format!("{class}::{name}"))
    })
}
