//! Safe code cannot give the game a raw pointer: leaving out `Trusted` or `unsafe` does not compile.
//!
//! Each function below has a correct form, and a wrong one that `--cfg misuse="<name>"` selects. The
//! test compiles this file again with each wrong form. These cases are not in `tests/ui`, because
//! their errors come from constant assertions in generic code. `cargo check` does not evaluate those,
//! and their full text depends on whether the standard library's source is installed.
#![allow(unexpected_cfgs, reason = "only this file uses `misuse`")]

use std::process::Command;
use std::ptr::null_mut;

use il2cpp_delegates::Result;
use il2cpp_delegates_fixtures::pointers::{Allocate, Borrow, Fill, Free, Span};

/// Gives its argument to the game, with or without vouching for it.
macro_rules! vouched {
    ($value:expr, unless $misuse:literal) => {{
        #[cfg(not(misuse = $misuse))]
        // SAFETY: no runtime is loaded, so no game can use the pointer.
        let value = unsafe { il2cpp_delegates::Trusted::new($value) };
        #[cfg(misuse = $misuse)]
        let value = $value;
        value
    }};
}

fn returned() -> Result<Allocate> {
    Allocate::new(|| Ok(vouched!(null_mut::<u8>(), unless "returned")))
}

fn returned_in_a_struct() -> Result<Borrow> {
    Borrow::new(|| {
        let span = Span {
            data: null_mut(),
            length: 0,
        };
        vouched!(span, unless "returned_in_a_struct")
    })
}

fn written() -> Result<Fill> {
    Fill::new(|data| {
        #[cfg(not(misuse = "written"))]
        // SAFETY: no runtime is loaded, so no game can use the pointer.
        unsafe {
            data.set_trusted(null_mut())
        }
        #[cfg(misuse = "written")]
        data.set(null_mut())
    })
}

fn passed() -> Result<()> {
    let free = Free::new(|_| ())?;
    #[cfg(misuse = "passed")]
    free.invoke(null_mut())?;
    #[cfg(misuse = "passed_by_generic_code")]
    il2cpp_delegates::AnyDelegate::invoke_with(&free, (null_mut(),))?;
    // SAFETY: the closure does not use the pointer.
    unsafe { free.invoke(null_mut()) }
}

/// Each wrong form, and what the compiler must say about it.
const MISUSES: [(&str, &str); 5] = [
    ("returned", "wrap it in `Trusted::new`"),
    ("returned_in_a_struct", "wrap it in `Trusted::new`"),
    ("written", "use `set_trusted`"),
    ("passed", "is unsafe and requires unsafe block"),
    ("passed_by_generic_code", "call its own `unsafe fn invoke`"),
];

#[test]
fn only_the_correct_forms_compile() {
    // The compiler evaluates the assertions only in code that is used. Each call fails, because no
    // runtime is loaded.
    assert!(returned().is_err() && returned_in_a_struct().is_err());
    assert!(written().is_err() && passed().is_err());

    for (misuse, message) in MISUSES {
        let output = Command::new(env!("CARGO"))
            .current_dir(env!("CARGO_MANIFEST_DIR"))
            .args(["rustc", "--profile", "test", "--test", "raw_pointers"])
            .args(["--message-format", "short", "--", "--cfg"])
            .arg(format!("misuse={misuse:?}"))
            .output()
            .unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(!output.status.success(), "`{misuse}` compiled");
        assert!(errors.contains(message), "`{misuse}` gave: {errors}");
    }
}
