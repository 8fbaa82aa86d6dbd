//! Turning a callback's failure into the managed exception that its caller gets.

use super::{Recovery, report};
use crate::per_thread;
use crate::runtime::roots::Root;
use crate::runtime::{Error, RawObject, Vm};

/// Releases the exception that this thread last raised, if `caught` holds that same exception. It
/// has finished unwinding then, and the error keeps it alive. Returns `caught`.
#[cold]
#[inline(never)]
pub(crate) fn landed(caught: Error) -> Error {
    per_thread::with(|this| {
        let raised = this.exception.replace(Root::EMPTY);
        if raised.get() != caught.raw_exception() {
            this.exception.set(raised);
        }
    });
    caught
}

/// Reports a callback's failure to the error handler, and returns the exception to raise in the
/// callback's caller, if any.
///
/// It is `extern "C"` so that nothing can unwind from here into the game.
#[cold]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
pub(crate) extern "C" fn for_failure(error: Error) -> Option<RawObject> {
    match report(&error) {
        Recovery::Raise => for_error(&Vm::resume(), &error),
        Recovery::ReturnDefault => None,
    }
}

/// Returns the exception that stands for `error`, rooted and ready to be raised.
///
/// Under `panic = "abort"`, raising it would abort the game. There this function prints the error
/// and returns `None`.
#[cold]
pub(crate) fn for_error(vm: &Vm, error: &Error) -> Option<RawObject> {
    if cfg!(not(panic = "unwind")) {
        use std::io::Write;
        let _ = writeln!(
            std::io::stderr(),
            "il2cpp-delegates: a callback failed: {error}"
        );
        return None;
    }
    let exception = error.raw_exception().or_else(|| {
        // SAFETY: an error names only exception classes of the core library.
        match unsafe { vm.new_exception(error.exception_class(), error.message()) } {
            Ok(exception) => Some(exception),
            // If making the exception throws, the caller gets what was thrown, as it would in C#.
            Err(thrown) => thrown.raw_exception(),
        }
    })?;
    per_thread::with(|this| this.exception.set(Root::new(vm, exception)));
    // Raising crashes on a thread that is not attached.
    vm.stay_attached();
    Some(exception)
}
