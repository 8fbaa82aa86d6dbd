//! The classes that have members or bases.

use il2cpp_delegates_abi::description::MemberKind;

use super::types::{ItemId, Ty};
use crate::syntax::{self, Mode, Name};

/// What a generated class has beyond its name. A pointer to it dereferences to it.
pub(crate) struct Class {
    pub item: ItemId,
    pub members: Vec<Member>,
    /// The classes that the author's `base` names.
    pub declared_bases: Vec<ItemId>,
    /// Its base classes from the nearest to the furthest, and then its interfaces.
    pub supertypes: Vec<Base>,
    /// Those of `supertypes` that are generated. The class dereferences to the first.
    pub extends: Vec<ItemId>,
    /// The `T` of a `List<T>`.
    pub element: Option<Ty>,
}

/// What a class is, or derives from, that lets a mod await it.
pub(crate) enum Awaitable {
    /// A `Task`, with the `T` of a `Task<T>`.
    Task(Option<Ty>),
    AsyncOperation,
}

/// A class or an interface that a class derives from.
#[derive(Clone)]
pub(crate) struct Base {
    pub name: Name,
    pub is_interface: bool,
}

/// The direct bases of a class, as descriptions spell them.
#[doc(hidden)]
#[derive(Clone, Debug)]
pub struct Derivation {
    pub class: String,
    pub parent: Option<String>,
    pub interfaces: Vec<String>,
}

/// One entry of `members`.
pub(crate) struct Member {
    /// The complete declaration, with its names resolved.
    pub declared: syntax::Member,
    /// The name of its function. That of a setter has `set_` before it.
    pub rust: String,
    /// The field behind an event, if that has another name.
    pub field: Option<String>,
    pub accessors: Vec<Accessor>,
}

/// Something that the game is asked for, and that has a description. A property has one for each of
/// its methods, and any other member has one.
pub(crate) struct Accessor {
    pub kind: MemberKind,
    /// The name in the game's metadata.
    pub name: String,
    /// A method's result, or the type of a field or an event.
    pub value: Value,
    pub inputs: Vec<Input>,
    /// Whether this is a property's setter.
    pub is_setter: bool,
    /// Whether this is a field that gets a setter.
    pub is_writable: bool,
}

/// The type of a member's value.
#[derive(Clone)]
pub(crate) struct Value {
    pub ty: Ty,
    /// An index into the model's delegates, if the type is a delegate type. The value then has that
    /// delegate's Rust type, and the item in `ty` need not be generated.
    pub delegate: Option<usize>,
}

/// A parameter of a method.
pub(crate) struct Input {
    pub mode: Mode,
    pub value: Value,
    pub name: Option<String>,
}

impl Class {
    pub fn new(item: ItemId) -> Self {
        Self {
            item,
            members: Vec::new(),
            declared_bases: Vec::new(),
            supertypes: Vec::new(),
            extends: Vec::new(),
            element: None,
        }
    }

    /// Returns the items that the class's declaration needs a Rust type for.
    pub fn items(&self) -> impl Iterator<Item = ItemId> {
        let accessors = self.members.iter().flat_map(|it| &it.accessors);
        let values = accessors.flat_map(Accessor::values);
        let used = values
            .filter(|it| it.delegate.is_none())
            .filter_map(|it| it.ty.named_item());
        used.chain([self.item])
            .chain(self.declared_bases.iter().copied())
    }
}

impl Accessor {
    pub fn new(kind: MemberKind, name: &str, value: Value, inputs: Vec<Input>) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            value,
            inputs,
            is_setter: false,
            is_writable: false,
        }
    }

    /// Returns its own value, and then that of each parameter.
    pub fn values(&self) -> impl Iterator<Item = &Value> {
        [&self.value]
            .into_iter()
            .chain(self.inputs.iter().map(|it| &it.value))
    }
}
