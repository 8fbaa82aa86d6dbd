//! The interface through which the catalog learns about types that the author did not declare.
//!
//! The built-in list and a `dump.cs` both implement [`TypeSource`]. Support for another tool's
//! output is one more implementation, and needs no change in the catalog or the checker.

use crate::diagnostics::Problem;
use crate::syntax::{Member, Parsed, Shape, Type};

/// A collection of type definitions.
///
/// A game has tens of thousands of types and a mod uses a few, so a source is read in two steps:
/// [`Self::entries`] lists every name, and the other methods read one type on demand.
pub(crate) trait TypeSource {
    /// Returns the phrase that messages use for this source, such as "the dump".
    fn title(&self) -> &str;

    /// Lists every type of the source.
    fn entries(&self) -> Vec<Entry>;

    /// Fails if the type's [`Entry::path`] is not the name that the game has for it, so that the
    /// type could not be found at run time. An error has no span.
    fn check_name(&self, _key: EntryKey) -> Parsed<()> {
        Ok(())
    }

    /// Returns whether the source had to guess the type's [`Entry::path`].
    fn is_guess(&self, _key: EntryKey) -> bool {
        false
    }

    /// Returns a warning if the type's [`Entry::path`] is a guess that may well be wrong. The warning
    /// has no span.
    fn doubt(&self, _key: EntryKey) -> Option<Problem> {
        None
    }

    /// Reads the fields, constants or signature of one type. The names in the result are
    /// unresolved, and an error has no span.
    fn shape(&self, key: EntryKey) -> Parsed<Shape>;

    /// Reads the direct base class and the interfaces of a class. The names in the result are
    /// unresolved, and an error has no span.
    fn bases(&self, key: EntryKey) -> Parsed<Vec<Type>>;

    /// Returns whether the type is known to be an interface.
    fn is_interface(&self, _key: EntryKey) -> bool {
        false
    }

    /// Reads the members that a class declares itself, or returns `None` if this source has no
    /// members. The names in the result are unresolved, and an error has no span.
    fn members(&self, _key: EntryKey) -> Option<Parsed<Vec<KnownMember>>> {
        None
    }

    /// Returns the phrase that messages use for the place where a type is defined, such as
    /// "the dump (dump.cs:159)".
    fn cite(&self, key: EntryKey) -> String;

    /// Returns whether the names in a [`Shape`] include their namespaces. If they do not, the
    /// catalog resolves them by C#'s rules of access and scope.
    fn writes_full_names(&self) -> bool;
}

/// A member of a class, as a source has it.
pub(crate) struct KnownMember {
    pub name: String,
    /// The member's declaration, for messages.
    pub text: String,
    /// Whether this is an accessor of a property or an event, or the field behind one.
    pub is_part: bool,
    /// The member, or the reason why it cannot be declared.
    pub member: Parsed<Member>,
}

/// Identifies a type to the source that listed it. Only that source knows what the number means.
#[derive(Clone, Copy)]
pub(crate) struct EntryKey(pub usize);

/// The facts about a type that name resolution needs.
#[derive(Clone)]
pub(crate) struct Entry {
    pub key: EntryKey,
    /// The full name without type parameters. Dots separate namespaces and outer types alike.
    pub path: String,
    /// The length of the namespace in `path`, with its trailing dot. It is 0 for the global
    /// namespace.
    pub namespace_len: usize,
    pub type_parameters: Vec<String>,
    pub assembly: Option<String>,
    pub is_public: bool,
    pub category: Category,
}

/// The kind of a type, as far as it is known without reading the type's members.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Category {
    /// A class or an interface.
    Class,
    Delegate,
    /// A struct or an enum.
    ValueType,
}
