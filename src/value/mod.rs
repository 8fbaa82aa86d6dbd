//! How C# values look in Rust, and how they cross between the two.

mod cell;
mod nullable;
mod param;
mod place;
mod primitive;
mod returns;

use std::ffi::c_void;
use std::mem::MaybeUninit;

pub use cell::{In, OpaqueRef, Ref};
pub use nullable::Nullable;
pub use param::{Abi, Param};
pub use place::{At, read_field, write_field};
pub(crate) use place::{load, store};
pub use primitive::Plain;
pub use returns::{Returns, Trusted};

use crate::runtime::OBJECT_HEADER;

/// A C# type that can be a parameter, a field, an array element or a return value.
///
/// # Safety
///
/// `Arg` has the size, alignment and calling convention of the C# type. Any value that the game
/// makes is a valid `Arg` once `convert` has run, all zeros among them. The constants are true.
pub unsafe trait Type {
    /// The value, with any references borrowed for `'call`.
    type Arg<'call>: Copy;
    /// The value, with any references rooted.
    type Owned: 'static;

    /// Whether the collector must see the value.
    const HOLDS_REFERENCES: bool;
    /// Whether the value holds a raw pointer, which the game may follow.
    const HOLDS_POINTERS: bool;
    /// Whether this is a reference or a pointer, which reflection passes as it is rather than by
    /// address or in a box.
    const IS_ADDRESS: bool = false;

    /// Roots the references in `arg`.
    fn own(arg: Self::Arg<'_>) -> Self::Owned;

    /// Borrows the references in `owned`.
    fn lend(owned: &Self::Owned) -> Self::Arg<'_>;

    /// Converts a value in place, where its bytes differ between C# and Rust.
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
    /// The invoked method returns this type, and did not throw.
    unsafe fn from_result(result: *mut c_void) -> Self::Owned {
        let place = match Self::IS_ADDRESS {
            true => (&raw const result).cast(),
            false => result.cast_const().cast::<u8>().wrapping_add(OBJECT_HEADER),
        };
        // SAFETY: an address is returned as it is and any other value boxed. `void` reads nothing.
        unsafe { load::<Self>(place) }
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

#[inline(always)]
fn export<'a, T: Type + ?Sized>(value: T::Arg<'a>) -> MaybeUninit<T::Arg<'a>> {
    let mut bytes = MaybeUninit::new(value);
    // SAFETY: `bytes` is our own copy of a value.
    unsafe { T::convert(bytes.as_mut_ptr().cast(), Way::ToGame) };
    bytes
}
