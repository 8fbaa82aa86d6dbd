//! The string that the generator writes for a type, which is checked against the game at first use.
//!
//! A description is one string rather than a tree of constants, because a string needs no
//! relocations in the mod. This module has its [parser](Description::parse), its [writer](mod@write)
//! and the [test vectors](vectors) that every crate shares.
//!
//! # Grammar
//!
//! `[x]` means that `x` is optional, and `{x}` that it occurs any number of times.
//!
//! ```text
//! description = type [";" invoke] {";" value-type}
//!
//! invoke      = "invoke|" passed {"|" passed}              the result, then each parameter
//! passed      = type ["&"]                                 "&" for `ref`, `out` and `in`
//!
//! value-type  = ("struct" | "explicit") [pack] ["!"] "|" type "|" size {"|" field}
//!             | "enum|" type "|" type                      the enum, then its underlying type
//!             | "nullable" ["!"] "|" type "|" type "|" size    the `Nullable`, then its value
//!             | "opaque|" type                             a struct whose layout is not declared
//! field       = type "|" field-name "|" offset
//! field-name  = type                                       in practice one segment
//!
//! type        = path ["@" assembly] ["<" type {"," type} ">"]
//!             | type "*"                                   a pointer
//!             | type "[" {","} "]"                         an array; each comma adds a dimension
//! path        = segment {"." segment}
//! segment     = text | made [text]
//! made        = "<" {made | any character but < > [ ]} ">"
//! assembly    = one or more characters, each "." or allowed in text
//! text        = one or more characters other than ; | & * , . @ < > [ ]
//!
//! size, offset, pack = decimal digits                      pack is a power of two
//! ```
//!
//! The semicolons divide a description into *parts*. The first part names the described type. A
//! delegate type has its signature next. Then comes one part for each value type that the
//! description mentions, directly or through a field, other than a primitive. Any other type is a
//! class.
//!
//! - `explicit` is a struct whose offsets were declared, and `struct` one whose offsets follow from
//!   the order of its fields. Offsets do not count an object's header.
//! - `!` marks a type whose layout decides which registers carry one of the delegate's values, so
//!   that more than its offsets must agree with the game. [`convention`](crate::convention) says
//!   which types those are.
//! - A type is spelt as `il2cpp_type_get_name` spells it, apart from the assembly. A path joins
//!   namespaces, outer classes and the class itself with dots, and has no arity marks such as
//!   `` `1 ``. The generic arguments of outer classes come first in the one list at the end.
//! - A `<` that starts a segment belongs to a name that the C# compiler made, such as `<Module>` or
//!   `<Id>k__BackingField`. Any other `<` opens the generic arguments.
//!
//! # Members
//!
//! ```text
//! member      = ["static "] kind " " name [" " name] ";" type ";" invoke {";" value-type}
//! kind        = "field" | "method" | "event" | "unity-event"
//! name        = one or more characters other than ";" and space
//! ```
//!
//! A member's description is a [head](Head) and then the description of the class that has the
//! member, as in `field _energy;ScoreController;invoke|System.Single`. The `invoke` part is a
//! method's signature. For any other kind it has only a result, which is the field's type or the
//! delegate type of the event's subscribers. Only an `event` can have a second name, which is that of
//! the field behind it.
//!
//! # Example
//!
//! ```
//! use il2cpp_delegates_abi::description::{Description, Part};
//!
//! let text = "Game.OnHit;invoke|System.Void|Side&;enum|Side|System.Byte";
//! let description = Description::parse(text).unwrap();
//! assert_eq!(description.name().as_str(), "Game.OnHit");
//!
//! let Some(Part::Invoke(signature)) = description.parts().next() else { panic!() };
//! assert!(signature.parameters().all(|parameter| parameter.by_reference));
//!
//! let error = Description::parse("Side;flags|Side|System.Byte").unwrap_err();
//! assert_eq!(error.part, "flags|Side|System.Byte");
//! ```

// The parser is linked into every mod, so it is written for size. It has no generic code, cannot
// panic, and uses neither `core::fmt` nor the pattern machinery behind `str::split`.

mod error;
mod member;
mod name;
mod part;
pub mod vectors;
mod words;
pub mod write;

pub use error::Error;
pub use member::{CONSTRUCTOR, Head, Member, MemberKind};
pub use name::{Named, Shape, TypeName, TypeNames, split_arity};
pub use part::{Field, Fields, Layout, Part, Passed, PassedTypes, Signature, ValueType};
pub use words::Words;

/// The text that follows the type's name in the description of a delegate type or of a member. A
/// description has no symbol, so this is how a tool finds one in a compiled mod.
pub const DELEGATE_MARK: &str = ";invoke|";

/// A description that follows the grammar.
#[derive(Clone, Debug)]
pub struct Description<'a> {
    name: TypeName<'a>,
    /// The parts after the name.
    parts: Words<'a>,
}

impl<'a> Description<'a> {
    /// Checks all of `text`, so that nothing that reads the result can fail.
    ///
    /// # Errors
    ///
    /// The error holds the first part that is unknown, malformed or out of place.
    pub fn parse(text: &'a str) -> Result<Self, Error<'a>> {
        let mut parts = Words::new(text, b';');
        let name = TypeName::parse(parts.word())?;
        let mut follows_name = true;
        for part in parts.clone() {
            match Part::parse(part) {
                Some(Part::Value { .. }) => {}
                Some(Part::Invoke(_)) if follows_name => {}
                _ => return Err(Error { part }),
            }
            follows_name = false;
        }
        Ok(Self { name, parts })
    }

    /// Returns the first part of `text` without checking it. An error message can use this to name
    /// the type even if the description is malformed.
    pub fn name_in(text: &str) -> &str {
        Words::new(text, b';').word()
    }

    /// The described type.
    pub fn name(&self) -> TypeName<'a> {
        self.name
    }

    /// The parts after the name, in order.
    pub fn parts(&self) -> Parts<'a> {
        Parts(self.parts.clone())
    }
}

/// The parts of a [`Description`] after its name.
#[derive(Clone, Debug)]
pub struct Parts<'a>(Words<'a>);

impl<'a> Iterator for Parts<'a> {
    type Item = Part<'a>;

    fn next(&mut self) -> Option<Part<'a>> {
        Part::parse(self.0.next()?)
    }
}
