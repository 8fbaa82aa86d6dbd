//! Checks the fields of a struct, and defines the structs that those fields hold.

use super::Checker;
use super::drafts::{Progress, Verdict};
use super::items::{not_void, too_deep, too_many_types};
use super::layout::{Member, Plan};
use crate::catalog::Context;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::model::{FIXED_ELEMENT, ItemTable, Kind, Ty};
use crate::syntax::{self, Name, Parsed, Type};

impl Checker<'_> {
    /// Checks a struct that is nested `depth` levels deep in the struct that a declaration names.
    pub(super) fn structure(
        &mut self,
        name: &Name,
        fields: &[syntax::Field],
        size: Option<usize>,
        pack: Option<usize>,
        context: Context<'_>,
        depth: usize,
    ) -> Parsed<Verdict> {
        self.structs_left = self
            .structs_left
            .checked_sub(1)
            .ok_or_else(|| too_many_types(name.span))?;
        if depth > limits::STRUCT_NESTING {
            return Err(too_deep(name));
        }
        if fields.len() > limits::FIELDS {
            let message = format!("a struct may have at most {} fields", limits::FIELDS);
            return Err(Problem::new(name.span, message));
        }
        // The author gets an error for every bad field that they wrote. For a struct from a source
        // of types, the first bad field is reason enough to make the struct opaque.
        let by_hand = matches!(context, Context::File);
        let mut members = Vec::new();
        for field in fields {
            match self.member(name, field, context, depth) {
                Ok(member) => members.push(member),
                Err(problem) if by_hand => self.problems.push(problem),
                Err(problem) => return Err(problem),
            }
        }
        let mut types = members.iter().map(|member| &member.ty);
        if members.len() < fields.len() || types.clone().any(|ty| self.drafts.has_failed(ty)) {
            return Ok(Verdict::Failed);
        }
        if let Some((inner, reason)) = types.find_map(|ty| self.drafts.opaque(ty)) {
            let message = format!("`{}` holds `{}`", name.csharp(), inner.name.csharp());
            return Ok(Verdict::Opaque(Problem::unplaced(message).because(reason)));
        }
        let plan = Plan {
            name,
            members,
            size,
            pack,
            by_hand,
        };
        Ok(Verdict::Known(Kind::Struct(plan.arrange()?)))
    }

    /// Checks the type of one field of `owner`.
    fn member(
        &mut self,
        owner: &Name,
        field: &syntax::Field,
        context: Context<'_>,
        depth: usize,
    ) -> Parsed<Member> {
        let written = self.catalog.resolve(&field.ty, context)?;
        self.catalog.expansion.add(field.name.len());
        let ty = not_void(self.lower(&written)?, written.span(), "a field")?;
        if let Some(id) = ty.inline_item() {
            self.define(id, depth + 1);
            if matches!(self.drafts[id].progress, Progress::Started) {
                let message = format!("`{}` contains itself", self.drafts[id].name.csharp());
                let route = format!("through the field `{}` of `{}`", field.name, owner.csharp());
                return Err(Problem::new(written.span(), message)
                    .note(route)
                    .help("only a class, an array or a pointer can lead back to a struct"));
            }
        }
        let member = Member {
            name: field.name.clone(),
            written,
            layout: self.drafts.layout(&ty),
            ty,
            given_offset: field.offset,
            span: match context {
                Context::File => field.span,
                Context::Inside(_) => owner.span,
            },
        };
        match field.fixed {
            Some(length) => self.fixed_buffer(owner, member, length, field.span),
            None => Ok(member),
        }
    }

    /// Defines the struct that the C# compiler makes for `fixed T name[length]`, and returns a field
    /// of that struct's type. `declared` is the field as if it were a single `T`.
    fn fixed_buffer(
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
            ty,
            given_offset: declared.given_offset,
            span: declared.span,
        })
    }
}
