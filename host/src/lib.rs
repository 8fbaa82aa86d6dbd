//! A stand-in IL2CPP runtime for tests and examples.
//!
//! It exports the C API that `il2cpp-delegates` uses, runs the real Boehm collector and throws real
//! C++ exceptions. Where a game would crash, it aborts with the reason.
//!
//! | variable | effect |
//! |---|---|
//! | `IL2CPP_HOST_ERA` | The Unity version to imitate: `2019`, `2021`, `2022` or, by default, `6000` |
//! | `IL2CPP_LIBRARY`, `IL2CPP_DATA` | Use this real runtime, a Linux player's `GameAssembly.so` and its data folder |

#![expect(improper_ctypes, reason = "C sees a class only as an address")]

mod api;
#[doc(hidden)]
pub mod harness;
mod library;
mod managed;
mod session;
mod settings;
mod vm;

pub use session::{collect, start};
