//! A declared delegate type, in a form that needs no generic code.

use super::delegate_class::DelegateClass;
use super::{Callee, Filled, Record, Records, trial_call};
use crate::classes::Described;
use crate::runtime::{Result, Vm};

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
