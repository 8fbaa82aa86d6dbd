//! Opens and closes mods as scotland2, the Quest's mod loader, does.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::ffi::{CStr, c_char};
use std::{mem, ptr};

use il2cpp_delegates_game::{Word, system};

/// The loader's `CModInfo`.
#[repr(C)]
struct ModInfo {
    id: *const c_char,
    version: *const c_char,
    version_long: u64,
}

pub struct Library(pub Word);

impl Library {
    /// Opens `libNAME.so` or `NAME.dll`, in the current folder.
    pub fn open(name: &str) -> Self {
        let handle = system::open(&path(name));
        assert_ne!(handle, 0, "cannot open {}", path(name));
        Self(handle)
    }

    /// Opens a mod, calls its `setup`, and checks the name and version that it reports.
    pub fn set_up(name: &str) -> Self {
        let library = Self::open(name);
        let mut info = ModInfo {
            id: ptr::null(),
            version: ptr::null(),
            version_long: 0,
        };
        // SAFETY: this is the signature of `setup`, which fills in C strings.
        let (id, version) = unsafe {
            library.symbol::<extern "C" fn(*mut ModInfo)>(c"setup")(&raw mut info);
            (CStr::from_ptr(info.id), CStr::from_ptr(info.version))
        };
        assert_eq!((id.to_str(), version), (Ok(name), c"0.1.0"));
        library
    }

    /// Calls a function that takes and returns nothing, such as `load`.
    pub fn call(&self, entry: &CStr) {
        // SAFETY: the callers name only such functions.
        unsafe { self.symbol::<extern "C" fn()>(entry)() }
    }

    /// Returns the address of an export.
    ///
    /// # Safety
    ///
    /// `T` is a pointer to what the library exports under that name.
    pub unsafe fn symbol<T>(&self, name: &CStr) -> T {
        let address = system::symbol(self.0, name);
        assert_ne!(address, 0, "{name:?} is not exported");
        // SAFETY: the caller guarantees that `T` is the right pointer type.
        unsafe { mem::transmute_copy(&address) }
    }

    pub fn close(self) {
        system::close(self.0);
    }
}

pub fn is_in_memory(name: &str) -> bool {
    system::loaded(&path(name)) != 0
}

fn path(name: &str) -> String {
    format!("./{DLL_PREFIX}{name}{DLL_SUFFIX}")
}
