//! The public API of the runtime crate, the generator and the test host.
//!
//! The tests share one process, as an author's do.

// This file is never edited, so a later lint must not ask for a change.
#![allow(warnings, clippy::all)]

mod bindings;
mod built_in;
mod delegates;
mod errors;
mod events;
mod generator;
mod names;
mod objects;
mod signatures;
mod structs;
mod threads;
mod traits;
mod values;

use il2cpp_delegates::{Class, ErrorKind, Local, Result, SafePtr, Str};
use il2cpp_delegates_host as host;

/// Starts a runtime that has the types of `engine.toml`: the test host, or a real one.
fn start_engine() {
    if cfg!(real_runtime) {
        host::start();
    } else {
        host::declare("declarations/engine.toml");
    }
}

/// Starts the test host with the types of every file that a game would agree with.
fn start_game() {
    for file in ["engine", "game", "names", "built_in", "dumped"] {
        host::declare(format!("declarations/{file}.toml"));
    }
}

/// A managed string, as an `object`.
fn object(text: &str) -> SafePtr {
    Str::new(text).unwrap().upcast()
}

/// C#'s `null`, for a parameter of exactly the class `T`.
fn null<'a, T: Class>() -> Option<Local<'a, T>> {
    None
}

#[track_caller]
fn error_kind<T>(result: Result<T>) -> ErrorKind {
    result.err().expect("the call succeeded").kind()
}
