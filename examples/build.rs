//! Each example has declarations of its own, and `delegates.toml` is that of `hello` and the README.

fn main() {
    for example in ["delegates", "telemetry", "preview_dialog", "menu_service"] {
        il2cpp_delegates_build::generate(format!("{example}.toml"));
    }
}
