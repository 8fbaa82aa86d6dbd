//! Turning errors into managed exceptions.

use crate::runtime::{RawObject, Vm};
use crate::{Error, Recovery, Result, SafePtr, failure, per_thread};

/// Releases the last exception raised on this thread, if `caught` shows that it has landed.
#[cold]
pub(crate) fn landed(caught: &Error) {
    per_thread::with(|this| {
        let raised = this.exception.take();
        if raised.get() != caught.exception() {
            this.exception.set(raised);
        }
    });
}

/// Reports a callback's failure, and returns the exception to raise in its caller, if any.
///
/// It is `extern "C"` so that nothing unwinds from here into the game.
#[cold]
#[inline(never)]
#[allow(improper_ctypes_definitions, reason = "only Rust calls it")]
pub(super) extern "C" fn for_failure(error: Error) -> Option<RawObject> {
    match failure::report(&error) {
        Recovery::Raise => for_error(&Vm::resume(), &error),
        Recovery::ReturnDefault => None,
    }
}

/// The exception that stands for `error`, ready to be raised.
///
/// Under `panic = "abort"` raising would abort the game, so the error is printed instead.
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
    let held = |error: &Error| error.exception().map(|exception| exception.raw());
    // If making the exception throws, the caller gets that exception instead, as it would in C#.
    let exception = held(error)
        .or_else(|| new_exception(vm, error).map_or_else(|thrown| held(&thrown), Some))?;
    per_thread::with(|this| this.exception.set(SafePtr::root(vm, Some(exception))));
    // Raising crashes on a thread that is not attached.
    vm.stay_attached();
    Some(exception)
}

fn new_exception(vm: &Vm, error: &Error) -> Result<RawObject> {
    // The runtime crashes on a class, or a default constructor, that the game has stripped.
    let is_usable = match vm.class_in(vm.corlib, c"System", error.exception_class())? {
        Some(class) => {
            vm.method(class, c".ctor", 0)?
                .map(|constructor| (vm.api.method_get_class)(constructor))
                == Some(class)
        }
        None => false,
    };
    let name = if is_usable {
        error.exception_class()
    } else {
        c"Exception"
    };
    // SAFETY: the class is an exception that has a default constructor.
    unsafe { vm.new_exception(name, error.message()) }
}
