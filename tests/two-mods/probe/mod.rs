//! Added to each starter mod, to make it misbehave.

mod failures;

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

/// Subscribes for good a closure that returns an error in one scene, and panics in the next.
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

/// Subscribes for good a closure that returns an error when the game quits, and one that panics.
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

/// A `Func<bool>` that returns true, or else an error.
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

/// Calls the game as a hooking library would have it: from an `extern "C"` frame, which here holds
/// a lock.
#[unsafe(no_mangle)]
pub extern "C" fn hook(original: extern "C" fn()) {
    let _state = HOOK_STATE.lock().unwrap();
    original();
}

/// Whether the hook's lock is neither held nor poisoned.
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

/// How many failures that handler has heard of since this was last called.
#[unsafe(no_mangle)]
pub extern "C" fn take_failures() -> usize {
    HEARD.swap(0, SeqCst)
}
