//! The checked model: every name is full, every layout is known, and it can all be generated.

use std::collections::BTreeSet;

use crate::diagnostics::Problem;
use crate::primitive::Primitive;
use crate::rust::RustPath;
use crate::syntax::{Constant, Name, Signature, Type};

#[derive(Default)]
pub(crate) struct Model {
    pub delegates: Vec<Delegate>,
    pub handlers: Vec<Handler>,
    /// Every type that was met. [`Self::generated`] picks those that are needed.
    pub items: Vec<Item>,
    /// The items that the author listed.
    pub listed: Vec<ItemId>,
}

pub(crate) struct Delegate {
    pub key: String,
    pub name: Name,
    pub signature: Signature,
    pub result: Ty,
    /// The type of each of the signature's parameters.
    pub parameters: Vec<Ty>,
}

pub(crate) struct Handler {
    pub key: String,
    /// An index into [`Model::delegates`].
    pub delegate: usize,
    pub function: RustPath,
    pub instance: Option<Ty>,
}

/// An index into [`Model::items`].
pub(crate) type ItemId = usize;

/// A type as the runtime crate sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Ty {
    Void,
    Primitive(&'static Primitive),
    Object,
    String,
    Array(Box<Ty>, usize),
    Pointer(Box<Ty>),
    Nullable(Box<Ty>),
    Item(ItemId),
}

/// A type that gets a Rust type of its own.
pub(crate) struct Item {
    pub name: Name,
    pub canonical: String,
    pub kind: Kind,
    /// The author's own type, in place of a generated one.
    pub rust: Option<RustPath>,
}

pub(crate) enum Kind {
    Class,
    /// A struct of unknown layout, with the reason.
    Opaque(Problem),
    Enum {
        underlying: &'static Primitive,
        constants: Vec<Constant>,
    },
    Struct(Struct),
    /// An error has been reported for this type. None is left in a finished model.
    Invalid,
}

pub(crate) struct Struct {
    pub fields: Vec<Field>,
    /// Whether the offsets were declared rather than computed.
    pub explicit: bool,
    /// Whether the size was declared, or the struct is empty and so takes a byte.
    pub sized: bool,
    /// The most that a field is aligned to, if that was declared.
    pub pack: Option<usize>,
    pub layout: Layout,
}

pub(crate) struct Field {
    pub name: String,
    pub written: Type,
    pub ty: Ty,
    pub offset: usize,
}

/// The field that the C# compiler puts in the struct behind a `fixed` buffer.
pub(crate) const FIXED_ELEMENT: &str = "FixedElementField";

/// The size of a value on a 64-bit target, and what is in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    pub size: usize,
    pub align: usize,
    pub holds: Holds,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Holds {
    pub references: bool,
    pub pointers: bool,
    pub floats: bool,
    /// A field that may lie off its natural alignment.
    pub packed: bool,
    /// A `bool` or a `Nullable`, whose bytes differ between the game and Rust.
    pub converted: bool,
    /// One of the author's own types, which need implement no trait but `Copy`.
    pub foreign: bool,
    /// A pointer inside one of the author's own types, which keeps safe code from setting it.
    pub guarded_pointers: bool,
    pub nullables: bool,
}

impl Holds {
    pub fn and(self, other: Self) -> Self {
        Self {
            references: self.references || other.references,
            pointers: self.pointers || other.pointers,
            floats: self.floats || other.floats,
            packed: self.packed || other.packed,
            converted: self.converted || other.converted,
            foreign: self.foreign || other.foreign,
            guarded_pointers: self.guarded_pointers || other.guarded_pointers,
            nullables: self.nullables || other.nullables,
        }
    }

    /// Whether any bytes are a valid value.
    pub fn is_plain(self) -> bool {
        !(self.references || self.pointers || self.converted)
    }
}

impl Struct {
    /// Whether `repr(C)` fields cannot express the struct, so that it has accessors.
    pub fn is_overlay(&self) -> bool {
        self.explicit || self.sized || self.pack.is_some()
    }

