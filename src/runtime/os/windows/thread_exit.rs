//! Running a function when a thread ends.
//!
//! Windows ends a thread in two phases:
//!
//! 1. It calls the destructors of fiber-local storage (FLS), in no useful order.
//! 2. It takes the *loader lock*, and tells each module that the thread is ending. This is when the
//!    runtime detaches the thread. A mod that was loaded before the runtime hears of it afterwards.
//!
//! Our function needs the thread attached, and it runs the author's destructors, which could deadlock
//! under the loader lock. So it has to run in the first phase, and an FLS destructor calls it.
//!
//! It also has to run before Rust drops the library's other thread-local. Rust 1.93 does that in the
//! second phase. Newer versions do it in an FLS destructor of their own, which may come before ours. So
//! the function is held by a thread-local that calls it too, and whichever is first does the work.

use std::arch::asm;
use std::cell::Cell;
use std::ffi::c_void;
use std::ptr;
use std::sync::LazyLock;

use windows_sys::Win32::System::Threading::{
    CRITICAL_SECTION, FlsAlloc, FlsSetValue, GetCurrentThreadId, IsThreadAFiber,
};

/// The function that is still to be called when this thread ends.
struct Farewell(Cell<Option<extern "C" fn(*mut c_void)>>);

thread_local!(static FAREWELL: Farewell = const { Farewell(Cell::new(None)) });

impl Farewell {
    fn run(&self) {
        if let Some(function) = self.0.take() {
            function(ptr::null_mut());
        }
    }
}

impl Drop for Farewell {
    fn drop(&mut self) {
        // In the second phase, the function is still here if a fiber has registered it. It would leave
        // the thread for the runtime to detach, which may have had its turn already.
        if !holds_loader_lock() {
            self.run();
        }
    }
}

/// Calls `function` when this thread ends, before the thread-locals that are in use by now are dropped.
/// It may not be called if the thread is running a fiber. The thread must not hold the loader lock.
pub(crate) fn at_thread_exit(function: extern "C" fn(*mut c_void)) {
    extern "system" fn destroy(thread: *const c_void) {
        // Deleting a fiber calls its FLS destructors too, on a thread that goes on running.
        if thread.addr() == thread_id() && !is_fiber() {
            let _ = FAREWELL.try_with(Farewell::run);
        }
    }
    // SAFETY: the mod stays loaded, so the destructor is valid for good.
    static SLOT: LazyLock<u32> = LazyLock::new(|| unsafe { FlsAlloc(Some(destroy)) });

    let _ = FAREWELL.try_with(|farewell| farewell.0.set(Some(function)));
    if !is_fiber() {
        // SAFETY: the slot is ours. If there was none left, the call fails and does nothing.
        unsafe { FlsSetValue(*SLOT, ptr::without_provenance(thread_id())) };
    }
}

/// Whether `ExitProcess` has killed the other threads. It then runs this thread's destructors, and any
/// lock that a killed thread held, in the library or in the game, stays locked.
#[inline]
pub(crate) fn is_process_ending() -> bool {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}

/// Whether this thread holds the lock without which no other thread can start or end. No function of
/// Windows answers this, so it reads the lock's owner.
pub(crate) fn holds_loader_lock() -> bool {
    let lock: *const CRITICAL_SECTION;
    // SAFETY: on every 64-bit Windows, `gs:[0x60]` is the address of the process environment block,
    // and its field `LoaderLock` at 0x110 points to a critical section that is never freed. The read of
    // the owner is volatile because another thread may be writing its own id there.
    let owner = unsafe {
        asm!(
            "mov {0}, gs:[0x60]",
            "mov {0}, [{0} + 0x110]",
            out(reg) lock,
            options(nostack, readonly, preserves_flags),
        );
        (&raw const (*lock).OwningThread).read_volatile()
    };
    owner.addr() == thread_id()
}

pub(super) fn thread_id() -> usize {
    // SAFETY: the function has no preconditions.
    unsafe { GetCurrentThreadId() as usize }
}

fn is_fiber() -> bool {
    // SAFETY: the function has no preconditions.
    unsafe { IsThreadAFiber() != 0 }
}
