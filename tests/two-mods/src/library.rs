//! Opens and closes mods as scotland2, the Quest's mod loader, does.

use std::ffi::{CStr, CString, c_char, c_void};
use std::{mem, ptr};

use libc::{RTLD_LAZY, RTLD_LOCAL, RTLD_NOLOAD, RTLD_NOW, dlclose, dlopen, dlsym};

/// The loader's `CModInfo`.
#[repr(C)]
struct ModInfo {
    id: *const c_char,
    version: *const c_char,
    version_long: u64,
}

pub struct Library(*mut c_void);

impl Library {
    /// Opens `libNAME.so`, in the current folder.
    pub fn open(name: &str) -> Self {
        // SAFETY: `run` built the library, and its initialisers have no preconditions.
        let handle = unsafe { dlopen(path(name).as_ptr(), RTLD_LOCAL | RTLD_NOW) };
        assert!(!handle.is_null(), "cannot open lib{name}.so");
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
        // SAFETY: the handle is open.
        let address = unsafe { dlsym(self.0, name.as_ptr()) };
        assert!(!address.is_null(), "{name:?} is not exported");
        // SAFETY: the caller guarantees that `T` is the right pointer type.
        unsafe { mem::transmute_copy(&address) }
    }

    pub fn handle(&self) -> *mut c_void {
        self.0
    }

    pub fn close(self) {
        // SAFETY: the handle is open, and is not used again.
        assert_eq!(unsafe { dlclose(self.0) }, 0);
    }
}

pub fn is_in_memory(name: &str) -> bool {
    // SAFETY: `RTLD_NOLOAD` runs no code.
    let handle = unsafe { dlopen(path(name).as_ptr(), RTLD_LAZY | RTLD_NOLOAD) };
    let found = (!handle.is_null()).then_some(Library(handle));
    found.map(Library::close).is_some()
}

fn path(name: &str) -> CString {
    CString::new(format!("./lib{name}.so")).unwrap()
}
