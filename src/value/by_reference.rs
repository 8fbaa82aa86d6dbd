//! `ref`, `out` and `in` parameters.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;

use super::{Type, export, load, store};

/// Makes a type invariant in `T`, and neither `Send` nor `Sync`.
type Borrow<'call, T> = PhantomData<(&'call (), *mut T)>;

/// A `ref` or `out` parameter.
///
/// A callback reads and writes it with [`get`](Self::get) and [`set`](Self::set). It is not a
/// `&mut`, because C# may pass the same variable for two parameters. To
/// [`invoke`](crate::Delegate#calling-delegates) a delegate that has such a parameter, pass a
/// `&mut` to the value.
#[repr(transparent)]
pub struct Ref<'call, T>(*mut u8, Borrow<'call, T>);

/// An `in` parameter.
///
/// To [`invoke`](crate::Delegate#calling-delegates) a delegate that has such a parameter, pass the
/// value itself.
#[repr(transparent)]
pub struct In<'call, T>(*mut u8, Borrow<'call, T>);

/// A `ref`, `out` or `in` parameter whose struct is declared `opaque`. It can be passed on to
/// [`invoke`](crate::Delegate#calling-delegates), or to another binding.
#[repr(transparent)]
pub struct OpaqueRef<'call, T>(*mut u8, Borrow<'call, T>);

macro_rules! by_reference {
    ($($kind:ident)*) => {$(
        impl<T> $kind<'_, T> {
            /// Returns the variable's address, for use with another binding.
            pub fn as_ptr(self) -> *mut c_void {
                self.0.cast()
            }
        }

        impl<T> Clone for $kind<'_, T> {
            fn clone(&self) -> Self {
                *self
            }
        }

        impl<T> Copy for $kind<'_, T> {}

        impl<T> fmt::Debug for $kind<'_, T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_tuple(stringify!($kind)).field(&self.0).finish()
            }
        }
    )*};
}

by_reference!(Ref In OpaqueRef);

/// Panics if `place` is null. Unsafe C# can pass a null reference for a by-reference parameter.
#[inline]
#[track_caller]
fn checked(place: *mut u8) -> *mut u8 {
    assert!(
        !place.is_null(),
        "the game passed a null `ref`, `out` or `in` argument"
    );
    place
}

impl<T: Type> In<'_, T> {
    /// Returns a copy of the value, with any references in it rooted.
    ///
    /// # Panics
    ///
    /// If unsafe C# passed a null reference.
    #[inline]
    pub fn get(self) -> T::Owned {
        // SAFETY: the caller's variable is a `T`, and lives throughout the call.
        unsafe { load::<T>(checked(self.0)) }
    }
}

impl<T: Type> Ref<'_, T> {
    /// # Safety
    ///
    /// `place` holds a `T`, and stays valid for as long as the result exists.
    pub(crate) unsafe fn new(place: *mut u8) -> Self {
        Self(place, PhantomData)
    }

    /// Returns a copy of the value, with any references in it rooted.
    ///
    /// # Panics
    ///
    /// If unsafe C# passed a null reference.
    #[inline]
    pub fn get(self) -> T::Owned {
        In::<T>(self.0, PhantomData).get()
    }

    /// Writes the variable. A value that holds a raw pointer needs [`set_trusted`](Self::set_trusted).
    ///
    /// # Panics
    ///
    /// If unsafe C# passed a null reference.
    #[inline]
    pub fn set(self, value: T::Arg<'_>) {
        const {
            assert!(
                !T::HOLDS_POINTERS,
                "the value holds a raw pointer: use `set_trusted`"
            )
        };
        // SAFETY: it holds no pointer.
        unsafe { self.set_trusted(value) }
    }

    /// Like [`set`](Self::set), for a value that holds raw pointers.
    ///
    /// # Safety
    ///
    /// The pointers are valid for whatever the game does with them.
    #[inline]
    pub unsafe fn set_trusted(self, value: T::Arg<'_>) {
        // SAFETY: the caller's variable is a `T`, and lives throughout the call.
        unsafe { store::<T>(checked(self.0), export::<T>(value)) }
    }
}
