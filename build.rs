//! Generates the ready-made delegates of `common`, the same way that a mod generates its own, and the
//! members that the feature `async` uses. It also tells the crate whether it is being optimised for size.

use std::env;
use std::path::Path;

use il2cpp_delegates_build::Builder;

fn main() {
    println!("cargo::rustc-check-cfg=cfg(for_size)");
    if matches!(env::var("OPT_LEVEL").as_deref(), Ok("s" | "z")) {
        println!("cargo::rustc-cfg=for_size");
    }
    il2cpp_delegates_build::generate("delegates.toml");
    if cfg!(feature = "async") {
        println!("cargo::rerun-if-changed=engine.toml");
        let generated = Builder::new("engine.toml").__generate_without_deref();
        let generated = generated.unwrap_or_else(|errors| panic!("{errors}"));
        let folder = env::var_os("OUT_DIR").expect("Cargo sets OUT_DIR");
        let path = Path::new(&folder).join("engine.rs");
        generated.write_to(path).expect("OUT_DIR is writable");
    }
}
