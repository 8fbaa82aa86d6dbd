//! Queries about a [`Ty`] that have to look up the items which it names.

use std::collections::{BTreeSet, HashSet, VecDeque};

use il2cpp_delegates_abi::description::write;

use super::layout::Layout;
use super::types::{ItemId, Kind, Ty};
use crate::primitive;

/// A collection of items. The finished model implements this trait. So does the checker's
/// unfinished list, which needs the same queries to lay out structs and to enforce the limits.
pub(crate) trait ItemTable: Sized {
    /// Returns the item's name as a description spells it.
    fn canonical_name(&self, id: ItemId) -> &str;

    /// Returns the item's kind. Only the checker has items without one.
    fn kind(&self, id: ItemId) -> Option<&Kind>;

    /// Returns whether the author supplies the item's Rust type.
    fn is_alias(&self, id: ItemId) -> bool;

    /// Returns the layout of `ty`. A type whose layout is not known counts as empty.
    fn layout(&self, ty: &Ty) -> Layout {
        match ty {
            Ty::Void => Layout::empty(),
            Ty::Primitive(primitive) => Layout::primitive(primitive),
            Ty::Object | Ty::String | Ty::Array(..) => Layout::reference(),
            Ty::Pointer(_) => Layout::pointer(),
            Ty::Nullable(value) => self.layout(value).in_nullable(),
            Ty::Item(id) => {
                let layout = match self.kind(*id) {
                    Some(Kind::Class) => Layout::reference(),
                    Some(Kind::Enum { underlying, .. }) => Layout::primitive(underlying),
                    Some(Kind::Struct(structure)) => structure.layout,
                    Some(Kind::Opaque) | None => Layout::empty(),
                };
                if self.is_alias(*id) {
                    layout.in_alias()
                } else {
                    layout
                }
            }
        }
    }

    /// Returns whether a value of `ty` is a reference to a managed object.
    fn is_reference(&self, ty: &Ty) -> bool {
        match ty {
            Ty::Object | Ty::String | Ty::Array(..) => true,
            Ty::Item(id) => matches!(self.kind(*id), Some(Kind::Class)),
            _ => false,
        }
    }

    /// Returns whether `ty` is an opaque struct, or a `Nullable` of one.
    fn is_opaque(&self, ty: &Ty) -> bool {
        let kind = ty.inline_item().and_then(|id| self.kind(id));
        matches!(kind, Some(Kind::Opaque))
    }

    /// Returns the name of `ty` as a description spells it.
    fn canonical(&self, ty: &Ty) -> String {
        match ty {
            Ty::Void => primitive::VOID.to_owned(),
            Ty::Object => primitive::OBJECT.to_owned(),
            Ty::String => primitive::STRING.to_owned(),
            Ty::Primitive(primitive) => primitive.path.to_owned(),
            Ty::Array(element, rank) => write::array(self.canonical(element), *rank).to_string(),
            Ty::Pointer(pointee) => write::pointer(self.canonical(pointee)).to_string(),
            Ty::Nullable(value) => {
                write::named(primitive::NULLABLE, None, &[self.canonical(value)]).to_string()
            }
            Ty::Item(id) => self.canonical_name(*id).to_owned(),
        }
    }

    /// Yields each struct, enum and `Nullable` that `roots` are or contain, once. With `indirect`,
    /// the search also follows arrays and pointers.
    fn value_types<'a>(
        &'a self,
        roots: impl IntoIterator<Item = &'a Ty>,
        indirect: bool,
    ) -> impl Iterator<Item = &'a Ty> {
        let mut pending: VecDeque<_> = roots.into_iter().collect();
        let mut seen = HashSet::new();
        std::iter::from_fn(move || {
            loop {
                let ty = pending.pop_front()?;
                match ty {
                    Ty::Array(inner, _) | Ty::Pointer(inner) if indirect => {
                        pending.push_front(inner)
                    }
                    Ty::Nullable(value) if seen.insert(self.canonical(ty)) => {
                        pending.push_front(value);
                        return Some(ty);
                    }
                    Ty::Item(id) if !self.is_reference(ty) && seen.insert(self.canonical(ty)) => {
                        if let Some(Kind::Struct(structure)) = self.kind(*id) {
                            pending.extend(structure.fields.iter().map(|field| &field.ty));
                        }
                        return Some(ty);
                    }
                    _ => {}
                }
            }
        })
    }

    /// Returns `roots` and every item that their fields reach, sorted by canonical name.
    fn reachable(&self, roots: impl IntoIterator<Item = ItemId>) -> Vec<ItemId> {
        let mut pending: Vec<_> = roots.into_iter().collect();
        let mut found = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if found.insert((self.canonical_name(id), id))
                && let Some(Kind::Struct(structure)) = self.kind(id)
            {
                let fields = structure.fields.iter();
                pending.extend(fields.filter_map(|field| field.ty.named_item()));
            }
        }
        found.into_iter().map(|(_, id)| id).collect()
    }
}
