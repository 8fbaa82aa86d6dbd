//! Each example has declarations of its own, as a mod has its `delegates.toml`.

fn main() {
    for example in ["hello", "telemetry", "preview_dialog", "menu_service"] {
        il2cpp_delegates_build::generate(format!("{example}.toml"));
    }
}
