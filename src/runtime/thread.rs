//! Attaching the mod's own threads to the runtime, and detaching them again.

use std::cell::Cell;
use std::marker::PhantomData;
use std::ops::Deref;

use super::Runtime;
use super::api::RawThread;
use crate::Result;
use crate::sync::{AtomicU64, Ordering};

/// Has no destructor, so it is still there for the destructors of other thread-locals.
struct ThisThread {
    /// The managed thread, while the library is what attached it.
    attached: Cell<Option<RawThread>>,
    /// How many calls into managed code are on the stack.
    depth: Cell<usize>,
    id: Cell<u64>,
    at_exit: Cell<Option<fn()>>,
}

struct DetachAtExit;

thread_local! {
    static THIS: ThisThread = const {
        ThisThread {
            attached: Cell::new(None),
            depth: Cell::new(0),
            id: Cell::new(0),
            at_exit: Cell::new(None),
        }
    };
    static EXIT: DetachAtExit = const { DetachAtExit };
}

impl Drop for DetachAtExit {
    fn drop(&mut self) {
        if let Some(hook) = THIS.with(|this| this.at_exit.take()) {
            hook();
        }
        detach();
    }
}

/// Detaches this thread if the library attached it and no managed frame is on its stack.
#[cold]
fn detach() {
    let attached = THIS.with(|this| match this.depth.get() {
        0 => this.attached.take(),
        _ => None,
    });
    if let (Some(thread), Some(runtime)) = (attached, Runtime::get())
        // Another mod, or the runtime's own clean-up, may have been quicker.
        && (runtime.api.thread_current)() == attached
    {
        // SAFETY: it is the current thread, and it is running no managed code.
        unsafe { (runtime.api.thread_detach)(thread) }
    }
}

/// A number above zero that no other thread has, or ever had.
#[inline]
pub(crate) fn id() -> u64 {
    static LAST: AtomicU64 = AtomicU64::new(0);
    THIS.with(|this| {
        if this.id.get() == 0 {
            this.id.set(LAST.fetch_add(1, Ordering::Relaxed) + 1);
        }
        this.id.get()
    })
}

/// Runs `hook` when this thread ends, if the library ever attached it. One of the game's own
/// threads may end after `il2cpp_shutdown`, when nothing can safely run.
pub(crate) fn at_exit(hook: fn()) {
    THIS.with(|this| this.at_exit.set(Some(hook)));
}

/// Keeps an [`Attachment`] from detaching the thread under a call into managed code.
pub(super) struct ManagedFrame(());

impl ManagedFrame {
    pub(super) fn push() -> Self {
        THIS.with(|this| this.depth.set(this.depth.get() + 1));
        Self(())
    }
}

impl Drop for ManagedFrame {
    fn drop(&mut self) {
        THIS.with(|this| this.depth.set(this.depth.get() - 1));
    }
}

/// The runtime, on an attached thread: the collector scans this stack, and it is safe to allocate.
pub(crate) struct Vm {
    runtime: &'static Runtime,
    /// The thread is past its exit handler, so it is attached for this one operation.
    is_last_call: bool,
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
    pub(super) fn attach(runtime: &'static Runtime) -> Self {
        Self {
            runtime,
            is_last_call: (runtime.api.thread_current)().is_none() && Self::attach_foreign(runtime),
            _not_send: PhantomData,
        }
    }

    /// Returns whether the thread is already ending.
    #[cold]
    fn attach_foreign(runtime: &Runtime) -> bool {
        let thread = (runtime.api.thread_attach)((runtime.api.domain_get)());
        THIS.with(|this| this.attached.set(thread));
        EXIT.try_with(|_| ()).is_err()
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
        if self.is_last_call {
            detach();
        }
    }
}

/// Keeps a thread attached to the runtime for a scope. See [`attach`].
#[derive(Debug)]
#[must_use = "the thread is detached when this is dropped"]
pub struct Attachment {
    detaches: bool,
    _not_send: PhantomData<*const ()>,
}

/// Attaches this thread to the runtime until the guard is dropped.
///
/// This is never required: the library attaches a thread when it needs to, and detaches it when it
/// ends. But an attached thread blocks the game's shutdown, so a worker that never ends should
/// hold this guard while it works and drop it before it waits. On a thread that is attached
/// already, the guard does nothing.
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
    let detaches = (runtime.api.thread_current)().is_none();
    if detaches {
        Vm::attach_foreign(runtime);
    }
    Ok(Attachment {
        detaches,
        _not_send: PhantomData,
    })
}

impl Drop for Attachment {
    fn drop(&mut self) {
        if self.detaches {
            detach();
        }
    }
}
