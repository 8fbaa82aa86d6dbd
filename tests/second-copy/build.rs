//! Generates `common`, as the runtime crate's own build script does.

fn main() {
    // This copy is built without the feature, so CI also checks the crate that way.
    println!(r#"cargo::rustc-check-cfg=cfg(feature, values("async"))"#);
    println!("cargo::rustc-check-cfg=cfg(for_size)");
    il2cpp_delegates_build::generate("../../delegates.toml");
}
