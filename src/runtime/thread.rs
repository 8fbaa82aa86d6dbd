//! Attaching the mod's own threads to the runtime.
//!
//! A thread stays attached while anything holds a [share](super::share) in it. There are three
//! kinds of holder: a [`Vm`], which is a library call in progress; an [`Attachment`], which is the
//! author's guard; and the thread itself, until it ends, if a call attaches it before it has ever
//! taken a guard.

use std::cell::Cell;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Mutex;

use super::share::{Counter, Share};
use super::{Handle, RawObject, Runtime, os};
use crate::error::bail;
use crate::sync::{AtomicU64, Ordering, lock};
use crate::{Result, per_thread};

/// What this mod knows about one thread.
pub(crate) struct State {
    /// The thread's own share.
    share: Cell<Option<Share>>,
    /// Set once the thread has taken a guard or is ending. A call then attaches it for that call alone.
    is_scoped: Cell<bool>,
    /// Whether [`end_thread`] is registered.
    is_watched: Cell<bool>,
    id: Cell<u64>,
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
        if !self.is_watched.replace(true) {
            os::at_thread_exit(end_thread);
        }
    }
}

#[inline]
fn with_state<T>(use_state: impl FnOnce(&State) -> T) -> Option<T> {
    per_thread::with(|this| use_state(&this.attachment))
}

/// Gives the thread a share of its own, in a counter in which the caller holds one.
#[cold]
fn keep_until_thread_ends(runtime: &Runtime, counter: Counter) {
    let mut share = Some(Share::new(runtime, counter));
    with_state(|state| {
        state.share.set(share.take());
        state.watch();
    });
    // If the thread's state has gone, the runtime's own thread destructor detaches it.
    std::mem::forget(share);
}

