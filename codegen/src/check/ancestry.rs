//! Finds the classes and interfaces that a class derives from.

use std::collections::HashSet;

use super::checker::Checker;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::limits;
use crate::model::Base;
use crate::syntax::{Name, Parsed, Type};

/// The supertypes of a class, as far as they are known.
pub(super) struct Ancestry {
    /// Its base classes from the nearest to the furthest, and then its interfaces.
    pub supertypes: Vec<Base>,
    /// Why some supertype may be missing from the list.
    pub gap: Option<Problem>,
}

impl Ancestry {
    pub fn contains(&self, canonical: &str) -> bool {
        self.supertypes
            .iter()
            .any(|it| it.name.canonical() == canonical)
    }
}

impl Checker<'_> {
    /// Returns the supertypes of `class` that the catalog has, and with `with_declared` also those
    /// that the author's `base` keys add.
    pub(super) fn ancestry(&self, class: &Name, with_declared: bool) -> Ancestry {
        let mut ancestry = Ancestry {
            supertypes: Vec::new(),
            gap: None,
        };
        let mut seen = HashSet::from([class.canonical()]);
        let mut current = Base {
            name: class.clone(),
            is_interface: false,
        };
        for index in 0..limits::SUPERTYPES {
            for mut base in self.direct_bases(&current.name, with_declared, &mut ancestry.gap) {
                base.is_interface |= current.is_interface;
                if seen.insert(base.name.canonical()) {
                    ancestry.supertypes.push(base);
                }
            }
            match ancestry.supertypes.get(index) {
                Some(next) => current = next.clone(),
                None => break,
            }
        }
        ancestry.supertypes.sort_by_key(|it| it.is_interface);
        ancestry
    }

    /// Returns the bases that `class` names itself. Those of its source come first, because the
    /// author's may skip a class.
    pub(super) fn direct_bases(
        &self,
        class: &Name,
        with_declared: bool,
        gap: &mut Option<Problem>,
    ) -> Vec<Base> {
        let mut bases = Vec::new();
        let written = self.catalog.bases(class).map_err(|it| *gap = Some(it));
        for ty in written.unwrap_or_default() {
            match self.base_in_source(class, &ty) {
                Ok(name) => bases.push(Base {
                    is_interface: self.catalog.is_interface(&name),
                    name,
                }),
                Err(problem) => *gap = Some(problem),
            }
        }
        let declared = self.declared_bases.get(&class.canonical());
        bases.extend(
            declared
                .filter(|_| with_declared)
                .into_iter()
                .flatten()
                .cloned(),
        );
        bases
    }

    /// Resolves a base that the source of `class` gives it. A class may have the short name of its own
    /// base, as in `class Button : Button`.
    fn base_in_source(&self, class: &Name, ty: &Type) -> Parsed<Name> {
        let mut others = self.catalog.namesakes_inside(ty.core(), class);
        others.retain(|&id| Some(id) != class.definition);
        let resolved = self
            .catalog
            .resolve_among(ty, Context::Inside(class), &others)?;
        Ok(resolved.core().clone())
    }
}
