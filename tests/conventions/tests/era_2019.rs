//! The conventions up to Unity 2020: invokers box their result, and a `Nullable` has its value
//! before its flag.

use il2cpp_delegates_conventions::{Game, run};

#[test]
fn every_value_crosses_intact() {
    // SAFETY: this is the only test in its process.
    unsafe { run(Game::Unity2019) };
}
