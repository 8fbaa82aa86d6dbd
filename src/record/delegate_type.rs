//! A declared delegate type, in a form that needs no generic code.

use super::delegate_class::DelegateClass;
use super::{Callee, Filled, Record, Records, trial_call};
use crate::classes::Described;
use crate::runtime::{ClassRef, Result, Vm};

/// One entry of `[delegates]`. It is two words, so it is passed in registers.
#[derive(Clone, Copy)]
pub(crate) struct DelegateType {
    pub(crate) records: &'static Records,
    pub(crate) described: Described,
}

impl DelegateType {
    /// Returns the game's class for this type. The first successful call finds and checks it.
    #[inline]
    pub(crate) fn resolve(self, vm: &Vm) -> Result<&'static DelegateClass> {
        self.records
            .class
            .get_or_try(|| DelegateClass::find(vm, self.described))
    }

    /// Like [`Self::resolve`], but it attaches the thread only if it has to find the class.
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    pub(crate) fn class(self) -> Result<ClassRef> {
        match self.records.class.get() {
            Some(known) => Ok(known.class),
            None => Ok(self.resolve(&Vm::enter()?)?.class),
        }
    }

    /// Checks the runtime and this type, and then fills `record`, unless another thread has done so.
    ///
    /// # Safety
    ///
    /// `callee` has this type's signature, and its name is a static C string.
    #[cold]
    pub(crate) unsafe fn fill(
        self,
        vm: &Vm,
        record: &'static Record,
        callee: &Callee,
    ) -> Result<Filled> {
        trial_call::check(vm)?;
        // SAFETY: the caller's contract, and `resolve` has checked the type against the class.
        Ok(unsafe { record.fill(vm, self.resolve(vm)?, callee) })
    }
}
