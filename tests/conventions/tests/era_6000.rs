//! The conventions from Unity 2021: invokers write their result through a pointer.

#[test]
fn every_value_crosses_intact() {
    // SAFETY: this is the only test in its process.
    unsafe { il2cpp_delegates_conventions::run(6000) };
}
