//! The probe: a module that `run` adds to each starter mod, with exports that make the mod
//! misbehave.

mod failures;
mod jobs;

use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use il2cpp_delegates::common::{Action, FuncBool};
use il2cpp_delegates::{Error, Recovery, Result};

pub use self::failures::handlers;

use crate::delegates::{Application, SceneLoaded, SceneManager};

const NAME: &str = env!("CARGO_PKG_NAME");

static HOOK_STATE: Mutex<()> = Mutex::new(());
static HEARD: AtomicUsize = AtomicUsize::new(0);

/// Permanently subscribes a closure that returns an error in the scene `first`, and panics in the
/// next.
#[unsafe(no_mangle)]
pub extern "C" fn fail_from(first: i32) {
    let name = NAME.to_owned();
    let closure = SceneLoaded::new(move |scene, _| match scene.handle - first {
        0 => Err(Error::new(format!("{name} refuses"))),
        1 => panic!("{name} gives up"),
        _ => Ok(()),
    });
    let subscription = closure
        .unwrap()
        .subscribe_static::<SceneManager>("sceneLoaded");
    subscription.unwrap().detach();
}

/// Permanently subscribes two closures to `quitting`. One returns an error, and the other panics.
#[unsafe(no_mangle)]
pub extern "C" fn fail_at_quit() {
    for closure in [
        Action::new(handlers::err),
        Action::new(|| panic!("{NAME} gives up")),
    ] {
        let subscription = closure.unwrap().subscribe_static::<Application>("quitting");
        subscription.unwrap().detach();
    }
}

/// Makes a `Func<bool>` that returns true if `succeeds` is set, and otherwise an error.
#[unsafe(no_mangle)]
pub extern "C" fn question(succeeds: bool) -> *mut c_void {
    let answer = move || -> Result<bool> {
        match succeeds {
            true => Ok(true),
            false => Err(Error::new(format!("{NAME} has no answer"))),
        }
    };
    ManuallyDrop::new(FuncBool::new(answer).unwrap()).as_ptr()
}

/// Calls the game as a hook does, from an `extern "C"` frame. This hook holds a lock meanwhile.
#[unsafe(no_mangle)]
pub extern "C" fn hook(original: extern "C" fn()) {
    let _state = HOOK_STATE.lock().unwrap();
    original();
}

/// Returns whether the hook's lock is neither held nor poisoned.
#[unsafe(no_mangle)]
pub extern "C" fn is_unlocked() -> bool {
    HOOK_STATE.try_lock().is_ok()
}

/// Replaces the error handler with one that counts failures.
#[unsafe(no_mangle)]
pub extern "C" fn count_failures(raises: bool) {
    il2cpp_delegates::set_error_handler(move |_| {
        HEARD.fetch_add(1, SeqCst);
        match raises {
            true => Recovery::Raise,
            false => Recovery::ReturnDefault,
        }
    });
}

/// Returns how many failures that error handler has counted, and resets the count.
#[unsafe(no_mangle)]
pub extern "C" fn take_failures() -> usize {
    HEARD.swap(0, SeqCst)
}
