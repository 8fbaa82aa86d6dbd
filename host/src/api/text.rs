//! The string parameters of the C API.

use std::ffi::{CStr, c_char};
use std::ptr::NonNull;

/// A non-null C string that is valid for the duration of one call.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(NonNull<c_char>);

impl Text {
    pub fn get(&self) -> &CStr {
        // SAFETY: only C callers make a `Text`, from a string that outlives their call.
        unsafe { CStr::from_ptr(self.0.as_ptr()) }
    }
}
