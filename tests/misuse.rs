//! The classic lifetime and threading bugs do not compile.

/// The expected messages are one compiler's, and trybuild cannot run under an emulator.
#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "SKIPPED: it runs the compiler")]
fn misuse_does_not_compile() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/*.rs");
}
