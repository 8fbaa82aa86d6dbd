fn main() {
    il2cpp_delegates_build::generate("delegates.toml");

    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "android") {
        // The first lets the library load on devices with 16 KiB pages. The second keeps it in
        // memory whatever the loader closes, because the game may still hold its delegates.
        for option in ["max-page-size=16384", "nodelete"] {
            println!("cargo::rustc-link-arg=-z");
            println!("cargo::rustc-link-arg={option}");
        }
    }
}
