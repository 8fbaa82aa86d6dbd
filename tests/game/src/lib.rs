//! Plays the game's part in tests and benchmarks, on the host or on a real runtime.
//!
//! [`api`] is the tests' only declaration of IL2CPP's C API, and the other functions are built on
//! it. They share no declaration with the library, so a mistake in the library cannot hide itself
//! from a test. Only [`word`], [`root`] and [`class_of`] call the library, to convert its types.
//!
//! # Safety
//!
//! Every class, method and object is a plain [`Word`] here, and nothing checks what it points to.
//! The functions are not marked `unsafe`, to keep the tests readable, but a wrong argument is
//! undefined behaviour and usually crashes the test. That is why this crate is not published.

pub mod api;
mod calls;
mod classes;
mod collector;
mod memory;
mod objects;
mod process;
pub mod system;
mod waiting;

pub use calls::{call, call_compiled, construct, describe, instantiate, invoke, throw, try_call};
pub use classes::{
    class, class_name, class_of, field, has_method, images, invoke_method, method, methods,
    type_name, type_object,
};
pub use collector::{churn, elsewhere, walk};
pub use memory::{Function, Word, address, apply, c_text, peek, poke};
pub use objects::{
    HEADER, array, element, new, read_field, record_of, root, string, target_of, unbox, word,
};
pub use process::this_program;
pub use waiting::wait_until;
