//! Managed exceptions, thrown and caught by native/exceptions.cpp.

use std::ptr;

use super::class::Cls;
use super::object::{Obj, Object, Reference, Str};
use super::registry::named;
use super::{crash, lifecycle};

unsafe extern "C-unwind" {
    fn il2cpp_host_throw(exception: Obj) -> !;
    fn il2cpp_host_catch(
        body: unsafe extern "C-unwind" fn(*mut u8),
        context: *mut u8,
    ) -> Option<Obj>;
}

#[repr(C)]
pub struct Exception {
    pub object: Object,
    pub message: Reference<Str>,
    pub inner: Reference,
}

impl Exception {
    pub fn new(class: Cls, message: &str) -> &'static Self {
        if !super::registry::known!("System.Exception").is_assignable_from(class) {
            crash(&format!("{} is not an exception", class.full_name));
        }
        // SAFETY: the class is an exception.
        let exception = unsafe { Object::new(class).cast::<Self>() };
        exception
            .message
            .set((!message.is_empty()).then(|| Str::new(message)));
        exception
    }

    pub fn describe(&self) -> String {
        let name = &self.object.class.full_name;
        match self.message.get() {
            Some(message) => format!("{name}: {}", String::from_utf16_lossy(message.units())),
            None => name.clone(),
        }
    }
}

pub fn raise(exception: Obj) -> ! {
    if lifecycle::current_thread().is_none() {
        crash("an exception was raised on a thread that is not attached");
    }
    // SAFETY: the function only throws a C++ exception, and it is declared as `C-unwind`.
    unsafe { il2cpp_host_throw(exception) }
}

pub fn throw(class: &str, message: &str) -> ! {
    raise(&Exception::new(named(class), message).object)
}

/// Unwraps an argument, or throws `ArgumentNullException` as managed code does.
pub fn non_null<T>(argument: Option<T>) -> T {
    argument.unwrap_or_else(|| throw("System.ArgumentNullException", "Value cannot be null."))
}

/// Runs `body` and catches a managed exception. A Rust panic is not caught.
pub fn catch<R>(body: impl FnOnce() -> R) -> Result<R, Obj> {
    fn run<F: FnMut()>(mut body: F) -> Option<Obj> {
        unsafe extern "C-unwind" fn enter<F: FnMut()>(body: *mut u8) {
            // SAFETY: `run` passes its own `body`.
            unsafe { (*body.cast::<F>())() }
        }
        // SAFETY: the context is what `enter` expects, and outlives the call.
        unsafe { il2cpp_host_catch(enter::<F>, ptr::from_mut(&mut body).cast()) }
    }

    let mut body = Some(body);
    let mut result = None;
    match run(|| result = body.take().map(|body| body())) {
        Some(exception) => Err(exception),
        None => Ok(result.expect("the body has returned")),
    }
}
