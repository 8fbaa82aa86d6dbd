//! Reading the fields of a managed delegate.

use std::slice;

use crate::object::Local;
use crate::runtime::{ClassRef, RawObject, Result, Vm, bail};
use crate::sync::Once;

/// The offsets of two fields of `MulticastDelegate`. Neither field changes once a delegate is made.
#[derive(Clone, Copy)]
pub(crate) struct DelegateFields {
    target: usize,
    list: usize,
}

impl DelegateFields {
    pub(crate) fn get(vm: &Vm) -> Result<&'static Self> {
        static FIELDS: Once<DelegateFields> = Once::new();
        FIELDS.get_or_try(|| {
            let class = ClassRef::core(vm, c"System", c"MulticastDelegate")?;
            let offset_of = |name| match class.field(vm, name)? {
                Some(field) => Ok(field.offset()),
                None => bail!(
                    Unsupported,
                    "this game's `MulticastDelegate` has unknown fields"
                ),
            };
            Ok(Self {
                target: offset_of(c"m_target")?,
                list: offset_of(c"delegates")?,
            })
        })
    }

    /// Returns the single delegates that a multicast delegate calls, in order, or `None` if `delegate`
    /// is itself a single one.
    ///
    /// # Safety
    ///
    /// The object is a delegate.
    pub(super) unsafe fn parts<'a>(&self, delegate: Local<'a>) -> Option<&'a [Option<Local<'a>>]> {
        // SAFETY: the field is null or a `Delegate[]`, whose elements never change either. The
        // delegate keeps all of them alive.
        unsafe {
            let list = (*delegate.raw().at::<Option<RawObject>>(self.list))?;
            Some(slice::from_raw_parts(list.elements(), list.len()))
        }
    }

    /// Returns the target of `delegate`.
    ///
    /// # Safety
    ///
    /// The object is a delegate.
    pub(crate) unsafe fn target(&self, delegate: RawObject) -> Option<RawObject> {
        // SAFETY: the field is an `object`.
        unsafe { *delegate.at(self.target) }
    }
}
