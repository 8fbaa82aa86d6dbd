//! The library's one error type.

use std::ffi::CStr;
use std::fmt;

use super::exports::RawObject;
use super::roots::Root;

/// A result whose error is this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed, or what a callback wants to raise.
///
/// An error that a callback returns goes to the [error handler](crate::set_error_handler). Unless
/// the error handler decides otherwise, the error is then thrown in the managed caller. If it
/// [holds an exception](Self::exception), that same object is thrown. Any other error becomes an
/// `InvalidOperationException` with the error's message.
///
/// `?` converts an `io::Error` or a `Box<dyn Error>`. For any other error, write
/// `.map_err(Error::new)?`.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    /// The exception that managed code threw, if any.
    exception: Root,
    /// The class in `System` to throw for this error if it holds no exception.
    exception_class: &'static CStr,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// IL2CPP is not loaded or not initialised yet, in which case the call can be tried again, or
    /// it has shut down.
    NotReady,
    /// The runtime lacks an `il2cpp_*` function. If only one capability needs that function, the
    /// rest of the library still works.
    MissingExport,
    /// The library cannot work on this platform or runtime, or cannot use this type there.
    Unsupported,
    /// The game has no such type or member. The name is misspelt, or the build of the game
    /// stripped the item or never compiled it.
    NotFound,
    /// Several of the game's types have the declared name.
    Ambiguous,
    /// A declaration differs from the game's, or an event has another delegate type.
    Mismatch,
    /// An object is not of the class that was asked for.
    InvalidCast,
    /// An object was needed, and null was given.
    Null,
    /// Managed code threw. [`Error::exception`] has the exception.
    Exception,
    /// Any other cause, such as an error made by [`Error::new`].
    Other,
    /// A callback, a destructor, or work on the main thread panicked. Only the error handler, and
    /// whoever awaits that work, see this kind.
    Panic,
    /// The library did not let a call reach its callback. A closure made by `once` was called
    /// again, one made by `new_local` was called on another thread, one made by `new_local_mut` was
    /// called while it was running, a callback was called on a target that is not its own, or the
    /// closure had been dropped. Only the error handler sees this kind.
    Refused,
    /// An index or a range lies outside an array, or a size is too large or too small.
    OutOfRange,
    /// Something that only Unity's main thread may do was tried on another thread.
    WrongThread,
    /// An awaited `Task` was cancelled, or the game quit before work on its main thread had ended.
    #[cfg(feature = "async")]
    Cancelled,
    /// An awaited event can no longer be raised. Its publisher has been collected, or has let go of
    /// its subscribers.
    #[cfg(feature = "async")]
    Collected,
    /// A stream of an event's raises was full, and missed some of them.
    #[cfg(feature = "async")]
    Lagged,
}

/// Returns early with an [`Error`] of the given kind and formatted message.
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::of($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use bail;

#[cold]
pub(super) fn missing_export(name: &CStr) -> Error {
    let name = name.to_str().unwrap_or_default();
    Error::of(
        ErrorKind::MissingExport,
        format_args!("the IL2CPP runtime does not export `{name}`"),
    )
}

impl Error {
    /// Makes an error for a callback to return.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of(ErrorKind::Other, format_args!("{message}"))
    }

    /// The cause of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Returns the managed exception, which this error keeps alive, if managed code threw one.
    pub(crate) fn raw_exception(&self) -> Option<RawObject> {
        self.0.exception.get()
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn of(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details {
            kind,
            message: fmt::format(message),
            exception: Root::EMPTY,
            exception_class: c"InvalidOperationException",
        }))
    }

    pub(super) fn holding(mut self, exception: Root) -> Self {
        self.0.exception = exception;
        self
    }

    /// Chooses the class in `System` that this error is raised as.
    pub(crate) fn raised_as(mut self, class: &'static CStr) -> Self {
        self.0.exception_class = class;
        self
    }

    pub(crate) fn exception_class(&self) -> &'static CStr {
        self.0.exception_class
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

/// Prints the message without escapes, because this is the form that `unwrap` and a failing `main`
/// show.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// Makes an error whose message is that of `error`, followed by those of its causes.
    fn from_chain(error: &dyn std::error::Error) -> Self {
        let mut message = error.to_string();
        for cause in std::iter::successors(error.source(), |cause| cause.source()) {
            message += &format!(": {cause}");
        }
        Self::new(message)
    }
}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        error
            .downcast()
            .unwrap_or_else(|error| Self::from_chain(&error))
    }
}

macro_rules! from_boxed {
    ($($object:ty,)*) => {$(
        /// If the box holds one of this library's own errors, that error is returned unchanged,
        /// with its exception.
        impl From<Box<$object>> for Error {
            fn from(error: Box<$object>) -> Self {
                error.downcast().map_or_else(|error| Self::from_chain(&*error), |own| *own)
            }
        }
    )*};
}

from_boxed! {
    dyn std::error::Error,
    dyn std::error::Error + Send,
    dyn std::error::Error + Send + Sync,
}
