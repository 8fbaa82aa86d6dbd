//! The API with which a mod's desktop tests play the part of the game.
//!
//! Every function here boots the host if necessary, and panics if it is misused.

mod classes;
mod engine;
mod events;
mod methods;
mod objects;
mod tasks;
mod values;

use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use il2cpp_delegates::__private::{Named, class_of};
use il2cpp_delegates::{AsLocal, Class, Result, SafePtr, members};
use parking_lot::Mutex;

pub use self::classes::{GameClass, class};
pub use self::engine::{Engine, engine};
pub use self::events::{DelegateType, event, raise, static_event, subscribers, unity_event};
pub use self::methods::{Callable, GameMethod, method};
pub use self::objects::{destroy, new_array, new_list, new_multidimensional_array, new_object};
pub use self::tasks::{cancel, complete, fault};
pub use self::values::{Stored, get, set};
use crate::description;
use crate::managed::declared::{self, Declared};
use crate::vm::class::Cls;
use crate::vm::exception::{self, Exception};
use crate::vm::object::Obj;

/// The constant of a member. Other crates cannot name this trait, so they cannot implement those that
/// need it.
pub trait Sealed: Copy {}

impl<O, T> Sealed for members::Field<O, T> {}
impl<O, S> Sealed for members::Method<O, S> {}
impl<C, S> Sealed for members::Constructor<C, S> {}

/// Does what [`start`](crate::start) does, and defines every type and member that a `delegates.toml`
/// declares.
///
/// Call it first in every test; only the first call for a file does any work. A relative path
/// starts at the working directory, which `cargo test` sets to the package's folder.
///
/// # Panics
///
/// Panics if the file has errors, or if the runtime is a real one.
#[track_caller]
pub fn declare(path: impl AsRef<Path>) {
    static DECLARED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

    start_host();
    let path = path.as_ref();
    let mut files = DECLARED.lock();
    if files.iter().any(|earlier| earlier == path) {
        return;
    }
    let all = il2cpp_delegates_build::__declarations(path);
    let all = all.unwrap_or_else(|diagnostics| panic!("{diagnostics}"));
    description::define(&Vec::from_iter(all.types.iter().map(String::as_str)));
    declared::define(
        &all.derivations,
        &Vec::from_iter(all.members.iter().map(String::as_str)),
    );
    files.push(path.to_owned());
}

/// Repeats a collection and a [sweep](il2cpp_delegates::reclaim) until `is_done` returns true.
/// Returns false if that has not happened after 100 rounds, which take a second or more.
///
/// One round is not always enough: another test's thread may be midway through dropping your closures.
#[must_use = "assert that the result is true"]
pub fn collect_until(mut is_done: impl FnMut() -> bool) -> bool {
    for _ in 0..100 {
        crate::collect();
        il2cpp_delegates::reclaim();
        if is_done() {
            return true;
        }
        thread::sleep(Duration::from_millis(10));
    }
    false
}

#[track_caller]
pub fn start_host() {
    assert!(
        !crate::library::is_real(),
        "only the host can define types and objects, and the runtime is a real one: unset IL2CPP_LIBRARY"
    );
    crate::start();
}

#[track_caller]
fn class_for<T: Named>() -> Cls {
    start_host();
    match class_of::<T>() {
        // SAFETY: the runtime is the host, so this is one of its classes.
        Ok(class) => unsafe { &*class.cast() },
        Err(error) => panic!("{error}\nhelp: call `declare(\"delegates.toml\")` first"),
    }
}

/// Looks up the names in a member's description. `checked` is the result of the member's `check`.
#[track_caller]
fn declared(description: &str, checked: Result<()>) -> Declared<'_> {
    if let Err(error) = checked {
        panic!("{error}\nhelp: call `declare(\"delegates.toml\")` first");
    }
    Declared::parse(description)
}

/// Returns the host's view of `object`. The result is valid only while `object` is alive.
#[track_caller]
fn object_for(object: &impl AsLocal) -> Obj {
    start_host();
    let local = object.as_local().expect("the object is null");
    // SAFETY: the runtime is the host, so this is one of its objects.
    unsafe { &*local.as_ptr().cast() }
}

/// Runs managed code, and panics if it throws. `what` is the code that the panic blames.
#[track_caller]
fn run_managed<R>(what: &str, code: impl FnOnce() -> R) -> R {
    match exception::catch(code) {
        Ok(result) => result,
        Err(thrown) => {
            // SAFETY: only exceptions are thrown.
            let exception = unsafe { thrown.cast::<Exception>() };
            panic!("{what} threw {}", exception.describe())
        }
    }
}

fn root<T: Class>(object: Obj) -> SafePtr<T> {
    // SAFETY: the object is on this thread's stack.
    unsafe { SafePtr::from_raw(object.address().cast()) }.expect("the object was made as a `T`")
}
