//! What a callback may return.

use super::{Nullable, Plain, Type};
use crate::{Object, Result, SafePtr, Str};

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
    /// Whether the author has vouched for any raw pointers.
    #[doc(hidden)]
    const IS_TRUSTED: bool = false;

    #[doc(hidden)]
    fn into_owned(self) -> Result<R::Owned>;
}

// SAFETY: nothing is vouched for.
unsafe impl<T: Type<Owned = T>> Returns<T> for T {
    #[inline(always)]
    fn into_owned(self) -> Result<T> {
        Ok(self)
    }
}

// SAFETY: nothing is vouched for.
unsafe impl<T: Type<Owned = Self>> Returns<T> for SafePtr<T> {
    fn into_owned(self) -> Result<Self> {
        Ok(self)
    }
}

// SAFETY: it vouches for what `X` does.
unsafe impl<R: Type, X: Returns<R>> Returns<R> for Result<X> {
    const IS_TRUSTED: bool = X::IS_TRUSTED;

    #[inline(always)]
    fn into_owned(self) -> Result<R::Owned> {
        self?.into_owned()
    }
}

// SAFETY: it vouches for what `X` does.
unsafe impl<R: Type + Copy, X: Returns<R>> Returns<Nullable<R>> for Option<X> {
    const IS_TRUSTED: bool = X::IS_TRUSTED;

    fn into_owned(self) -> Result<Option<R::Owned>> {
        self.map(X::into_owned).transpose()
    }
}

macro_rules! strings {
    ($($text:ty),*) => {$(
        // SAFETY: nothing is vouched for.
        unsafe impl Returns<Str> for $text {
            fn into_owned(self) -> Result<SafePtr<Str>> {
                Str::new(&self)
            }
        }

        // SAFETY: nothing is vouched for.
        unsafe impl Returns<Str> for Option<$text> {
            fn into_owned(self) -> Result<SafePtr<Str>> {
                self.map_or(Ok(SafePtr::null()), Returns::into_owned)
            }
        }
    )*};
}

strings!(String, &'static str);

/// Names `!`, the type of a callback that only panics, on stable Rust.
pub trait Function {
    type Output;
}

impl<R> Function for fn() -> R {
    type Output = R;
}

/// One blanket impl would clash with the generated ones: other crates cannot see through the name.
macro_rules! never {
    ($([$($bound:tt)*] $R:ty,)*) => {$(
        #[doc(hidden)]
        // SAFETY: it has no values to vouch for.
        unsafe impl<$($bound)*> Returns<$R> for <fn() -> ! as Function>::Output {
            fn into_owned(self) -> Result<<$R as Type>::Owned> {
                self
            }
        }
    )*};
}

never!([R: Plain] R, [] bool, [] Object, [] Str,);

/// A callback's return value that holds raw pointers. The game will follow them, so it takes
/// `unsafe` to hand them over.
#[derive(Clone, Copy, Debug)]
pub struct Trusted<X>(X);

impl<X> Trusted<X> {
    /// Vouches for the pointers in `value`.
    ///
    /// # Safety
    ///
    /// They are valid for whatever the game does with them.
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
