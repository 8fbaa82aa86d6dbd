//! Generates the declarations in both ways that the generator offers.

// This file is never edited, so a later lint must not ask for a change.
#![allow(warnings, clippy::all)]

use std::env;
use std::path::{Path, PathBuf};

use il2cpp_delegates_build::{Builder, generate};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    generate("declarations/engine.toml");
    generate(String::from("declarations/game.toml"));
    generate(Path::new("declarations/names.toml"));
    generate(PathBuf::from("declarations/built_in.toml"));
    generate("declarations/wrong.toml");

    let generated = Builder::new("declarations/dumped.toml").generate()?;
    generated.write_to(Path::new(&env::var("OUT_DIR")?).join("from_dump.rs"))?;
    for input in generated.inputs() {
        println!("cargo::rerun-if-changed={}", input.display());
    }

    // With this `cfg`, the tests that need the test host's own API are reported as ignored.
    println!("cargo::rustc-check-cfg=cfg(real_runtime)");
    println!("cargo::rerun-if-env-changed=IL2CPP_LIBRARY");
    if env::var_os("IL2CPP_LIBRARY").is_some_and(|path| !path.is_empty()) {
        println!("cargo::rustc-cfg=real_runtime");
    }
    Ok(())
}
