//! The protocol that settles the race between a call and the sweep. This module knows nothing of
//! the runtime, so that loom can check it.

use crate::sync::{AtomicU64, Ordering};

const CALL_BITS: u32 = 24;
const CALLS: u64 = (1 << CALL_BITS) - 1;

/// Says whether a heap closure still exists, and keeps it from being destroyed while it runs.
///
/// A finalizer can call a delegate that the collector has already found unreachable, at any time
/// afterwards. So counters are reused but never freed, and a cell remembers the generation that its
/// counter had. The word holds that generation in its upper bits, and the number of calls in
/// progress in its lower bits.
#[derive(Default)]
pub(crate) struct CallCounter(AtomicU64);

/// Identifies one of the closures that a [`CallCounter`] serves, one after another.
#[derive(Clone, Copy)]
pub(crate) struct Generation(u64);

/// A call in progress.
pub(crate) struct Call<'a>(&'a CallCounter);

impl CallCounter {
    /// Returns the current generation. Only the counter's owner changes it, so only the owner may
    /// call this.
    #[inline]
    pub(crate) fn generation(&self) -> Generation {
        Generation(self.0.load(Ordering::Relaxed) & !CALLS)
    }

    /// Starts a call, unless the closure of that generation has been retired.
    #[inline]
    pub(crate) fn enter(&self, generation: Generation) -> Option<Call<'_>> {
        // A caller of a retired closure is also counted for a moment. At worst that delays the
        // sweep of the closure that has the counter now.
        let state = self.0.fetch_add(1, Ordering::Acquire);
        let call = Call(self);
        (state & !CALLS == generation.0).then_some(call)
    }

    /// Ends the generation unless a call is in progress, and returns whether it did. After that no
    /// call of the closure can start, so the closure may be destroyed.
    #[inline]
    pub(crate) fn retire(&self) -> bool {
        let idle = self.generation().0;
        let next = idle.wrapping_add(1 << CALL_BITS);
        self.0
            .compare_exchange(idle, next, Ordering::Acquire, Ordering::Relaxed)
            .is_ok()
    }
}

impl Drop for Call<'_> {
    #[inline]
    fn drop(&mut self) {
        self.0.0.fetch_sub(1, Ordering::Release);
    }
}
