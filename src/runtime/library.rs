//! Finding the runtime's exports in the process.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex};

use super::api::Api;
use super::os;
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
        any(
            target_os = "android",
            all(target_os = "linux", target_env = "gnu")
        ),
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
