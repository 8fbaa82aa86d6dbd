//! Managed strings.

use std::fmt::{self, Write};

use super::{Local, Marker, SafePtr};
use crate::Result;
use crate::error::bail;
use crate::roots::Root;
use crate::runtime::{Runtime, Vm};

/// C#'s `string`.
///
/// A `Local<Str>` is `Display`, so `to_string()` converts it, and it compares with a `&str`. An
/// unpaired surrogate is shown as U+FFFD; [`to_utf16`](Local::to_utf16) loses nothing.
#[derive(Debug)]
pub struct Str(#[allow(dead_code, reason = "never made")] Marker);

crate::__class!(Str, c"System.String");

/// The runtime computes a string's size in 32 bits.
const MAX_LENGTH: usize = (1 << 30) - 64;

impl Str {
    /// Makes a managed string.
    #[allow(clippy::new_ret_no_self, reason = "`Str` has no values")]
    pub fn new(text: &str) -> Result<SafePtr<Str>> {
        Self::from_utf16(&text.encode_utf16().collect::<Vec<_>>())
    }

    /// Makes a managed string from code units, which need not be valid UTF-16.
    pub fn from_utf16(units: &[u16]) -> Result<SafePtr<Str>> {
        let length = units.len();
        if length > MAX_LENGTH {
            bail!(
                Other,
                "{length} UTF-16 code units are too many for a managed string"
            );
        }
        let vm = Vm::enter()?;
        // SAFETY: the length has been checked.
        let string = unsafe { vm.new_string(units) }?;
        // SAFETY: the object is a string.
        Ok(unsafe { SafePtr::from_root(Root::new(&vm, string)) })
    }
}

impl<'a> Local<'a, Str> {
    /// A copy of the string's code units.
    pub fn to_utf16(self) -> Vec<u16> {
        self.units().to_vec()
    }

    fn units(self) -> &'a [u16] {
        let api = &Runtime::found().api;
        // SAFETY: the object is a string, which is immutable, and is alive for `'a`.
        unsafe {
            let length = (api.string_length)(self.raw());
            std::slice::from_raw_parts((api.string_chars)(self.raw()), length as usize)
        }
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
