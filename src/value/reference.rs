//! Reference types as values: a parameter, field or element that refers to an object.

use crate::object::{Object, Str};

/// Makes a type stand for the described class.
#[doc(hidden)]
#[macro_export]
macro_rules! __class {
    ($type:ty, $description:expr $(,)?) => {
        $crate::__root_class!($type, $description);

        impl $crate::members::Extends<$crate::Object> for $type {
            $crate::__extends_object!();
        }
    };
}

/// The part of [`__class`] that also applies to `object`.
#[doc(hidden)]
#[macro_export]
macro_rules! __root_class {
    ($type:ty, $description:expr) => {
        $crate::__named!($type, $description);

        // SAFETY: the description declares no layout for the type, so its check refuses a value
        // type.
        unsafe impl $crate::Class for $type {}

        // SAFETY: the type stands for a class.
        unsafe impl $crate::__private::Type for $type {
            $crate::__reference_type!();
        }
    };
}

/// Expands to the body of an `impl Type` for a reference type.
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

__root_class!(Object, c"System.Object");
__class!(Str, c"System.String");
