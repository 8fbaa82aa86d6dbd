//! What the library needs from the system's dynamic loader and C library.

pub(super) use platform::{at_thread_exit, find_runtime, stay_loaded, symbol};

/// Whether the library works on the platform that it is compiled for. On any other platform it
/// compiles, and every call that needs the runtime fails.
pub(super) const IS_SUPPORTED: bool = cfg!(all(
    any(
        target_os = "android",
        all(target_os = "linux", target_env = "gnu")
    ),
    any(target_arch = "x86_64", target_arch = "aarch64"),
));

#[cfg(any(target_os = "android", all(target_os = "linux", target_env = "gnu")))]
mod platform {
    use std::ffi::{CStr, c_int, c_void};
    use std::mem::MaybeUninit;
    use std::ptr;

    use libc::{RTLD_DEFAULT, RTLD_LAZY, RTLD_NODELETE, RTLD_NOLOAD, dladdr, dlopen, dlsym};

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

    /// Makes `dlclose` leave this mod in memory, because the game keeps pointers to its records and
    /// code for good.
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
}

/// The library refuses these platforms before it gets here.
#[cfg(not(any(target_os = "android", all(target_os = "linux", target_env = "gnu"))))]
mod platform {
    use std::ffi::{CStr, c_void};

    pub(crate) unsafe fn symbol(_: *mut c_void, _: &CStr) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(crate) fn find_runtime() -> Option<*mut c_void> {
        None
    }

    pub(crate) fn stay_loaded() {}

    pub(crate) fn at_thread_exit(_: extern "C" fn(*mut c_void)) {}
}
