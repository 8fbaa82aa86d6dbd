//! Android, and Linux with glibc.

mod fence;
mod frame;
mod probe;

use std::ffi::{CStr, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr;

pub(crate) use fence::{can_heavy_fence, heavy_fence, look_for_heavy_fence, thread_key};
pub(crate) use frame::{detour, invoker, resume_panic};
pub(crate) use probe::probe;

use libc::{RTLD_DEFAULT, RTLD_LAZY, RTLD_NODELETE, RTLD_NOLOAD, dladdr, dlopen, dlsym};

pub(crate) const IS_SUPPORTED: bool = true;

/// # Safety
///
/// `handle` is open.
pub(crate) unsafe fn symbol(handle: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the caller vouches for the handle, and the name ends in NUL.
    unsafe { dlsym(handle, name.as_ptr()) }
}

/// Returns a handle under which the process has the runtime's exports, if it has loaded them.
pub(crate) fn find_runtime() -> Option<*mut c_void> {
    // SAFETY: with `RTLD_NOLOAD` no library is loaded, so no code runs.
    let open = |name: &CStr| unsafe { dlopen(name.as_ptr(), RTLD_LAZY | RTLD_NOLOAD) };
    // SAFETY: `RTLD_DEFAULT` is always open.
    let is_global = || unsafe { !symbol(RTLD_DEFAULT, c"il2cpp_get_corlib").is_null() };
    [c"libil2cpp.so", c"GameAssembly.so"]
        .into_iter()
        .map(open)
        .find(|handle| !handle.is_null())
        .or_else(|| is_global().then_some(RTLD_DEFAULT))
}

/// Makes `dlclose` leave this mod in memory.
///
/// Android ignores `RTLD_NODELETE` for a library that is open already. There the mod stays
/// only because this handle is never closed.
pub(crate) fn stay_loaded() {
    let mut this = MaybeUninit::<libc::Dl_info>::uninit();
    // SAFETY: `dladdr` fills `this` when it succeeds, and `RTLD_NOLOAD` runs no code. In an
    // executable `dlopen` fails, and nothing needs doing.
    unsafe {
        if dladdr(stay_loaded as *const c_void, this.as_mut_ptr()) != 0 {
            let flags = RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE;
            dlopen(this.assume_init().dli_fname, flags);
        }
    }
}

/// Calls `function` when this thread ends, before the destructor of any pthread key.
///
/// The runtime detaches an ending thread in the destructor of a pthread key. On Android, Rust's
/// thread-locals are pthread keys too, so the destructor of a thread-local could run too late.
pub(crate) fn at_thread_exit(function: extern "C" fn(*mut c_void)) {
    unsafe extern "C" {
        fn __cxa_thread_atexit_impl(
            function: extern "C" fn(*mut c_void),
            argument: *mut c_void,
            library: *const c_void,
        ) -> c_int;
    }
    // SAFETY: any address in the mod identifies it to the C library, and the mod stays loaded.
    unsafe { __cxa_thread_atexit_impl(function, ptr::null_mut(), function as *const c_void) };
}
