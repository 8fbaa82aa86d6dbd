//! Telling threads apart cheaply, and making every thread of the process run a memory barrier.

use std::arch::asm;
use std::sync::atomic::{AtomicBool, Ordering};

use windows_sys::Win32::System::LibraryLoader::GetModuleHandleW;
use windows_sys::Win32::System::Threading::FlushProcessWriteBuffers;
use windows_sys::w;

use super::symbol;

/// Returns the address of the thread's environment block, which differs between all live threads.
#[inline(always)]
pub(crate) fn thread_key() -> usize {
    let key;
    // SAFETY: `gs` points to that block, which has its own address at this offset.
    unsafe { asm!("mov {}, gs:[0x30]", out(reg) key, options(nostack, readonly, preserves_flags)) };
    key
}

static IS_WINDOWS: AtomicBool = AtomicBool::new(false);

/// Finds the answer of [`can_heavy_fence`]. That may take the loader lock, which a callback should not.
pub(crate) fn look_for_heavy_fence() {
    // SAFETY: the name ends in NUL, and every process has this module loaded.
    let wine = unsafe { symbol(GetModuleHandleW(w!("ntdll.dll")), c"wine_get_version") };
    IS_WINDOWS.store(wine.is_null(), Ordering::Relaxed);
}

/// Whether [`heavy_fence`] works. In many versions of Wine, and so of Proton, it silently does nothing.
pub(crate) fn can_heavy_fence() -> bool {
    IS_WINDOWS.load(Ordering::Relaxed)
}

/// Makes every running thread of the process run a memory barrier, and returns whether that worked.
#[cold]
pub(crate) fn heavy_fence() -> bool {
    // SAFETY: the function has no preconditions.
    unsafe { FlushProcessWriteBuffers() };
    true
}
