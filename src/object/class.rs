//! Rust types that stand for C# classes.

use crate::runtime::{ClassRef, Result};

/// A type whose managed class can be looked up.
///
/// # Safety
///
/// `class` returns the class that `Self` stands for, with its layout checked.
pub unsafe trait Named {
    /// Returns the managed class.
    fn class() -> Result<ClassRef>;
}

/// A Rust type that stands for a C# class, interface or array type: the `T` of a
/// [`Local`](crate::Local) or a [`SafePtr`](crate::SafePtr).
///
/// The generator makes such a type for each class that `delegates.toml` mentions. These types are
/// only markers: no value of one ever exists.
///
/// # Safety
///
/// Only the generator and this crate implement it. Any other impl may break in any release.
pub unsafe trait Class: Named {}

/// The field of a marker type. Other crates cannot construct it, so they cannot make a value of the
/// marker type.
#[derive(Debug)]
#[repr(C)]
pub struct Marker([u8; 0]);

/// C#'s `object`.
#[derive(Debug)]
pub struct Object(#[allow(dead_code, reason = "never made")] Marker);

/// Implements [`Named`] from a description.
#[doc(hidden)]
#[macro_export]
macro_rules! __named {
    ($type:ty, $description:expr $(,)?) => {
        // SAFETY: the generator writes the type and its description from one declaration.
        unsafe impl $crate::__private::Named for $type {
            fn class() -> $crate::Result<$crate::__private::ClassRef> {
                static CLASS: $crate::__private::ClassCache = $crate::__private::ClassCache::new();
                CLASS.get($description)
            }
        }
    };
}
