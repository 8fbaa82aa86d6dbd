//! Rust types that stand for C# classes.

use crate::Result;
use crate::runtime::RawClass;

/// A type whose managed class can be looked up.
///
/// # Safety
///
/// `class` returns the class that `Self` stands for, with its layout checked.
pub unsafe trait Named {
    /// The managed class.
    fn class() -> Result<RawClass>;
}

/// A Rust type that stands for a C# class, interface or array type: the `T` of a
/// [`Local`](crate::Local) or a [`SafePtr`](crate::SafePtr).
///
/// The generator makes one for each class that `delegates.toml` mentions. They have no values.
///
/// # Safety
///
/// Only the generator and this crate implement it. Any other impl may break in any release.
pub unsafe trait Class: Named {}

/// The field of a type that only stands for something, which keeps anyone from making one.
#[derive(Debug)]
#[repr(C)]
pub struct Marker([u8; 0]);

/// C#'s `object`.
#[derive(Debug)]
pub struct Object(#[allow(dead_code, reason = "never made")] Marker);

crate::__class!(Object, c"System.Object");

/// Implements [`Named`] from a description.
#[doc(hidden)]
#[macro_export]
macro_rules! __named {
    ($type:ty, $description:expr $(,)?) => {
        // SAFETY: the generator writes the type and its description from one declaration.
        unsafe impl $crate::__private::Named for $type {
            fn class() -> $crate::Result<$crate::__private::RawClass> {
                static CLASS: $crate::__private::ClassCache = $crate::__private::ClassCache::new();
                CLASS.get($description)
            }
        }
    };
}

/// Makes a type stand for the described class.
#[doc(hidden)]
#[macro_export]
macro_rules! __class {
    ($type:ty, $description:expr $(,)?) => {
        $crate::__named!($type, $description);

        // SAFETY: the description has no layout, so its check refuses a value type.
        unsafe impl $crate::Class for $type {}

        // SAFETY: the type stands for a class.
        unsafe impl $crate::__private::Type for $type {
            $crate::__reference_type!();
        }
    };
}

/// The body of `Type` for a reference type.
#[doc(hidden)]
#[macro_export]
macro_rules! __reference_type {
    () => {
        type Arg<'call> = ::core::option::Option<$crate::Local<'call, Self>>;
        type Owned = $crate::SafePtr<Self>;
        const HOLDS_REFERENCES: ::core::primitive::bool = true;
        const HOLDS_POINTERS: ::core::primitive::bool = false;
        const IS_ADDRESS: ::core::primitive::bool = true;

        #[inline]
        fn own(arg: Self::Arg<'_>) -> Self::Owned {
            ::core::convert::From::from(arg)
        }

        #[inline]
        fn lend(owned: &Self::Owned) -> Self::Arg<'_> {
            owned.get()
        }
    };
}
