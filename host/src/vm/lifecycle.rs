//! The runtime's start and end, and the threads that are attached in between.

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

/// An uncollectable block that holds the calling thread's managed thread. As in IL2CPP, the key's
/// destructor detaches a thread that ends while it is attached. On Android that happens before the
/// destructors of a mod's own thread-locals run, because they have later keys.
static CURRENT: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
    unsafe extern "C" fn detach_ending_thread(root: *mut c_void) {
        // SAFETY: the key holds only what `enter` made, and has been cleared.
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

/// Waits, as the real runtime does, until every other attached thread has ended. The calling thread
/// goes on looking attached.
pub fn shutdown() {
    IS_SHUTTING_DOWN.store(true, Ordering::SeqCst);
    while ATTACHED.load(Ordering::SeqCst) > usize::from(current_thread().is_some()) {
        thread::sleep(Duration::from_millis(1));
    }
    phase::set(Phase::ShutDown);
}

pub fn current_thread() -> Option<Obj> {
    // SAFETY: the key holds null, or what `enter` made.
    unsafe { current_root().cast::<Obj>().as_ref().copied() }
}

fn current_root() -> *mut u8 {
    // SAFETY: the key exists for good.
    unsafe { libc::pthread_getspecific(*CURRENT).cast() }
}

fn set_current_root(root: *mut u8) {
    // SAFETY: the key exists for good.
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
    // IL2CPP waits for a signal that only the key's destructor gives, and detaching removes that.
    if IS_SHUTTING_DOWN.load(Ordering::SeqCst) {
        crash("a thread was detached during il2cpp_shutdown, which would wait for it for ever");
    }
    let root = current_root();
    set_current_root(ptr::null_mut());
    // SAFETY: the key held it, and has been cleared.
    unsafe { leave(root) };
}

/// # Safety
///
/// [`enter`] made `root` on this thread, and it is not used again.
unsafe fn leave(root: *mut u8) {
    // SAFETY: the caller's contract, which also shows that the thread is registered.
    unsafe {
        gc::free(root);
        gc::unregister_thread();
    }
    ATTACHED.fetch_sub(1, Ordering::SeqCst);
}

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
