//! The library's one error type.

use std::ffi::CStr;
use std::fmt;

use crate::{Local, SafePtr};

/// A result whose error is this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed, or what a callback wants to raise.
///
/// An error that a callback returns goes to the [error handler](crate::set_error_handler). Unless
/// that says otherwise, it is raised in the managed caller: as the same object if the error
/// [holds an exception](Self::exception), and otherwise as an `InvalidOperationException` with the
/// error's message.
///
/// `?` converts an `io::Error` or a `Box<dyn Error>`. For any other error, write
/// `.map_err(Error::new)?`.
pub struct Error(Box<Details>);

struct Details {
    kind: ErrorKind,
    message: String,
    exception: SafePtr,
    exception_class: &'static CStr,
}

/// The cause of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// IL2CPP is not loaded or not initialised yet, in which case the call can be tried again, or
    /// it has shut down.
    NotReady,
    /// The runtime lacks an `il2cpp_*` function that the library needs.
    MissingExport,
    /// The library cannot work on this platform or runtime, or with this type on it.
    Unsupported,
    /// The game has no such type, event or method: it is misspelt, stripped or never compiled.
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
    /// A callback, or a closure's destructor, panicked. Only the error handler sees this kind.
    Panic,
    /// The library did not let a call reach its callback: `once` was called again, `new_local` on
    /// another thread, or a callback on a target that is not its own or has been destroyed. Only the
    /// error handler sees this kind.
    Refused,
}

/// Returns early with an [`Error`] of the given kind and formatted message.
macro_rules! bail {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::of($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use bail;

impl Error {
    /// Makes an error for a callback to return.
    pub fn new(message: impl fmt::Display) -> Self {
        Self::of(ErrorKind::Other, format_args!("{message}"))
    }

    /// The cause of this error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The managed exception, if managed code threw one.
    pub fn exception(&self) -> Option<Local<'_>> {
        self.0.exception.get()
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn of(kind: ErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self(Box::new(Details {
            kind,
            message: fmt::format(message),
            exception: SafePtr::empty(),
            exception_class: c"InvalidOperationException",
        }))
    }

    pub(crate) fn holding(mut self, exception: SafePtr) -> Self {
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

/// Unescaped, because this is what `unwrap` and a failing `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}: {}", self.0.kind, self.0.message)
    }
}

impl std::error::Error for Error {}

impl Error {
    /// Keeps the messages of `error` and of its causes.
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
        /// One of this library's errors comes out of the box as it went in, with its exception.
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