    /// The first element, if this is the struct behind a `fixed` buffer.
    pub fn buffer_element(&self) -> Option<&Field> {
        let [element] = &self.fields[..] else {
            return None;
        };
        let is_buffer = self.sized && element.name == FIXED_ELEMENT && element.offset == 0;
        (is_buffer && !self.layout.holds.references).then_some(element)
    }
}

impl Delegate {
    /// The return type, then the type of each parameter.
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        std::iter::once(&self.result).chain(&self.parameters)
    }
}

impl Ty {
    /// The item that a value of this type holds in place.
    pub fn inline_item(&self) -> Option<ItemId> {
        match self {
            Self::Item(id) => Some(*id),
            Self::Nullable(value) => value.inline_item(),
            _ => None,
        }
    }

    /// The item that this type names in any way.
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

impl Model {
    /// The layout of `ty`. An opaque struct has none, and counts as empty.
    pub fn layout(&self, ty: &Ty) -> Layout {
        let word = |holds| Layout {
            size: 8,
            align: 8,
            holds,
        };
        let reference = word(Holds {
            references: true,
            ..Holds::default()
        });
        let empty = Layout {
            align: 1,
            ..Layout::default()
        };
        match ty {
            Ty::Void => empty,
            Ty::Primitive(primitive) => {
                let (floats, converted) = (primitive.is_float(), primitive.is_bool());
                let holds = Holds {
                    floats,
                    converted,
                    ..Holds::default()
                };
                Layout {
                    size: primitive.size,
                    align: primitive.size,
                    holds,
                }
            }
            Ty::Object | Ty::String | Ty::Array(..) => reference,
            Ty::Pointer(_) => word(Holds {
                pointers: true,
                ..Holds::default()
            }),
            Ty::Nullable(value) => {
                let Layout { size, align, holds } = self.layout(value);
                Layout {
                    size: align + size,
                    align,
                    holds: Holds {
                        converted: true,
                        nullables: true,
                        ..holds
                    },
                }
            }
            Ty::Item(id) => {
                let item = &self.items[*id];
                let mut layout = match &item.kind {
                    Kind::Class => reference,
                    Kind::Opaque(_) | Kind::Invalid => empty,
                    Kind::Enum { underlying, .. } => self.layout(&Ty::Primitive(underlying)),
                    Kind::Struct(structure) => structure.layout,
                };
                if item.rust.is_some() {
                    layout.holds = Holds {
                        foreign: true,
                        guarded_pointers: layout.holds.guarded_pointers || layout.holds.pointers,
                        pointers: false,
                        converted: false,
                        ..layout.holds
                    };
                }
                layout
            }
        }
    }

    /// The opaque struct that a value of `ty` would hold, and why it is opaque.
    pub fn opaque(&self, ty: &Ty) -> Option<(&Item, &Problem)> {
        let item = &self.items[ty.inline_item()?];
        if let Kind::Opaque(reason) = &item.kind {
            Some((item, reason))
        } else {
            None
        }
    }

    pub fn is_reference(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Object | Ty::String | Ty::Array(..) => true,
            Ty::Item(id) => matches!(self.items[*id].kind, Kind::Class),
            _ => false,
        }
    }

    /// The items that the file lists or reaches, in the order of their full names.
    pub fn generated(&self) -> Vec<ItemId> {
        let instances = self
            .handlers
            .iter()
            .filter_map(|handler| handler.instance.as_ref());
        let roots = self
            .delegates
            .iter()
            .flat_map(Delegate::types)
            .chain(instances);
        let mut pending: Vec<_> = roots.filter_map(Ty::named_item).collect();
        pending.extend(&self.listed);
        let mut found = BTreeSet::new();
        while let Some(id) = pending.pop() {
            let item = &self.items[id];
            if found.insert((&item.canonical, id))
                && let Kind::Struct(structure) = &item.kind
            {
                pending.extend(
                    structure
                        .fields
                        .iter()
                        .filter_map(|field| field.ty.named_item()),
                );
            }
        }
        found.into_iter().map(|(_, id)| id).collect()
    }
}
