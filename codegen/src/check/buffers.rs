//! Checks a `fixed` buffer.

use super::checker::Checker;
use super::drafts::{Progress, Verdict};
use super::layout::{Member, Plan};
use crate::diagnostics::{Problem, Span};
use crate::model::{FIXED_ELEMENT, ItemTable, Kind, Ty};
use crate::syntax::{Name, Parsed, Type};

impl Checker<'_> {
    /// Defines the struct that the C# compiler makes for `fixed T name[length]`, and returns a
    /// field of that struct's type. `declared` is the field as if it were a single `T`.
    pub(super) fn fixed_buffer(
        &mut self,
        owner: &Name,
        declared: Member,
        length: usize,
        span: Span,
    ) -> Parsed<Member> {
        if length == 0 || !matches!(declared.ty, Ty::Primitive(_)) {
            let message = "a `fixed` buffer holds one or more numbers";
            return Err(Problem::new(span, message));
        }
        let buffer = Name {
            path: format!("{}.<{}>e__FixedBuffer", owner.path, declared.name),
            definition: None,
            span,
            ..owner.clone()
        };
        let written = Type::Named(buffer.clone());
        self.catalog.expansion.add_type(&written);
        let element = Member {
            name: FIXED_ELEMENT.to_owned(),
            given_offset: None,
            ..declared
        };
        let plan = Plan {
            name: &buffer,
            size: Some(element.layout.size.saturating_mul(length)),
            members: vec![element],
            pack: None,
            by_hand: true,
        };
        let verdict = Verdict::Known(Kind::Struct(plan.arrange()?));
        let id = self.intern(&buffer);
        self.drafts
            .advance(id, Progress::Done { verdict, levels: 1 });
        let ty = Ty::Item(id);
        Ok(Member {
            name: declared.name,
            written,
            layout: self.drafts.layout(&ty),
            size_in_doubt: false,
            ty,
            given_offset: declared.given_offset,
            span: declared.span,
        })
    }
}
