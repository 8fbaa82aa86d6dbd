//! Reading what a managed delegate is made of.

use crate::error::bail;
use crate::runtime::{RawMethod, Vm};
use crate::sync::Once;
use crate::value::load;
use crate::{Array, Local, Object, Result, SafePtr};

/// The offsets of a delegate's fields, which never change once it is made.
#[derive(Clone, Copy)]
pub(super) struct Fields {
    target: usize,
    method: usize,
    list: usize,
}

impl Fields {
    pub(super) fn get(vm: &Vm) -> Result<&'static Self> {
        static FIELDS: Once<Fields> = Once::new();
        FIELDS.get_or_try(|| {
            let class = vm.api.core_class(c"System", c"MulticastDelegate")?;
            let offsets = [c"m_target", c"method", c"delegates"].map(|name| {
                vm.api
                    .field(class, name)
                    .map(|field| (vm.api.field_get_offset)(field))
            });
            let [Some(target), Some(method), Some(list)] = offsets else {
                bail!(
                    Unsupported,
                    "this game's `MulticastDelegate` has unknown fields"
                );
            };
            Ok(Self {
                target,
                method,
                list,
            })
        })
    }

    /// The single delegates that `delegate` calls, in order.
    ///
    /// # Safety
    ///
    /// The object is a delegate, here and below.
    pub(super) unsafe fn handlers(&self, delegate: Local<'_>) -> Vec<SafePtr> {
        // SAFETY: the field is a `Delegate[]`, or null in a single delegate.
        let list = unsafe { load::<Array<Object>>(delegate.raw().at(self.list)) };
        list.get().map_or_else(
            || vec![SafePtr::new(delegate)],
            |list| list.iter().collect(),
        )
    }

    pub(super) unsafe fn target(&self, delegate: Local<'_>) -> SafePtr {
        // SAFETY: the field is an `object`.
        unsafe { load::<Object>(delegate.raw().at(self.target)) }
    }

    pub(super) unsafe fn method(&self, delegate: Local<'_>) -> Option<RawMethod> {
        // SAFETY: the field is a `MethodInfo*`.
        unsafe { *delegate.raw().at(self.method) }
    }
}
