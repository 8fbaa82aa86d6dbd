//! Keeping managed objects alive from native memory, which the collector does not scan.
//!
//! A GC handle for each object would be slow, so the library keeps *pages*: each is an `object[]`
//! that one strong GC handle keeps alive. A *slot* is one element of a page. An object stays alive
//! while a slot holds it.

mod pool;
mod supply;

use std::ffi::c_void;
use std::ptr::NonNull;

use pool::Slot;
pub(crate) use supply::{Stock, count, shrink};

use super::exports::RawObject;
use super::thread::Vm;
use crate::sync::{AtomicPtr, Ordering};

/// A counted reference to a slot. Two addresses that no slot can have stand for the roots without
/// an object: 0 is empty, and 1 is C#'s `null`.
pub(crate) struct Root(*mut Slot);

// SAFETY: a slot's count is atomic, and its object does not change while it has an owner.
unsafe impl Send for Root {}
// SAFETY: as for `Send`.
unsafe impl Sync for Root {}

impl Root {
    pub(crate) const EMPTY: Self = Self(std::ptr::null_mut());
    pub(crate) const NULL: Self = Self(std::ptr::without_provenance_mut(1));

    /// Roots `object`. This takes a [`Vm`] because a collection could miss a store by a thread that
    /// is not attached.
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    pub(crate) fn new(vm: &Vm, object: RawObject) -> Self {
        let slot = supply::take(vm);
        // SAFETY: the slot is free, and is an element of an `object[]`.
        unsafe {
            vm.store(
                slot.as_ref().claim(object.as_ptr()).as_ptr(),
                object.as_ptr(),
            )
        };
        Self(slot.as_ptr())
    }

    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_null()
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<RawObject> {
        RawObject::from_ptr(self.word()?.load(Ordering::Relaxed))
    }

    /// Returns the word that holds the object. Nothing writes to it while it has an owner.
    #[inline]
    pub(crate) fn word(&self) -> Option<&AtomicPtr<c_void>> {
        // SAFETY: the slot lives while we own it.
        Some(unsafe { self.slot()?.as_ref() }.object())
    }

    #[inline]
    fn slot(&self) -> Option<NonNull<Slot>> {
        NonNull::new(self.0).filter(|slot| slot.addr().get() > 1)
    }
}

impl Clone for Root {
    #[inline]
    fn clone(&self) -> Self {
        if let Some(slot) = self.slot() {
            // SAFETY: the slot lives while we own it.
            unsafe { slot.as_ref() }.add_owner();
        }
        Self(self.0)
    }
}

impl Drop for Root {
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    fn drop(&mut self) {
        if let Some(slot) = self.slot() {
            // SAFETY: we own the slot, and give it up.
            unsafe { release(slot) }
        }
    }
}

/// # Safety
///
/// The caller owns the slot, and does not use it again.
#[inline]
unsafe fn release(slot: NonNull<Slot>) {
    // SAFETY: the caller's contract. A slot is free once its last owner has gone.
    unsafe {
        if Slot::remove_owner(slot) {
            supply::put(slot);
        }
    }
}

/// A root that is never released, so that sharing it needs no count. It is `Copy`, so that a `Once` can
/// hold it.
#[derive(Clone, Copy)]
pub(crate) struct PermanentRoot(*mut Slot);

// SAFETY: as for `Root`.
unsafe impl Send for PermanentRoot {}
// SAFETY: as for `Root`.
unsafe impl Sync for PermanentRoot {}

impl PermanentRoot {
    /// # Safety
    ///
    /// `root` has never been cloned.
    pub(crate) unsafe fn new(root: Root) -> Self {
        if let Some(slot) = root.slot() {
            // SAFETY: the slot lives while we own it.
            unsafe { slot.as_ref() }.make_permanent();
        }
        Self(std::mem::ManuallyDrop::new(root).0)
    }

    #[inline]
    pub(crate) fn share(self) -> Root {
        Root(self.0)
    }
}
