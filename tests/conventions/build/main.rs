//! Draws random signatures, and writes each in C++, as a declaration and as a Rust test case.
//!
//! The C++ is written from `model` alone, and only the declarations go through the generator. So a
//! mistake in the generator cannot affect both sides.

mod cpp;
mod declarations;
mod model;
mod random;
mod rust;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs};

use il2cpp_delegates_build::Builder;

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=native");
    let seed = setting("CONVENTIONS_SEED", 1);
    let model = random::model(seed, setting("CONVENTIONS_COUNT", 150));
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let manifest = out.join("delegates.toml");
    fs::write(&manifest, declarations::write(&model)?)?;
    let generated = Builder::new(&manifest).generate();
    generated
        .unwrap_or_else(|errors| panic!("{errors}"))
        .write_to(out.join("delegates.rs"))?;
    let descriptions = il2cpp_delegates_build::__descriptions(&manifest)?;
    fs::write(out.join("descriptions.txt"), descriptions.join("\n"))?;
    fs::write(out.join("cases.rs"), rust::write(&model, seed)?)?;

    for (name, era, other_sizes) in [
        ("2019", "2019", false),
        ("6000", "6000", false),
        ("other_sizes", "6000", true),
    ] {
        let game = out.join(format!("game_{name}.cpp"));
        fs::write(&game, cpp::write(&model, other_sizes)?)?;
        cc::Build::new()
            .cpp(true)
            .std("c++17")
            .debug(false)
            .include("native")
            .define("ERA", era)
            .define("CASES", format!("conventions_cases_{name}").as_str())
            .file(&game)
            .out_dir(out.join(name))
            .compile(&format!("game_{name}"));
    }
    Ok(())
}

fn setting(name: &str, default: u64) -> u64 {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).map_or(default, |value| {
        let number = value.parse();
        number.unwrap_or_else(|_| panic!("{name} is `{value}`; it must be a whole number"))
    })
}
