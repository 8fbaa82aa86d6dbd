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
use crate::settings::{self, Quirk};

static ATTACHED: AtomicUsize = AtomicUsize::new(0);
static IS_SHUTTING_DOWN: AtomicBool = AtomicBool::new(false);
static FINALIZER_THREAD: OnceLock<Thread> = OnceLock::new();

/// The pthread key of an uncollectable block that holds the calling thread's managed `Thread`.
///
/// As in IL2CPP, the key's destructor detaches a thread that ends while it is attached. On Android
/// that happens before the destructors of a mod's own thread-locals run, because their keys were
/// created later.
static CURRENT: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    unsafe extern "C" fn detach_ending_thread(root: *mut c_void) {
        // SAFETY: the key only ever holds a block from `enter`, and pthread cleared the key before
        // it called this destructor.
        unsafe { leave(root.cast()) };
    }
    let mut key = 0;
    // SAFETY: `key` is a place for the key, and the destructor has the right signature.
    let status = unsafe { libc::pthread_key_create(&mut key, Some(detach_ending_thread)) };
    assert_eq!(status, 0, "no pthread key is left");
    key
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
    // SAFETY: the key holds null or a block from `enter`, which holds a reference.
    unsafe { current_root().cast::<Obj>().as_ref().copied() }
}

fn current_root() -> *mut u8 {
    // SAFETY: the key is never deleted.
    unsafe { libc::pthread_getspecific(*CURRENT).cast() }
}

fn set_current_root(root: *mut u8) {
    // SAFETY: the key is never deleted.
    unsafe { libc::pthread_setspecific(*CURRENT, root.cast()) };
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
    // IL2CPP's shutdown waits for a signal from the key's destructor. Detaching clears the key, so
    // the destructor would never run.
    if IS_SHUTTING_DOWN.load(Ordering::SeqCst) {
        crash("a thread was detached during il2cpp_shutdown, which would wait for it for ever");
    }
    let root = current_root();
    set_current_root(ptr::null_mut());
    // SAFETY: `root` came from this thread's key, which has just been cleared.
    unsafe { leave(root) };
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

/// Creates the calling thread's managed `Thread`, and stores it under the pthread key.
fn enter() -> Obj {
    let thread = Object::new_early(known!("System.Threading.Thread"));
    let root = gc::allocate_fixed(size_of::<Obj>()).as_ptr();
    // SAFETY: the block has room for one reference.
    unsafe { gc::store(root, thread.address()) };
    set_current_root(root);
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
