//! Loads the runtime's shared library: a real one, or the host's.

use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::sync::LazyLock;

use crate::{api, os, settings};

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
    let handle = handle.unwrap_or_else(|reason| panic!("cannot load the runtime: {reason}"));
    handle.expose_provenance()
});

/// Whether `IL2CPP_LIBRARY` names a real runtime.
pub fn is_real() -> bool {
    settings::variable("IL2CPP_LIBRARY").is_some()
}

/// Returns the runtime's handle, as `dlopen` or `LoadLibrary` gives it. This loads the runtime if
/// necessary, but does not initialise it.
pub fn handle() -> *mut c_void {
    std::ptr::with_exposed_provenance_mut(*HANDLE)
}

/// Returns the address of an export such as `c"il2cpp_init"`, or null if the runtime lacks it. This
/// loads the runtime if necessary.
pub fn symbol(name: &CStr) -> *mut c_void {
    // SAFETY: the handle came from `os`.
    unsafe { os::find(handle(), name) }
}

pub fn required(name: &CStr) -> *mut c_void {
    let address = symbol(name);
    assert!(!address.is_null(), "the runtime does not export {name:?}");
    address
}

fn open_real(path: &str) -> Result<*mut c_void, String> {
    let data = settings::variable("IL2CPP_DATA")
        .expect("IL2CPP_LIBRARY is set, so IL2CPP_DATA must name its data folder");
    assert!(
        Path::new(&data).join("Metadata").is_dir(),
        "IL2CPP_DATA is `{data}`, which has no Metadata folder"
    );
    let data = CString::new(data).expect("a path from the environment holds no NUL");
    let handle = os::open(path)?;
    // SAFETY: the handle came from `os`.
    let set_data_dir = unsafe { os::find(handle, c"il2cpp_set_data_dir") };
    assert!(!set_data_dir.is_null(), "`{path}` is not an IL2CPP runtime");
    // SAFETY: this is the export's signature, and it copies the string.
    unsafe {
        std::mem::transmute::<*mut c_void, extern "C" fn(*const c_char)>(set_data_dir)(
            data.as_ptr(),
        );
    }
    Ok(handle)
}

fn open_host() -> Result<*mut c_void, String> {
    settings::validate();
    os::open_host(api::resolve)
}
