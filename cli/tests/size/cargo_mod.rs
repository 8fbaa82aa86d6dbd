//! Has Cargo build a mod from the real runtime crate and generator.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");

/// Builds the mod `name` and returns its path.
///
/// Only the mod's own crate is optimised and has v0 mangling. That is enough, because all generic
/// code is instantiated there, and it lets the generator's tests share the built dependencies.
pub fn build(name: &str, declarations: &str, source: &str) -> PathBuf {
    let temporary = Path::new(env!("CARGO_TARGET_TMPDIR"));
    let folder = temporary.join(format!("{name}-mod"));
    let build_folder = temporary.join("consumer-target");
    let manifest = format!(
        "[package]\nname = '{name}'\nedition = '2024'\n\
         [lib]\npath = 'lib.rs'\ncrate-type = ['cdylib']\n\
         [dependencies]\nil2cpp-delegates.path = '{REPOSITORY}'\n\
         [build-dependencies]\nil2cpp-delegates-build.path = '{REPOSITORY}/codegen'\n\
         [profile.dev]\ndebug = false\n[workspace]\n"
    );
    let script = r#"fn main() { il2cpp_delegates_build::generate("delegates.toml") }"#;
    fs::create_dir_all(&folder).unwrap();
    fs::copy(
        format!("{REPOSITORY}/Cargo.lock"),
        folder.join("Cargo.lock"),
    )
    .unwrap();
    for (file, text) in [
        ("Cargo.toml", &*manifest),
        ("build.rs", script),
        ("delegates.toml", declarations),
        ("lib.rs", source),
    ] {
        fs::write(folder.join(file), text).unwrap();
    }
    let output = Command::new(env!("CARGO"))
        .args(["rustc", "--offline", "--"])
        .args(["-Copt-level=s", "-Ccodegen-units=1"])
        .arg("-Csymbol-mangling-version=v0")
        .current_dir(&folder)
        .env("CARGO_TARGET_DIR", &build_folder)
        .output()
        .unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{errors}");
    build_folder.join(format!("debug/lib{name}.so"))
}
