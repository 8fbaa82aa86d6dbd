//! Counting the users of a thread's attachment, across all mods.
//!
//! Several mods may run on one thread, each with its own copy of this library. The copy that
//! attaches the thread gives it a counter. Every guard and every library call in progress, in any
//! mod, holds one *share* in that counter, and releasing the last share detaches the thread. A
//! thread that the game attached has no counter, and is never detached.
//!
//! The counter is stored in the managed `Thread` object, so every copy of the library can find it,
//! and it goes away when the thread is detached. It uses the field for the thread's start argument,
//! which is free in a thread that C# did not start. Other versions of this library read the counter
//! too, so its format must not change.

use std::ffi::c_void;

use super::exports::{RawObject, ThreadRef};
use super::gc_handle::GcHandle;
use super::state::Runtime;
use crate::sync::{AtomicPtr, Ordering};

/// Distinguishes a counter from a `ulong[]` that the game passed to one of its own threads.
const TAG: u64 = u64::from_le_bytes(*b"il2cppRS");

/// A `ulong[]` that holds [`TAG`] and the number of shares. Only the thread that it counts for uses
/// it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Counter(RawObject);

impl Counter {
    /// Attaches this thread, which must not be attached yet, and gives the caller the only share.
    #[cold]
    pub(super) fn attach(runtime: &Runtime) -> Self {
        let thread = (runtime.exports.thread_attach)((runtime.exports.domain_get)());
        let counter = runtime.new_words(2);
        // SAFETY: the array has two elements, the field is an `object`, and the thread is attached.
        unsafe {
            counter.elements::<[u64; 2]>().write([TAG, 1]);
            runtime.store(runtime.start_argument_of(thread), counter.as_ptr());
        }
        Self(counter)
    }

    /// Takes a share in the counter of `thread`, which is the current thread, if it has a counter.
    #[inline]
    pub(super) fn join(runtime: &Runtime, thread: ThreadRef) -> Option<Self> {
        #[inline(never)]
        fn join(runtime: &Runtime, argument: RawObject) -> Option<Counter> {
            Counter::recognise(runtime, argument).inspect(|counter| counter.add_share())
        }
        join(runtime, runtime.start_argument(thread)?)
    }

    fn recognise(runtime: &Runtime, argument: RawObject) -> Option<Self> {
        // SAFETY: the class is checked before the length, and the length before the element.
        let is_counter = argument.class() == runtime.words_class
            && unsafe { argument.len() == 2 && *argument.elements::<u64>() == TAG };
        is_counter.then_some(Self(argument))
    }

    /// Whether this counter still belongs to the current thread. It does not if other code has
    /// detached the thread, as the runtime does when the thread ends.
    fn is_current(self, runtime: &Runtime) -> bool {
        (runtime.exports.thread_current)().and_then(|thread| runtime.start_argument(thread))
            == Some(self.0)
    }

    pub(super) fn shares(self) -> u64 {
        // SAFETY: the counter is alive, and belongs to this thread.
        unsafe { *self.0.elements::<u64>().add(1) }
    }

    fn set_shares(self, shares: u64) {
        // SAFETY: as in `shares`.
        unsafe { *self.0.elements::<u64>().add(1) = shares };
    }

    fn add_share(self) {
        self.set_shares(self.shares() + 1);
    }

    /// Gives up the caller's share, and detaches the thread if it was the last.
    #[inline(never)]
    pub(super) fn leave(self, runtime: &Runtime) {
        if !self.is_current(runtime) {
            return;
        }
        self.set_shares(self.shares() - 1);
        if self.shares() == 0
            && let Some(thread) = (runtime.exports.thread_current)()
        {
            // SAFETY: it is the current thread, and no mod has a call in progress on it.
            unsafe { (runtime.exports.thread_detach)(thread) }
        }
    }
}

impl Runtime {
    #[inline]
    fn start_argument_of(&self, thread: ThreadRef) -> *mut *mut c_void {
        RawObject(thread.0).at(self.start_argument_offset)
    }

    #[inline]
    fn start_argument(&self, thread: ThreadRef) -> Option<RawObject> {
        // SAFETY: an attached thread's object is alive, and has a reference at that offset.
        let field = unsafe { AtomicPtr::from_ptr(self.start_argument_of(thread)) };
        RawObject::from_ptr(field.load(Ordering::Relaxed))
    }
}

/// An owned share. It may be stored anywhere on its thread, and may outlive the attachment.
pub(super) struct Share {
    counter: Counter,
    /// Keeps the counter alive, so that the counter of a later attachment cannot get its address.
    _root: GcHandle,
}

impl Share {
    /// Takes another share in `counter`, in which the caller holds one already.
    pub(super) fn new(runtime: &Runtime, counter: Counter) -> Self {
        counter.add_share();
        Self {
            counter,
            _root: GcHandle::strong(runtime, counter.0),
        }
    }

    pub(super) fn is_current(&self) -> bool {
        self.counter.is_current(Runtime::found())
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        // The thread that shuts the runtime down stays attached, so its share can outlive the
        // runtime.
        if let Some(runtime) = Runtime::running() {
            self.counter.leave(runtime);
        }
    }
}
