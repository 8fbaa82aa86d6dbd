//! What the *probe* observes. The probe is a function in assembly that can be called with any
//! signature. The check of [`registers`](super::registers) uses it.

use std::cell::Cell;
use std::ptr;

use crate::per_thread;
use crate::runtime::os::{Answer, Observer};
use crate::runtime::{MethodRef, RawObject};
use crate::sync::{AtomicUsize, Ordering};

/// One call of the probe.
#[allow(dead_code, reason = "not every system has a probe")]
pub(crate) struct ProbeCall {
    /// The record, which is the call's last argument. No other argument has the same value.
    pub(super) record: MethodRef,
    pub(super) target: Option<RawObject>,
    /// Whether the caller expects a value rather than an address.
    pub(super) returns_value: bool,
    /// The probe sets this when it is called.
    pub(super) seen: Cell<Option<Seen>>,
}

/// What the probe observed.
#[derive(Clone, Copy)]
pub(super) struct Seen {
    /// Where the record arrived, counted in words: first the integer registers, then the stack.
    pub(super) position: usize,
    /// What the probe returned in every part of every floating-point register.
    pub(super) mark: u32,
}

impl ProbeCall {
    /// Runs `call`, which makes the game call the probe on this thread and must not unwind. Returns
    /// `None` if the thread is ending.
    pub(super) fn during<T>(&self, call: impl FnOnce() -> T) -> Option<T> {
        per_thread::with(|state| {
            let outer = state.probe_call.replace(self);
            let result = call();
            state.probe_call.set(outer);
            result
        })
    }
}

impl Observer for ProbeCall {
    /// The body of the probe. It searches the arguments for the record, and chooses what to return.
    ///
    /// # Safety
    ///
    /// As for the trait, and the probe was called under [`ProbeCall::during`].
    unsafe extern "C" fn observe(words: *const usize) -> Answer {
        // Each call gets a different mark, because the marks of earlier calls may still lie on the
        // stack.
        static CALLS: AtomicUsize = AtomicUsize::new(0);
        let mark = 0x4B1D_0000 + CALLS.fetch_add(1, Ordering::Relaxed) % 0x1_0000;
        let call = per_thread::with(|state| state.probe_call.get()).unwrap_or(ptr::null());
        // SAFETY: `during` borrows the call for as long as the thread points to it.
        let Some(call) = (unsafe { call.as_ref() }) else {
            std::process::abort()
        };
        // SAFETY: the search ends at the record, which is the call's last argument. The reads are
        // volatile because the words before it include padding.
        let word = |position| unsafe { words.add(position).read_volatile() };
        let mut position = 0;
        while word(position) != call.record.as_ptr().addr() {
            position += 1;
        }
        call.seen.set(Some(Seen {
            position,
            mark: mark as u32,
        }));
        let integer = if !call.returns_value {
            0
        } else if word(0) == RawObject::to_ptr(call.target).addr() {
            // The first argument is the target, so the result travels in registers. If that result is a
            // `Nullable`, 1 sets its flag, and then it is boxed like any other value.
            1
        } else {
            // On x86-64 the first argument may be the address for a large result, and the caller then
            // expects to get that address back.
            word(0)
        };
        Answer { integer, mark }
    }
}
