//! Managed delegates for native mods of Unity IL2CPP games.
//!
//! List the game's delegate types in `delegates.toml`, and have `il2cpp-delegates-build` generate
//! them from a build script. Each is a [`Delegate`]; the usual ones are ready-made in [`common`].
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
//! | use an object during a call | [`Local`], [`Str`], [`Array`] |
//! | keep an object | [`SafePtr`], [`StaticPtr`], [`WeakPtr`] |
//! | take `ref`, `out`, `in` and `T?` | [`Ref`], [`In`], [`Nullable`] |
//! | hear of every failure, and keep it from the game | [`set_error_handler`], [`Recovery`] |
//! | free closures and find leaks | [`reclaim`], [`Reclaimer`], [`stats`] |
//! | call the game through another binding | [`catch`], [`SafePtr::from_raw`] |
//! | start up, and run threads of your own | [`init`], [`use_library`], [`attach`] |
//!
//! The collector does not scan Rust's heap or statics. A [`Local`] cannot end up there, but another
//! binding's raw pointer can: make a [`SafePtr`] of any object that you keep.
//!
//! Build with `panic = "unwind"`, which lets the library catch a callback's panic. After
//! `il2cpp_shutdown` the library's values may be dropped, but not used.

// Generated code names this crate from the outside, also in `common`.
extern crate self as il2cpp_delegates;

// Each layer uses only those above it, apart from `Error` and `SafePtr`, which are everywhere.
mod error;
mod failure;
mod per_thread;
mod sync;

mod runtime;

mod classes;
mod roots;

mod object;
mod value;

mod record;

mod closure;
mod signature;

mod delegate;

mod event;

mod reclaim;
mod stats;

/// Ready-made delegate types, for a mod that needs no `delegates.toml` of its own.
pub mod common {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use closure::{Captures, set_automatic_sweep};
pub use delegate::Delegate;
pub use error::{Error, ErrorKind, Result};
pub use event::Subscription;
pub use failure::{Recovery, set_error_handler};
pub use object::{Array, AsLocal, Class, Local, Object, SafePtr, StaticPtr, Str, WeakPtr};
pub use reclaim::{Reclaimer, reclaim};
pub use runtime::{Attachment, attach, catch, init, use_library, use_resolver};
pub use stats::{Stats, stats};
pub use value::{In, Nullable, OpaqueRef, Plain, Ref, Returns, Trusted};
