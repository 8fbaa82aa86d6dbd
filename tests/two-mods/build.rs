//! Generates the game's own view of the events that the mods subscribe to.

fn main() {
    il2cpp_delegates_build::generate("delegates.toml");
}
