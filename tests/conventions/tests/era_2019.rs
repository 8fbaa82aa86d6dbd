//! The conventions up to Unity 2020: invokers box their result, and a `Nullable` has its value first.

#[test]
fn every_value_crosses_intact() {
    // SAFETY: this is the only test in its process.
    unsafe { il2cpp_delegates_conventions::run(2019) };
}
