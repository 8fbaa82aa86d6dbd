//! Owned GC handles.

use std::mem::ManuallyDrop;

use super::exports::{RawGcHandle, RawObject};
use super::state::Runtime;

/// A strong or weak GC handle, which is freed on drop.
pub(crate) struct GcHandle(RawGcHandle);

impl GcHandle {
    /// Makes a handle that keeps `object` alive.
    pub(crate) fn strong(runtime: &Runtime, object: RawObject) -> Self {
        Self((runtime.exports.gchandle_new)(object, false))
    }

    /// Makes a handle that clears when `object` becomes unreachable, before any finalizer runs.
    #[inline]
    pub(crate) fn weak(runtime: &Runtime, object: RawObject) -> Self {
        Self((runtime.exports.gchandle_new_weakref)(object, false))
    }

    /// Returns the handle's object. Only an attached thread may use the answer, which is why
    /// [`Vm::object_of`](super::Vm::object_of) is the way to get it.
    #[inline]
    pub(super) fn read(&self, runtime: &Runtime) -> Option<RawObject> {
        // SAFETY: the handle has not been freed.
        unsafe { (runtime.exports.gchandle_get_target)(self.0) }
    }

    /// Frees the handle as dropping it does, without asking whether the runtime has shut down.
    ///
    /// # Safety
    ///
    /// The runtime has not shut down.
    #[inline]
    pub(crate) unsafe fn free(self, runtime: &Runtime) {
        // SAFETY: the handle is ours, and this is its only release.
        unsafe { (runtime.exports.gchandle_free)(ManuallyDrop::new(self).0) }
    }

    /// Whether this is a weak handle whose object has become unreachable. It works on any thread.
    #[inline]
    pub(crate) fn is_cleared(&self, runtime: &Runtime) -> bool {
        self.read(runtime).is_none()
    }
}

impl Drop for GcHandle {
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    fn drop(&mut self) {
        // A handle in the main thread's thread-locals is dropped after the runtime has shut down.
        if let Some(runtime) = Runtime::running() {
            // SAFETY: the handle is ours, and this is its only release.
            unsafe { (runtime.exports.gchandle_free)(self.0) }
        }
    }
}
