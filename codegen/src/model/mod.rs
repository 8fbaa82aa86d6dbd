//! The checked model, from which code and descriptions are generated.
//!
//! A [`Model`] exists only if the declarations have no errors. Every name in it is a full name,
//! every item has its [`Kind`], and every value that is passed by value has a known layout.

mod describe;
mod layout;
mod table;

use crate::primitive::Primitive;
use crate::rust::RustPath;
use crate::syntax::{Constant, Name, Signature, Type};

pub(crate) use layout::{Holds, Layout};
pub(crate) use table::ItemTable;

pub(crate) struct Model {
    pub delegates: Vec<Delegate>,
    pub handlers: Vec<Handler>,
    /// Every type that the checker met, including some that no declaration ends up needing.
    pub items: Vec<Item>,
    /// The items that the author listed under `[types]`.
    pub listed: Vec<ItemId>,
    /// The items that the declarations list or reach, sorted by canonical name. Each of these
    /// becomes a Rust type.
    pub generated: Vec<ItemId>,
}

pub(crate) struct Delegate {
    /// The key in `[delegates]`, which is the delegate's Rust name.
    pub key: String,
    pub name: Name,
    pub signature: Signature,
    pub result: Ty,
    /// The type of each parameter of `signature`.
    pub parameters: Vec<Ty>,
}

pub(crate) struct Handler {
    /// The key in `[handlers]`, which is the name of the generated function.
    pub key: String,
    /// An index into [`Model::delegates`].
    pub delegate: usize,
    pub function: RustPath,
    /// The type of the delegate's target, if the handler has one.
    pub instance: Option<Ty>,
}

/// An index into [`Model::items`].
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

pub(crate) struct Struct {
    pub fields: Vec<Field>,
    /// Whether the offsets were declared rather than computed.
    pub explicit: bool,
    /// Whether the size does not follow from the fields. An empty struct counts, because it takes
    /// one byte.
    pub sized: bool,
    /// The declared upper bound on the alignment of a field.
    pub pack: Option<usize>,
    pub layout: Layout,
}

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
    /// second Rust type that owns the references.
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

impl Delegate {
    /// Returns the result type, and then the type of each parameter.
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        std::iter::once(&self.result).chain(&self.parameters)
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

    /// Returns the item at the core of this type, looking through arrays and pointers as well.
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

impl ItemTable for Model {
    fn canonical_name(&self, id: ItemId) -> &str {
        &self.items[id].canonical
    }

    fn kind(&self, id: ItemId) -> Option<&Kind> {
        Some(&self.items[id].kind)
    }

    fn is_alias(&self, id: ItemId) -> bool {
        self.items[id].rust.is_some()
    }
}
