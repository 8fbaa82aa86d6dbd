//! The game's classes, fields and methods, through typed handles.
//!
//! A handle comes only from the runtime and is valid for as long as that runs, so most operations
//! on it are safe. The runtime loads a class when it is first asked about it, and loading can throw.
//! An operation that may load a class or run managed code therefore takes a [`Vm`](super::Vm) and
//! returns a `Result`. The others only read memory, and work on any thread.

mod cast;
mod class;
mod dispatch;
mod field;
mod image;
mod member;
mod method;
mod objects;
mod types;
mod walk;

use std::ffi::CStr;
use std::ops::Deref;

pub(crate) use dispatch::Dispatched;
pub(crate) use member::{Accessor, Member};

use super::exports::Exports;
use super::state::Runtime;

/// The bit of a field's or a method's flags that makes it static (ECMA-335, II.23.1).
const STATIC: u32 = 0x10;

/// Returns the exports. It is not inlined, so that its check is compiled only once.
#[inline(never)]
fn exports() -> &'static Exports {
    &Runtime::found().exports
}

/// Text that ends in its only NUL. It stands for `CString`, which would add the code that shrinks a
/// buffer to every mod.
pub(crate) struct CText(Vec<u8>);

impl Deref for CText {
    type Target = CStr;

    fn deref(&self) -> &CStr {
        // SAFETY: `c_string` ends the bytes with a NUL, and writes no other.
        unsafe { CStr::from_bytes_with_nul_unchecked(&self.0) }
    }
}

/// Converts `text` for the runtime. A NUL in it becomes U+FFFD, so that nothing after it is lost.
pub(crate) fn c_string(text: &str) -> CText {
    let mut bytes = Vec::new();
    for byte in text.bytes() {
        match byte {
            0 => bytes.extend_from_slice("\u{FFFD}".as_bytes()),
            _ => bytes.push(byte),
        }
    }
    bytes.push(0);
    CText(bytes)
}
