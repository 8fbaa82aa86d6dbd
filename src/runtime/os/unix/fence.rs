//! Telling threads apart cheaply, and making every thread of the process run a memory barrier.

use std::arch::asm;
use std::ffi::{c_int, c_long};
use std::sync::atomic::{AtomicBool, Ordering};

use libc::{RTLD_DEFAULT, SYS_membarrier, syscall};

use super::symbol;

// The commands of membarrier(2).
const QUERY: c_int = 0;
const PRIVATE_EXPEDITED: c_int = 1 << 3;
const REGISTER_PRIVATE_EXPEDITED: c_int = 1 << 4;

/// Returns the thread pointer, which is not zero and differs between all live threads.
#[inline(always)]
pub(crate) fn thread_key() -> usize {
    let key;
    // SAFETY: the ELF ABI makes the first word of a thread's control block point to that block.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        asm!("mov {}, fs:[0]", out(reg) key, options(nostack, readonly, preserves_flags));
    }
    // SAFETY: any program may read this register.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!("mrs {}, tpidr_el0", out(reg) key, options(nostack, nomem, preserves_flags));
    }
    key
}

/// Whether `membarrier` may be called. Before Android 10, that call kills the process.
static IS_ALLOWED: AtomicBool = AtomicBool::new(!cfg!(target_os = "android"));

/// Does the part of [`can_heavy_fence`] that takes the dynamic linker's lock, which a callback should not.
pub(crate) fn look_for_heavy_fence() {
    if cfg!(target_os = "android") {
        // Android 10 is the first whose C library exports this function.
        // SAFETY: `RTLD_DEFAULT` is always open.
        let function = unsafe { symbol(RTLD_DEFAULT, c"android_get_device_api_level") };
        IS_ALLOWED.store(!function.is_null(), Ordering::Relaxed);
    }
}

/// Whether [`heavy_fence`] may be called, which takes Linux 4.14 and, on Android, Android 10.
pub(crate) fn can_heavy_fence() -> bool {
    IS_ALLOWED.load(Ordering::Relaxed)
        && membarrier(QUERY).max(0) & c_long::from(PRIVATE_EXPEDITED) != 0
}

/// Makes every running thread of the process run a memory barrier, and returns whether that worked.
///
/// The process must register for this once, which can take milliseconds. On Android, the Java runtime has
/// done so already.
#[cold]
pub(crate) fn heavy_fence() -> bool {
    let fence = || membarrier(PRIVATE_EXPEDITED) == 0;
    fence() || membarrier(REGISTER_PRIVATE_EXPEDITED) == 0 && fence()
}

fn membarrier(command: c_int) -> c_long {
    // SAFETY: the call takes three integers, and touches no memory.
    unsafe { syscall(SYS_membarrier, command, 0, 0) }
}
