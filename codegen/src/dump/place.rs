//! The full name of a type in a dump.

use std::borrow::Cow;

use super::header::{Header, Kind};
use super::spelling;
use crate::type_source::{Category, Entry, EntryKey};

/// How far a dump proves that a type has a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Certainty {
    Sure,
    /// The type could be elsewhere, but seldom is if the author names this place.
    Likely,
    /// The place is at the top level, and the type may well be nested. The author is warned.
    Doubtful,
}

/// Where a type is: its namespace and its outer types.
///
/// A type has one place, unless the dump does not show its outer type. It then has a place for each
/// possibility, and the author chooses by writing a full name.
pub(super) struct Place<'a> {
    /// The position of the type's header.
    pub header: usize,
    pub namespace: &'a str,
    /// The name with its outer types and without type parameters.
    pub name: Cow<'a, str>,
    pub certainty: Certainty,
    /// The position of another header that could have this place just as well.
    pub rival: Option<usize>,
}

impl<'a> Place<'a> {
    /// Places a type in `namespace`, under the name that its header gives.
    pub fn new(position: usize, namespace: &'a str, header: &Header<'a>) -> Self {
        Self {
            header: position,
            namespace,
            name: Cow::Borrowed(header.name),
            certainty: Certainty::Sure,
            rival: None,
        }
    }

    /// Places a type inside this one. The new place is sure only if this one is.
    pub fn nest(&self, position: usize, header: &Header<'a>) -> Self {
        Self {
            header: position,
            namespace: self.namespace,
            name: Cow::Owned(format!("{}.{}", self.name, header.name)),
            certainty: match self.certainty {
                Certainty::Sure => Certainty::Sure,
                Certainty::Likely | Certainty::Doubtful => Certainty::Likely,
            },
            rival: None,
        }
    }

    pub fn is_nested(&self) -> bool {
        self.name.contains('.')
    }

    /// Returns the catalog's entry for the type. `assembly` is the type's assembly, if a
    /// declaration can hold its name.
    pub fn entry(&self, key: EntryKey, header: &Header<'_>, assembly: Option<String>) -> Entry {
        let mut path = spelling::path(self.namespace);
        if !path.is_empty() {
            path.push('.');
        }
        let namespace_len = path.len();
        path += &spelling::path(&self.name);
        Entry {
            key,
            path,
            namespace_len,
            type_parameters: header.type_parameter_names().map(spelling::line).collect(),
            assembly,
            is_public: header.access == "public",
            category: match header.kind {
                Kind::Class => Category::Class,
                Kind::Delegate => Category::Delegate,
                Kind::Struct | Kind::Enum => Category::ValueType,
            },
        }
    }
}
