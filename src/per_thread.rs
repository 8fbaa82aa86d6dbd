//! Everything that the library keeps for each thread.
//!
//! It is a single thread-local because on Android each thread-local takes a pthread key, and the
//! game and all its mods share about 128 of those. So this module names a type from each layer that
//! keeps such state, and those layers use this module. That is the crate's only circular
//! dependency.

use std::cell::Cell;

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

thread_local! {
    static STATE: PerThread = const {
        PerThread {
            attachment: runtime::thread::State::new(),
            exception: Cell::new(Root::EMPTY),
            is_reporting: Cell::new(false),
            probe_call: Cell::new(std::ptr::null()),
            stock: roots::Stock::new(),
            sweeper: closure::Sweeper::new(),
        }
    };
}

/// Runs `use_state` on this thread's state. Returns `None` once the thread has begun to drop its
/// state; the library still works then, but more slowly. On Android, a destructor that runs after
/// ours gets a fresh state instead.
#[inline]
pub(crate) fn with<T>(use_state: impl FnOnce(&PerThread) -> T) -> Option<T> {
    STATE.try_with(use_state).ok()
}
