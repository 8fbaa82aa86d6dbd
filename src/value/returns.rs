//! What a callback may return.

use super::{Nullable, Plain, Type};
use crate::object::{Object, SafePtr, Str};
use crate::runtime::Result;

/// A Rust value that a callback may return for the C# return type `R`.
///
/// | C# | Rust |
/// |---|---|
/// | `void`, a primitive, an enum, a struct | the value; a struct with references in its owned form |
/// | a class, an interface, an array | [`SafePtr`] |
/// | `string` | also `String`, `&'static str`, or an `Option` of either |
/// | `T?` | an `Option` |
/// | a pointer, or a struct that holds one | [`Trusted`] |
/// | any of these | also a [`Result`] of it, whose `Err` is raised as an exception |
///
/// # Safety
///
/// Only the generator and this crate implement it. Any other impl may break in any release.
#[diagnostic::on_unimplemented(
    message = "a callback cannot return `{Self}` where the delegate returns `{R}`",
    note = "return the value, or a `Result<_, il2cpp_delegates::Error>` of it; return an object as a `SafePtr`"
)]
pub unsafe trait Returns<R: Type> {
    /// Whether the author has promised, with [`Trusted::new`], that any raw pointers are valid.
    #[doc(hidden)]
    const IS_TRUSTED: bool = false;

    #[doc(hidden)]
    fn into_owned(self) -> Result<R::Owned>;
}

// SAFETY: `IS_TRUSTED` is false.
unsafe impl<T: Type<Owned = T>> Returns<T> for T {
    #[inline(always)]
    fn into_owned(self) -> Result<T> {
        Ok(self)
    }
}

// SAFETY: `IS_TRUSTED` is false.
unsafe impl<T: Type<Owned = Self>> Returns<T> for SafePtr<T> {
    fn into_owned(self) -> Result<Self> {
        Ok(self)
    }
}

// SAFETY: the only pointers in the value are those of the `X`.
unsafe impl<R: Type, X: Returns<R>> Returns<R> for Result<X> {
    const IS_TRUSTED: bool = X::IS_TRUSTED;

    #[inline(always)]
    fn into_owned(self) -> Result<R::Owned> {
        self?.into_owned()
    }
}

// SAFETY: the only pointers in the value are those of the `X`.
unsafe impl<R: Type + Copy, X: Returns<R>> Returns<Nullable<R>> for Option<X> {
    const IS_TRUSTED: bool = X::IS_TRUSTED;

    fn into_owned(self) -> Result<Option<R::Owned>> {
        self.map(X::into_owned).transpose()
    }
}

macro_rules! strings {
    ($($text:ty),*) => {$(
        // SAFETY: `IS_TRUSTED` is false.
        unsafe impl Returns<Str> for $text {
            fn into_owned(self) -> Result<SafePtr<Str>> {
                Str::new(&self)
            }
        }

        // SAFETY: `IS_TRUSTED` is false.
        unsafe impl Returns<Str> for Option<$text> {
            fn into_owned(self) -> Result<SafePtr<Str>> {
                self.map_or(Ok(SafePtr::null()), Returns::into_owned)
            }
        }
    )*};
}

strings!(String, &'static str);

/// A way to name the never type on stable Rust, as `<fn() -> ! as Function>::Output`. It is the
/// return type of a callback that only panics.
pub trait Function {
    type Output;
}

impl<R> Function for fn() -> R {
    type Output = R;
}

/// Lets a callback that only panics stand for these return types. A single impl for every `R` is
/// not possible. In the author's crate, the compiler cannot tell that the projection above is `!`,
/// so it would report an overlap with the generated impls of `Returns`.
macro_rules! never {
    ($([$($bound:tt)*] $R:ty,)*) => {$(
        #[doc(hidden)]
        // SAFETY: `IS_TRUSTED` is false.
        unsafe impl<$($bound)*> Returns<$R> for <fn() -> ! as Function>::Output {
            fn into_owned(self) -> Result<<$R as Type>::Owned> {
                self
            }
        }
    )*};
}

never!([R: Plain] R, [] bool, [] Object, [] Str,);

/// Wraps a callback's return value that holds raw pointers. The game will follow those pointers, so
/// returning them needs `unsafe`.
#[derive(Clone, Copy, Debug)]
pub struct Trusted<X>(X);

impl<X> Trusted<X> {
    /// Promises that the pointers in `value` are valid.
    ///
    /// # Safety
    ///
    /// The pointers are valid for whatever the game does with them.
    pub unsafe fn new(value: X) -> Self {
        Self(value)
    }
}

// SAFETY: the contract of `Trusted::new`.
unsafe impl<R: Type, X: Returns<R>> Returns<R> for Trusted<X> {
    const IS_TRUSTED: bool = true;

    fn into_owned(self) -> Result<R::Owned> {
        self.0.into_owned()
    }
}
