//! Telling threads apart cheaply, and making every thread of the process run a memory barrier.

use std::arch::asm;
use std::ffi::{c_int, c_long};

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

/// Whether [`heavy_fence`] may be called, which takes Linux 4.14 and, on Android, Android 10.
pub(crate) fn can_heavy_fence() -> bool {
    // An older Android kills the process that makes this system call. Android 10 is also the first
    // whose C library exports the function below.
    // SAFETY: `RTLD_DEFAULT` is always open.
    let is_allowed = !cfg!(target_os = "android")
        || !unsafe { symbol(RTLD_DEFAULT, c"android_get_device_api_level") }.is_null();
    is_allowed && membarrier(QUERY).max(0) & c_long::from(PRIVATE_EXPEDITED) != 0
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
