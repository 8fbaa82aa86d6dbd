//! Reading what a managed delegate is made of.

use crate::error::bail;
use crate::runtime::{RawObject, Vm};
use crate::sync::Once;
use crate::value::load;
use crate::{Array, Local, Object, Result, SafePtr};

/// The offsets of a delegate's fields, which never change once it is made.
#[derive(Clone, Copy)]
pub(super) struct Fields {
    target: usize,
    list: usize,
}

impl Fields {
    pub(super) fn get(vm: &Vm) -> Result<&'static Self> {
        static FIELDS: Once<Fields> = Once::new();
        FIELDS.get_or_try(|| {
            let class = vm.core_class(c"System", c"MulticastDelegate")?;
            let (Some(target), Some(list)) = (
                vm.field(class, c"m_target")?,
                vm.field(class, c"delegates")?,
            ) else {
                bail!(
                    Unsupported,
                    "this game's `MulticastDelegate` has unknown fields"
                );
            };
            Ok(Self {
                target: (vm.api.field_get_offset)(target),
                list: (vm.api.field_get_offset)(list),
            })
        })
    }

    /// The single delegates that `delegate` calls, in order.
    ///
    /// # Safety
    ///
    /// The object is a delegate.
    pub(super) unsafe fn handlers(&self, delegate: Local<'_>) -> Vec<SafePtr> {
        // SAFETY: the field is a `Delegate[]`, or null in a single delegate.
        let list = unsafe { load::<Array<Object>>(delegate.raw().at(self.list)) };
        list.get().map_or_else(
            || vec![SafePtr::new(delegate)],
            |list| list.iter().collect(),
        )
    }

    /// # Safety
    ///
    /// The object is a delegate.
    pub(super) unsafe fn target(&self, delegate: RawObject) -> Option<RawObject> {
        // SAFETY: the field is an `object`.
        unsafe { *delegate.at(self.target) }
    }
}
