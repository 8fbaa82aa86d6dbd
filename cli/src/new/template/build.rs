fn main() {
    il2cpp_delegates_build::generate("delegates.toml");

    if std::env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "android") {
        // `max-page-size` lets the mod load on devices with 16 KiB pages. `nodelete` keeps the mod
        // in memory after the loader closes it, because the game may still hold its delegates.
        for option in ["max-page-size=16384", "nodelete"] {
            println!("cargo::rustc-link-arg=-z");
            println!("cargo::rustc-link-arg={option}");
        }
    }
}
