//! Windows on x86-64, for both the MSVC and the GNU target.
//!
//! There is no probe here, because only its size decides how Windows passes a struct.

mod fence;
mod frame;
mod thread_exit;
mod window;

use std::ffi::{CStr, c_void};
use std::ptr;

use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN, GetModuleHandleExW,
    GetProcAddress,
};
use windows_sys::w;

pub(crate) use fence::{can_heavy_fence, heavy_fence, look_for_heavy_fence, thread_key};
pub(crate) use frame::{detour, invoker};
pub(crate) use thread_exit::{at_thread_exit, holds_loader_lock, is_process_ending};
pub(crate) use window::{HAS_MESSAGE_LOOP, in_message_loop};

pub(crate) const IS_SUPPORTED: bool = true;
pub(crate) const HAS_LOADER_LOCK: bool = true;

/// # Safety
///
/// `module` is loaded.
pub(crate) unsafe fn symbol(module: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the caller vouches for the module, and the name ends in NUL.
    let function = unsafe { GetProcAddress(module, name.as_ptr().cast()) };
    function.map_or(ptr::null_mut(), |function| function as *mut c_void)
}

/// Returns `GameAssembly.dll` if the process has loaded it, and makes `FreeLibrary` leave it in
/// memory. The engine may free it after the shutdown, when our destructors still call into it.
pub(crate) fn find_runtime() -> Option<*mut c_void> {
    let mut module = ptr::null_mut();
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN;
    // SAFETY: the name ends in NUL. No library is loaded, so no code runs.
    unsafe { GetModuleHandleExW(flags, w!("GameAssembly.dll"), &mut module) };
    (!module.is_null()).then_some(module)
}

/// Makes `FreeLibrary` leave this mod in memory.
pub(crate) fn stay_loaded() {
    let flags = GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS;
    // SAFETY: with these flags the name is only an address in the module, and is not read.
    unsafe { GetModuleHandleExW(flags, stay_loaded as *const u16, &mut ptr::null_mut()) };
}
