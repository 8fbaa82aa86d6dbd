//! Upcasts.

use super::local::Local;
use super::safe_ptr::SafePtr;
use crate::runtime::Result;

/// Says that a class is `Base`, derives from it, or implements it as an interface.
///
/// The generator implements this from a class's `base` in `delegates.toml`, or from the dump. Every
/// class also extends itself and [`Object`](crate::Object).
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not declared to derive from `{Base}`",
    note = "add `base` to its entry in delegates.toml, or use `cast`"
)]
pub trait Extends<Base>: Sized {
    #[doc(hidden)]
    fn __upcast(object: Local<'_, Self>) -> Result<Local<'_, Base>>;
}

impl<T> Extends<T> for T {
    #[inline(always)]
    fn __upcast(object: Local<'_, T>) -> Result<Local<'_, T>> {
        Ok(object)
    }
}

impl<'a, T> Local<'a, T> {
    /// Casts the object to one of its base classes or interfaces. Unlike [`cast`](Self::cast), this
    /// compiles only for a declared base, so it fails only if that declaration is wrong.
    ///
    /// ```compile_fail,E0277
    /// # use il2cpp_delegates::{Array, Local, Str};
    /// fn wrong(text: Local<Str>) {
    ///     let _ = text.upcast_to::<Array<u16>>();
    /// }
    /// ```
    #[inline]
    pub fn upcast_to<Base>(self) -> Result<Local<'a, Base>>
    where
        T: Extends<Base>,
    {
        T::__upcast(self)
    }
}

impl<T> SafePtr<T> {
    /// Like [`Local::upcast_to`]. An empty or null pointer stays empty or null.
    pub fn upcast_to<Base>(&self) -> Result<SafePtr<Base>>
    where
        T: Extends<Base>,
    {
        match self.get() {
            Some(object) => object.upcast_to().map(SafePtr::new),
            None if self.is_empty() => Ok(SafePtr::empty()),
            None => Ok(SafePtr::null()),
        }
    }
}

/// Implements [`Extends`] for declared bases. The game checks each object, so a wrong base is an
/// error.
#[doc(hidden)]
#[macro_export]
macro_rules! __extends {
    ($type:ty $(, $base:ty)* $(,)?) => {$(
        impl $crate::members::Extends<$base> for $type {
            #[inline]
            fn __upcast(object: $crate::Local<'_, Self>) -> $crate::Result<$crate::Local<'_, $base>> {
                object.cast()
            }
        }
    )*};
}

/// Expands to the body of an `impl Extends<Object>`.
#[doc(hidden)]
#[macro_export]
macro_rules! __extends_object {
    () => {
        #[inline(always)]
        fn __upcast(object: $crate::Local<'_, Self>) -> $crate::Result<$crate::Local<'_>> {
            ::core::result::Result::Ok(object.upcast())
        }
    };
}
