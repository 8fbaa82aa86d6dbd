//! The checker's list of items, in which an item may be unfinished or may have errors.

use std::collections::HashMap;
use std::ops::Index;

use crate::diagnostics::Problem;
use crate::model::{Item, ItemId, ItemTable, Kind, Ty};
use crate::rust::RustPath;
use crate::syntax::Name;

/// An item that the checker has met. A draft exists before its item is defined, because a struct
/// can refer to itself through a pointer or an array.
pub(super) struct Draft {
    pub name: Name,
    pub canonical: String,
    rust: Option<RustPath>,
    pub progress: Progress,
}

pub(super) enum Progress {
    Waiting,
    /// The item's fields are being checked. Meeting it again by value means that it contains
    /// itself.
    Started,
    Done {
        verdict: Verdict,
        /// How many levels of structs the item has, itself included.
        levels: usize,
    },
}

/// The result of checking one item.
pub(super) enum Verdict {
    /// The item is a class, an enum, or a struct with a layout.
    Known(Kind),
    /// The item is a struct whose layout is not known, for this reason. The reason is reported only
    /// where the missing layout matters.
    Opaque(Problem),
    /// An error has been reported for the item or for a struct that it holds. Uses of the item
    /// report no further errors.
    Failed,
}

#[derive(Default)]
pub(super) struct Drafts {
    drafts: Vec<Draft>,
    by_canonical_name: HashMap<String, ItemId>,
    /// The items that are [`Progress::Started`]. Each holds the next one by value.
    started: Vec<ItemId>,
}

impl Drafts {
    pub fn len(&self) -> usize {
        self.drafts.len()
    }

    /// Returns the id of the item with this resolved name, and adds a draft if there is none.
    /// `rust_type` finds the author's Rust type for a canonical name.
    pub fn intern(
        &mut self,
        name: &Name,
        rust_type: impl FnOnce(&str) -> Option<RustPath>,
    ) -> ItemId {
        let entry = self.by_canonical_name.entry(name.canonical());
        *entry.or_insert_with_key(|canonical| {
            self.drafts.push(Draft {
                name: name.clone(),
                canonical: canonical.clone(),
                rust: rust_type(canonical),
                progress: Progress::Waiting,
            });
            self.drafts.len() - 1
        })
    }

    pub fn advance(&mut self, id: ItemId, progress: Progress) {
        match progress {
            Progress::Started => self.started.push(id),
            Progress::Waiting | Progress::Done { .. } => self.started.retain(|&it| it != id),
        }
        self.drafts[id].progress = progress;
    }

    /// Returns the names of the items whose fields are being checked.
    pub fn started(&self) -> impl Iterator<Item = &Name> {
        self.started.iter().map(|&id| &self.drafts[id].name)
    }

    /// Returns the verdict on the item that a value of `ty` holds in place, if it has one yet.
    fn inline_verdict(&self, ty: &Ty) -> Option<(&Draft, &Verdict)> {
        let draft = &self.drafts[ty.inline_item()?];
        match &draft.progress {
            Progress::Done { verdict, .. } => Some((draft, verdict)),
            Progress::Waiting | Progress::Started => None,
        }
    }

    /// Returns the opaque struct that a value of `ty` would hold, and the reason why it is opaque.
    pub fn opaque(&self, ty: &Ty) -> Option<(&Draft, &Problem)> {
        match self.inline_verdict(ty)? {
            (draft, Verdict::Opaque(reason)) => Some((draft, reason)),
            _ => None,
        }
    }

    /// Returns whether a value of `ty` would hold an item that has errors.
    pub fn has_failed(&self, ty: &Ty) -> bool {
        matches!(self.inline_verdict(ty), Some((_, Verdict::Failed)))
    }

    /// Returns whether any item has errors.
    pub fn any_has_failed(&self) -> bool {
        (0..self.len()).any(|id| self.has_failed(&Ty::Item(id)))
    }

    /// Returns how many levels of structs a value of `ty` has.
    pub fn levels(&self, ty: &Ty) -> usize {
        match ty.inline_item().map(|id| &self.drafts[id].progress) {
            Some(Progress::Done { levels, .. }) => *levels,
            _ => 0,
        }
    }

    /// Turns the drafts into the model's items. Returns `None` if any is unfinished or has failed.
    pub fn finish(self) -> Option<Vec<Item>> {
        self.drafts.into_iter().map(Draft::finish).collect()
    }
}

impl Draft {
    fn finish(self) -> Option<Item> {
        let Progress::Done { verdict, .. } = self.progress else {
            return None;
        };
        let kind = match verdict {
            Verdict::Known(kind) => kind,
            Verdict::Opaque(_) => Kind::Opaque,
            Verdict::Failed => return None,
        };
        Some(Item {
            name: self.name,
            canonical: self.canonical,
            kind,
            rust: self.rust,
        })
    }
}

impl Verdict {
    /// Returns the kind that the item will have in the model, unless the item has failed.
    pub fn kind(&self) -> Option<&Kind> {
        match self {
            Self::Known(kind) => Some(kind),
            Self::Opaque(_) => Some(&Kind::Opaque),
            Self::Failed => None,
        }
    }
}

impl Index<ItemId> for Drafts {
    type Output = Draft;

    fn index(&self, id: ItemId) -> &Draft {
        &self.drafts[id]
    }
}

impl ItemTable for Drafts {
    fn canonical_name(&self, id: ItemId) -> &str {
        &self.drafts[id].canonical
    }

    fn kind(&self, id: ItemId) -> Option<&Kind> {
        let (_, verdict) = self.inline_verdict(&Ty::Item(id))?;
        verdict.kind()
    }

    fn is_alias(&self, id: ItemId) -> bool {
        self.drafts[id].rust.is_some()
    }
}
