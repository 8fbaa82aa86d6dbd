//! Finding the game's class for a declared type, and checking the declaration against it.
//!
//! The generator passes each declaration to this module as a *description*, whose format belongs to
//! [`il2cpp_delegates_abi::description`].

mod absent;
mod check;
mod compare;
mod described;
mod lookup;
mod member;
mod mismatch;
mod nullable;
mod sides;
mod similar;

use std::ffi::CStr;

pub(crate) use described::Described;
pub(crate) use member::DeclaredMember;
pub(crate) use nullable::nullable_is_value_first;
pub(crate) use similar::is_similar;

use crate::runtime::{ClassRef, Result, Vm};
use crate::sync::Once;

/// Remembers the class of one generated type.
pub struct ClassCache(Once<ClassRef>);

impl ClassCache {
    /// Makes an empty cache.
    #[allow(clippy::new_without_default, reason = "only ever a static")]
    pub const fn new() -> Self {
        Self(Once::new())
    }

    /// Returns the described class. The first successful call finds and checks it.
    #[inline]
    pub fn get(&self, description: &'static CStr) -> Result<ClassRef> {
        self.get_described(Described::new(description))
    }

    fn get_described(&self, described: Described) -> Result<ClassRef> {
        self.0
            .get_or_try(|| described.class(&Vm::enter()?))
            .copied()
    }
}
