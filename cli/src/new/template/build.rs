fn main() {
    il2cpp_delegates_build::generate("delegates.toml");

    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "android") {
        // The linker is the NDK's clang, and this makes it link for API level 29, or Android 10.
        let target = std::env::var("TARGET").unwrap();
        println!("cargo::rustc-link-arg=--target={target}29");

        // `max-page-size` lets the mod load on devices with 16 KiB pages. `nodelete` keeps the mod
        // in memory after the loader closes it, because the game may still hold its delegates.
        for option in ["max-page-size=16384", "nodelete"] {
            println!("cargo::rustc-link-arg=-z");
            println!("cargo::rustc-link-arg={option}");
        }
    }
}
