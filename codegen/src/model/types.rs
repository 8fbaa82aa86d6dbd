//! The types in the model: a use of a type ([`Ty`]), and a type that is generated ([`Item`]).

use super::layout::Layout;
use crate::primitive::Primitive;
use crate::rust::RustPath;
use crate::syntax::{Constant, Name, Type};

/// An index into the model's list of items.
pub(crate) type ItemId = usize;

/// A C# type, classified by how the runtime crate represents it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    Void,
    Primitive(&'static Primitive),
    Object,
    String,
    /// The element type and the number of dimensions.
    Array(Box<Ty>, usize),
    Pointer(Box<Ty>),
    Nullable(Box<Ty>),
    Item(ItemId),
}

/// A class, struct or enum for which the runtime crate has no Rust type, so that one is generated.
pub(crate) struct Item {
    pub name: Name,
    /// The name as a description spells it.
    pub canonical: String,
    pub kind: Kind,
    /// The Rust type that the author supplies in place of a generated one.
    pub rust: Option<RustPath>,
}

pub(crate) enum Kind {
    Class,
    /// A struct whose layout is not known. It is only used behind a reference, a pointer or an
    /// array.
    Opaque,
    Enum {
        underlying: &'static Primitive,
        constants: Vec<Constant>,
    },
    Struct(Struct),
}

#[derive(Clone)]
pub(crate) struct Struct {
    pub fields: Vec<Field>,
    /// Whether the offsets were declared rather than computed.
    pub explicit: bool,
    /// Whether the size does not follow from the fields. An empty struct counts, because it takes
    /// one byte.
    pub sized: bool,
    /// The declared upper bound on the alignment of a field.
    pub pack: Option<usize>,
    /// Whether this is a struct such as `Span<T>`, whose `IntPtr` is really a pointer into an object.
    pub is_span: bool,
    pub layout: Layout,
    /// The struct with the extra fields that the game lays over these, if those raise its alignment.
    /// They get no Rust fields.
    pub in_game: Option<Box<Struct>>,
}

#[derive(Clone)]
pub(crate) struct Field {
    pub name: String,
    /// The field's C# type with its names resolved, for documentation and messages.
    pub written: Type,
    pub ty: Ty,
    pub offset: usize,
}

/// The name of the only field in the struct that the C# compiler makes for a `fixed` buffer.
pub(crate) const FIXED_ELEMENT: &str = "FixedElementField";

impl Item {
    /// Returns whether this is a struct that holds references. Such a struct has a lifetime, and a
    /// second Rust type, its owned form, which keeps the references alive.
    pub fn has_owned_form(&self) -> bool {
        matches!(&self.kind, Kind::Struct(structure) if structure.layout.holds.references)
    }
}

impl Struct {
    /// Returns whether `repr(C)` fields cannot express the layout. The generated type then has
    /// accessor methods in place of public fields.
    pub fn is_overlay(&self) -> bool {
        self.explicit || self.sized || self.pack.is_some()
    }

    /// Returns the first element, if this is the struct behind a `fixed` buffer.
    pub fn buffer_element(&self) -> Option<&Field> {
        let [element] = &self.fields[..] else {
            return None;
        };
        let is_buffer = self.sized && element.name == FIXED_ELEMENT && element.offset == 0;
        (is_buffer && !self.layout.holds.references).then_some(element)
    }
}

impl Ty {
    /// Returns the item that this type is, or that it wraps in a `Nullable`.
    pub fn inline_item(&self) -> Option<ItemId> {
        match self {
            Self::Item(id) => Some(*id),
            Self::Nullable(value) => value.inline_item(),
            _ => None,
        }
    }

    /// Returns the item that this type names, looking through arrays, pointers and `Nullable`.
    pub fn named_item(&self) -> Option<ItemId> {
        match self {
            Self::Item(id) => Some(*id),
            Self::Array(inner, _) | Self::Pointer(inner) | Self::Nullable(inner) => {
                inner.named_item()
            }
            _ => None,
        }
    }
}
