//! The stand-in's machinery: metadata, objects, the collector and threads.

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
    // Not `eprintln!`, whose text the test harness would capture and lose.
    let _ = writeln!(std::io::stderr(), "il2cpp-delegates-host: {reason}");
    std::process::abort()
}

/// Metadata lives as long as the process.
pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn c_string(text: &str) -> std::ffi::CString {
    std::ffi::CString::new(text).unwrap_or_else(|_| panic!("the name {text:?} holds a NUL"))
}
