//! The runtime's start and end, and the threads that are attached in between.

use std::cell::Cell;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

use super::object::{Obj, Object};
use super::registry::known;
use super::{crash, gc};
use crate::settings::{self, Quirk};

const LOADED: u8 = 0;
const BOOTING: u8 = 1;
const RUNNING: u8 = 2;
const SHUT_DOWN: u8 = 3;

static PHASE: AtomicU8 = AtomicU8::new(LOADED);
static ATTACHED: AtomicUsize = AtomicUsize::new(0);
static FINALIZER_THREAD: OnceLock<Thread> = OnceLock::new();

thread_local!(static CURRENT: Cell<Option<Obj>> = const { Cell::new(None) });

pub fn init(define_types: fn()) {
    if has_begun() {
        return;
    }
    gc::init(wake_finalizer_thread);
    define_types();
    enter();
    ATTACHED.fetch_add(1, Ordering::SeqCst);
    FINALIZER_THREAD.get_or_init(|| thread::spawn(run_finalizers).thread().clone());
    PHASE.store(BOOTING, Ordering::Release);
    if settings::has(&Quirk::SlowInit) {
        thread::sleep(Duration::from_millis(100));
    }
    PHASE.store(RUNNING, Ordering::Release);
}

/// Waits, as the real runtime does, until every other thread has detached.
pub fn shutdown() {
    while ATTACHED.load(Ordering::SeqCst) > usize::from(current_thread().is_some()) {
        thread::sleep(Duration::from_millis(1));
    }
    PHASE.store(SHUT_DOWN, Ordering::Release);
    if let Some(thread) = current_thread() {
        detach(thread);
    }
}

/// True from partway through `il2cpp_init`, for good.
pub fn has_begun() -> bool {
    PHASE.load(Ordering::Acquire) != LOADED
}

pub fn require_running() {
    match PHASE.load(Ordering::Acquire) {
        RUNNING => {}
        SHUT_DOWN => crash("the runtime was used after il2cpp_shutdown"),
        _ => crash("the runtime was used before il2cpp_init had returned"),
    }
}

pub fn current_thread() -> Option<Obj> {
    CURRENT.get()
}

pub fn attach() -> Obj {
    require_running();
    current_thread().unwrap_or_else(|| {
        ATTACHED.fetch_add(1, Ordering::SeqCst);
        gc::register_thread();
        enter()
    })
}

pub fn detach(thread: Obj) {
    if CURRENT.take() != Some(thread) {
        crash("il2cpp_thread_detach was not given the calling thread");
    }
    // SAFETY: `enter` allocated the object, and the thread is registered and done with it.
    unsafe {
        gc::free(thread.address());
        gc::unregister_thread();
    }
    ATTACHED.fetch_sub(1, Ordering::SeqCst);
}

fn enter() -> Obj {
    let thread = Object::new_fixed(known!("System.Threading.Thread"));
    CURRENT.set(Some(thread));
    thread
}

fn run_finalizers() {
    gc::register_thread();
    enter();
    loop {
        thread::park();
        if PHASE.load(Ordering::Acquire) == RUNNING {
            gc::run_finalizers();
        }
    }
}

extern "C" fn wake_finalizer_thread() {
    if let Some(thread) = FINALIZER_THREAD.get() {
        thread.unpark();
    }
}
