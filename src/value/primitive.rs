//! Values with no references: numbers, `bool`, `void` and pointers.

use super::{Type, Way};

/// A value that crosses as its bytes: what `rust = "path"` in `delegates.toml` needs of a type.
///
/// The generator checks the type's size and alignment against the declaration; its fields are the
/// author's word.
///
/// # Safety
///
/// The type is `#[repr(C)]` or `#[repr(transparent)]`, with fields of the same kinds at the same
/// offsets as the C# type. Any bytes are a valid value, so a C# `bool` is a `u8` in it and a C#
/// enum is not a Rust enum. Safe code cannot put a pointer in it that the game would follow.
pub unsafe trait Plain: Copy + 'static {}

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
unsafe impl Plain for () {}

macro_rules! numbers {
    ($($type:ty = $name:literal,)*) => {$(
        // SAFETY: the C# number of the same size and kind.
        unsafe impl Plain for $type {}
        crate::__named!($type, $name);
    )*};
}

numbers! {
    i8 = c"System.SByte",
    u8 = c"System.Byte",
    i16 = c"System.Int16",
    u16 = c"System.UInt16",
    i32 = c"System.Int32",
    u32 = c"System.UInt32",
    i64 = c"System.Int64",
    u64 = c"System.UInt64",
    isize = c"System.IntPtr",
    usize = c"System.UIntPtr",
    f32 = c"System.Single",
    f64 = c"System.Double",
}
