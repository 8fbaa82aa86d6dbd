//! The race between a call and the sweep. This module knows nothing of the runtime, so that loom
//! can check it.

use crate::sync::{AtomicU64, Ordering};

const CALL_BITS: u32 = 24;
const CALLS: u64 = (1 << CALL_BITS) - 1;

/// Says whether a heap closure still exists, and keeps it in existence while it runs.
///
/// A finalizer can call a delegate that the collector has already given up for dead, at any time
/// afterwards. So slots are reused but never freed, and a target remembers the generation that
/// its slot had. The word is that generation, above the number of calls in progress.
#[derive(Default)]
pub(crate) struct Slot(AtomicU64);

/// One tenancy of a [`Slot`].
#[derive(Clone, Copy)]
pub(crate) struct Generation(u64);

/// A call in progress.
pub(crate) struct Call<'a>(&'a Slot);

impl Slot {
    /// The generation of the next closure. The caller has the slot to itself.
    #[inline]
    pub(crate) fn generation(&self) -> Generation {
        Generation(self.0.load(Ordering::Relaxed) & !CALLS)
    }

    /// Starts a call, unless the closure of that generation has been retired.
    #[inline]
    pub(crate) fn enter(&self, generation: Generation) -> Option<Call<'_>> {
        // A stale caller is counted for a moment too. That only puts off a later tenant's sweep.
        let state = self.0.fetch_add(1, Ordering::Acquire);
        let call = Call(self);
        (state & !CALLS == generation.0).then_some(call)
    }

    /// Ends the generation, unless a call is in progress. After `true` no call can start, and the
    /// closure may be destroyed.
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
