//! The core of the host: metadata, objects, the collector and threads.
//!
//! Two groups of these modules depend on each other, because the things that they model do:
//!
//! - A [`class`] lists its methods, and a [`method`] names its class and the types in its signature.
//! - Creating an [`object`] can throw an [`exception`], and finalizing one makes a [`call`]. An
//!   exception and a call's boxed result are themselves objects, and so is the thread that
//!   [`lifecycle`] must have attached before an exception is thrown.

pub mod builtin;
pub mod call;
pub mod class;
pub mod exception;
pub mod gc;
pub mod handles;
pub mod layout;
pub mod lifecycle;
pub mod method;
pub mod object;
pub mod phase;
pub mod registry;
pub mod storage;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

/// Locks all metadata, so that other threads cannot find a class that is only half defined. The
/// lock is reentrant, because defining one class often defines others.
pub fn lock() -> ReentrantMutexGuard<'static, ()> {
    static LOCK: ReentrantMutex<()> = ReentrantMutex::new(());
    LOCK.lock()
}

/// Ends the process where a real runtime would crash or corrupt memory.
#[cold]
pub fn crash(reason: &str) -> ! {
    use std::io::Write;
    // The test harness captures what `eprintln!` writes, and would lose it in the abort.
    let _ = writeln!(std::io::stderr(), "il2cpp-delegates-host: {reason}");
    std::process::abort()
}

/// Allocates a piece of metadata, which lives as long as the process.
pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn c_string(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(text).unwrap_or_else(|_| panic!("the name {text:?} holds a NUL"))
}
