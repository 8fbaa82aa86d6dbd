//! Everything that the library keeps for each thread.
//!
//! It is a single thread-local because on Android each thread-local takes a pthread key, and the
//! game and all its mods share about 128 of those. So this module names a type from each layer that
//! keeps such state, and those layers use this module. That is the crate's only circular
//! dependency.

use std::cell::Cell;
use std::mem::ManuallyDrop;

use crate::runtime::roots::{self, Root};
use crate::{closure, record, runtime};

/// The fields are dropped in this order when the thread ends.
pub(crate) struct PerThread {
    pub(crate) attachment: runtime::thread::State,
    /// The last exception that this thread raised. It is kept here because the runtime does not
    /// root an exception while it unwinds.
    pub(crate) exception: Cell<Root>,
    /// Whether the error handler is running.
    pub(crate) is_reporting: Cell<bool>,
    /// The probe call that is in progress on this thread, or null.
    pub(crate) probe_call: Cell<*const record::ProbeCall>,
    pub(crate) stock: roots::Stock,
    pub(crate) sweeper: closure::Sweeper,
}

/// The state with a destructor that cannot unwind. A panic in a thread-local's destructor aborts in
/// any case, but on Android the standard library would add 1 KB of code that catches and resumes it.
struct NeverUnwinds(ManuallyDrop<PerThread>);

impl Drop for NeverUnwinds {
    fn drop(&mut self) {
        extern "C" fn destroy(this: &mut NeverUnwinds) {
            // SAFETY: only the destructor calls this, so the state is not used again.
            unsafe { ManuallyDrop::drop(&mut this.0) }
        }
        destroy(self);
    }
}

thread_local! {
    static STATE: NeverUnwinds = const {
        NeverUnwinds(ManuallyDrop::new(PerThread {
            attachment: runtime::thread::State::new(),
            exception: Cell::new(Root::EMPTY),
            is_reporting: Cell::new(false),
            probe_call: Cell::new(std::ptr::null()),
            stock: roots::Stock::new(),
            sweeper: closure::Sweeper::new(),
        }))
    };
}

/// Runs `use_state` on this thread's state. Returns `None` once the thread has begun to drop its
/// state; the library still works then, but more slowly. On Android, a destructor that runs after
/// ours gets a fresh state instead.
#[inline]
pub(crate) fn with<T>(use_state: impl FnOnce(&PerThread) -> T) -> Option<T> {
    STATE.try_with(|state| use_state(&state.0)).ok()
}
