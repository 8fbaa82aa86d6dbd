//! A delegate type of the game, checked against its declaration.

use std::mem::transmute;

use super::Records;
use crate::Result;
use crate::classes::{self, Description};
use crate::error::bail;
use crate::runtime::{RawClass, RawMethod, RawObject, Vm, entry_of};

/// A declared delegate type.
#[derive(Clone, Copy)]
pub(crate) struct DelegateType {
    pub(crate) records: &'static Records,
    pub(crate) description: Description,
}

impl DelegateType {
    #[inline]
    pub(crate) fn resolve(self, vm: &Vm) -> Result<&'static DelegateClass> {
        self.records
            .class
            .get_or_try(|| DelegateClass::find(vm, self.description))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct DelegateClass {
    pub(crate) class: RawClass,
    pub(crate) invoke: RawMethod,
    /// `Invoke` of the generic definition, or `invoke` again.
    pub(super) invoke_definition: RawMethod,
    constructor: RawMethod,
}

impl DelegateClass {
    #[cold]
    pub(super) fn find(vm: &Vm, description: Description) -> Result<Self> {
        let (api, name) = (&vm.api, description.name());
        let definition = classes::definition(vm, description)?;
        let multicast = vm.core_class(c"System", c"MulticastDelegate")?;
        if (api.class_get_parent)(definition) != Some(multicast) {
            bail!(Mismatch, "`{name}` is not a delegate type in this game");
        }
        let class = classes::resolve(vm, description)?;
        let constructor = vm.needed_method(class, c".ctor", 2)?;
        if entry_of(constructor).is_null() {
            bail!(
                NotFound,
                "the game never compiled `{name}`, and its IL2CPP cannot make generic code at run time"
            );
        }
        Ok(Self {
            class,
            invoke: vm.needed_method(class, c"Invoke", -1)?,
            invoke_definition: vm.needed_method(definition, c"Invoke", -1)?,
            constructor,
        })
    }

    /// C#'s `new Delegate(target, method)`.
    ///
    /// # Safety
    ///
    /// `method` is a record of ours that fits this class and `target`. For those the constructor
    /// does not throw, which is why it can be called directly.
    #[inline]
    pub(super) unsafe fn construct(
        &self,
        vm: &Vm,
        target: Option<RawObject>,
        method: RawMethod,
    ) -> Result<RawObject> {
        type Constructor =
            unsafe extern "C-unwind" fn(RawObject, Option<RawObject>, RawMethod, RawMethod);
        let Some(delegate) = (vm.api.object_new)(self.class) else {
            bail!(Other, "the game could not allocate a delegate");
        };
        // SAFETY: every delegate's constructor has this signature, also where it is fully shared,
        // and `find` saw that it was compiled.
        unsafe {
            let constructor = transmute::<*const (), Constructor>(entry_of(self.constructor));
            constructor(delegate, target, method, self.constructor);
        }
        Ok(delegate)
    }
}
