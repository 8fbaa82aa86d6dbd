//! Generates `common`, as the runtime crate's own build script does.

fn main() {
    il2cpp_delegates_build::generate("../../delegates.toml");
}
