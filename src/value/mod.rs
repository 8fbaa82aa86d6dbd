//! How C# values are represented in Rust, and how they are converted on the way in and out.

mod array;
mod bulk;
mod by_reference;
mod nullable;
mod param;
mod place;
mod primitive;
mod reference;
mod returns;

use std::ffi::c_void;
use std::mem::MaybeUninit;

pub use array::Array;
pub use by_reference::{In, OpaqueRef, Ref};
pub use nullable::Nullable;
pub use param::{Abi, Param, read_entry};
pub use place::{At, read_field, write_field};
pub(crate) use place::{load, store};
pub use primitive::{Char, Plain};
pub use returns::{Returns, Trusted};

use crate::runtime::OBJECT_HEADER;

/// A C# type that can be a parameter, a field, an array element or a return value.
///
/// # Safety
///
/// `Arg` has the size, alignment and calling convention of the C# type. Every value that the game
/// makes, including all zeros, is a valid `Arg` once `convert` has run on it. The constants are
/// accurate.
pub unsafe trait Type {
    /// The value, with any references borrowed for `'call`.
    type Arg<'call>: Copy;
    /// The value, with any references rooted.
    type Owned: 'static;

    /// Whether the collector must see the value.
    const HOLDS_REFERENCES: bool;
    /// Whether the value holds a raw pointer, which the game may follow.
    const HOLDS_POINTERS: bool;
    /// Whether this is a reference or a pointer. Invokers pass and return those as they are, while
    /// any other value is passed by its address and returned in a box.
    const IS_ADDRESS: bool = false;

    /// Roots the references in `arg`.
    fn own(arg: Self::Arg<'_>) -> Self::Owned;

    /// Borrows the references in `owned`.
    fn lend(owned: &Self::Owned) -> Self::Arg<'_>;

    /// Converts a value in place. Only a type whose bytes differ between C# and Rust overrides
    /// this.
    ///
    /// # Safety
    ///
    /// `place` is the caller's own aligned copy of a value.
    #[inline(always)]
    unsafe fn convert(_place: *mut u8, _way: Way) {}

    /// Reads what `il2cpp_runtime_invoke` returned.
    ///
    /// # Safety
    ///
    /// The invoked method returns this type, and did not throw. The thread is attached.
    unsafe fn from_result(result: *mut c_void) -> Self::Owned {
        let place = match Self::IS_ADDRESS {
            true => (&raw const result).cast(),
            false => result.cast_const().cast::<u8>().wrapping_add(OBJECT_HEADER),
        };
        // SAFETY: an address is returned as it is, and any other value in a new box that no other
        // thread can see. For `void` nothing is read. The stack keeps the value's references alive
        // until they are rooted.
        Self::own(unsafe { import::<Self>(place.cast::<MaybeUninit<_>>().read_unaligned()) })
    }
}

/// The direction of [`Type::convert`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Way {
    /// From the game's bytes to a valid Rust value.
    ToRust,
    /// From a Rust value to the bytes that the game expects.
    ToGame,
}

/// Converts the game's bytes to a Rust value.
///
/// # Safety
///
/// `bytes` is a value that the game made, whose references stay alive for `'a`.
#[inline(always)]
unsafe fn import<'a, T: Type + ?Sized>(mut bytes: MaybeUninit<T::Arg<'a>>) -> T::Arg<'a> {
    // SAFETY: `Type` promises that a converted value is valid.
    unsafe {
        T::convert(bytes.as_mut_ptr().cast(), Way::ToRust);
        bytes.assume_init()
    }
}

/// Converts a Rust value to the bytes that the game expects.
#[inline(always)]
fn export<'a, T: Type + ?Sized>(value: T::Arg<'a>) -> MaybeUninit<T::Arg<'a>> {
    let mut bytes = MaybeUninit::new(value);
    // SAFETY: `bytes` is our own copy of a value.
    unsafe { T::convert(bytes.as_mut_ptr().cast(), Way::ToGame) };
    bytes
}
