//! How a call reaches a closure on the native heap.

use std::sync::atomic::AtomicU32;

use super::call_counter::{Call, Generation};
use super::table::{ANY_THREAD, Block};
use crate::runtime::{Error, ErrorKind, Result, thread};
use crate::sync::Ordering;

/// After this many calls, one attempt is made to bias the closure's counter. A bias can cost the sweep
/// a system call later, which is not worth it for a closure that is seldom called.
const CALLS_BEFORE_BIAS: u32 = 256;

/// The payload of a cell whose closure is on the native heap.
#[repr(C)]
pub(super) struct Remote {
    /// The block holds this cell's closure only while its counter is in `generation`.
    block: &'static Block,
    generation: Generation,
    /// The id of the only thread that may call the closure, or [`ANY_THREAD`].
    owner: u64,
    /// Roughly how often the closure has been called, until that exceeds [`CALLS_BEFORE_BIAS`].
    calls: AtomicU32,
}

impl Remote {
    #[inline]
    pub(super) fn new(block: &'static Block, generation: Generation, owner: u64) -> Self {
        Self {
            block,
            generation,
            owner,
            calls: AtomicU32::new(0),
        }
    }

    /// Runs `call` on the closure, and keeps the sweep from destroying the closure meanwhile.
    ///
    /// # Safety
    ///
    /// The closure is an `F`, and `IS_LOCAL` is true if it has an owner.
    #[inline(always)]
    pub(super) unsafe fn with<F, X, const IS_LOCAL: bool>(
        &self,
        call: impl FnOnce(&F) -> X,
    ) -> Result<X> {
        debug_assert_eq!(IS_LOCAL, self.owner != ANY_THREAD);
        if IS_LOCAL && self.owner != thread::id() {
            return Err(wrong_thread());
        }
        let block = self.block;
        let _call = match block.counter.enter_biased(self.generation) {
            Some(call) => call,
            None => self.enter().ok_or_else(disposed)?,
        };
        // SAFETY: the closure exists while its generation lasts, and may be used on this thread.
        Ok(call(unsafe { block.closure() }))
    }

    #[cold]
    #[inline(never)]
    fn enter(&self) -> Option<Call<'static>> {
        let calls = self.calls.load(Ordering::Relaxed);
        if calls <= CALLS_BEFORE_BIAS {
            self.calls.store(calls + 1, Ordering::Relaxed);
        }
        let is_hot = calls == CALLS_BEFORE_BIAS;
        self.block.counter.enter(self.generation, is_hot)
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
