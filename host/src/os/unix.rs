//! Linux and Android, where the host's library is called `libil2cpp.so`.

use std::ffi::{CStr, CString, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::process;

use super::Resolver;

/// Loads an IL2CPP runtime for good.
pub fn open(path: &str) -> Result<*mut c_void, String> {
    let name = CString::new(path).expect("a path from the environment holds no NUL");
    // SAFETY: the library is an IL2CPP runtime, and its initialisers have no preconditions.
    let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
    if handle.is_null() {
        // SAFETY: `dlopen` has just failed on this thread, so there is a message.
        let reason = unsafe { CStr::from_ptr(libc::dlerror()) };
        return Err(reason.to_string_lossy().into_owned());
    }
    Ok(handle)
}

/// Returns an export, or null.
///
/// # Safety
///
/// `handle` came from this module.
pub unsafe fn find(handle: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the handle came from `dlopen` and is never closed.
    unsafe { libc::dlsym(handle, name.as_ptr()) }
}

/// Loads the host's library.
pub fn open_host(resolve: Resolver) -> Result<*mut c_void, String> {
    let path = write_to_memory(include_bytes!(concat!(env!("OUT_DIR"), "/libil2cpp.so")))
        .map_err(|error| format!("cannot create libil2cpp.so in memory: {error}"))?;
    let handle = open(&path)?;
    // SAFETY: native/libil2cpp.c defines this variable with this type.
    unsafe { *find(handle, c"il2cpp_host_resolve").cast() = resolve };
    Ok(handle)
}

/// Makes a file that lives as long as the process, and returns its path.
fn write_to_memory(contents: &[u8]) -> io::Result<String> {
    let name = c"libil2cpp.so".as_ptr();
    // This is a raw system call because Android's libc has no `memfd_create` before Android 11.
    //
    // SAFETY: the name is a C string.
    let descriptor =
        unsafe { libc::syscall(libc::SYS_memfd_create, name, libc::MFD_CLOEXEC) } as i32;
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: the descriptor is new and ours alone.
    let mut file = unsafe { File::from_raw_fd(descriptor) };
    file.write_all(contents)?;
    // The path names the process by its id. A debugger would resolve /proc/self to its own process.
    Ok(format!("/proc/{}/fd/{}", process::id(), file.into_raw_fd()))
}

/// A pthread key. If it holds a value when its thread ends, it is cleared and its destructor is called.
///
/// On Android that happens before the destructors of a mod's own thread-locals run, because their keys
/// were created later.
pub struct ThreadSlot(libc::pthread_key_t);

impl ThreadSlot {
    pub fn new(destructor: unsafe extern "C" fn(*mut c_void)) -> Self {
        let mut key = 0;
        // SAFETY: `key` is a place for the key, and the destructor has the right signature.
        let status = unsafe { libc::pthread_key_create(&mut key, Some(destructor)) };
        assert_eq!(status, 0, "no pthread key is left");
        Self(key)
    }

    pub fn get(&self) -> *mut c_void {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_getspecific(self.0) }
    }

    /// # Safety
    ///
    /// `value` is null, or valid for the destructor.
    pub unsafe fn set(&self, value: *mut c_void) {
        // SAFETY: the key is never deleted.
        unsafe { libc::pthread_setspecific(self.0, value) };
    }
}

/// No thread is killed before the destructors have run.
pub fn is_process_ending() -> bool {
    false
}
