//! Checks a type where a declaration uses it. A new kind of declaration calls these methods for the
//! types that it names.

use super::checker::Checker;
use super::define::too_many_types;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::model::{Describe, ItemTable, Ty};
use crate::syntax::{Parsed, Type};

impl Checker<'_> {
    /// Lowers a resolved type that a declaration uses, and defines every item that it reaches.
    pub(super) fn use_type(&mut self, ty: &Type) -> Option<Ty> {
        let lowered = self.lower(ty);
        let lowered = self.keep(lowered)?;
        self.define_new_items();
        self.keep(self.check_reach(&lowered, ty.span()))?;
        Some(lowered)
    }

    /// Does the same as [`Self::use_type`] for a type whose value is copied, which therefore needs
    /// a layout. `role` says how the value is used, such as "passed by value".
    pub(super) fn use_by_value(&mut self, ty: &Type, role: &str) -> Option<Ty> {
        let lowered = self.use_type(ty)?;
        let Some((draft, reason)) = self.drafts.opaque(&lowered) else {
            return Some(lowered);
        };
        let name = draft.name.csharp();
        let message = format!("`{name}` is {role}, but its layout is not known");
        let problem = Problem::new(ty.span(), message).because(reason);
        self.fail(problem)
    }

    /// Checks that the value types which `ty` reaches can be described: there are not too many, and
    /// no `Nullable` holds an opaque struct. Their descriptions count towards the expansion.
    fn check_reach(&self, ty: &Ty, span: Span) -> Parsed<()> {
        for (count, reached) in self.drafts.value_types([ty], true).enumerate() {
            if count == limits::REACHED_TYPES {
                return Err(too_many_types(span));
            }
            let length = self.drafts.described_len(reached);
            self.catalog.expansion.add(length);
            if matches!(reached, Ty::Nullable(_))
                && let Some((_, reason)) = self.drafts.opaque(reached)
            {
                let name = self.drafts.canonical(reached);
                let message = format!("`{name}` needs the layout of its value");
                return Err(Problem::new(span, message).because(reason));
            }
        }
        Ok(())
    }
}
