//! A closure on the native heap.

/// A boxed closure with its type erased. It holds a function pointer because the vtable of a
/// `Box<dyn Trait>` would cost relocations for each type of closure.
pub(super) struct Wrapper {
    closure: *mut (),
    destroy: unsafe fn(*mut ()),
}

// SAFETY: the sweep drops a closure that is not `Send` only on its owner's thread.
unsafe impl Send for Wrapper {}

impl Wrapper {
    pub(super) fn new<F: 'static>(closure: F) -> Self {
        unsafe fn destroy<F>(closure: *mut ()) {
            // SAFETY: it is the box made below, and `Drop` runs once.
            drop(unsafe { Box::from_raw(closure.cast::<F>()) });
        }
        Self {
            closure: Box::into_raw(Box::new(closure)).cast(),
            destroy: destroy::<F>,
        }
    }

    pub(super) fn closure(&self) -> *const () {
        self.closure
    }
}

impl Drop for Wrapper {
    fn drop(&mut self) {
        // SAFETY: the two fields were made together.
        unsafe { (self.destroy)(self.closure) }
    }
}
