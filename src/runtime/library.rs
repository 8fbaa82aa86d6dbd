//! Finding the shared library that holds the game's IL2CPP runtime.

use std::ffi::{CStr, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::os;
use crate::sync::Lock;

/// Where the exports are looked up.
#[derive(Clone, Copy)]
pub(super) enum Library {
    /// A handle from the system's loader that is never closed.
    Loaded(*mut c_void),
    /// The function that the author gave to [`use_resolver`].
    Resolver(&'static (dyn Fn(&CStr) -> *mut c_void + Send + Sync)),
}

// SAFETY: the system's loader accepts a handle on any thread, and a resolver is `Send` and `Sync`.
unsafe impl Send for Library {}
// SAFETY: as for `Send`.
unsafe impl Sync for Library {}

/// The library that the author has named, if any.
static CHOSEN: Lock<Option<Library>> = Lock::new(None);

/// Takes the `il2cpp_*` functions from a library that `dlopen` or `LoadLibrary` returned.
///
/// Without this call, the library looks for a loaded `libil2cpp.so` or `GameAssembly.so`, and then
/// among the process's global symbols. On Windows it looks for `GameAssembly.dll`. The call has no
/// effect once the runtime has been found.
///
/// # Safety
///
/// `handle` is the game's IL2CPP library, and is never closed. On Windows, that takes a reference of
/// your own, which `GetModuleHandleW` does not give.
pub unsafe fn use_library(handle: *mut c_void) {
    *CHOSEN.lock() = Some(Library::Loaded(handle));
}

/// Takes the `il2cpp_*` functions from `resolve`, for a game that hides or renames its exports.
///
/// The call has no effect once the runtime has been found. `resolve` is never dropped: an export
/// that only one capability needs is looked up when the mod first uses that capability, on
/// whichever thread does so. If `resolve` panics, the export counts as missing.
///
/// # Safety
///
/// Whenever it is called, for the rest of the process, `resolve` returns null or the IL2CPP function
/// of the given name. It does not call this library.
pub unsafe fn use_resolver(resolve: impl Fn(&CStr) -> *mut c_void + Send + Sync + 'static) {
    // A look-up can happen while the game is calling the mod, and a panic must not unwind into the
    // game. The payload is leaked, because its destructor could panic too.
    let resolve = move |name: &CStr| {
        catch_unwind(AssertUnwindSafe(|| resolve(name))).unwrap_or_else(|payload| {
            std::mem::forget(payload);
            std::ptr::null_mut()
        })
    };
    *CHOSEN.lock() = Some(Library::Resolver(Box::leak(Box::new(resolve))));
}

impl Library {
    /// Returns the library that the author has named, or else the one that the process has loaded.
    pub(super) fn find() -> Option<Self> {
        let chosen = *CHOSEN.lock();
        chosen.or_else(|| os::find_runtime().map(Self::Loaded))
    }

    /// Returns the IL2CPP function called `name`, or null.
    pub(super) fn symbol(self, name: &CStr) -> *mut c_void {
        match self {
            // SAFETY: the handle is never closed.
            Self::Loaded(handle) => unsafe { os::symbol(handle, name) },
            Self::Resolver(resolve) => resolve(name),
        }
    }
}
