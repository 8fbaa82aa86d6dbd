//! What happens when a callback fails. The mod's error handler is told first, and decides whether
//! the callback's caller gets an [`exception`].

pub(crate) mod exception;

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::per_thread;
use crate::runtime::{Error, ErrorKind};
use crate::sync::Lock;

/// What the managed caller of a failed callback gets. See [`set_error_handler`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Recovery {
    /// The error is thrown in the caller as a managed exception. This is also what happens when
    /// there is no error handler. Under `panic = "abort"` nothing can be thrown, so the error is
    /// printed to standard error and the caller gets C#'s `default`.
    Raise,
    /// The caller gets C#'s `default`, and nothing is thrown. `ref` and `out` parameters keep what
    /// they hold, and an event goes on to its later subscribers.
    ReturnDefault,
}

type ErrorHandler = Arc<dyn Fn(&Error) -> Recovery + Send + Sync>;

static HANDLER: Lock<Option<ErrorHandler>> = Lock::new(None);

/// Sets the function that is called whenever one of this mod's callbacks fails: it returns an `Err`
/// or panics, or the library refuses a call of it. This replaces any earlier error handler, and
/// works before the runtime is ready.
///
/// Most mods should log the error and return [`Recovery::ReturnDefault`], because an exception can
/// do harm in two ways. If the caller is a task's continuation, the exception is swallowed and
/// nobody sees it. If the event was raised under a hook, the exception has to cross the hook's
/// `extern "C"` frame, which aborts the game or skips the hook's destructors.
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
/// The error handler is also called for failures that have no managed caller, and its answer is then
/// ignored: a panic in a closure's destructor, an exception that an event's `remove` accessor throws
/// when a subscription ends, and the failure of a job or a future on the main thread.
///
/// It runs on the thread where the failure happened, under whatever locks that thread holds. If the
/// error handler panics, or another callback fails while it runs, the failed callback's caller gets
/// C#'s `default`.
pub fn set_error_handler(handler: impl Fn(&Error) -> Recovery + Send + Sync + 'static) {
    let _previous = HANDLER.lock().replace(Arc::new(handler));
}

/// Passes a failure to the error handler, and returns its answer. This function never unwinds.
#[cold]
pub(crate) fn report(error: &Error) -> Recovery {
    if set_reporting(true) {
        return Recovery::ReturnDefault;
    }
    let handler = HANDLER.lock().clone();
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

/// Records whether the error handler is running on this thread, and returns the previous value.
fn set_reporting(is_reporting: bool) -> bool {
    /// Threads that have dropped their own state share this flag.
    static ENDING: AtomicBool = AtomicBool::new(false);
    per_thread::with(|this| this.is_reporting.replace(is_reporting))
        .unwrap_or_else(|| ENDING.swap(is_reporting, Ordering::Relaxed))
}

/// Makes the error for a panic. `place` says where it happened, such as "a Rust callback".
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

/// Runs the author's code, and returns a panic in it as an error. `place` is as for [`panic_error`].
pub(crate) fn contain<T>(place: &str, code: impl FnOnce() -> T) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(code)).map_err(|payload| panic_error(place, payload))
}

/// Passes the failure of work that has no caller to the error handler.
pub(crate) fn report_if_failed(result: Result<(), Error>) {
    if let Err(error) = result {
        report(&error);
    }
}

/// Drops a closure. A panic in its destructor is caught, and goes to the error handler.
pub(crate) fn drop_closure<T>(closure: T) {
    drop_closure_with(|| drop(closure));
}

/// Like [`drop_closure`], for code that drops a closure where it lies.
#[inline]
pub(crate) fn drop_closure_with(drop_it: impl FnOnce()) {
    if let Err(payload) = catch_unwind(AssertUnwindSafe(drop_it)) {
        report(&panic_error("a closure's destructor", payload));
    }
}

/// Drops a panic's payload, whose own destructor may panic.
fn discard(payload: Box<dyn Any + Send>) {
    if let Err(next) = catch_unwind(AssertUnwindSafe(|| drop(payload))) {
        std::mem::forget(next);
    }
}
