//! Attaching the mod's own threads to the runtime.
//!
//! A thread stays attached while anything holds a [share](super::share) in it. There are three
//! kinds of holder:
//!
//! - A [`Vm`] holds a share for the duration of one library call.
//! - An [`Attachment`](super::Attachment), which is the author's guard, holds one for its scope.
//! - The thread holds one itself until it ends, if a library call attached it before it had ever
//!   taken a guard.
//!
//! A thread that holds Windows's loader lock may be ending, and past the point at which anything would
//! detach it. So a call under that lock attaches the thread only for its own duration. The one exception
//! is a callback that raises, which must leave its thread attached; see [`Vm::stay_attached`]. For such a
//! thread, [`end_thread`] is registered by its next library call outside the lock.

use std::cell::Cell;
use std::ops::Deref;

use super::exports::RawObject;
use super::gc_handle::GcHandle;
use super::os;
use super::share::{Counter, Share};
use super::state::Runtime;
use crate::per_thread;
use crate::sync::{AtomicU64, Lock, Ordering};

/// What this mod knows about one thread.
pub(crate) struct State {
    /// The share that the thread holds itself.
    share: Cell<Option<Share>>,
    /// Whether a library call attaches the thread for that call alone. This is set once the thread
    /// has taken a guard, or is ending.
    is_scoped: Cell<bool>,
    /// Whether [`end_thread`] is registered.
    is_watched: Cell<bool>,
    /// The thread's [`id`], or 0 if it has none yet.
    id: Cell<u64>,
    /// The function that was given to [`at_exit`].
    at_exit: Cell<Option<fn(u64)>>,
}

impl State {
    pub(crate) const fn new() -> Self {
        Self {
            share: Cell::new(None),
            is_scoped: Cell::new(false),
            is_watched: Cell::new(false),
            id: Cell::new(0),
            at_exit: Cell::new(None),
        }
    }

    fn watch(&self) {
        if !self.is_watched.get() && !os::holds_loader_lock() {
            self.is_watched.set(true);
            os::at_thread_exit(end_thread);
        }
    }
}

#[inline]
fn with_state<T>(use_state: impl FnOnce(&State) -> T) -> Option<T> {
    per_thread::with(|this| use_state(&this.attachment))
}

/// Gives the thread a share of its own in `counter`, in which the caller holds one already.
#[cold]
fn keep_until_thread_ends(runtime: &Runtime, counter: Counter) {
    let mut share = Some(Share::new(runtime, counter));
    with_state(|state| {
        state.share.set(share.take());
        state.watch();
    });
    // The share is still here only if the thread's state has been dropped. Then the runtime's own
    // thread destructor detaches the thread.
    std::mem::forget(share);
}

/// Registers [`end_thread`] for a thread that got its own share under the loader lock.
fn catch_up_on_watching() {
    with_state(|state| {
        let share = state.share.take();
        let has_share = share.is_some();
        state.share.set(share);
        if has_share {
            state.watch();
        }
    });
}

/// Runs when a thread ends, before the runtime's own thread destructor.
///
/// If a mod attached this thread, detaching it is left to that destructor. `il2cpp_shutdown` may be
/// waiting for the thread, and only that destructor wakes it.
extern "C" fn end_thread(_: *mut std::ffi::c_void) {
    let Some(runtime) = Runtime::running() else {
        return;
    };
    // This share is never given up, so no mod detaches the thread.
    if let Some(thread) = (runtime.exports.thread_current)()
        && Counter::join(runtime, thread).is_some()
    {
        keep_thread_object(GcHandle::strong(runtime, RawObject(thread.0)));
    }
    with_state(|state| {
        state.is_scoped.set(true);
        let share = state.share.take();
        if let Some(hook) = state.at_exit.get()
            && share.as_ref().is_some_and(Share::is_current)
        {
            hook(state.id.get());
        }
    });
}

/// Keeps an ending thread's managed `Thread` alive until many other threads have ended. The
/// runtime's thread destructor goes on using that object after it has released its own root.
fn keep_thread_object(root: GcHandle) {
    static ENDED: Lock<[Option<GcHandle>; 64]> = Lock::new([const { None }; _]);
    let mut root = Some(root);
    for older in ENDED.lock().iter_mut() {
        std::mem::swap(older, &mut root);
    }
}

