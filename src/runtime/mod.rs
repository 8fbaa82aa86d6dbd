//! The library's only contact with the game's IL2CPP runtime.
//!
//! The pointers to the exported `il2cpp_*` functions are private to this module. The rest of the
//! crate works with a [`Vm`], which proves that the thread is attached, and with the typed handles
//! whose operations are in [`metadata`].

// The groups below build on each other, from top to bottom.

// The exports, and the facts that are the same for every thread.
mod exports;
mod library;
mod method_info;
pub(crate) mod os;
mod state;

// Objects, threads and roots. Nothing here can fail.
mod gc_handle;
mod heap;
pub(crate) mod roots;
mod share;
pub(crate) mod thread;

// An error may hold a managed exception, so it comes after the roots.
mod error;

// Starting up, and calls that can throw.
mod attachment;
mod catch;
#[cfg(feature = "async")]
mod internal_call;
mod optional;
mod start;
#[cfg(feature = "async")]
mod visit;

// Classes, fields and methods.
mod metadata;

pub use attachment::{Attachment, attach};
pub use catch::catch;
pub(crate) use error::bail;
pub use error::{Error, ErrorKind, Result};
pub use exports::{ClassRef, MethodRef, RawObject};
pub(crate) use exports::{FieldRef, ImageRef, TypeRef};
pub(crate) use gc_handle::GcHandle;
pub(crate) use heap::{OBJECT_HEADER, keep_alive};
pub use library::{use_library, use_resolver};
pub(crate) use metadata::{Accessor, Dispatched, Member, c_string};
pub use method_info::Invoker;
pub(crate) use method_info::{MethodBytes, MethodSpec};
pub use start::init;
pub(crate) use state::Runtime;
pub use thread::Vm;
#[cfg(feature = "async")]
pub(crate) use visit::{
    DropInVisit, allow_visits, end_visits, not_running, unless_quitting, visit,
};
