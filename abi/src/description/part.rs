//! The parts that follow a description's name.

use core::fmt;

use super::name::{TypeName, is_type};
use super::words::{Words, number, slice};

/// A part of a description, other than its name.
#[derive(Clone, Debug)]
pub enum Part<'a> {
    /// The signature of a delegate type's `Invoke` method.
    Invoke(Signature<'a>),
    /// A value type that the description mentions, directly or through a field.
    Value {
        /// The value type's name.
        name: TypeName<'a>,
        /// What it is declared to be.
        declared: ValueType<'a>,
    },
}

/// What a value type is declared to be.
#[derive(Clone, Debug)]
pub enum ValueType<'a> {
    /// A `struct` or `explicit` part.
    Struct(Layout, Fields<'a>),
    /// An enum, with its underlying type.
    Enum(TypeName<'a>),
    /// A `System.Nullable<T>`. It lists no fields, because their order depends on the era.
    Nullable {
        /// The type `T`.
        value: TypeName<'a>,
        /// The size of the whole `Nullable` in bytes.
        size: usize,
        /// Whether the order of its fields can decide which registers carry a value.
        decides_registers: bool,
    },
    /// A struct whose layout is not declared.
    Opaque,
}

/// How a struct is laid out, apart from its fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    /// Its size in bytes.
    pub size: usize,
    /// Whether its offsets were declared, as with C#'s `LayoutKind.Explicit`.
    pub is_explicit: bool,
    /// The largest alignment that a field may have, if the struct sets C#'s `Pack`.
    pub pack: Option<usize>,
    /// Whether its layout can decide which registers carry a value.
    pub decides_registers: bool,
}

/// An instance field of a struct. `T` names its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field<'a, T = TypeName<'a>> {
    /// Its type.
    pub ty: T,
    /// Its name in C#.
    pub name: &'a str,
    /// Its distance in bytes from the start of the struct.
    pub offset: usize,
}

/// A parameter or the result of a signature. `T` names its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passed<T> {
    /// Its type, without the `&`.
    pub ty: T,
    /// Whether it is `ref`, `out` or `in`.
    pub by_reference: bool,
}

/// The fields of a struct, in the order of their declaration.
#[derive(Clone, Debug)]
pub struct Fields<'a>(Words<'a>);

/// The result and the parameters of a delegate type.
#[derive(Clone, Debug)]
pub struct Signature<'a>(Words<'a>);

/// Some or all of the types of a [`Signature`].
#[derive(Clone, Debug)]
pub struct PassedTypes<'a>(Words<'a>);

impl<'a> Part<'a> {
    /// Checks every word of the part, so that its iterators cannot meet a malformed one.
    #[inline(never)]
    pub(super) fn parse(text: &'a str) -> Option<Self> {
        let mut words = Words::new(text, b'|');
        let keyword = words.word().as_bytes();
        if keyword == b"invoke" {
            let signature = Signature(words.clone());
            // The first word is read even if it is missing, because the result is not optional.
            while is_type(next_passed(&mut words).ty.as_str()) {
                if words.is_finished() {
                    return Some(Self::Invoke(signature));
                }
            }
            return None;
        }
        let name = next_type(&mut words)?;
        let declared = ValueType::parse(keyword, &mut words)?;
        words
            .is_finished()
            .then_some(Self::Value { name, declared })
    }
}

impl<'a> ValueType<'a> {
    /// Reads the words that follow the value type's name.
    fn parse(keyword: &[u8], words: &mut Words<'a>) -> Option<Self> {
        if keyword == b"opaque" {
            return Some(Self::Opaque);
        }
        if keyword == b"enum" {
            return next_type(words).map(Self::Enum);
        }
        let unmarked = keyword.strip_suffix(b"!");
        let decides_registers = unmarked.is_some();
        let keyword = unmarked.unwrap_or(keyword);
        if keyword == b"nullable" {
            return Some(Self::Nullable {
                value: next_type(words)?,
                size: next_number(words)?,
                decides_registers,
            });
        }
        let after_explicit = keyword.strip_prefix(b"explicit");
        let pack = match after_explicit.or(keyword.strip_prefix(b"struct"))? {
            [] => None,
            digits => Some(number(digits).filter(|pack| pack.is_power_of_two())?),
        };
        let layout = Layout {
            size: next_number(words)?,
            is_explicit: after_explicit.is_some(),
            pack,
            decides_registers,
        };
        let fields = Fields(words.clone());
        while !words.is_finished() {
            next_field(words)?;
        }
        Some(Self::Struct(layout, fields))
    }
}

impl<'a> Signature<'a> {
    /// The result, and then each parameter.
    pub fn types(&self) -> PassedTypes<'a> {
        PassedTypes(self.0.clone())
    }

    /// The result, which is `System.Void` if there is none.
    pub fn result(&self) -> Passed<TypeName<'a>> {
        next_passed(&mut self.0.clone())
    }

    /// Each parameter.
    pub fn parameters(&self) -> PassedTypes<'a> {
        let mut words = self.0.clone();
        words.word();
        PassedTypes(words)
    }
}

impl<'a> Iterator for PassedTypes<'a> {
    type Item = Passed<TypeName<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.0.is_finished()).then(|| next_passed(&mut self.0))
    }
}

impl<'a> Iterator for Fields<'a> {
    type Item = Field<'a>;

    fn next(&mut self) -> Option<Field<'a>> {
        next_field(&mut self.0)
    }
}

/// Writes the type as a description spells it, with `&` if it is passed by reference.
impl<T: fmt::Display> fmt::Display for Passed<T> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.ty.fmt(out)?;
        out.write_str(if self.by_reference { "&" } else { "" })
    }
}

#[inline(never)]
fn next_type<'a>(words: &mut Words<'a>) -> Option<TypeName<'a>> {
    TypeName::parse(words.word()).ok()
}

fn next_number(words: &mut Words<'_>) -> Option<usize> {
    number(words.word().as_bytes())
}

#[inline(never)]
fn next_field<'a>(words: &mut Words<'a>) -> Option<Field<'a>> {
    Some(Field {
        ty: next_type(words)?,
        name: next_type(words)?.as_str(),
        offset: next_number(words)?,
    })
}

/// Reads a parameter or a result without checking its type's name, which [`Part::parse`] does.
#[inline(never)]
fn next_passed<'a>(words: &mut Words<'a>) -> Passed<TypeName<'a>> {
    let word = words.word();
    let by_reference = word.as_bytes().last() == Some(&b'&');
    let name = slice(word, 0, word.len() - usize::from(by_reference));
    Passed {
        ty: TypeName::checked(name),
        by_reference,
    }
}
