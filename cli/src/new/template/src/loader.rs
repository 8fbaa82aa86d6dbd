//! The entry points that the Quest mod loader, scotland2, calls.

use std::ffi::{c_char, c_void};
use std::sync::Mutex;
use std::{mem, panic};

use il2cpp_delegates::{Recovery, Result, Subscription};

use crate::delegates::Application;
use crate::log::log;

static SUBSCRIPTIONS: Mutex<Vec<Subscription>> = Mutex::new(Vec::new());

/// The loader's `CModInfo`.
#[repr(C)]
pub struct ModInfo {
    id: *const c_char,
    version: *const c_char,
    version_long: u64,
}

/// The loader calls this first. If the mod is in the `early_mods` folder, IL2CPP is not running
/// yet.
#[unsafe(no_mangle)]
pub extern "C" fn setup(info: &mut ModInfo) {
    info.id = concat!(env!("CARGO_PKG_NAME"), "\0").as_ptr().cast();
    info.version = concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast();
    panic::set_hook(Box::new(|panic| log(panic)));
    log_failures();
}

/// Logs each failure of a callback, instead of throwing an exception into the game. An exception
/// would skip the event's other subscribers, and would end the game if the event was raised from
/// inside a mod's hook.
pub fn log_failures() {
    il2cpp_delegates::set_error_handler(|error| {
        log(format!("a callback failed: {error}"));
        Recovery::ReturnDefault
    });
}

/// The loader calls this right after `il2cpp_init`, but only if the mod is in `early_mods`.
#[unsafe(no_mangle)]
pub extern "C" fn load() {
    guard("load", connect);
}

/// The loader calls this while the first scene loads.
#[unsafe(no_mangle)]
pub extern "C" fn late_load() {
    guard("late_load", || {
        connect()?;
        // The loader might not call `unload` until IL2CPP has shut down, which is too late to
        // unsubscribe. The mod therefore unloads itself when the game raises `quitting`.
        let quitting = Application::quitting().subscribe(|| unload())?;
        let mut subscriptions = crate::start()?;
        subscriptions.push(quitting);
        *SUBSCRIPTIONS.lock().unwrap() = subscriptions;
        Ok(())
    });
}

/// The loader calls this before `dlclose`. The mod's code stays in memory afterwards (see
/// `build.rs`), because the game may still hold its delegates.
#[unsafe(no_mangle)]
pub extern "C" fn unload() {
    guard("unload", || {
        let subscriptions = mem::take(&mut *SUBSCRIPTIONS.lock().unwrap());
        drop(subscriptions);
        Ok(())
    });
}

/// Runs the work of an entry point and logs its error. It also catches a panic, which would end the
/// game if it reached the loader.
fn guard(entry: &str, work: fn() -> Result<()>) {
    if let Ok(Err(error)) = panic::catch_unwind(work) {
        log(format!("{entry} failed: {error}"));
    }
}

fn connect() -> Result<()> {
    if let Some(handle) = libil2cpp() {
        // SAFETY: the loader opened the game's libil2cpp.so, and never closes it.
        unsafe { il2cpp_delegates::use_library(handle) };
    }
    il2cpp_delegates::init()
}

/// Returns the loader's handle to libil2cpp.so. The mod looks the loader up at run time instead of
/// linking to it, so that it builds without the loader and runs on a desktop.
#[cfg(unix)]
fn libil2cpp() -> Option<*mut c_void> {
    // SAFETY: `RTLD_NOLOAD` runs no code, and the loader declares that variable as a `void*`.
    unsafe {
        let loader = libc::dlopen(c"libsl2.so".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        if loader.is_null() {
            return None;
        }
        let variable = libc::dlsym(loader, c"modloader_libil2cpp_handle".as_ptr());
        let handle = *variable.cast::<*mut c_void>().as_ref()?;
        (!handle.is_null()).then_some(handle)
    }
}

/// The loader does not exist on Windows, so there the library finds the runtime by itself.
#[cfg(not(unix))]
fn libil2cpp() -> Option<*mut c_void> {
    None
}
