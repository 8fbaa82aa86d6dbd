//! Owned collector handles.

use super::api::{RawHandle, RawObject};
use super::{Runtime, Vm};

/// A strong or weak collector handle, freed on drop.
pub(crate) struct Handle(RawHandle);

impl Handle {
    pub(crate) fn strong(runtime: &Runtime, object: RawObject) -> Self {
        Self((runtime.api.gchandle_new)(object, false))
    }

    /// It clears when the object becomes unreachable, before any finalizer runs.
    #[inline]
    pub(crate) fn weak(vm: &Vm, object: RawObject) -> Self {
        Self((vm.api.gchandle_new_weakref)(object, false))
    }

    /// The answer lands on the stack, which must be one that the collector scans.
    pub(crate) fn target(&self, vm: &Vm) -> Option<RawObject> {
        // SAFETY: the handle has not been freed.
        unsafe { (vm.api.gchandle_get_target)(self.0) }
    }

    /// Works on any thread.
    #[inline]
    pub(crate) fn is_cleared(&self, runtime: &Runtime) -> bool {
        // SAFETY: the handle has not been freed, and the target is not used.
        unsafe { (runtime.api.gchandle_get_target)(self.0) }.is_none()
    }
}

impl Drop for Handle {
    #[inline]
    fn drop(&mut self) {
        // A handle in the main thread's thread-locals is dropped after the runtime has shut down.
        if let Some(runtime) = Runtime::running() {
            // SAFETY: the handle is ours, and this is its only release.
            unsafe { (runtime.api.gchandle_free)(self.0) }
        }
    }
}
