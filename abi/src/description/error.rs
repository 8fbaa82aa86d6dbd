//! The parser's one error.

use core::fmt;

/// A part of a description, or a type's name, that does not follow the grammar.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Error<'a> {
    /// The whole text of the part or the name.
    pub part: &'a str,
}

impl fmt::Display for Error<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "the part `{}` is unknown or malformed", self.part)
    }
}

impl core::error::Error for Error<'_> {}
