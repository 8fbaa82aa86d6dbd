//! Generates the ready-made delegates of `common`, the same way that a mod generates its own.

fn main() {
    il2cpp_delegates_build::generate("delegates.toml");
}
