//! The fields, properties, methods and events of the game's classes.
//!
//! List the members that a mod uses under `members` in `delegates.toml`. The generator makes each a
//! function of its class's Rust type, to which a [`Local`](crate::Local) and a
//! [`SafePtr`](crate::SafePtr) dereference. This module has the types that those functions take and
//! return.
//!
//! ```toml
//! [types.ScoreController]
//! members = ["event Action<int, float> scoreChanged", "float _energy", "void Load(string path)"]
//! ```
//!
//! ```text
//! controller.set_energy(controller.energy()? / 2.0)?;
//! controller.load("song.dat")?;
//! let subscription = controller.score_changed().subscribe(|score, _| println!("{score}"))?;
//! ```
//!
//! A member is checked against the game when it is first used on an object of each class, and is
//! not looked up again. A wrong declaration, a null receiver and a managed exception are each an
//! `Err`.
//!
//! Like reflection in C#, members are safe as far as types and lifetimes go. They do not protect the
//! game's own invariants: writing a private field can confuse the game, a method that would crash when
//! C# calls it crashes here too, and most of Unity's methods may be called only on the main thread.

mod argument;
mod awaitable;
mod boxing;
mod event;
mod field;
mod list;
mod method;
mod site;
mod system_type;

pub use argument::{Argument, Null};
pub use event::Event;
pub use field::Field;
pub use list::Elements;
pub use method::{Constructor, Method};
pub use site::Static;
pub use system_type::{SystemType, type_of};
#[doc(hidden)]
pub use {
    argument::lend,
    awaitable::{AnyTask, Awaitable, task_result},
    list::List,
    site::{Cache, Owner},
};

pub use crate::object::Extends;
pub use crate::value::Char;
