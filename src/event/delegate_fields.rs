//! Reading the fields of a managed delegate.

use crate::object::{Local, Object, SafePtr};
use crate::runtime::{ClassRef, RawObject, Result, Vm, bail};
use crate::sync::Once;
use crate::value::{Array, load};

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

    /// Returns the single delegates that `delegate` calls, in order, as C#'s `GetInvocationList`
    /// does.
    ///
    /// # Safety
    ///
    /// The object is a delegate.
    pub(super) unsafe fn invocation_list(&self, delegate: Local<'_>) -> Vec<SafePtr> {
        // SAFETY: the field is a `Delegate[]`, which is null in a single delegate.
        let list = unsafe { load::<Array<Object>>(delegate.raw().at(self.list)) };
        list.get().map_or_else(
            || vec![SafePtr::new(delegate)],
            |list| list.iter().collect(),
        )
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
