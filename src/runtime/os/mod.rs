//! Everything that differs between operating systems. A system's module defines the items that it needs,
//! and `absent` stands in for the rest.
//!
//! | item | job |
//! |---|---|
//! | `IS_SUPPORTED` | Whether the library works here. If not it compiles, and every call that needs the runtime fails |
//! | `find_runtime`, `symbol` | Find the game's library, and a function in it |
//! | `stay_loaded` | Keep the mod in memory, because the game holds pointers to its records and code for good |
//! | `at_thread_exit` | Run a function when this thread ends, before the runtime detaches the thread |
//! | `is_process_ending` | Tell whether the system has killed the other threads, which may have held locks |
//! | `HAS_LOADER_LOCK`, `holds_loader_lock` | Tell whether other threads cannot end until this one returns to the system |
//! | `invoker`, `resume_panic` | The stack frame through which [`catch`](super::catch) makes a [`Call`] |
//! | `detour` | The invoker that gives a method a place for its result; see [`Detour`] |
//! | `thread_key` | Tell the live threads apart, without a thread-local |
//! | `look_for_heavy_fence`, `can_heavy_fence`, `heavy_fence` | Make every thread of the process run a memory barrier |
//! | `probe` | The function with which the library checks which registers carry a struct |
//! | `HAS_MESSAGE_LOOP`, `in_message_loop` | Run a job on the thread of the game's window |
//!
//! The rules of each calling convention are in the abi crate, because the generator needs them too.

#[allow(dead_code, reason = "a supported system replaces most of it")]
mod absent;
mod call;
#[cfg(all(
    any(target_os = "android", all(target_os = "linux", target_env = "gnu")),
    any(target_arch = "x86_64", target_arch = "aarch64"),
))]
mod unix;
#[cfg(all(windows, target_arch = "x86_64"))]
mod windows;

// The names that are listed below take precedence over these.
pub(crate) use absent::*;
pub(crate) use call::{Answer, Call, Detour, Observer, Word};
#[cfg(all(
    any(target_os = "android", all(target_os = "linux", target_env = "gnu")),
    any(target_arch = "x86_64", target_arch = "aarch64"),
))]
pub(crate) use unix::{
    IS_SUPPORTED, at_thread_exit, can_heavy_fence, detour, find_runtime, heavy_fence, invoker,
    look_for_heavy_fence, probe, resume_panic, stay_loaded, symbol, thread_key,
};
#[cfg(all(windows, target_arch = "x86_64"))]
pub(crate) use windows::{
    HAS_LOADER_LOCK, HAS_MESSAGE_LOOP, IS_SUPPORTED, at_thread_exit, can_heavy_fence, detour,
    find_runtime, heavy_fence, holds_loader_lock, in_message_loop, invoker, is_process_ending,
    look_for_heavy_fence, stay_loaded, symbol, thread_key,
};
