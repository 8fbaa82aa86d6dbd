//! How a call reaches a closure on the native heap.

use super::call_counter::{CallCounter, Generation};
use super::table::ANY_THREAD;
use crate::runtime::{Error, ErrorKind, Result, thread};

/// The payload of a cell whose closure is on the native heap.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Remote {
    pub(super) counter: &'static CallCounter,
    pub(super) generation: Generation,
    /// The boxed closure. This pointer dangles once the counter has left `generation`.
    pub(super) closure: *const (),
    /// The id of the only thread that may call the closure, or [`ANY_THREAD`].
    pub(super) owner: u64,
}

impl Remote {
    /// Runs `call` on the closure, and keeps the sweep from destroying the closure meanwhile.
    ///
    /// # Safety
    ///
    /// The closure is an `F`, and `IS_LOCAL` is true if it has an owner.
    #[inline(always)]
    pub(super) unsafe fn with<F, X, const IS_LOCAL: bool>(
        self,
        call: impl FnOnce(&F) -> X,
    ) -> Result<X> {
        debug_assert_eq!(IS_LOCAL, self.owner != ANY_THREAD);
        if IS_LOCAL && self.owner != thread::id() {
            return Err(wrong_thread());
        }
        let _call = self.counter.enter(self.generation).ok_or_else(disposed)?;
        // SAFETY: the closure exists while its generation lasts, and may be used on this thread.
        Ok(call(unsafe { &*self.closure.cast() }))
    }
}

#[cold]
fn wrong_thread() -> Error {
    let message = format_args!("a closure made by `new_local` was called on another thread");
    Error::of(ErrorKind::Refused, message)
}

#[cold]
fn disposed() -> Error {
    let message =
        format_args!("the Rust closure was destroyed after its delegate became unreachable");
    Error::of(ErrorKind::Refused, message).raised_as(c"ObjectDisposedException")
}
