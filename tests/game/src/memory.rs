//! Raw addresses: reading them, writing them and calling them.

use std::ffi::{CStr, c_char};
use std::ptr;

/// The address of an object or of metadata, a collector handle, or a number. Null is 0.
pub type Word = usize;

/// A function that takes up to six integers or pointers.
///
/// Any such function can be called as this type, because on the supported platforms the caller
/// makes room for the arguments, and a callee ignores those that it does not need.
pub type Function = extern "C-unwind" fn(Word, Word, Word, Word, Word, Word) -> Word;

/// Calls a function with up to six arguments. A result narrower than a word has arbitrary upper bits.
#[inline]
pub fn apply(function: Function, arguments: &[Word]) -> Word {
    let at = |index| arguments.get(index).copied().unwrap_or(0);
    function(at(0), at(1), at(2), at(3), at(4), at(5))
}

/// Returns a pointer as a word.
#[inline]
pub fn address<T: ?Sized>(pointer: *const T) -> Word {
    pointer.cast::<u8>().expose_provenance()
}

/// Reads the `T` at an address.
pub fn peek<T: Copy>(address: Word) -> T {
    // SAFETY: the test passes the address of a `T`; see the crate's documentation.
    unsafe { ptr::with_exposed_provenance::<T>(address).read_volatile() }
}

/// Writes a `T` to an address, without the collector's write barrier.
pub fn poke<T: Copy>(address: Word, value: T) {
    // SAFETY: the test passes the address of a `T`; see the crate's documentation.
    unsafe { ptr::with_exposed_provenance_mut::<T>(address).write_volatile(value) }
}

/// Copies the C string at an address.
pub fn c_text(address: Word) -> String {
    // SAFETY: the test passes the address of a C string; see the crate's documentation.
    let text = unsafe { CStr::from_ptr(ptr::with_exposed_provenance::<c_char>(address)) };
    text.to_string_lossy().into_owned()
}
