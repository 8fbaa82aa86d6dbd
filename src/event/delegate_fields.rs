//! Reading the fields of a managed delegate.

use std::slice;

use crate::object::{Local, NativePointer};
use crate::runtime::{ClassRef, RawObject, Result, Vm, bail};
use crate::sync::Once;

/// The offsets of two fields of `MulticastDelegate`. Neither field changes once a delegate is made.
#[derive(Clone, Copy)]
pub(crate) struct DelegateFields {
    target: usize,
    list: usize,
}

impl DelegateFields {
    #[cfg_attr(not(for_size), inline)]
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

    /// Returns the offsets that tell whether the target of `delegate` has been destroyed, or `None` if
    /// that target is not a `UnityEngine.Object`.
    ///
    /// # Safety
    ///
    /// The object is a delegate.
    pub(super) unsafe fn unity_target(&self, delegate: RawObject) -> Option<UnityTarget> {
        // SAFETY: the caller's contract.
        let native = NativePointer::of(unsafe { self.target(delegate) }?)?;
        let offset = self.target.try_into().ok()?;
        Some(UnityTarget { offset, native })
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

/// The two offsets that lead from a delegate to the native pointer of its target, a `UnityEngine.Object`.
#[derive(Clone, Copy)]
pub(super) struct UnityTarget {
    /// The offset of the field `m_target`.
    offset: u16,
    native: NativePointer,
}

impl UnityTarget {
    /// # Safety
    ///
    /// This was found for `delegate`.
    #[inline(always)]
    pub(super) unsafe fn is_destroyed(self, delegate: RawObject) -> bool {
        // SAFETY: the delegate's target was a Unity object then, and a target never changes.
        unsafe { self.native.is_cleared(*delegate.at(self.offset as usize)) }
    }
}
