//! Generates the fixtures that `src/lib.rs` includes.

fn main() {
    il2cpp_delegates_build::generate("wide.toml");
    il2cpp_delegates_build::generate("dumped.toml");
    il2cpp_delegates_build::generate("empty.toml");
    il2cpp_delegates_build::generate("unfit.toml");
    il2cpp_delegates_build::generate("aliases.toml");
    il2cpp_delegates_build::generate("targets.toml");
    il2cpp_delegates_build::generate("neighbours.toml");
    il2cpp_delegates_build::generate("unicode.toml");
    il2cpp_delegates_build::generate("members.toml");
}
