//! Loads the runtime's shared library: a real one, or the host's.

use std::ffi::{CStr, CString, c_char, c_void};
use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{FromRawFd, IntoRawFd};
use std::path::Path;
use std::process;
use std::sync::LazyLock;

use crate::{api, settings};

/// Calls an export of the loaded runtime, given its C signature.
macro_rules! call {
    ($name:literal as $signature:ty $(, $argument:expr)*) => {
        std::mem::transmute::<*mut std::ffi::c_void, $signature>($crate::library::required($name))($($argument),*)
    };
}
pub(crate) use call;

static HANDLE: LazyLock<usize> = LazyLock::new(|| {
    let handle = match settings::variable("IL2CPP_LIBRARY") {
        Some(path) => open_real(&path),
        None => open_host(),
    };
    handle.expose_provenance()
});

/// Whether `IL2CPP_LIBRARY` names a real runtime.
pub fn is_real() -> bool {
    settings::variable("IL2CPP_LIBRARY").is_some()
}

/// Returns the runtime's `dlopen` handle. This loads the runtime if necessary, but does not
/// initialise it.
pub fn handle() -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(*HANDLE)
}

/// Returns the address of an export such as `c"il2cpp_init"`, or null if the runtime lacks it. This
/// loads the runtime if necessary.
pub fn symbol(name: &CStr) -> *mut c_void {
    find(handle(), name)
}

pub fn required(name: &CStr) -> *mut c_void {
    let address = symbol(name);
    assert!(!address.is_null(), "the runtime does not export {name:?}");
    address
}

fn find(handle: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the handle came from `dlopen` and is never closed.
    unsafe { libc::dlsym(handle, name.as_ptr()) }
}

fn open(path: &str) -> *mut c_void {
    let name = CString::new(path).expect("a path from the environment holds no NUL");
    // SAFETY: the library is an IL2CPP runtime, and its initialisers have no preconditions.
    let handle = unsafe { libc::dlopen(name.as_ptr(), libc::RTLD_NOW | libc::RTLD_GLOBAL) };
    if handle.is_null() {
        // SAFETY: `dlopen` has just failed on this thread, so there is a message.
        let reason = unsafe { CStr::from_ptr(libc::dlerror()) };
        panic!("cannot load the runtime: {}", reason.to_string_lossy());
    }
    handle
}

fn open_real(path: &str) -> *mut c_void {
    let data = settings::variable("IL2CPP_DATA")
        .expect("IL2CPP_LIBRARY is set, so IL2CPP_DATA must name its data folder");
    assert!(
        Path::new(&data).join("Metadata").is_dir(),
        "IL2CPP_DATA is `{data}`, which has no Metadata folder"
    );
    let data = CString::new(data).expect("a path from the environment holds no NUL");
    let handle = open(path);
    let set_data_dir = find(handle, c"il2cpp_set_data_dir");
    assert!(!set_data_dir.is_null(), "`{path}` is not an IL2CPP runtime");
    // SAFETY: this is the export's signature, and it copies the string.
    unsafe {
        std::mem::transmute::<*mut c_void, extern "C" fn(*const c_char)>(set_data_dir)(
            data.as_ptr(),
        );
    }
    handle
}

fn open_host() -> *mut c_void {
    settings::validate();
    let path = write_to_memory(include_bytes!(concat!(env!("OUT_DIR"), "/libil2cpp.so")))
        .unwrap_or_else(|error| panic!("cannot create libil2cpp.so in memory: {error}"));
    let handle = open(&path);
    let resolver = find(handle, c"il2cpp_host_resolve").cast::<api::Resolver>();
    // SAFETY: native/library.c defines this variable with this type.
    unsafe { resolver.write(api::resolve) };
    handle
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
