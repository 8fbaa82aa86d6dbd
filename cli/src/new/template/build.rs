fn main() {
    il2cpp_delegates_build::generate("delegates.toml");

    // Lets the library load on devices with 16 KiB pages.
    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "android") {
        println!("cargo::rustc-link-arg=-z");
        println!("cargo::rustc-link-arg=max-page-size=16384");
    }
}
