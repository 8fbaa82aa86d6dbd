//! Added to each starter mod, to make it misbehave.

use std::ffi::c_void;
use std::mem::ManuallyDrop;

use il2cpp_delegates::common::FuncBool;
use il2cpp_delegates::{Error, Result};

use crate::delegates::{SceneLoaded, SceneManager};

const NAME: &str = env!("CARGO_PKG_NAME");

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
