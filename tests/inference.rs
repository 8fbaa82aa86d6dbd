//! A mod that declares no members can call a method on a pointer whose class is inferred later.
//!
//! This test must not link a crate that declares members, such as the fixtures.

use il2cpp_delegates::{Result, SafePtr, Str};

#[test]
fn a_pointers_class_may_be_inferred_from_a_later_use() -> Result<()> {
    il2cpp_delegates_host::start();
    let mut held = SafePtr::empty();
    assert!(held.is_empty());
    held.clone_from(&Str::new("text")?);
    assert!(held.get().unwrap() == "text");
    Ok(())
}
