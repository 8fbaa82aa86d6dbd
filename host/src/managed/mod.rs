//! The classes of .NET and Unity that a mod's delegates come into contact with, under their real
//! names.
//!
//! As in a game, a method is a C function that takes `this`, then its arguments, and then its
//! `MethodInfo`.

pub mod behaviour;
pub mod context;
mod csharp;
pub mod declared;
pub mod delegate;
pub mod events;
pub mod invoke;
pub mod on_request;
pub mod operation;
pub mod reflection;
pub mod samples;
mod system;
pub mod task;
pub mod unity;
pub mod unity_event;

use crate::vm::registry;

/// Defines every built-in class. `il2cpp_init` calls this.
pub fn define_all() {
    system::define_types();
    reflection::define();
    delegate::define();
    system::define_delegates();
    unity::define();
    unity_event::define();
    context::define();
    task::define();
    operation::define();
    registry::image("Assembly-CSharp");
}
