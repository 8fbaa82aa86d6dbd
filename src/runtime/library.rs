//! Finding the runtime's exports in the process.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use super::api::Api;
use crate::Result;
use crate::error::bail;
use crate::sync::lock;

type Resolver = Arc<dyn Fn(&CStr) -> *mut c_void + Send + Sync>;

static RESOLVER: Mutex<Option<Resolver>> = Mutex::new(None);

/// Takes the `il2cpp_*` functions from a library that `dlopen` returned.
///
/// Without this the library looks for a loaded `libil2cpp.so` or `GameAssembly.so`, and then among
/// the process's global symbols. It has no effect once the runtime has been found.
///
/// # Safety
///
/// `handle` is the game's IL2CPP library, and is never closed.
pub unsafe fn use_library(handle: *mut c_void) {
    let handle = handle.expose_provenance();
    // SAFETY: the caller vouches for the handle.
    unsafe {
        use_resolver(move |name| os::symbol(std::ptr::with_exposed_provenance_mut(handle), name));
    }
}

/// Takes the `il2cpp_*` functions from `resolve`, for a game that hides or renames its exports.
///
/// It has no effect once the runtime has been found.
///
/// # Safety
///
/// `resolve` returns null, or the IL2CPP function of the given name.
pub unsafe fn use_resolver(resolve: impl Fn(&CStr) -> *mut c_void + Send + Sync + 'static) {
    let _previous = lock(&RESOLVER).replace(Arc::new(resolve));
}

pub(super) fn load() -> Result<Api> {
    if cfg!(not(all(
        any(target_os = "linux", target_os = "android"),
        any(target_arch = "x86_64", target_arch = "aarch64"),
    ))) {
        bail!(
            Unsupported,
            "il2cpp-delegates works only on Android and Linux, on ARM64 and x86-64"
        );
    }
    let resolver = lock(&RESOLVER).clone();
    if let Some(resolve) = resolver {
        // SAFETY: the contract of `use_resolver`.
        return unsafe { Api::load(&*resolve) };
    }
    let Some(handle) = os::find_runtime() else {
        bail!(
            NotReady,
            "no IL2CPP runtime is loaded: try again later, or call `use_library` with its handle"
        );
    };
    // SAFETY: the handle is open, and what it exports as `il2cpp_*` is IL2CPP.
    unsafe { Api::load(&|name| os::symbol(handle, name)) }
}

pub(super) use os::stay_loaded;

#[cfg(unix)]
mod os {
    use std::ffi::{CStr, c_void};
    use std::mem::MaybeUninit;

    use libc::{RTLD_DEFAULT, RTLD_LAZY, RTLD_NODELETE, RTLD_NOLOAD, dladdr, dlopen, dlsym};

    /// # Safety
    ///
    /// `handle` is open.
    pub(super) unsafe fn symbol(handle: *mut c_void, name: &CStr) -> *mut c_void {
        // SAFETY: the caller vouches for the handle, and the name is terminated.
        unsafe { dlsym(handle, name.as_ptr()) }
    }

    pub(super) fn find_runtime() -> Option<*mut c_void> {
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

    /// Makes `dlclose` leave this mod in memory: the game holds its records and code for good.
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
}

/// `load` refuses these platforms before it gets here.
#[cfg(not(unix))]
mod os {
    use std::ffi::{CStr, c_void};

    pub(super) unsafe fn symbol(_: *mut c_void, _: &CStr) -> *mut c_void {
        std::ptr::null_mut()
    }

    pub(super) fn find_runtime() -> Option<*mut c_void> {
        None
    }

    pub(crate) fn stay_loaded() {}
}
