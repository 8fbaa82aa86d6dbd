//! Does nothing. Cargo requires a build script in a package that sets `links`.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
}
