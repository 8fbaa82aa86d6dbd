//! Managed delegates for native mods of Unity IL2CPP games.
//!
//! List the game's delegate types in `delegates.toml`, and have `il2cpp-delegates-build` generate
//! them from a build script. Each generated type is a [`Delegate`]. The usual ones are ready-made
//! in [`common`].
//!
//! ```
//! use il2cpp_delegates::common::ActionString;
//! use il2cpp_delegates::Str;
//! # il2cpp_delegates_host::start();
//!
//! let (sender, titles) = std::sync::mpsc::channel();
//! let on_song = ActionString::new(move |title| {
//!     let _ = sender.send(title.map(|title| title.to_string()));
//! })?;
//!
//! // Give `on_song.as_ptr()` to the game, or `subscribe` it to an event. Here Rust calls it.
//! on_song.invoke(Str::new("Escape")?.get())?;
//! assert_eq!(titles.try_recv(), Ok(Some("Escape".to_owned())));
//! # Ok::<(), il2cpp_delegates::Error>(())
//! ```
//!
//! | to | use |
//! |---|---|
//! | make, call, combine and subscribe delegates | [`Delegate`], [`Subscription`] |
//! | use the fields, properties, methods and events of the game's classes | [`members`] |
//! | run work on Unity's main thread, and await tasks and events | `main_thread` and `future`, with the feature `async` |
//! | write code that works for any delegate type | [`AnyDelegate`] |
//! | use an object during a call | [`Local`], [`Str`], [`Array`] |
//! | keep an object | [`SafePtr`], [`StaticPtr`], [`WeakPtr`] |
//! | take `ref`, `out`, `in` and `T?` | [`Ref`], [`In`], [`Nullable`] |
//! | handle a callback's errors and panics | [`set_error_handler`], [`Recovery`] |
//! | free closures and find leaks | [`reclaim`], [`Reclaimer`], [`stats`] |
//! | avoid a long pause in a mod with very many closures | [`reserve`] |
//! | call the game through another binding | [`catch`], [`SafePtr::from_raw`] |
//! | start up, and run threads of your own | [`init`], [`run_when_ready`], [`use_library`], [`attach`] |
//!
//! The game's collector does not scan Rust's heap or statics, so it may free an object that only
//! they refer to. The compiler stops you from storing a [`Local`] there, but not another binding's
//! raw pointer. Make a [`SafePtr`] of any object that you keep.
//!
//! Build with `panic = "unwind"`, which lets the library catch a callback's panic. After
//! `il2cpp_shutdown` the library's values may be dropped, but not used.

// Generated code refers to this crate by its name, and `common` is generated code.
extern crate self as il2cpp_delegates;

// The architecture page lists these modules as layers, and a test checks that they keep that order.
mod any_delegate;
mod arity;
mod call;
mod cell;
mod classes;
mod closure;
mod delegate;
#[cfg(feature = "async")]
mod engine;
mod event;
mod failure;
#[cfg(feature = "async")]
pub mod future;
#[cfg(feature = "async")]
pub mod main_thread;
pub mod members;
mod object;
mod per_thread;
mod ready;
mod reclaim;
mod record;
mod runtime;
mod signature;
mod stats;
mod sync;
mod value;

/// Ready-made delegate types, for a mod that needs no `delegates.toml` of its own.
pub mod common {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use any_delegate::AnyDelegate;
pub use closure::{Captures, reserve, set_automatic_sweep};
pub use delegate::Delegate;
pub use event::Subscription;
pub use failure::{Recovery, set_error_handler};
pub use object::{AsLocal, Class, Local, Object, SafePtr, StaticPtr, Str, WeakPtr};
pub use ready::run_when_ready;
pub use reclaim::{Reclaimer, reclaim};
pub use runtime::{
    Attachment, Error, ErrorKind, Result, attach, catch, init, use_library, use_resolver,
};
pub use stats::{Stats, stats};
pub use value::{Array, In, Nullable, OpaqueRef, Plain, Ref, Returns, Trusted};
