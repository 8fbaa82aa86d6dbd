//! A description in the mod's data.

use std::ffi::{CStr, c_char};

use il2cpp_delegates_abi::description::Description;

use super::lookup;
use super::sides::Sides;
use crate::runtime::{ClassRef, Result, Vm, bail};

/// The text of a description, in the mod's read-only data. It is one word, which keeps the call
/// sites in generated code short.
#[derive(Clone, Copy)]
pub(crate) struct Described(*const c_char);

// SAFETY: it stands for a `&'static CStr`.
unsafe impl Send for Described {}
// SAFETY: as for `Send`.
unsafe impl Sync for Described {}

impl Described {
    #[inline(always)]
    pub(crate) const fn new(text: &'static CStr) -> Self {
        Self(text.as_ptr())
    }

    pub(crate) fn text(self) -> &'static str {
        // SAFETY: the pointer came from a `&'static CStr`.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_str().unwrap_or_default()
    }

    /// Returns the name of the described type.
    pub(crate) fn name(self) -> &'static str {
        Description::name_in(self.text())
    }

    /// Parses the description. That fails only if the generator and this crate disagree about the
    /// format.
    pub(crate) fn parse(self) -> Result<Description<'static>> {
        match Description::parse(self.text()) {
            Ok(description) => Ok(description),
            Err(error) => bail!(
                Unsupported,
                "the generated code for `{}` has an unknown part `{}`",
                self.name(),
                error.part
            ),
        }
    }

    /// Finds the described class, and checks the description against it.
    pub(crate) fn class(self, vm: &Vm) -> Result<ClassRef> {
        let description = self.parse()?;
        let class = lookup::class(vm, description.name())?;
        Sides { vm, description }.check(class)?;
        Ok(class)
    }

    /// Finds the described class without applying its generic arguments. Nothing is checked.
    pub(crate) fn definition(self, vm: &Vm) -> Result<ClassRef> {
        lookup::definition(vm, self.parse()?.name())
    }
}
