//! Boots the loaded runtime, whether that is the host or a real one, and attaches threads to it.

use std::ffi::{c_char, c_void};
use std::hint::black_box;
use std::sync::{Once, mpsc};
use std::thread;

use crate::library::{self, call};
use crate::os;

type Pointer = *mut c_void;

/// Boots the runtime, once per process, and attaches the calling thread to it until the thread ends.
///
/// Call it first in every test.
///
/// # Panics
///
/// Panics if an `IL2CPP_*` environment variable has a bad value.
pub fn start() {
    static BOOT: Once = Once::new();
    thread_local!(static ATTACHMENT: Attachment = const { Attachment });

    library::handle();
    BOOT.call_once(boot);
    if current_thread().is_null() {
        ATTACHMENT.with(|_| ());
        // SAFETY: the runtime is up, and these are the exports' signatures.
        unsafe {
            let domain = call!(c"il2cpp_domain_get" as extern "C" fn() -> Pointer);
            call!(
                c"il2cpp_thread_attach" as extern "C" fn(Pointer) -> Pointer,
                domain
            );
        }
    }
}

/// Runs a full garbage collection.
///
/// The collector is conservative, so a stale pointer in a live stack frame keeps its object alive.
/// To be sure that an object is collected, create it in a function that has returned or on a thread
/// that has ended.
pub fn collect() {
    start();
    scrub_dead_stack();
    // SAFETY: the thread is attached, and this is the export's signature.
    unsafe { call!(c"il2cpp_gc_collect" as extern "C" fn(i32), 0) };
}

/// Calls `il2cpp_init` on a new thread, unless the runtime is already up. The runtime treats the
/// thread that boots it as the main thread, so that thread never ends.
fn boot() {
    // SAFETY: this is the export's signature, and it may be called before `il2cpp_init`.
    if !unsafe { call!(c"il2cpp_get_corlib" as extern "C" fn() -> Pointer) }.is_null() {
        return;
    }
    let (booted, wait) = mpsc::channel();
    let main = move || {
        let name = c"il2cpp-delegates-host".as_ptr();
        // SAFETY: this is the export's signature, and nobody has called it yet.
        let status = unsafe { call!(c"il2cpp_init" as extern "C" fn(*const c_char) -> i32, name) };
        scrub_dead_stack();
        booted.send(status).expect("`boot` is waiting");
        loop {
            thread::park();
        }
    };
    let builder = thread::Builder::new().name("il2cpp main".to_owned());
    builder.spawn(main).expect("cannot start a thread");
    assert!(wait.recv().is_ok_and(|it| it != 0), "il2cpp_init failed");
}

fn current_thread() -> Pointer {
    // SAFETY: this is the export's signature, and any thread may call it.
    unsafe { call!(c"il2cpp_thread_current" as extern "C" fn() -> Pointer) }
}

/// Zeroes the stack below the caller's frame. Calls that have returned leave pointers there, and
/// the collector would find them in the unused parts of its own frames.
#[inline(never)]
fn scrub_dead_stack() {
    black_box(&mut [0_u8; 64 * 1024]);
}

/// A thread-local value whose destructor detaches the thread.
struct Attachment;

impl Drop for Attachment {
    fn drop(&mut self) {
        if os::is_process_ending() {
            return;
        }
        let thread = current_thread();
        if !thread.is_null() {
            // SAFETY: this is the export's signature, and the thread is the calling one.
            unsafe { call!(c"il2cpp_thread_detach" as extern "C" fn(Pointer), thread) };
        }
    }
}
