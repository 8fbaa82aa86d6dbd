//! Linux and Android.

use std::ffi::{CStr, CString, c_void};
use std::sync::LazyLock;

use libc::{RTLD_LAZY, RTLD_LOCAL, RTLD_NOLOAD, RTLD_NOW, dlclose, dlopen, dlsym};

use crate::memory::{Word, address};

/// The name under which the host's runtime is loaded.
pub const RUNTIME_LIBRARY: &str = "libil2cpp.so";
/// A library that every process has loaded.
pub const SYSTEM_LIBRARY: &str = match cfg!(target_os = "android") {
    true => "libc.so",
    false => "libc.so.6",
};

/// Loads a library as a mod loader does, and returns its handle or 0.
pub fn open(path: &str) -> Word {
    let path = CString::new(path).unwrap();
    // SAFETY: the test trusts the library; see the crate's documentation.
    address(unsafe { dlopen(path.as_ptr(), RTLD_LOCAL | RTLD_NOW) })
}

/// Returns the handle of a library if it is in memory, or 0. It takes no reference.
pub fn loaded(path: &str) -> Word {
    let path = CString::new(path).unwrap();
    // SAFETY: `RTLD_NOLOAD` runs no code.
    let library = address(unsafe { dlopen(path.as_ptr(), RTLD_LAZY | RTLD_NOLOAD) });
    if library != 0 {
        close(library);
    }
    library
}

/// Returns the address of a library's export, or 0.
pub fn symbol(library: Word, name: &CStr) -> Word {
    // SAFETY: the test passes an open handle; see the crate's documentation.
    address(unsafe { dlsym(library as *mut c_void, name.as_ptr()) })
}

/// Gives up one reference to a library.
pub fn close(library: Word) {
    // SAFETY: the test passes an open handle; see the crate's documentation.
    assert_eq!(unsafe { dlclose(library as *mut c_void) }, 0);
}

/// Runs `work` when this thread ends, after the runtime has detached it. A thread can have one.
///
/// This is when Rust drops thread-locals on Android, where it uses a pthread key as this function does.
pub fn after_the_runtime_detaches(work: impl FnOnce() + 'static) {
    extern "C" fn run(work: *mut c_void) {
        // SAFETY: the key's value comes from the `Box::into_raw` below, and is destroyed once.
        unsafe { Box::from_raw(work.cast::<Box<dyn FnOnce()>>())() }
    }
    static KEY: LazyLock<libc::pthread_key_t> = LazyLock::new(|| {
        let mut key = 0;
        // SAFETY: `key` is writable, and the destructor has the right signature.
        assert_eq!(unsafe { libc::pthread_key_create(&mut key, Some(run)) }, 0);
        key
    });
    let work = Box::into_raw(Box::new(Box::new(work) as Box<dyn FnOnce()>));
    // SAFETY: the key exists.
    unsafe { libc::pthread_setspecific(*KEY, work.cast()) };
}
