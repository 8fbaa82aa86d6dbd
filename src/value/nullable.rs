//! C#'s `T?`.

use std::ffi::c_void;
use std::fmt;
use std::mem::{MaybeUninit, offset_of};

use super::{Type, Way};
use crate::classes::nullable_is_value_first;

/// C#'s `Nullable<T>`, which converts to and from an `Option`. A callback that returns a `T?`
/// returns an `Option` directly.
///
/// The order of its two fields changed in Unity 2021.2. The library reorders them as needed when a
/// value passes between the game and the mod.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Nullable<T: Copy> {
    /// While a value is in the older order, some of its data lies in this type's padding. Making
    /// the flag an array has rustc move the whole value as a block of bytes. Otherwise it could
    /// move the two fields separately, and lose that data.
    has_value: [u8; 1],
    /// Initialised if `has_value` is not zero.
    value: MaybeUninit<T>,
}

/// The order up to Unity 2021.1, which has the same size and alignment.
#[repr(C)]
struct ValueFirst<T> {
    value: MaybeUninit<T>,
    has_value: [u8; 1],
}

impl<T: Copy> Nullable<T> {
    /// Returns the value, if there is one.
    pub fn get(self) -> Option<T> {
        // SAFETY: the value is initialised when the flag is set.
        (self.has_value != [0]).then(|| unsafe { self.value.assume_init() })
    }
}

impl<T: Copy> From<Option<T>> for Nullable<T> {
    fn from(value: Option<T>) -> Self {
        Self {
            has_value: [u8::from(value.is_some())],
            value: value.map_or(MaybeUninit::zeroed(), MaybeUninit::new),
        }
    }
}

impl<T: Copy> From<Nullable<T>> for Option<T> {
    fn from(value: Nullable<T>) -> Self {
        value.get()
    }
}

impl<T: Copy> Default for Nullable<T> {
    fn default() -> Self {
        None.into()
    }
}

impl<T: Copy + PartialEq> PartialEq for Nullable<T> {
    fn eq(&self, other: &Self) -> bool {
        self.get() == other.get()
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Nullable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

// SAFETY: this is the C# layout from Unity 2021.2 on, and `convert` handles the older layout. The
// first-use check refuses the cases in which the older layout is passed in other registers.
unsafe impl<T: Type + Copy> Type for Nullable<T> {
    type Arg<'call> = Nullable<T::Arg<'call>>;
    type Owned = Option<T::Owned>;
    const HOLDS_REFERENCES: bool = T::HOLDS_REFERENCES;
    const HOLDS_POINTERS: bool = T::HOLDS_POINTERS;

    fn own(arg: Self::Arg<'_>) -> Self::Owned {
        arg.get().map(T::own)
    }

    fn lend(owned: &Self::Owned) -> Self::Arg<'_> {
        owned.as_ref().map(T::lend).into()
    }

    #[inline]
    unsafe fn convert(place: *mut u8, way: Way) {
        let ours = place.cast::<Self::Arg<'_>>();
        let old = place.cast::<ValueFirst<T::Arg<'_>>>();
        let is_old = nullable_is_value_first(false);
        // SAFETY: `place` is the caller's own copy, in the order that `way` and `is_old` say.
        unsafe {
            if is_old && way == Way::ToRust {
                let ValueFirst { value, has_value } = old.read();
                ours.write(Nullable { has_value, value });
            }
            if (*ours).has_value != [0] {
                T::convert(place.add(offset_of!(Self::Arg<'_>, value)), way);
            }
            if is_old && way == Way::ToGame {
                let Nullable { has_value, value } = ours.read();
                old.write(ValueFirst { value, has_value });
            }
        }
    }

    unsafe fn from_result(result: *mut c_void) -> Self::Owned {
        // SAFETY: a boxed `T?` is null or a boxed `T`.
        (!result.is_null()).then(|| unsafe { T::from_result(result) })
    }
}
