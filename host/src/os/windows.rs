//! Windows, where the host's library is called `GameAssembly.dll`.

use std::ffi::{CStr, c_void};
use std::os::windows::ffi::OsStrExt;
use std::sync::OnceLock;
use std::{io, mem, ptr};

use windows_sys::Win32::System::LibraryLoader::{GetProcAddress, LoadLibraryW};
use windows_sys::Win32::System::Threading::{
    TLS_OUT_OF_INDEXES, TlsAlloc, TlsGetValue, TlsSetValue,
};

use super::Resolver;

/// The slot whose destructor the library's `DllMain` calls.
static SLOT: OnceLock<(u32, unsafe extern "C" fn(*mut c_void))> = OnceLock::new();

/// Loads an IL2CPP runtime for good.
pub fn open(path: &str) -> Result<*mut c_void, String> {
    let failed = |error: io::Error| format!("{path}: {error}");
    // `LoadLibraryW` searches other folders for a relative path, and does not take forward slashes.
    let full = std::path::absolute(path).map_err(failed)?;
    let name: Vec<u16> = full.as_os_str().encode_wide().chain([0]).collect();
    // SAFETY: the name ends in NUL. The library is an IL2CPP runtime, and its initialisers have no
    // preconditions.
    let module = unsafe { LoadLibraryW(name.as_ptr()) };
    match module.is_null() {
        true => Err(failed(io::Error::last_os_error())),
        false => Ok(module),
    }
}

/// Returns an export, or null.
///
/// # Safety
///
/// `module` came from this module.
pub unsafe fn find(module: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the library is never freed, and the name ends in NUL.
    let function = unsafe { GetProcAddress(module, name.as_ptr().cast()) };
    function.map_or(ptr::null_mut(), |function| function as *mut c_void)
}

/// Loads the host's library. Windows loads a library only from a file, so this takes it from the
/// folder in which Cargo built it.
pub fn open_host(resolve: Resolver) -> Result<*mut c_void, String> {
    type Connect = unsafe extern "C" fn(Resolver, extern "C" fn()) -> bool;
    let module = open(concat!(env!("OUT_DIR"), "/GameAssembly.dll"))?;
    // SAFETY: native/game_assembly.c defines this function with this signature, and nothing uses the
    // library yet.
    let is_connected = unsafe {
        mem::transmute::<*mut c_void, Connect>(find(module, c"connect_host"))(resolve, end_thread)
    };
    match is_connected {
        true => Ok(module),
        false => Err(format!(
            "cannot fill in its exports: {}",
            io::Error::last_os_error()
        )),
    }
}

/// A slot of thread-local storage. If it holds a value when its thread ends, it is cleared and its
/// destructor is called. As in IL2CPP, `DllMain` does that, under the loader lock.
pub struct ThreadSlot(u32);

impl ThreadSlot {
    /// Makes the slot. There can be only one.
    pub fn new(destructor: unsafe extern "C" fn(*mut c_void)) -> Self {
        // SAFETY: the function has no preconditions.
        let index = unsafe { TlsAlloc() };
        assert_ne!(index, TLS_OUT_OF_INDEXES, "no TLS index is left");
        SLOT.set((index, destructor))
            .expect("this is the only slot");
        Self(index)
    }

    pub fn get(&self) -> *mut c_void {
        // SAFETY: the index is never freed.
        unsafe { TlsGetValue(self.0) }
    }

    /// # Safety
    ///
    /// `value` is null, or valid for the destructor.
    pub unsafe fn set(&self, value: *mut c_void) {
        // SAFETY: the index is never freed.
        unsafe { TlsSetValue(self.0, value) };
    }
}

extern "C" fn end_thread() {
    let Some(&(index, destructor)) = SLOT.get() else {
        return;
    };
    let slot = ThreadSlot(index);
    let value = slot.get();
    if !value.is_null() {
        // SAFETY: whoever set the value has promised that the destructor takes it.
        unsafe {
            slot.set(ptr::null_mut());
            destructor(value);
        }
    }
}

/// Whether `ExitProcess` has killed the other threads, one of which may have held the collector's lock.
pub fn is_process_ending() -> bool {
    #[link(name = "ntdll")]
    unsafe extern "system" {
        safe fn RtlDllShutdownInProgress() -> u8;
    }
    RtlDllShutdownInProgress() != 0
}
