//! The entries of a manifest.

use crate::diagnostics::{Problem, Span};
use crate::rust::RustPath;
use crate::syntax::{self, Name, Parsed, Shape, Signature, Text, Type};

/// A key that names a Rust item.
#[derive(Clone)]
pub(crate) struct Key {
    pub name: String,
    pub span: Span,
}

/// An entry of `[delegates]`.
pub(crate) struct Delegate {
    pub key: Key,
    /// The delegate's C# type, or `None` if an error has been reported for the entry.
    pub ty: Option<Name>,
    pub signature: Option<Signature>,
}

/// An entry of `[handlers]`.
pub(crate) struct Handler {
    pub key: Key,
    pub delegate: Key,
    pub function: RustPath,
    pub instance: Option<Type>,
}

/// An entry of `[types]`.
pub(crate) struct Listed {
    pub name: Name,
    /// The shape that the author wrote. If it is `None`, the shape comes from the catalog.
    pub shape: Option<Shape>,
    pub rust: Option<RustPath>,
    /// The keys `members` and `base`, if it has either. They make it a class.
    pub class: Option<Class>,
    /// Whether an error has been reported for the entry.
    pub broken: bool,
}

#[derive(Default)]
pub(crate) struct Class {
    pub bases: Vec<Name>,
    pub members: Vec<Member>,
}

/// An element of `members`.
pub(crate) struct Member {
    pub declared: syntax::Member,
    /// The name that the author has chosen for its function.
    pub rust: Option<String>,
    /// The field behind an event.
    pub field: Option<String>,
    /// Whether `import` took it from a dump. It is then numbered if its name is taken, and left out
    /// with a warning if it cannot be used.
    pub is_imported: bool,
}

impl Member {
    pub fn new(declared: syntax::Member) -> Self {
        Self {
            declared,
            rust: None,
            field: None,
            is_imported: false,
        }
    }
}

impl From<Text<'_>> for Key {
    fn from(text: Text<'_>) -> Self {
        Self {
            name: text.value.to_owned(),
            span: text.span,
        }
    }
}

/// Parses a type that has no `[]`, `*` or `?` after it.
pub(crate) fn plain_name(text: Text<'_>) -> Parsed<Name> {
    match syntax::type_name(text)? {
        Type::Named(name) => Ok(name),
        _ => Err(Problem::new(
            text.span,
            "expected a type's name, without `[]`, `*` or `?`",
        )),
    }
}