/// Runs before the runtime's own thread destructor. If a mod has attached this thread, detaching it
/// is left to that destructor: `il2cpp_shutdown` may be waiting for the thread, and only the
/// destructor tells it to go on.
extern "C" fn end_thread(_: *mut std::ffi::c_void) {
    let Some(runtime) = Runtime::running() else {
        return;
    };
    // This share is never given up, so no mod detaches the thread.
    if let Some(thread) = (runtime.api.thread_current)()
        && Counter::join(runtime, thread).is_some()
    {
        keep_thread_object(Handle::strong(runtime, RawObject(thread.0)));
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

/// Roots an ending thread's managed `Thread` until many other threads have ended. The runtime's
/// thread destructor goes on using that object after it has dropped its own root.
fn keep_thread_object(root: Handle) {
    static ENDED: Mutex<[Option<Handle>; 64]> = Mutex::new([const { None }; _]);
    let mut root = Some(root);
    for older in lock(&ENDED).iter_mut() {
        std::mem::swap(older, &mut root);
    }
}

/// Gives up the thread's own share now, rather than when it ends.
pub(crate) fn let_go() {
    with_state(|state| state.share.set(None));
}

/// A number above zero that no other thread has, or ever had. A thread whose state has gone gets a
/// new one at each call.
#[inline]
pub(crate) fn id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    let fresh = || LAST.fetch_add(1, Ordering::Relaxed) + 1;
    let own = |state: &State| {
        if state.id.get() == 0 {
            state.id.set(fresh());
        }
        state.id.get()
    };
    with_state(own).unwrap_or_else(fresh)
}

/// Runs `hook` with this thread's id when it ends, if it has a share of its own then. That share
/// blocks `il2cpp_shutdown`; any other thread may end during it, when nothing can safely run.
pub(crate) fn at_exit(hook: fn(u64)) {
    with_state(|state| state.at_exit.set(Some(hook)));
}

/// The runtime, on an attached thread: the collector scans this stack, and it is safe to allocate.
pub struct Vm {
    runtime: &'static Runtime,
    /// The counter in which this holds a share, unless the game attached the thread.
    counter: Option<Counter>,
}

impl Vm {
    /// Finds the runtime and attaches the thread, if either is needed.
    #[inline]
    pub(crate) fn enter() -> Result<Self> {
        Runtime::get()
            .map_or_else(Runtime::find, Ok)
            .map(Self::attach)
    }

    /// Like [`Self::enter`], but it also fails once the runtime has shut down.
    pub(super) fn enter_if_running() -> Result<Self> {
        if Runtime::get().is_some_and(Runtime::has_shut_down) {
            bail!(NotReady, "IL2CPP has shut down");
        }
        Self::enter()
    }

    /// For code that has a managed object in hand, which shows that the runtime was found.
    #[inline]
    pub(crate) fn resume() -> Self {
        Self::attach(Runtime::found())
    }

    /// For a destructor, which may run after the runtime has shut down.
    pub(crate) fn resume_if_running() -> Option<Self> {
        Runtime::running().map(Self::attach)
    }

    #[inline]
    fn attach(runtime: &'static Runtime) -> Self {
        let counter = match (runtime.api.thread_current)() {
            Some(thread) => Counter::join(runtime, thread),
            None => Some(Self::attach_foreign(runtime)),
        };
        Self { runtime, counter }
    }

    #[cold]
    #[inline(never)]
    fn attach_foreign(runtime: &Runtime) -> Counter {
        let counter = Counter::attach(runtime);
        if with_state(|state| state.is_scoped.get()) == Some(false) {
            keep_until_thread_ends(runtime, counter);
        }
        counter
    }

    /// Sees to it that the thread is still attached after this is dropped.
    pub(crate) fn stay_attached(&self) {
        if let Some(counter) = self.counter.filter(|counter| counter.shares() == 1) {
            keep_until_thread_ends(self, counter);
        }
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

/// Keeps a thread attached to the runtime for a scope. See [`attach`].
#[must_use = "the thread is detached when this is dropped"]
pub struct Attachment {
    _share: Option<Share>,
    _not_send: PhantomData<*const ()>,
}

/// Attaches this thread to the runtime until the guard is dropped.
///
/// This is never required: the library attaches a thread when it needs to, and the thread is
/// detached when it ends. But the game's shutdown waits for every attached thread to end, so a
/// worker that never ends should hold this guard while it works and drop it before it waits.
///
/// - **The worker must be idle when the shutdown begins.** The runtime does not notice a guard that
///   is dropped after that, and waits for ever. Stop giving it work on `Application.quitting`, and
///   wait there until it has finished.
/// - Once a thread has taken a guard, a call that has none attaches it for that call alone.
/// - Each attachment takes microseconds, and adds 10 ms to the shutdown unless a collection comes
///   first. So hold one guard over a batch of work. A busy worker does better to take no guard, and
///   to be stopped and joined on `Application.quitting`.
/// - A thread is detached only when no guard and no call of this library is left on it, in this mod
///   or another. The library cannot see a raw call into the game: hold a guard throughout one.
/// - Take the first guard before the thread's first other use of the library. A thread that is
///   attached already, by the game or by such a use, stays attached.
///
/// ```
/// # il2cpp_delegates_host::start();
/// # il2cpp_delegates::init()?;
/// # let (_, jobs) = std::sync::mpsc::channel::<il2cpp_delegates::common::Action>();
/// std::thread::spawn(move || {
///     for job in &jobs {
///         let _attached = il2cpp_delegates::attach()?;
///         job.invoke()?;
///         jobs.try_iter().try_for_each(|job| job.invoke())?;
///     }
///     Ok::<(), il2cpp_delegates::Error>(())
/// });
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
pub fn attach() -> Result<Attachment> {
    with_state(|state| state.is_scoped.set(true));
    let vm = Vm::enter_if_running()?;
    if vm.counter.is_some() {
        with_state(State::watch);
    }
    Ok(Attachment {
        _share: vm.counter.map(|counter| Share::new(&vm, counter)),
        _not_send: PhantomData,
    })
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attachment").finish_non_exhaustive()
    }
}
