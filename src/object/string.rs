//! Managed strings.

use std::fmt::{self, Write};

use super::{Local, Marker, SafePtr};
use crate::runtime::roots::Root;
use crate::runtime::{Result, Vm};

/// C#'s `string`.
///
/// A `Local<Str>` implements `Display`, so `to_string()` converts it to a Rust string. It can also
/// be compared with a `&str`. The conversion turns an unpaired surrogate into U+FFFD; use
/// [`to_utf16`](Local::to_utf16) to get the exact contents.
#[derive(Debug)]
pub struct Str(#[allow(dead_code, reason = "never made")] Marker);

impl Str {
    /// Makes a managed string.
    #[allow(clippy::new_ret_no_self, reason = "`Str` has no values")]
    pub fn new(text: &str) -> Result<SafePtr<Str>> {
        Self::from_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    /// Makes a managed string from code units, which need not be valid UTF-16.
    pub fn from_utf16(units: &[u16]) -> Result<SafePtr<Str>> {
        let vm = Vm::enter()?;
        let string = vm.new_string(units)?;
        // SAFETY: the object is a string.
        Ok(unsafe { SafePtr::from_root(Root::new(&vm, string)) })
    }
}

impl<'a> Local<'a, Str> {
    /// Returns a copy of the string's UTF-16 code units.
    pub fn to_utf16(self) -> Vec<u16> {
        self.units().to_vec()
    }

    fn units(self) -> &'a [u16] {
        // SAFETY: the object is a string, and is alive for `'a`.
        unsafe { self.raw().code_units() }
    }
}

impl fmt::Display for Local<'_, Str> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if f.width().is_some() || f.precision().is_some() {
            return f.pad(&String::from_utf16_lossy(self.units()));
        }
        char::decode_utf16(self.units().iter().copied())
            .try_for_each(|unit| f.write_char(unit.unwrap_or(char::REPLACEMENT_CHARACTER)))
    }
}

impl PartialEq<&str> for Local<'_, Str> {
    fn eq(&self, other: &&str) -> bool {
        self.units().iter().copied().eq(other.encode_utf16())
    }
}
