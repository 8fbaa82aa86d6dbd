//! Values with no references: numbers, `bool`, `void` and pointers.

use super::{Type, Way};

/// A value that crosses as its bytes: what `rust = "path"` in `delegates.toml` needs of a type.
///
/// Numbers implement it, and so do generated enums and generated structs of plain fields. Their
/// fields are known, so an entry that names one of them is checked in full at compile time. Of a
/// type with your own impl, only the size and alignment are known.
///
/// # Safety
///
/// The impl vouches for the type itself:
///
/// - It is `#[repr(C)]` or `#[repr(transparent)]`.
/// - Any bytes are a valid value, so a C# `bool` is a `u8` in it and a C# enum is not a Rust enum.
///   The library may make a value of all zeros.
///
/// It also vouches for **every `rust` entry that names the type**, by any path and in any file,
/// including entries that are added later. For each of them:
///
/// - The type has fields of the same kinds (integer, float or pointer) and sizes at the same
///   offsets as the C# type.
/// - It is passed as the C# type is. Explicit offsets, a `size` or a `fixed` buffer move floats to
///   integer registers, and an enum of one or two bytes must keep its signedness.
/// - Safe code cannot put a pointer in it that the game would follow, nor anything but 0 or 1 where
///   the game has a `bool`.
///
/// So name the C# types in the impl's safety comment, and review a new entry for the type as you
/// would a new `unsafe` block. Do not export the type to crates whose entries you cannot review.
pub unsafe trait Plain: Copy + 'static {
    /// A fingerprint of the scalars and their offsets, and a code for how the value is passed. The
    /// generator's `shape` module defines both. `None` leaves them to the author's word.
    #[doc(hidden)]
    const __SHAPE: Option<(u64, u16)> = None;
}

/// The body of `Type` for a value that is its own borrowed and owned form.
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

macro_rules! numbers {
    ($($type:ty = $name:literal, $shape:expr;)*) => {$(
        // SAFETY: the C# number of the same size and kind. The shape refuses any other entry.
        unsafe impl Plain for $type {
            const __SHAPE: Option<(u64, u16)> = Some($shape);
        }
        crate::__named!($type, $name);
    )*};
}

numbers! {
    i8 = c"System.SByte", (1, 0x200);
    u8 = c"System.Byte", (1, 0x100);
    i16 = c"System.Int16", (2, 0x200);
    u16 = c"System.UInt16", (2, 0x100);
    i32 = c"System.Int32", (4, 0);
    u32 = c"System.UInt32", (4, 0);
    i64 = c"System.Int64", (8, 0);
    u64 = c"System.UInt64", (8, 0);
    isize = c"System.IntPtr", (8, 0);
    usize = c"System.UIntPtr", (8, 0);
    f32 = c"System.Single", (0xF4, 0x10);
    f64 = c"System.Double", (0xF8, 0x20);
}
