//! From a description to the game's class, checked.

mod check;
mod description;
mod lookup;
mod nullable;

use std::ffi::CStr;

pub(crate) use description::Description;
pub(crate) use nullable::nullable_is_value_first;

use crate::Result;
use crate::runtime::{RawClass, Vm};
use crate::sync::Once;

/// Finds the described class, and checks the description against it.
pub(crate) fn resolve(vm: &Vm, description: Description) -> Result<RawClass> {
    let class = lookup::class(vm, description.name())?;
    check::Check { vm, description }.all(class)?;
    Ok(class)
}

/// The described class before its generic arguments are applied.
pub(crate) fn definition(vm: &Vm, description: Description) -> Result<RawClass> {
    lookup::definition(vm, description.name())
}

/// Remembers the class of one generated type.
pub struct ClassCache(Once<RawClass>);

impl ClassCache {
    /// An empty cache.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self(Once::new())
    }

    /// The class, which is resolved at the first call.
    #[inline]
    pub fn get(&self, description: &'static CStr) -> Result<RawClass> {
        self.get_described(Description::new(description))
    }

    fn get_described(&self, description: Description) -> Result<RawClass> {
        self.0
            .get_or_try(|| resolve(&Vm::enter()?, description))
            .copied()
    }
}
