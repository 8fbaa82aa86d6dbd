//! The mod's error handler, which hears of every failure of a callback.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use crate::sync::lock;
use crate::{Error, ErrorKind, per_thread};

/// What the managed caller of a failed callback gets. See [`set_error_handler`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Recovery {
    /// The error is thrown at the caller as a managed exception. This is what happens with no
    /// handler. Under `panic = "abort"` nothing can be thrown, so the error is printed to standard
    /// error and the caller gets the default.
    Raise,
    /// The caller gets C#'s `default`, and nothing is thrown. `ref` and `out` parameters keep what
    /// they hold, and an event goes on to its later subscribers.
    ReturnDefault,
}

type Handler = Arc<dyn Fn(&Error) -> Recovery + Send + Sync>;

static HANDLER: Mutex<Option<Handler>> = Mutex::new(None);

/// Has `handler` called with every failure of this mod's callbacks: an `Err`, a panic, or a call
/// that the library refuses. It replaces any earlier handler, and needs no runtime.
///
/// Most mods should log the error and return [`Recovery::ReturnDefault`]. An exception is swallowed
/// unseen if the caller is a task's continuation. And if the event was raised under a hook, the
/// exception has to cross the hook's `extern "C"` frame, which aborts the game or skips the hook's
/// destructors.
///
/// ```
/// use il2cpp_delegates::common::FuncBool;
/// use il2cpp_delegates::{Recovery, set_error_handler};
/// # il2cpp_delegates_host::start();
///
/// set_error_handler(|error| {
///     eprintln!("a callback failed: {error}");
///     Recovery::ReturnDefault
/// });
///
/// let is_enabled = FuncBool::new(|| Ok(std::fs::read_to_string("no/such/file")? == "on"))?;
/// assert!(!is_enabled.invoke()?);
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
///
/// The handler also hears of failures that have no caller, and its answer is ignored then: a panic
/// in a closure's destructor, and an exception from an event's `remove` accessor as a subscription
/// ends.
///
/// It runs on the thread that failed, under whatever locks that thread holds. If it panics, or a
/// callback fails while it runs, that callback's caller gets the default.
pub fn set_error_handler(handler: impl Fn(&Error) -> Recovery + Send + Sync + 'static) {
    let _previous = lock(&HANDLER).replace(Arc::new(handler));
}

/// Tells the handler of a failure, and returns its answer. It never unwinds.
#[cold]
pub(crate) fn report(error: &Error) -> Recovery {
    if set_reporting(true) {
        return Recovery::ReturnDefault;
    }
    let handler = lock(&HANDLER).clone();
    let answer = catch_unwind(AssertUnwindSafe(|| {
        handler.map_or(Recovery::Raise, |handler| handler(error))
    }));
    let answer = answer.unwrap_or_else(|payload| {
        discard(payload);
        Recovery::ReturnDefault
    });
    set_reporting(false);
    answer
}

/// Notes whether the handler is running on this thread, and returns whether it was.
fn set_reporting(is_reporting: bool) -> bool {
    /// Shared by the threads that are ending, and have no state of their own any more.
    static ENDING: AtomicBool = AtomicBool::new(false);
    per_thread::with(|this| this.is_reporting.replace(is_reporting))
        .unwrap_or_else(|| ENDING.swap(is_reporting, Ordering::Relaxed))
}

/// The error for a panic in `place`, such as "a Rust callback".
#[cold]
pub(crate) fn panic_error(place: &str, payload: Box<dyn Any + Send>) -> Error {
    let message = match payload.downcast_ref::<String>() {
        Some(message) => message,
        None => *payload.downcast_ref::<&str>().unwrap_or(&"(no message)"),
    };
    let error = Error::of(
        ErrorKind::Panic,
        format_args!("{place} panicked: {message}"),
    );
    discard(payload);
    error.raised_as(c"Exception")
}

/// Drops a closure, and reports a panic in its destructor, which goes no further.
pub(crate) fn drop_closure<T>(closure: T) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(|| drop(closure))) {
        report(&panic_error("a closure's destructor", payload));
    }
}

/// Drops a panic's payload, whose own destructor may panic.
fn discard(payload: Box<dyn Any + Send>) {
    if let Err(next) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(next);
    }
}
