//! A `Size` attribute that changes no offset can still move a struct to other registers.

use il2cpp_delegates_conventions::{Game, run};

#[test]
fn each_signature_is_refused_or_crosses_intact() {
    // SAFETY: this is the only test in its process.
    unsafe { run(Game::OtherSizes) };
}
