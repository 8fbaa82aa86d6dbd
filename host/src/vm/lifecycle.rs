//! Starts the runtime and shuts it down, and attaches and detaches threads.

use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{LazyLock, OnceLock};
use std::thread::{self, Thread};
use std::time::Duration;

use super::object::{Obj, Object};
use super::phase::{self, Phase};
use super::registry::known;
use super::{crash, gc};
use crate::os::ThreadSlot;
use crate::settings::{self, Quirk};

static ATTACHED: AtomicUsize = AtomicUsize::new(0);
static IS_SHUTTING_DOWN: AtomicBool = AtomicBool::new(false);
static FINALIZER_THREAD: OnceLock<Thread> = OnceLock::new();

/// Each thread's uncollectable block that holds its managed `Thread`. As in IL2CPP, the slot's
/// destructor detaches a thread that ends while it is attached.
static CURRENT: LazyLock<ThreadSlot> = LazyLock::new(|| {
    unsafe extern "C" fn detach_ending_thread(root: *mut c_void) {
        // SAFETY: the slot only ever holds a block from `enter`, and was cleared before this call.
        unsafe { leave(root.cast()) };
    }
    ThreadSlot::new(detach_ending_thread)
});

pub fn init(define_types: fn()) {
    if phase::has_begun() {
        return;
    }
    gc::init(wake_finalizer_thread);
    define_types();
    enter();
    ATTACHED.fetch_add(1, Ordering::SeqCst);
    FINALIZER_THREAD.get_or_init(|| thread::spawn(run_finalizers).thread().clone());
    phase::set(Phase::Booting);
    if settings::has(&Quirk::SlowInit) {
        thread::sleep(Duration::from_millis(100));
    }
    phase::set(Phase::Running);
}

/// Waits until every other attached thread has ended, as the real runtime does. Afterwards
/// `il2cpp_thread_current` still reports the calling thread as attached.
pub fn shutdown() {
    IS_SHUTTING_DOWN.store(true, Ordering::SeqCst);
    while ATTACHED.load(Ordering::SeqCst) > usize::from(current_thread().is_some()) {
        thread::sleep(Duration::from_millis(1));
    }
    phase::set(Phase::ShutDown);
}

pub fn current_thread() -> Option<Obj> {
    // SAFETY: the slot holds null or a block from `enter`, which holds a reference.
    unsafe { CURRENT.get().cast::<Obj>().as_ref().copied() }
}

pub fn attach() -> Obj {
    phase::require_running();
    current_thread().unwrap_or_else(|| {
        ATTACHED.fetch_add(1, Ordering::SeqCst);
        gc::register_thread();
        enter()
    })
}

pub fn detach(thread: Obj) {
    phase::require_running();
    if current_thread() != Some(thread) {
        crash("il2cpp_thread_detach was not given the calling thread");
    }
    // IL2CPP's shutdown waits for a signal from the slot's destructor. Detaching clears the slot, so
    // the destructor would never run.
    if IS_SHUTTING_DOWN.load(Ordering::SeqCst) {
        crash("a thread was detached during il2cpp_shutdown, which would wait for it for ever");
    }
    let root = CURRENT.get();
    // SAFETY: `root` came from this thread's slot, which is cleared first.
    unsafe {
        CURRENT.set(ptr::null_mut());
        leave(root.cast());
    }
}

/// Undoes [`attach`] for the calling thread.
///
/// # Safety
///
/// `root` must be the block that [`enter`] allocated on this thread, and must not be used again.
unsafe fn leave(root: *mut u8) {
    // SAFETY: the caller guarantees that `enter` allocated `root` on this thread, and `enter` runs
    // only on a thread that is registered with the collector.
    unsafe {
        gc::free(root);
        gc::unregister_thread();
    }
    ATTACHED.fetch_sub(1, Ordering::SeqCst);
}

/// Creates the calling thread's managed `Thread`, and stores it in the thread's slot.
fn enter() -> Obj {
    let thread = Object::new_early(known!("System.Threading.Thread"));
    let root = gc::allocate_fixed(size_of::<Obj>()).as_ptr();
    // SAFETY: the block has room for one reference, and is what the slot's destructor takes.
    unsafe {
        gc::store(root, thread.address());
        CURRENT.set(root.cast());
    }
    thread
}

fn run_finalizers() {
    gc::register_thread();
    enter();
    loop {
        thread::park();
        if phase::is(Phase::Running) {
            gc::run_finalizers();
        }
    }
}

extern "C" fn wake_finalizer_thread() {
    if let Some(thread) = FINALIZER_THREAD.get() {
        thread.unpark();
    }
}
