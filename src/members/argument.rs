//! What a member takes where C# takes an object.

use crate::delegate::Delegate;
use crate::object::{AsLocal, Extends, Local, Object, SafePtr, Str};
use crate::runtime::Result;
use crate::signature::Declaration;

/// A value that can be passed where a member takes a `T`.
///
/// | C# | Rust |
/// |---|---|
/// | a class, an interface or an array | a [`Local`], an `Option<Local>` or a `&`[`SafePtr`] of it, or of a class that [extends](Extends) it |
/// | `string` | also a `&str` or a `String` |
/// | `object` | any object, delegate or string |
/// | a delegate type | a `&`[`Delegate`] from any declaration of that C# type, or an `Option` of one |
/// | any of these | [`Null`] |
#[diagnostic::on_unimplemented(
    message = "a `{Self}` cannot be passed where the member takes a `{T}`",
    note = "to pass a subclass, give it a `base` in delegates.toml; to pass null, write `members::Null`"
)]
pub trait Argument<T> {
    /// Returns the object to pass.
    #[doc(hidden)]
    fn __pass(&self) -> Result<impl AsLocal<Class = T>>;
}

/// C#'s `null`, as an [`Argument`].
#[derive(Clone, Copy, Debug)]
pub struct Null;

/// Borrows what [`Argument::__pass`] returned, in the form that a call takes.
#[inline(always)]
pub fn lend<A: AsLocal>(passed: &A) -> Option<Local<'_, A::Class>> {
    passed.as_local()
}

impl<T> Argument<T> for Null {
    #[inline]
    fn __pass(&self) -> Result<impl AsLocal<Class = T>> {
        Ok(None::<Local<'_, T>>)
    }
}

impl<A: AsLocal<Class: Extends<T>>, T> Argument<T> for A {
    #[inline]
    fn __pass(&self) -> Result<impl AsLocal<Class = T>> {
        self.as_local().map(Local::upcast_to).transpose()
    }
}

macro_rules! strings {
    ($($text:ty),*) => {$(
        impl Argument<Str> for $text {
            #[inline]
            fn __pass(&self) -> Result<impl AsLocal<Class = Str>> {
                Str::new(self)
            }
        }

        impl Argument<Object> for $text {
            #[inline]
            fn __pass(&self) -> Result<impl AsLocal<Class = Object>> {
                Str::new(self).map(SafePtr::upcast)
            }
        }
    )*};
}

strings!(&str, &String, String);

impl<D: Declaration, E: Declaration> Argument<Delegate<D>> for &Delegate<E> {
    #[inline]
    fn __pass(&self) -> Result<impl AsLocal<Class = Delegate<D>>> {
        as_declared(self)
    }
}

impl<D: Declaration, E: Declaration> Argument<Delegate<D>> for Delegate<E> {
    #[inline]
    fn __pass(&self) -> Result<impl AsLocal<Class = Delegate<D>>> {
        as_declared(self)
    }
}

impl<D: Declaration, E: Declaration> Argument<Delegate<D>> for Option<&Delegate<E>> {
    #[inline]
    fn __pass(&self) -> Result<impl AsLocal<Class = Delegate<D>>> {
        self.map(as_declared).transpose()
    }
}

/// Takes a delegate that was made from one declaration as a delegate of another.
#[inline]
pub(super) fn as_declared<D: Declaration, E: Declaration>(
    delegate: &Delegate<E>,
) -> Result<Local<'_, Delegate<D>>> {
    const {
        assert!(
            may_name_one_type(D::DESCRIPTION.to_bytes(), E::DESCRIPTION.to_bytes()),
            "the member takes a delegate of another C# type"
        );
    }
    delegate.local().cast()
}

/// Whether two delegate types' descriptions can be of the same type. If one name has an assembly
/// where the other has none, only the game can tell.
const fn may_name_one_type(one: &[u8], other: &[u8]) -> bool {
    let mut index = 0;
    while one[index] == other[index] {
        if one[index] == b';' {
            return true;
        }
        index += 1;
    }
    one[index] == b'@' || other[index] == b'@'
}
