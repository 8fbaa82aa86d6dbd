//! The part of the .NET and Unity class libraries that a mod's delegates meet, under its real names.
//!
//! A method is a C function that takes its target, its arguments and its record, as in a game.

mod csharp;
pub mod delegate;
pub mod events;
pub mod invoke;
pub mod reflection;
mod system;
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
    registry::image("Assembly-CSharp");
}
