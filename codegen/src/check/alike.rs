//! Decides whether two types that differ as written have the same bytes and are passed alike.
//!
//! The runtime crate applies the same rules to the running game, in its `classes` module. A
//! *wrapper* is a struct that has one field and is no larger than that field.

use il2cpp_delegates_abi::convention::{self, ByValue, Wrapped};
use il2cpp_delegates_abi::overlap::Overlap;

use super::drafts::Drafts;
use crate::model::{Field, ItemTable, Kind, Struct, Ty};
use crate::names;

impl Drafts {
    /// Returns `ours` if it agrees with the game's struct apart from wrappers and harmless extra
    /// fields. If the game's extra fields raise the alignment, the result has that alignment.
    pub(super) fn fit_struct(&self, ours: &Struct, game: &Struct) -> Option<Struct> {
        let mut overlap = Overlap::default();
        let mut unpaired = ours.fields.iter().peekable();
        let mut in_game = Vec::new();
        for theirs in &game.fields {
            let shared = unpaired.next_if(|ours| self.is_same_field(ours, theirs));
            overlap.add(shared.is_some(), theirs.offset, integer_size(&theirs.ty));
            in_game.push(shared.unwrap_or(theirs).clone());
        }
        // If both sides have extra fields, those are the same fields declared wrongly.
        let shared = ours.fields.len() - unpaired.len();
        let both_have_extra = shared < ours.fields.len() && shared < game.fields.len();
        for extra in unpaired {
            overlap.add(false, extra.offset, integer_size(&extra.ty));
        }
        let has_extra = ours.fields.len() != game.fields.len();
        let may_move_floats = has_extra && ours.explicit != game.explicit && layout_matters(ours);
        // A dump does not show a `Size`, so a declared one may be larger than the dump implies.
        let has_same_size = ours.layout.size == game.layout.size
            || ours.sized && !game.sized && ours.layout.size > game.layout.size;
        let is_harmless = overlap.is_harmless(game.layout.size);
        if both_have_extra || !is_harmless || may_move_floats || !has_same_size {
            return None;
        }

        let mut fitted = ours.clone();
        let align = game.layout.align;
        let is_raised = ours.fields.len() < game.fields.len() && ours.layout.align < align;
        if is_raised && ours.pack.is_none() && ours.layout.size.is_multiple_of(align) {
            fitted.layout.align = align;
            fitted.in_game = Some(Box::new(Struct {
                fields: in_game,
                explicit: true,
                ..fitted.clone()
            }));
        }
        Some(fitted)
    }

    fn is_same_field(&self, ours: &Field, theirs: &Field) -> bool {
        names::member(&ours.name) == names::member(&theirs.name)
            && ours.offset == theirs.offset
            && self.unwrappings(&ours.ty).last() == self.unwrappings(&theirs.ty).last()
    }

    /// Returns whether one of two parameters or results is the other in wrappers, which do not change
    /// how it is passed.
    pub(super) fn is_passed_alike(&self, a: &Ty, b: &Ty, by_value: bool) -> bool {
        let wraps = |outer, inner| self.unwrappings(outer).any(|ty| ty == inner);
        let inner = match (wraps(a, b), wraps(b, a)) {
            (true, _) => b,
            (_, true) => a,
            _ => return false,
        };
        !by_value
            || convention::wrapper_is_passed_alike(Wrapped {
                size: self.layout(inner).size,
                is_value_type: !self.is_reference(inner) && !matches!(inner, Ty::Pointer(_)),
                is_float: matches!(inner, Ty::Primitive(primitive) if primitive.is_float()),
                is_nullable: matches!(inner, Ty::Nullable(_)),
            })
    }

    /// Yields `ty`, and then what is left after removing each of its wrappers in turn.
    fn unwrappings<'a>(&'a self, ty: &'a Ty) -> impl Iterator<Item = &'a Ty> {
        std::iter::successors(Some(ty), |ty| {
            let Ty::Item(id) = ty else { return None };
            let Kind::Struct(structure) = self.kind(*id)? else {
                return None;
            };
            let [field] = &structure.fields[..] else {
                return None;
            };
            let has_same_size = self.layout(&field.ty).size == structure.layout.size;
            let may_move_floats =
                (structure.explicit || structure.sized) && layout_matters(structure);
            (has_same_size && !may_move_floats).then_some(&field.ty)
        })
    }
}

/// Returns whether explicit offsets or a `Size` could move the struct to other registers.
fn layout_matters(structure: &Struct) -> bool {
    convention::struct_layout_matters(ByValue {
        size: structure.layout.size,
        has_floats: structure.layout.holds.floats,
    })
}

/// Returns the size of an integer type, or 0 for any other type.
fn integer_size(ty: &Ty) -> usize {
    match ty {
        Ty::Primitive(primitive) if !primitive.is_float() && !primitive.is_bool() => primitive.size,
        _ => 0,
    }
}
