//! Managed delegates for native Unity IL2CPP mods.

// Generated code names this crate from the outside, also in `common`.
extern crate self as il2cpp_delegates;

// Each layer uses only those above it, apart from `Error` and `SafePtr`, which are everywhere.
mod error;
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
mod stats;

/// Ready-made delegate types, for a mod that needs no `delegates.toml` of its own.
pub mod common {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use closure::{Captures, Reclaimer, reclaim, set_automatic_sweep};
pub use delegate::Delegate;
pub use error::{Error, ErrorKind, Result};
pub use event::Subscription;
pub use object::{Array, AsLocal, Class, Local, Object, SafePtr, StaticPtr, Str, WeakPtr};
pub use runtime::{Attachment, attach, catch, init, use_library, use_resolver};
pub use stats::{Stats, stats};
pub use value::{In, Nullable, OpaqueRef, Plain, Ref, Returns, Trusted};
