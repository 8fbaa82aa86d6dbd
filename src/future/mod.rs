//! The game's tasks, operations and events as futures. This module needs the feature `async`.
//!
//! | await | and get |
//! |---|---|
//! | a [`SafePtr`](crate::SafePtr) of a `Task` | `Result<()>` |
//! | a `SafePtr` of a `Task<T>` | a `Result` of the owned form of `T` |
//! | a `SafePtr` of an `AsyncOperation` | a `Result` of that same pointer |
//! | [`event.next()`](crate::members::Event::next) | a `Result` of the next raise's arguments |
//! | the items of [`event.stream(bound)?`](crate::members::Event::stream) | the same, for every raise |
//!
//! ```text
//! main_thread::spawn(async move {
//!     let cover: SafePtr<Sprite> = level.get_cover_image_async()?.await?;
//!     let (score, _) = controller.score_changed().next().await?;
//!     Ok(())
//! })?.detach();
//! ```
//!
//! A task that has faulted gives an error that [holds its exception](crate::Error::exception). One that
//! was cancelled gives an error of the kind [`Cancelled`](crate::ErrorKind::Cancelled).
//!
//! A wait that is pending when the game quits ends with [`NotReady`](crate::ErrorKind::NotReady).
//!
//! These futures are `Send`, and work under any executor. They never leave its threads attached to the
//! runtime. Code that uses Unity between two awaits belongs in
//! [`main_thread::spawn`](crate::main_thread::spawn). Awaiting an `AsyncOperation` needs
//! [`main_thread::init`](crate::main_thread::init) under any executor.
//!
//! **Await an `AsyncOperation` in the frame that started it**, unless you know that the game has kept
//! `AsyncOperation.isDone`. In a game that has stripped it, together with the engine's function behind
//! it, nothing shows that an operation has finished. Awaiting a finished one then waits until the game
//! quits.

mod arguments;
mod completion;
mod event;
mod mailbox;
mod operation;
mod task;
mod wait;
mod watcher;

pub use completion::Completion;
pub use event::{NextRaise, Raises};

pub use crate::members::Awaitable;
