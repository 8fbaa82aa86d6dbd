//! The conventions from Unity 2021: invokers write their result through a pointer.

use il2cpp_delegates_conventions::{Game, run};

#[test]
fn every_value_crosses_intact() {
    // SAFETY: this is the only test in its process.
    unsafe { run(Game::Unity6) };
}
