//! Everything that the library keeps for each thread.
//!
//! It is one thread-local because on Android each takes a pthread key, and the game and all its
//! mods share about 128 of those.

use std::cell::Cell;

use crate::{SafePtr, closure, record, roots, runtime};

/// The fields are dropped in this order when the thread ends.
pub(crate) struct PerThread {
    pub(crate) attachment: runtime::thread::State,
    /// The runtime does not root an exception while it unwinds, so the last one raised stays here.
    pub(crate) exception: Cell<SafePtr>,
    /// Whether the error handler is running.
    pub(crate) is_reporting: Cell<bool>,
    /// The call that a probe is to report to, or null.
    pub(crate) trial: Cell<*const record::Trial>,
    pub(crate) stock: roots::Stock,
    pub(crate) sweeper: closure::Sweeper,
}

thread_local! {
    static STATE: PerThread = const {
        PerThread {
            attachment: runtime::thread::State::new(),
            exception: Cell::new(SafePtr::empty()),
            is_reporting: Cell::new(false),
            trial: Cell::new(std::ptr::null()),
            stock: roots::Stock::new(),
            sweeper: closure::Sweeper::new(),
        }
    };
}

/// `None` once the thread has begun to drop its state. The library still works then, more slowly.
/// On Android, a destructor that runs after ours gets a fresh state instead.
#[inline]
pub(crate) fn with<T>(use_state: impl FnOnce(&PerThread) -> T) -> Option<T> {
    STATE.try_with(use_state).ok()
}