/// Makes each later library call on this thread attach it only for the duration of that call.
pub(super) fn attach_only_for_scopes() {
    with_state(|state| state.is_scoped.set(true));
}

/// Gives up the thread's own share now, rather than when it ends.
pub(crate) fn let_go() {
    with_state(|state| state.share.set(None));
}

/// Returns a number above zero that no other thread has, or ever had. Once the thread's state has
/// been dropped, each call returns a new number.
#[inline]
pub(crate) fn id() -> u64 {
    #[cold]
    #[inline(never)]
    fn fresh() -> u64 {
        static LAST: AtomicU64 = AtomicU64::new(0);
        LAST.fetch_add(1, Ordering::Relaxed) + 1
    }
    let own = |state: &State| {
        if state.id.get() == 0 {
            state.id.set(fresh());
        }
        state.id.get()
    };
    with_state(own).unwrap_or_else(fresh)
}

/// Runs `hook` with this thread's id when the thread ends, if the thread then holds a share of its
/// own. That share keeps `il2cpp_shutdown` waiting, so the hook can use the runtime. Any other
/// thread may end in the middle of the shutdown, when nothing can safely run.
pub(crate) fn at_exit(hook: fn(u64)) {
    with_state(|state| state.at_exit.set(Some(hook)));
}

/// Access to the runtime, with proof that the current thread is attached. While a `Vm` exists, the
/// collector scans this thread's stack, and the thread may allocate.
pub struct Vm {
    runtime: &'static Runtime,
    /// The counter in which this value holds a share, or `None` if the game attached the thread.
    counter: Option<Counter>,
}

impl Vm {
    /// Attaches the thread if that is needed. This is for code that holds a managed object, and so
    /// knows that the runtime has been found. Other code calls [`Self::enter`].
    #[inline]
    pub(crate) fn resume() -> Self {
        Self::attach(Runtime::found())
    }

    /// Like [`Self::resume`], but it returns `None` once the runtime has shut down. Destructors use
    /// it, since they may run that late.
    pub(crate) fn resume_if_running() -> Option<Self> {
        Runtime::running().map(Self::attach)
    }

    #[inline]
    pub(super) fn attach(runtime: &'static Runtime) -> Self {
        let counter = match (runtime.exports.thread_current)() {
            Some(thread) => Counter::join(runtime, thread),
            None => Some(Self::attach_foreign(runtime)),
        };
        if os::HAS_LOADER_LOCK && counter.is_some() {
            catch_up_on_watching();
        }
        Self { runtime, counter }
    }

    /// Attaches this thread, which must not be attached, until the result is dropped.
    #[cfg(feature = "async")]
    pub(super) fn attach_briefly(runtime: &'static Runtime) -> Self {
        let counter = Some(Counter::attach(runtime));
        Self { runtime, counter }
    }

    #[cold]
    #[inline(never)]
    fn attach_foreign(runtime: &Runtime) -> Counter {
        let counter = Counter::attach(runtime);
        if with_state(|state| state.is_scoped.get()) == Some(false) && !os::holds_loader_lock() {
            keep_until_thread_ends(runtime, counter);
        }
        counter
    }

    /// Makes sure that the thread is still attached after this value is dropped.
    pub(crate) fn stay_attached(&self) {
        if let Some(counter) = self.counter.filter(|counter| counter.shares() == 1) {
            keep_until_thread_ends(self, counter);
        }
    }

    /// Returns a share that outlives this value, or `None` if the game attached the thread.
    pub(super) fn share(&self) -> Option<Share> {
        let counter = self.counter?;
        with_state(State::watch);
        Some(Share::new(self, counter))
    }

    /// Returns the object of a GC handle, unless it has been collected. From here on, this thread's
    /// stack keeps the object alive.
    pub(crate) fn object_of(&self, handle: &GcHandle) -> Option<RawObject> {
        handle.read(self)
    }
}

impl Deref for Vm {
    type Target = Runtime;

    #[inline]
    fn deref(&self) -> &Runtime {
        self.runtime
    }
}

impl Drop for Vm {
    #[inline]
    fn drop(&mut self) {
        if let Some(counter) = self.counter {
            counter.leave(self.runtime);
        }
    }
}
