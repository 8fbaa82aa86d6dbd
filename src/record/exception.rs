//! Turning errors and panics into managed exceptions.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

use crate::runtime::{RawObject, Runtime, Vm, c_string};
use crate::{Error, ErrorKind, SafePtr, per_thread};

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

/// Throws `error` at the managed caller. Every Rust frame up to it must be `C-unwind`, and
/// outside any `catch_unwind`.
#[cold]
#[inline(never)]
pub(crate) fn raise(error: Error) -> ! {
    let vm = Vm::resume();
    let exception = error
        .exception()
        .map_or_else(|| new_exception(&vm, &error), |held| held.raw());
    per_thread::with(|this| this.exception.set(SafePtr::root(&vm, Some(exception))));
    drop(error);
    // The thread must stay attached while the exception unwinds.
    std::mem::forget(vm);
    // SAFETY: the object is an exception.
    unsafe { (Runtime::found().api.raise_exception)(exception) }
}

#[cold]
#[inline(never)]
pub(crate) fn raise_panic(payload: Box<dyn Any + Send>) -> ! {
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message,
        None => *payload.downcast_ref::<&str>().unwrap_or(&"(no message)"),
    };
    let error = Error::of(
        ErrorKind::Other,
        format_args!("a Rust callback panicked: {message}"),
    );
    drop_quietly(payload);
    raise(error.raised_as(c"Exception"))
}

/// Drops `value`, and stops a panic in its destructor. The panic hook has reported it.
pub(crate) fn drop_quietly<T>(value: T) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| drop(value)))
        // The payload has a destructor too.
        && let Err(next) = catch_unwind(AssertUnwindSafe(|| drop(payload)))
    {
        std::mem::forget(next);
    }
}

fn new_exception(vm: &Vm, error: &Error) -> RawObject {
    // The runtime crashes on a class, or a default constructor, that the game has stripped.
    let class = vm
        .api
        .class_in(vm.corlib, c"System", error.exception_class());
    let is_usable = class.is_some_and(|class| {
        let constructor = vm.api.method(class, c".ctor", 0);
        constructor.is_some_and(|constructor| (vm.api.method_get_class)(constructor) == class)
    });
    let name = if is_usable {
        error.exception_class()
    } else {
        c"Exception"
    };
    let message = c_string(error.message());
    // SAFETY: the class can be made, and the strings are terminated.
    unsafe {
        (vm.api.exception_from_name_msg)(
            vm.corlib,
            c"System".as_ptr(),
            name.as_ptr(),
            message.as_ptr(),
        )
    }
}
