//! The description of a class's member.
//!
//! This parser is apart from that of a type's description, so that a mod which uses no members does
//! not contain it.

use super::Description;
use super::error::Error;
use super::part::{Part, Signature};
use super::words::{Words, slice};

/// The kind of a member. A property is described as its accessor methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MemberKind {
    /// A field.
    Field,
    /// A method, or a constructor if its name is [`CONSTRUCTOR`].
    Method,
    /// A C# event.
    Event,
    /// A field or a property that holds a `UnityEvent`.
    UnityEvent,
}

/// The name of every instance constructor.
pub const CONSTRUCTOR: &str = ".ctor";

/// The words that start a member's description.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Head<'a> {
    /// The member's kind.
    pub kind: MemberKind,
    /// Whether the member is static.
    pub is_static: bool,
    /// The member's name in the game's metadata.
    pub name: &'a str,
    /// The field that holds an event's subscribers, if it does not have the event's name.
    pub field: Option<&'a str>,
}

/// A `member` of the [grammar](super#members).
#[derive(Clone, Debug)]
pub struct Member<'a> {
    /// Which member this is.
    pub head: Head<'a>,
    /// The class that has the member, and the value types that the member mentions.
    pub owner: Description<'a>,
    /// A method's result and parameters. Any other member has only a result, which is its type.
    pub signature: Signature<'a>,
}

impl MemberKind {
    /// Every kind.
    pub const ALL: [Self; 4] = [Self::Field, Self::Method, Self::Event, Self::UnityEvent];

    /// Returns the word for this kind in a description.
    pub const fn keyword(self) -> &'static str {
        match self {
            Self::Field => "field",
            Self::Method => "method",
            Self::Event => "event",
            Self::UnityEvent => "unity-event",
        }
    }
}

impl<'a> Head<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let mut words = Words::new(text, b' ');
        let mut keyword = words.word();
        let is_static = keyword == "static";
        if is_static {
            keyword = words.word();
        }
        let mut kinds = MemberKind::ALL.into_iter();
        let kind = kinds.find(|kind| kind.keyword() == keyword)?;
        let name = words.word();
        let field = words.next();
        let is_valid = !name.is_empty()
            && words.is_finished()
            && field.is_none_or(|field| kind == MemberKind::Event && !field.is_empty());
        is_valid.then_some(Self {
            kind,
            is_static,
            name,
            field,
        })
    }
}

impl<'a> Member<'a> {
    /// Checks all of `text`, so that nothing that reads the result can fail.
    ///
    /// # Errors
    ///
    /// The error holds the first part that is unknown, malformed or out of place.
    pub fn parse(text: &'a str) -> Result<Self, Error<'a>> {
        // A member's name may have brackets that do not pair up, so `Words` cannot find its end.
        let end = text.bytes().take_while(|&byte| byte != b';').count();
        let part = slice(text, 0, end);
        let head = Head::parse(part).ok_or(Error { part })?;
        let owner = Description::parse(slice(text, end + 1, text.len()))?;
        match owner.parts().next() {
            Some(Part::Invoke(signature))
                if head.kind == MemberKind::Method || signature.parameters().next().is_none() =>
            {
                Ok(Self {
                    head,
                    owner,
                    signature,
                })
            }
            _ => Err(Error { part }),
        }
    }
}
