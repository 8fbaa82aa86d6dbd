//! The items that a system lacks or has no need of. On a platform that is not supported, that is all of
//! them. The functions that abort are never called.

use std::ffi::{CStr, c_void};
use std::io;
use std::ptr::{self, NonNull};

use super::call::{Observer, Word};
use crate::runtime::exports::MethodRef;

pub(crate) const IS_SUPPORTED: bool = false;
pub(crate) const HAS_LOADER_LOCK: bool = false;
pub(crate) const HAS_MESSAGE_LOOP: bool = false;

pub(crate) unsafe fn symbol(_: *mut c_void, _: &CStr) -> *mut c_void {
    ptr::null_mut()
}

pub(crate) fn find_runtime() -> Option<*mut c_void> {
    None
}

pub(crate) fn stay_loaded() {}

pub(crate) fn at_thread_exit(_: extern "C" fn(*mut c_void)) {}

#[inline(always)]
pub(crate) fn is_process_ending() -> bool {
    false
}

#[inline(always)]
pub(crate) fn holds_loader_lock() -> bool {
    false
}

pub(crate) unsafe extern "C-unwind" fn invoker(
    _: *const (),
    _: MethodRef,
    _: *mut c_void,
    _: *mut *mut c_void,
    _: Word,
) -> *mut c_void {
    std::process::abort()
}

pub(crate) unsafe extern "C-unwind" fn detour() {
    std::process::abort()
}

pub(crate) fn thread_key() -> usize {
    std::process::abort()
}

pub(crate) fn look_for_heavy_fence() {}

pub(crate) fn can_heavy_fence() -> bool {
    false
}

pub(crate) fn heavy_fence() -> bool {
    false
}

pub(crate) unsafe fn resume_panic(_: NonNull<c_void>) -> ! {
    std::process::abort()
}

#[allow(clippy::extra_unused_type_parameters, reason = "as in the real one")]
pub(crate) unsafe extern "C" fn probe<O: Observer>() {
    std::process::abort()
}

pub(crate) fn in_message_loop<T>(_: impl FnOnce() -> T) -> io::Result<T> {
    std::process::abort()
}
