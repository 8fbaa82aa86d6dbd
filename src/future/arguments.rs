//! Copying an event's arguments, so that they outlive the raise.

use crate::arity::for_each_arity;
use crate::closure::Imported;
use crate::signature::Signature;
use crate::value::{In, Param, Ref, Type};

/// A parameter whose argument can be copied and sent to another thread.
pub trait Keep: Param {
    type Kept: Send + 'static;

    fn keep(argument: Self::Arg<'_>) -> Self::Kept;
}

impl<T: Type<Owned: Send>> Keep for T {
    type Kept = T::Owned;

    fn keep(argument: <T as Param>::Arg<'_>) -> T::Owned {
        T::own(argument)
    }
}

macro_rules! by_reference {
    ($($kind:ident)*) => {$(
        impl<T: Type<Owned: Send>> Keep for $kind<'static, T> {
            type Kept = T::Owned;

            fn keep(argument: $kind<'_, T>) -> T::Owned {
                argument.get()
            }
        }
    )*};
}

by_reference!(In Ref);

/// The signature of an event that can be awaited.
#[diagnostic::on_unimplemented(
    message = "an event with the signature `{Self}` cannot be awaited",
    note = "it must return `void`, and take no raw pointer and no opaque struct: use `subscribe` instead"
)]
pub trait AwaitableEvent: Signature<Return = ()> {
    /// The tuple of the arguments' owned forms.
    type Kept: Send + 'static;

    fn keep(arguments: Imported<'_, Self>) -> Self::Kept;
}

macro_rules! signatures {
    ($($A:ident $a:ident $index:tt,)*) => {
        #[allow(clippy::unused_unit, reason = "with no parameters")]
        impl<$($A: Keep + 'static),*> AwaitableEvent for fn($($A),*) {
            type Kept = ($($A::Kept,)*);

            fn keep(($($a,)*): Imported<'_, Self>) -> Self::Kept {
                ($($A::keep($a),)*)
            }
        }
    };
}

for_each_arity!(signatures);
