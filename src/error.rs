//! The library's one error type.

use std::ffi::CStr;
use std::fmt;

use crate::{Local, SafePtr};

/// A result whose error is this library's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operation failed, or what a callback wants to raise.
///
/// An error that a callback returns is raised in its managed caller: as the same object if the
/// error [holds an exception](Self::exception), and otherwise as an `InvalidOperationException`
/// with the error's message.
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
    /// IL2CPP is not loaded or not initialised yet. The call can be tried again.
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
