//! Attaching the mod's own threads to the runtime, and detaching them again.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

use super::Runtime;
use super::api::RawThread;
use crate::sync::{AtomicU64, Ordering};
use crate::{Result, per_thread};

/// One thread's standing with the runtime.
pub(crate) struct State {
    /// The managed thread, while the library is what attached it.
    attached: Cell<Option<RawThread>>,
    /// How many [`Attachment`]s exist, and whether one has ever attached the thread.
    guards: Cell<usize>,
    is_scoped: Cell<bool>,
    /// How many calls into managed code are on the stack.
    depth: Cell<usize>,
    id: Cell<u64>,
    at_exit: Cell<Option<fn(u64)>>,
}

impl State {
    pub(crate) const fn new() -> Self {
        Self {
            attached: Cell::new(None),
            guards: Cell::new(0),
            is_scoped: Cell::new(false),
            depth: Cell::new(0),
            id: Cell::new(0),
            at_exit: Cell::new(None),
        }
    }

    /// Detaches the thread if the library attached it and no managed frame is on its stack.
    fn detach(&self) {
        if self.depth.get() == 0
            && let Some(thread) = self.attached.take()
        {
            detach(thread);
        }
    }
}

impl Drop for State {
    fn drop(&mut self) {
        if let Some(hook) = self.at_exit.get().filter(|_| self.attached.get().is_some()) {
            hook(self.id.get());
        }
        self.detach();
    }
}

#[inline]
fn with_state<T>(use_state: impl FnOnce(&State) -> T) -> Option<T> {
    per_thread::with(|this| use_state(&this.attachment))
}

#[cold]
fn detach(thread: RawThread) {
    let api = &Runtime::found().api;
    // Another mod, or the runtime's own clean-up, may have been quicker.
    if (api.thread_current)() == Some(thread) {
        // SAFETY: it is the current thread, and the callers see that it runs no managed code.
        unsafe { (api.thread_detach)(thread) }
    }
}

/// Detaches this thread now, if the library attached it. The caller is the thread's outermost frame.
pub(crate) fn let_go() {
    with_state(State::detach);
}

/// A number above zero that no other thread has, or ever had. An ending thread gets a new one at
/// each call.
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

/// Runs `hook` with this thread's id when it ends, if the library has it attached then. That
/// blocks `il2cpp_shutdown`; any other thread may end after it, when nothing can safely run.
pub(crate) fn at_exit(hook: fn(u64)) {
    with_state(|state| state.at_exit.set(Some(hook)));
}

/// Keeps an [`Attachment`] from detaching the thread under a call into managed code.
pub(super) struct ManagedFrame(());

impl ManagedFrame {
    pub(super) fn push() -> Self {
        with_state(|state| state.depth.set(state.depth.get() + 1));
        Self(())
    }
}

impl Drop for ManagedFrame {
    fn drop(&mut self) {
        with_state(|state| state.depth.set(state.depth.get() - 1));
    }
}

/// The runtime, on an attached thread: the collector scans this stack, and it is safe to allocate.
pub(crate) struct Vm {
    runtime: &'static Runtime,
    /// Set if the thread is already ending, and so is attached for this one operation.
    temporary: Option<RawThread>,
    _not_send: PhantomData<*const ()>,
}

impl Vm {
    /// Finds the runtime and attaches the thread, if either is needed.
    #[inline]
    pub(crate) fn enter() -> Result<Self> {
        match Runtime::get() {
            Some(runtime) => Ok(Self::attach(runtime)),
            None => Runtime::find().map(Self::attach),
        }
    }

    /// For code that has a managed object in hand, which shows that the runtime was found.
    #[inline]
    pub(crate) fn resume() -> Self {
        Self::attach(Runtime::found())
    }

    #[inline]
    fn attach(runtime: &'static Runtime) -> Self {
        let temporary = match (runtime.api.thread_current)() {
            Some(_) => None,
            None => Self::attach_foreign(runtime),
        };
        Self {
            runtime,
            temporary,
            _not_send: PhantomData,
        }
    }

    /// Returns the managed thread if it is too late to detach it at the thread's end.
    #[cold]
    fn attach_foreign(runtime: &Runtime) -> Option<RawThread> {
        let thread = (runtime.api.thread_attach)((runtime.api.domain_get)());
        let noted = with_state(|state| state.attached.set(thread));
        thread.filter(|_| noted.is_none())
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
        if let Some(thread) = self.temporary {
            detach(thread);
        }
    }
}

/// Keeps a thread attached to the runtime for a scope. See [`attach`].
#[derive(Debug)]
#[must_use = "the thread is detached when this is dropped"]
pub struct Attachment {
    _not_send: PhantomData<*const ()>,
}

/// Attaches this thread to the runtime until the guard is dropped.
///
/// This is never required: the library attaches a thread when it needs to, and detaches it when it
/// ends. But an attached thread blocks the game's shutdown, so a worker that never ends should
/// hold this guard while it works and drop it before it waits. Take the first guard before
/// the thread's first other use of the library: on a thread that no guard has ever had to attach,
/// guards do nothing. Make raw calls into the game only while you hold one.
///
/// ```
/// # il2cpp_delegates_host::start();
/// # il2cpp_delegates::init()?;
/// # let (_, jobs) = std::sync::mpsc::channel::<il2cpp_delegates::common::Action>();
/// std::thread::spawn(move || {
///     for job in jobs {
///         let _attached = il2cpp_delegates::attach()?;
///         job.invoke()?;
///     }
///     Ok::<(), il2cpp_delegates::Error>(())
/// });
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
pub fn attach() -> Result<Attachment> {
    let runtime = Runtime::get().map_or_else(Runtime::find, Ok)?;
    let attaches = (runtime.api.thread_current)().is_none();
    drop(Vm::attach(runtime));
    with_state(|state| {
        state.guards.set(state.guards.get() + 1);
        state.is_scoped.set(state.is_scoped.get() || attaches);
    });
    Ok(Attachment {
        _not_send: PhantomData,
    })
}

impl Drop for Attachment {
    fn drop(&mut self) {
        with_state(|state| {
            state.guards.set(state.guards.get().saturating_sub(1));
            // On any other thread, this may be a callback under a raw call that we cannot see.
            if state.guards.get() == 0 && state.is_scoped.get() {
                state.detach();
            }
        });
    }
}
