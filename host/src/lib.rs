//! The host: an imitation of the IL2CPP runtime, for tests and examples on a desktop.
//!
//! It exports the C API that `il2cpp-delegates` uses, runs the real Boehm collector and throws real
//! C++ exceptions. Where a game would crash, it aborts with the reason.
//!
//! A test plays the game's part. It [`declare`]s the mod's types, describes a [`class`], makes a
//! [`new_object`], raises an [`event`], and asserts on what the mod did:
//!
//! ```
//! use il2cpp_delegates_host as host;
//! mod delegates { include!(concat!(env!("OUT_DIR"), "/delegates.rs")); }
//! use delegates::{ScoreChanged, ScoreController};
//! # fn main() -> il2cpp_delegates::Result<()> {
//!
//! host::declare("delegates.toml");
//! host::class::<ScoreController>().event::<ScoreChanged>("scoreDidChangeEvent");
//! let controller = host::new_object::<ScoreController>();
//!
//! let (sender, scores) = std::sync::mpsc::channel();
//! let record = ScoreChanged::new(move |score, _| sender.send(score).unwrap())?;
//! let _guard = record.subscribe(&controller, "scoreDidChangeEvent")?;
//!
//! host::event::<ScoreChanged>(&controller, "scoreDidChangeEvent").invoke(115, 2.0)?;
//! assert_eq!(scores.try_recv(), Ok(115));
//! # Ok(()) }
//! ```
//!
//! A class has the members that the file declares. A test can [`set`] a field or a property, say what a
//! [`method`] does, and [`raise`] an event by its handle. To test code that awaits the game, it plays the
//! [`engine`], and can [`complete`], [`fault`] and [`cancel`] the game's tasks.
//!
//! | variable | effect |
//! |---|---|
//! | `IL2CPP_HOST_ERA` | The Unity version to imitate: `2019`, `2021.1`, `2021`, `2022`, `6000` or `6000.3`. The default is `6000` |
//! | `IL2CPP_LIBRARY`, `IL2CPP_DATA` | Use this real runtime, a player's `GameAssembly.so` or `GameAssembly.dll` and its data folder |

#![expect(improper_ctypes, reason = "C sees a class only as an address")]

mod api;
mod description;
mod game;
#[doc(hidden)]
pub mod harness;
mod library;
mod managed;
mod os;
mod session;
mod settings;
mod vm;

pub use game::{
    Callable, DelegateType, Engine, GameClass, GameMethod, Stored, cancel, class, collect_until,
    complete, declare, destroy, engine, event, fault, get, method, new_array, new_list,
    new_multidimensional_array, new_object, raise, set, static_event, subscribers, unity_event,
};
pub use session::{collect, start};
