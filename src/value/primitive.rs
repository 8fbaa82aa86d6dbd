//! Values with no references: numbers, `bool`, `void` and pointers.

use il2cpp_delegates_abi::convention::{Platform, Scalars};

use super::{Type, Way};

/// A Rust type that has exactly the bytes of a C# value type. A type must implement it to be named
/// by `rust = "path"` in `delegates.toml`.
///
/// Numbers implement it, and so do generated enums and generated structs whose fields are all
/// plain. The fields of those types are known, so a `rust` entry that names one is checked in full
/// at compile time. For a type that you implement it for, only the size and alignment can be
/// checked.
///
/// # Safety
///
/// By implementing it you promise that the type meets these conditions:
///
/// - It is `#[repr(C)]` or `#[repr(transparent)]`.
/// - Any bytes are a valid value, so a C# `bool` is a `u8` in it and a C# enum is not a Rust enum.
///   The library may make a value of all zeros.
///
/// You also make a promise about **every `rust` entry that names the type**, by any path and in any
/// file, including entries that are added later. For each of them:
///
/// - The type has fields of the same kinds (integer, float or pointer) and sizes at the same
///   offsets as the C# type.
/// - It is passed as the C# type is. Explicit offsets, a `size` or a `fixed` buffer move floats to
///   integer registers, and an enum of one or two bytes must keep its signedness. Windows passes a
///   struct of one float in an integer register, so a type for it cannot be `#[repr(transparent)]`.
/// - Safe code cannot put a pointer in it that the game would follow, nor anything but 0 or 1 where
///   the game has a `bool`.
///
/// So name the C# types in the impl's safety comment, and review a new entry for the type as you
/// would a new `unsafe` block. Do not export the type to crates whose entries you cannot review.
pub unsafe trait Plain: Copy + 'static {
    /// A fingerprint of the type's scalars and their offsets, which the generator computes, and the
    /// type's [`passing_code`](Scalars::passing_code). It is `None` in an author's own impl, for
    /// which neither can be checked.
    #[doc(hidden)]
    const __SHAPE: Option<(u64, u16)> = None;
}

/// Expands to the part of an `impl Type` for a value that has no references to borrow or root.
macro_rules! copied {
    () => {
        type Arg<'call> = Self;
        type Owned = Self;
        const HOLDS_REFERENCES: bool = false;

        #[inline(always)]
        fn own(arg: Self) -> Self {
            arg
        }

        #[inline(always)]
        fn lend(owned: &Self) -> Self {
            *owned
        }
    };
}

// SAFETY: the contract of `Plain`.
unsafe impl<T: Plain> Type for T {
    copied!();
    const HOLDS_POINTERS: bool = false;
}

// SAFETY: one byte, which `convert` makes 0 or 1.
unsafe impl Type for bool {
    copied!();
    const HOLDS_POINTERS: bool = false;

    #[inline(always)]
    unsafe fn convert(place: *mut u8, _: Way) {
        // SAFETY: `place` is the caller's own byte.
        unsafe { *place = u8::from(*place != 0) };
    }
}

crate::__named!(bool, c"System.Boolean");

// SAFETY: any address is a valid raw pointer.
unsafe impl<T: 'static> Type for *mut T {
    copied!();
    const HOLDS_POINTERS: bool = true;
    const IS_ADDRESS: bool = true;
}

// SAFETY: `void` has no bytes.
unsafe impl Plain for () {
    const __SHAPE: Option<(u64, u16)> = Some((0, 0));
}

/// C#'s `char`, for a box or an array that must have that very type. Everywhere else a `char` is a
/// `u16`, and an `Array<Char>` can be passed for an `Array<u16>`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Char(pub u16);

/// Implements the traits for a number. The last two arguments are the two halves of its shape.
macro_rules! numbers {
    ($($type:ty = $name:literal, $fingerprint:literal, $passing:expr;)*) => {$(
        // SAFETY: it is the C# number of the same size and kind. The shape makes a `rust` entry for
        // any other type fail to compile.
        unsafe impl Plain for $type {
            const __SHAPE: Option<(u64, u16)> = Some(($fingerprint, $passing));
        }
        crate::__named!($type, $name);
    )*};
}

numbers! {
    i8 = c"System.SByte", 1, Scalars::integer(1, true).passing_code();
    u8 = c"System.Byte", 1, Scalars::integer(1, false).passing_code();
    i16 = c"System.Int16", 2, Scalars::integer(2, true).passing_code();
    u16 = c"System.UInt16", 2, Scalars::integer(2, false).passing_code();
    Char = c"System.Char", 2, Scalars::integer(2, false).passing_code();
    i32 = c"System.Int32", 4, Scalars::integer(4, true).passing_code();
    u32 = c"System.UInt32", 4, Scalars::integer(4, false).passing_code();
    i64 = c"System.Int64", 8, Scalars::integer(8, true).passing_code();
    u64 = c"System.UInt64", 8, Scalars::integer(8, false).passing_code();
    isize = c"System.IntPtr", 8, Scalars::integer(8, true).passing_code();
    usize = c"System.UIntPtr", 8, Scalars::integer(8, false).passing_code();
    f32 = c"System.Single", 0xF4, Scalars::float_code(4, Platform::CURRENT);
    f64 = c"System.Double", 0xF8, Scalars::float_code(8, Platform::CURRENT);
}
