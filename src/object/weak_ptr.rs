//! A reference that does not keep its object alive.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::{AsLocal, Object, SafePtr};
use crate::runtime::roots::Root;
use crate::runtime::{GcHandle, Vm};

/// Refers to a managed object without keeping it alive.
///
/// The pointer is cleared when the object becomes unreachable, before any finalizer runs.
pub struct WeakPtr<T = Object> {
    handle: Option<Arc<GcHandle>>,
    _class: PhantomData<fn() -> T>,
}

impl<T> WeakPtr<T> {
    /// Makes a pointer to nothing. This works before the runtime is ready.
    pub const fn empty() -> Self {
        Self {
            handle: None,
            _class: PhantomData,
        }
    }

    /// Makes a weak pointer to `object`. If there is no object, the pointer is empty.
    pub fn new(object: impl AsLocal<Class = T>) -> Self {
        let object = object.as_local();
        Self {
            handle: object.map(|object| Arc::new(GcHandle::weak(&Vm::resume(), object.raw()))),
            _class: PhantomData,
        }
    }

    /// Returns a [`SafePtr`] to the object, unless it has been collected or the game has shut down.
    pub fn upgrade(&self) -> Option<SafePtr<T>> {
        let handle = self.handle.as_ref()?;
        let vm = Vm::resume_if_running()?;
        let root = Root::new(&vm, vm.object_of(handle)?);
        // SAFETY: the handle was made from a `T`.
        Some(unsafe { SafePtr::from_root(root) })
    }

    /// Like [`upgrade`](Self::upgrade), but it also returns `None` for a Unity object that has been
    /// destroyed.
    pub fn alive(&self) -> Option<SafePtr<T>> {
        self.upgrade().filter(|object| object.alive().is_some())
    }
}

impl<T> SafePtr<T> {
    /// Returns a pointer to the same object that does not keep it alive.
    pub fn downgrade(&self) -> WeakPtr<T> {
        WeakPtr::new(self)
    }
}

impl<T> Clone for WeakPtr<T> {
    fn clone(&self) -> Self {
        Self {
            handle: self.handle.clone(),
            _class: PhantomData,
        }
    }
}

impl<T> Default for WeakPtr<T> {
    fn default() -> Self {
        Self::empty()
    }
}

impl<T> fmt::Debug for WeakPtr<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("WeakPtr").field(&self.upgrade()).finish()
    }
}
