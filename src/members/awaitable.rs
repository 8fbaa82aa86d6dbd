//! How generated code marks a class as one that can be awaited.
//!
//! This does not depend on the feature `async`, because generated code cannot see whether that is on.

use super::field::Field;
use crate::object::{Class, Derefs, Receiver, SafePtr};
use crate::runtime::Result;
use crate::value::Type;

/// A class whose [`SafePtr`] can be awaited: `Task`, `Task<T>`, `AsyncOperation`, or a class that
/// derives from one of them. Only the generator implements it.
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be awaited",
    note = "for a subclass of `Task` or `AsyncOperation`, add `base` to its entry in delegates.toml; for a `Task<T>`, list `T` under `[types]`"
)]
pub trait Awaitable: Class + Sized + 'static {
    /// What the await gives: `()` for a `Task`, the owned form of `T` for a `Task<T>`, and the
    /// `SafePtr` itself for an `AsyncOperation`.
    type Output;

    /// The `T` of a `Task<T>`, or else `()`.
    #[doc(hidden)]
    type Value: Type;

    #[doc(hidden)]
    const IS_TASK: bool;

    /// The field that holds the result of a `Task<T>`.
    #[doc(hidden)]
    const RESULT: Option<Field<AnyTask, Self::Value>> = None;

    /// Returns the output of an object that has finished without failing.
    #[doc(hidden)]
    fn __output(finished: SafePtr<Self>) -> Result<Self::Output>;
}

/// Stands for the owner of a task's result. As always, the field checks its receiver's class.
#[repr(transparent)]
pub struct AnyTask(Receiver);

// SAFETY: it is a transparent `Receiver`, and no value of it is made.
unsafe impl Derefs for AnyTask {}

/// Reads the result of a `Task<T>`.
pub fn task_result<T: Awaitable>(task: &SafePtr<T>) -> Result<<T::Value as Type>::Owned> {
    let field = const { T::RESULT.expect("the class is a `Task<T>`") };
    field.__get(Receiver::view(task))
}

/// Implements [`Awaitable`] for a `Task`, or for a `Task<T>` and the description of its result.
#[doc(hidden)]
#[macro_export]
macro_rules! __task {
    ($type:ty $(,)?) => {
        impl $crate::__private::Awaitable for $type {
            type Output = ();
            type Value = ();
            const IS_TASK: ::core::primitive::bool = true;

            fn __output(_: $crate::SafePtr<Self>) -> $crate::Result<()> {
                ::core::result::Result::Ok(())
            }
        }
    };
    ($type:ty, $value:ty, $description:expr $(,)?) => {
        impl $crate::__private::Awaitable for $type {
            type Output = <$value as $crate::__private::Type>::Owned;
            type Value = $value;
            const IS_TASK: ::core::primitive::bool = true;
            const RESULT: ::core::option::Option<
                $crate::members::Field<$crate::__private::AnyTask, $value>,
            > = ::core::option::Option::Some($crate::__member!(Field, $description));

            fn __output(task: $crate::SafePtr<Self>) -> $crate::Result<Self::Output> {
                $crate::__private::task_result(&task)
            }
        }
    };
}

/// Implements [`Awaitable`] for an `AsyncOperation`.
#[doc(hidden)]
#[macro_export]
macro_rules! __async_operation {
    ($type:ty $(,)?) => {
        impl $crate::__private::Awaitable for $type {
            type Output = $crate::SafePtr<Self>;
            type Value = ();
            const IS_TASK: ::core::primitive::bool = false;

            fn __output(operation: $crate::SafePtr<Self>) -> $crate::Result<Self::Output> {
                ::core::result::Result::Ok(operation)
            }
        }
    };
}
