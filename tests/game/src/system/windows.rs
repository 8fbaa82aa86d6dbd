//! Windows.

use std::ffi::{CStr, c_void};
use std::sync::LazyLock;
use std::{mem, ptr};

use windows_sys::Win32::Foundation::FreeLibrary;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress, LoadLibraryW};
use windows_sys::Win32::System::Threading::{
    ConvertFiberToThread, ConvertThreadToFiber, CreateFiber, DeleteFiber, SwitchToFiber, TlsAlloc,
    TlsGetValue, TlsSetValue,
};
use windows_sys::Win32::UI::WindowsAndMessaging::{
    CreateWindowExW, DefWindowProcW, DispatchMessageW, PM_REMOVE, PeekMessageW, RegisterClassW,
    WNDCLASSW,
};
use windows_sys::w;

use crate::memory::{Word, address};

/// The name under which the host's runtime is loaded.
pub const RUNTIME_LIBRARY: &str = "GameAssembly.dll";
/// A library that every process has loaded.
pub const SYSTEM_LIBRARY: &str = "kernel32.dll";

fn wide(text: &str) -> Vec<u16> {
    text.encode_utf16().chain([0]).collect()
}

/// Loads a library as a mod loader does, and returns its handle or 0.
pub fn open(path: &str) -> Word {
    // SAFETY: the test trusts the library; see the crate's documentation.
    address(unsafe { LoadLibraryW(wide(path).as_ptr()) })
}

/// Returns the handle of a library if it is in memory, or 0. It takes no reference.
pub fn loaded(path: &str) -> Word {
    let name = path.rsplit('/').next().unwrap();
    // SAFETY: the name ends in NUL.
    address(unsafe { GetModuleHandleW(wide(name).as_ptr()) })
}

/// Returns the address of a library's export, or 0.
pub fn symbol(library: Word, name: &CStr) -> Word {
    // SAFETY: the test passes an open handle; see the crate's documentation.
    let function = unsafe { GetProcAddress(library as *mut c_void, name.as_ptr().cast()) };
    function.map_or(0, |function| address(function as *const ()))
}

/// Gives up one reference to a library.
pub fn close(library: Word) {
    // SAFETY: the test passes an open handle; see the crate's documentation.
    assert_ne!(unsafe { FreeLibrary(library as *mut c_void) }, 0);
}

/// Runs `work` when this thread ends, after the runtime has detached it. A thread can have one.
///
/// It runs under the loader lock, in a TLS callback of the program, which comes after every `DllMain`.
pub fn after_the_runtime_detaches(work: impl FnOnce() + 'static) {
    extern "system" fn run(_module: Word, reason: u32, _reserved: Word) {
        const DLL_THREAD_DETACH: u32 = 3;
        // SAFETY: the slot holds null, or a value from the `Box::into_raw` below.
        unsafe {
            let work = TlsGetValue(*SLOT).cast::<Box<dyn FnOnce()>>();
            if reason == DLL_THREAD_DETACH && !work.is_null() {
                Box::from_raw(work)();
            }
        }
    }
    #[used]
    #[unsafe(link_section = ".CRT$XLY")]
    static CALLBACK: extern "system" fn(Word, u32, Word) = run;
    // SAFETY: the function has no preconditions.
    static SLOT: LazyLock<u32> = LazyLock::new(|| unsafe { TlsAlloc() });

    let work = Box::into_raw(Box::new(Box::new(work) as Box<dyn FnOnce()>));
    // SAFETY: the slot exists.
    unsafe { TlsSetValue(*SLOT, work.cast()) };
}

/// Runs `work` under the loader lock, as a `DllMain` runs on a thread that loads a library.
pub fn under_the_loader_lock(work: impl FnOnce()) {
    let function = |name| symbol(loaded("ntdll.dll"), name);
    // SAFETY: these are the signatures of the two functions.
    let (lock, unlock) = unsafe {
        (
            mem::transmute::<Word, extern "system" fn(u32, Word, &mut Word) -> i32>(function(
                c"LdrLockLoaderLock",
            )),
            mem::transmute::<Word, extern "system" fn(u32, Word) -> i32>(function(
                c"LdrUnlockLoaderLock",
            )),
        )
    };
    let mut cookie = 0;
    assert_eq!(lock(0, 0, &mut cookie), 0);
    work();
    assert_eq!(unlock(0, cookie), 0);
}

/// Runs `work` on a fiber of this thread, and deletes that fiber once the thread is a plain one again.
pub fn on_a_fiber(work: fn()) {
    unsafe extern "system" fn run(context: *mut c_void) {
        // SAFETY: the context is the pair below, whose fiber is waiting for this one.
        unsafe {
            let (work, caller) = *context.cast::<(fn(), *mut c_void)>();
            work();
            SwitchToFiber(caller);
        }
    }
    // SAFETY: the new fiber switches back before it is deleted, and is not running then.
    unsafe {
        let context = (work, ConvertThreadToFiber(ptr::null()));
        let fiber = CreateFiber(1 << 20, Some(run), (&raw const context).cast());
        SwitchToFiber(fiber);
        ConvertFiberToThread();
        DeleteFiber(fiber);
    }
}

/// Gives this thread a hidden window, of the class that Unity's has.
pub fn create_window() {
    let name = w!("UnityWndClass");
    let none = ptr::null_mut();
    // SAFETY: zero is the default of every field, and the name ends in NUL.
    unsafe {
        RegisterClassW(&WNDCLASSW {
            lpfnWndProc: Some(DefWindowProcW),
            lpszClassName: name,
            ..mem::zeroed()
        });
        let window = CreateWindowExW(0, name, name, 0, 0, 0, 0, 0, none, none, none, none);
        assert!(!window.is_null(), "{}", std::io::Error::last_os_error());
    }
}

/// Handles this thread's waiting messages, as the engine does in each frame, and returns their number.
pub fn pump_messages() -> usize {
    let mut count = 0;
    // SAFETY: `message` is a place for a message, and is filled before it is dispatched.
    unsafe {
        let mut message = mem::zeroed();
        while PeekMessageW(&mut message, ptr::null_mut(), 0, 0, PM_REMOVE) != 0 {
            DispatchMessageW(&message);
            count += 1;
        }
    }
    count
}
