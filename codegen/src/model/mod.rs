//! The checked model, from which code and descriptions are generated.
//!
//! A [`Model`] exists only if the declarations have no errors. Every name in it is a full name,
//! every item has its [`Kind`], and every value that is passed by value has a known layout.

mod class;
mod describe;
mod entry;
mod layout;
mod table;
mod types;

use std::collections::BTreeMap;

use crate::rust::RustPath;
use crate::syntax::{Name, Signature};

pub use class::Derivation;
pub(crate) use class::{Accessor, Awaitable, Base, Class, Input, Member, Value};
pub(crate) use describe::Describe;
pub(crate) use entry::type_entry;
pub(crate) use layout::{Holds, Layout};
pub(crate) use table::ItemTable;
pub(crate) use types::{FIXED_ELEMENT, Field, Item, ItemId, Kind, Struct, Ty};

pub(crate) struct Model {
    /// The entries of `[delegates]`, and then the other delegate types that members use.
    pub delegates: Vec<Delegate>,
    pub handlers: Vec<Handler>,
    /// Every type that the checker met, including some that no declaration ends up needing.
    pub items: Vec<Item>,
    /// The items that the author listed under `[types]`.
    pub listed: Vec<ItemId>,
    /// The items that the declarations list or reach, sorted by canonical name. Each of these
    /// becomes a Rust type.
    pub generated: Vec<ItemId>,
    /// The generated classes that have members or bases, or are bases, sorted by their item.
    pub classes: Vec<Class>,
    pub derivations: Vec<Derivation>,
    /// The generated classes that can be awaited.
    pub awaitables: BTreeMap<ItemId, Awaitable>,
    /// Whether a pointer dereferences to its class, if there are members to reach that way.
    pub dereferences: bool,
}

pub(crate) struct Delegate {
    /// The key in `[delegates]`, which is the delegate's Rust name. A delegate type that only members
    /// use has none.
    pub key: Option<String>,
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

impl Model {
    pub fn class(&self, id: ItemId) -> Option<&Class> {
        let index = self.classes.binary_search_by_key(&id, |class| class.item);
        index.ok().map(|index| &self.classes[index])
    }

    pub fn has_members(&self) -> bool {
        self.classes.iter().any(|class| !class.members.is_empty())
    }
}

impl Delegate {
    /// Returns the result type, and then the type of each parameter.
    pub fn types(&self) -> impl Iterator<Item = &Ty> {
        std::iter::once(&self.result).chain(&self.parameters)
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
