//! The protocol that settles the race between a call and the sweep. This module knows nothing of
//! the runtime, so that loom can check it.
//!
//! Any thread can count its call with two atomic read-modify-writes. But a closure that is called
//! often is usually called on one thread, so a counter can be *biased* towards that thread, as a
//! biased lock is. That thread then counts with plain loads and stores:
//!
//! ```text
//! the biased thread, to call         another thread, to retire the closure
//! ──────────────────────────         ─────────────────────────────────────
//! count the call                     set REVOKED
//! light fence                        heavy fence
//! check that REVOKED is clear        check that no call is counted
//! ```
//!
//! The two fences together act as a pair of full fences, so at least one side sees the other's store.
//! The light fence costs nothing. The heavy fence is a system call, which a sweep on the biased thread
//! itself does not need.

use crate::runtime::os::{can_heavy_fence, heavy_fence, thread_key};
use crate::sync::{AtomicU64, AtomicUsize, Ordering, light_fence};

// The parts of `CallCounter::state`, from its lowest bits to its highest.
/// The number of calls in progress that were counted atomically.
const CALLS: u64 = BIASED - 1;
/// The thread `CallCounter::thread` may count its calls of this generation in `biased_calls`.
const BIASED: u64 = 1 << 22;
/// That thread must start no further call in that way.
const REVOKED: u64 = 1 << 23;
/// The step from one generation to the next.
const GENERATION: u64 = 1 << 24;

/// Says whether a heap closure still exists, and keeps it from being destroyed while it runs.
///
/// A finalizer can call a delegate that the collector has already found unreachable, at any time
/// afterwards. So counters are reused but never freed, and a cell remembers the generation that its
/// counter had.
#[derive(Default)]
pub(crate) struct CallCounter {
    state: AtomicU64,
    /// The key of the only thread that may write `biased_calls`, or 0. Only that thread may clear
    /// this field, because another thread cannot know whether it is about to write. Until it does, all
    /// other threads count atomically, even for later closures.
    thread: AtomicUsize,
    biased_calls: AtomicUsize,
}

/// Identifies one of the closures that a [`CallCounter`] serves, one after another.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Generation(u64);

impl Generation {
    #[inline]
    fn of(state: u64) -> Self {
        Self(state & !(GENERATION - 1))
    }
}

/// A call in progress. It must end on the thread on which it began.
pub(crate) struct Call<'a> {
    counter: &'a CallCounter,
    is_biased: bool,
}

impl CallCounter {
    /// Returns the current generation. Only the counter's owner changes it, so only the owner may
    /// call this.
    #[inline]
    pub(crate) fn generation(&self) -> Generation {
        Generation::of(self.state.load(Ordering::Relaxed))
    }

    /// Starts a call with no atomic read-modify-write, if that generation is current and is biased
    /// towards this thread.
    #[inline]
    pub(crate) fn enter_biased(&self, generation: Generation) -> Option<Call<'_>> {
        if self.thread.load(Ordering::Relaxed) != thread_key() {
            return None;
        }
        let calls = self.biased_calls.load(Ordering::Relaxed);
        self.biased_calls.store(calls + 1, Ordering::Relaxed);
        light_fence();
        // A relaxed load is enough, because this thread synchronised with the closure's creation when it
        // set `BIASED`. If it inherited its key from a thread that has ended, that thread did so.
        if self.state.load(Ordering::Relaxed) & !CALLS != generation.0 + BIASED {
            self.biased_calls.store(calls, Ordering::Release);
            return None;
        }
        Some(Call {
            counter: self,
            is_biased: true,
        })
    }

    /// Starts a call, unless the closure of that generation has been retired. With `wants_bias`, this
    /// also biases the counter towards this thread, if no other thread has it.
    #[inline]
    pub(crate) fn enter(&self, generation: Generation, wants_bias: bool) -> Option<Call<'_>> {
        // A caller of a retired closure is also counted for a moment. At worst that delays the
        // sweep of the closure that has the counter now.
        let state = self.state.fetch_add(1, Ordering::Acquire);
        let call = Call {
            counter: self,
            is_biased: false,
        };
        if Generation::of(state) != generation {
            return None;
        }
        // The call keeps the generation from ending meanwhile.
        if wants_bias && state & BIASED == 0 && self.claim() {
            self.state.fetch_or(BIASED, Ordering::Release);
        }
        Some(call)
    }

    /// Tries to become the thread that may write `biased_calls`.
    fn claim(&self) -> bool {
        let key = thread_key();
        match self.thread.load(Ordering::Relaxed) {
            0 if can_heavy_fence() => (self.thread)
                .compare_exchange(0, key, Ordering::Acquire, Ordering::Relaxed)
                .is_ok(),
            thread => thread == key,
        }
    }

    /// Ends the generation unless a call is in progress, and returns whether it did. After that no
    /// call of the closure can start, so the closure may be destroyed. Only the counter's owner may call
    /// this, on one thread at a time.
    #[inline]
    pub(crate) fn retire(&self) -> bool {
        let is_ours = self.thread.load(Ordering::Relaxed) == thread_key();
        let mut idle = self.state.load(Ordering::Acquire) & !CALLS;
        if idle & BIASED != 0 {
            if !is_ours {
                self.state.fetch_or(REVOKED, Ordering::Relaxed);
                idle |= REVOKED;
                if !heavy_fence() {
                    return false;
                }
            }
            if self.biased_calls.load(Ordering::Acquire) != 0 {
                return false;
            }
        }
        // This also fails if the counter has just become biased.
        let next = Generation::of(idle).0.wrapping_add(GENERATION);
        let is_retired = (self.state)
            .compare_exchange(idle, next, Ordering::Acquire, Ordering::Relaxed)
            .is_ok();
        if is_retired && is_ours {
            self.thread.store(0, Ordering::Release);
        }
        is_retired
    }
}

impl Drop for Call<'_> {
    #[inline]
    fn drop(&mut self) {
        if self.is_biased {
            let calls = &self.counter.biased_calls;
            calls.store(calls.load(Ordering::Relaxed) - 1, Ordering::Release);
        } else {
            self.counter.state.fetch_sub(1, Ordering::Release);
        }
    }
}
