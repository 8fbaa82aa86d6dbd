//! A delegate as the value of a member: its parameter, its result or its field.

use super::Delegate;
use crate::object::{Extends, Local, Object, SafePtr};
use crate::runtime::Result;
use crate::signature::Declaration;
use crate::value::{Returns, Type};

// SAFETY: a delegate is a reference type.
unsafe impl<D: Declaration> Type for Delegate<D> {
    type Arg<'call> = Option<Local<'call, Self>>;
    type Owned = Option<Self>;
    const HOLDS_REFERENCES: bool = true;
    const HOLDS_POINTERS: bool = false;
    const IS_ADDRESS: bool = true;

    #[inline]
    fn own(arg: Self::Arg<'_>) -> Option<Self> {
        arg.map(Self::from)
    }

    #[inline]
    fn lend(owned: &Option<Self>) -> Self::Arg<'_> {
        // SAFETY: the value keeps a delegate of this type alive.
        (owned.as_ref()).map(|delegate| unsafe { Local::new(delegate.local().raw()) })
    }
}

/// Keeps a borrowed delegate alive, so that it can be invoked or stored.
impl<D: Declaration> From<Local<'_, Delegate<D>>> for Delegate<D> {
    fn from(delegate: Local<'_, Self>) -> Self {
        Self::wrap(SafePtr::new(delegate.upcast()))
    }
}

// SAFETY: `IS_TRUSTED` is false.
unsafe impl<D: Declaration> Returns<Delegate<D>> for Option<Delegate<D>> {
    fn into_owned(self) -> Result<Self> {
        Ok(self)
    }
}

impl<D: Declaration> Extends<Object> for Delegate<D> {
    crate::__extends_object!();
}
