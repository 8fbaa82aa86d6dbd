//! Defines an item: finds its shape, checks that shape, and records the verdict.
//!
//! Defining is recursive, because a struct can be laid out only after the structs that it holds.

use super::checker::Checker;
use super::drafts::{Progress, Verdict};
use super::layout::{Member, Plan};
use super::lower::not_void;
use super::offsets;
use crate::catalog::Context;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::manifest::Listed;
use crate::model::{ItemId, ItemTable, Kind, Ty};
use crate::syntax::{self, Name, Parsed, Shape};

pub(super) fn too_many_types(span: Span) -> Problem {
    let limit = limits::REACHED_TYPES;
    Problem::new(
        span,
        format!("this reaches more structs and enums than the limit of {limit}"),
    )
    .help("declare a struct that is not passed by value as `{ opaque = true }`")
}

fn too_deep(name: &Name) -> Problem {
    let limit = limits::STRUCT_NESTING;
    Problem::new(
        name.span,
        format!(
            "structs nest deeper than the limit of {limit} at `{}`",
            name.path
        ),
    )
}

impl Checker<'_> {
    /// Defines every item that is waiting, including those that are first met on the way.
    pub(super) fn define_new_items(&mut self) {
        self.structs_left = limits::REACHED_TYPES;
        while self.next_to_define < self.drafts.len() {
            self.define(self.next_to_define, 0);
            self.next_to_define += 1;
        }
    }

    /// Defines an item, unless that has already begun. `depth` is the number of structs that are
    /// being defined and that hold this item by value.
    fn define(&mut self, id: ItemId, depth: usize) {
        if !matches!(self.drafts[id].progress, Progress::Waiting) {
            return;
        }
        self.drafts.advance(id, Progress::Started);
        let draft = &self.drafts[id];
        let entry = self.listed.get(&draft.canonical).copied();
        // An error about a listed type points at its entry rather than at its first use.
        let name = Name {
            span: entry.map_or(draft.name.span, |entry| entry.name.span),
            ..draft.name.clone()
        };

        let verdict = match entry {
            Some(Listed { broken: true, .. }) => Ok(Verdict::Failed),
            Some(Listed {
                shape: Some(shape), ..
            }) => self.declared(&name, shape, depth),
            _ => self.looked_up(&name, entry, depth),
        };
        let levels = match &verdict {
            Ok(Verdict::Known(Kind::Struct(structure))) => {
                let inner = structure.fields.iter().map(|it| self.drafts.levels(&it.ty));
                1 + inner.max().unwrap_or(0)
            }
            _ => 0,
        };
        let verdict = verdict.and_then(|verdict| {
            if levels > limits::STRUCT_NESTING {
                return Err(too_deep(&name));
            }
            if entry.is_some_and(|entry| entry.rust.is_some()) {
                check_replaceable(&name, &verdict)?;
            }
            Ok(verdict)
        });
        let verdict = self.keep(verdict).unwrap_or(Verdict::Failed);
        self.drafts.advance(id, Progress::Done { verdict, levels });
    }

    /// Checks a type whose shape the author wrote.
    fn declared(&mut self, name: &Name, shape: &Shape, depth: usize) -> Parsed<Verdict> {
        let verdict = self.check_shape(name, shape, Context::File, depth)?;
        let definition = self.catalog.definition(name);
        let from_game = definition.filter(|found| found.is_from_game());
        let known = from_game.and_then(|_| self.catalog.shape(name)?.ok());
        let Some((kind, known)) = verdict.kind().zip(known) else {
            return Ok(verdict);
        };
        let Some(difference) = self.difference(name, kind, &known) else {
            return Ok(verdict);
        };
        let game = self.known_kind(name, &known, depth);
        if let (Kind::Struct(ours), Some(Kind::Struct(game))) = (kind, &game)
            && let Some(fitted) = self.drafts.fit_struct(ours, game)
        {
            return Ok(Verdict::Known(Kind::Struct(fitted)));
        }
        Err(self.differs(name, &difference, game.as_ref()))
    }

    /// Lays out the game's shape for a type that the author has declared too, and reports nothing if
    /// that fails.
    fn known_kind(&mut self, name: &Name, shape: &Shape, depth: usize) -> Option<Kind> {
        // A `fixed` buffer defines a struct that is named after its field, and would replace the
        // struct of the author's buffer.
        if let Shape::Struct { fields, .. } = shape
            && fields.iter().any(|field| field.fixed.is_some())
        {
            return None;
        }
        match self.check_shape(name, shape, Context::Inside(name), depth) {
            Ok(Verdict::Known(kind)) => Some(kind),
            _ => None,
        }
    }

    /// Checks a type whose shape the author did not write. The shape comes from the catalog, and a
    /// type that the catalog does not know is a class.
    fn looked_up(&mut self, name: &Name, entry: Option<&Listed>, depth: usize) -> Parsed<Verdict> {
        let definition = self.catalog.definition(name);
        if !definition.is_some_and(|found| found.is_value_type) {
            let is_known = definition.is_some_and(|found| !found.is_from_author());
            if entry.is_some_and(|entry| {
                !is_known && entry.name.assembly.is_none() && entry.class.is_none()
            }) {
                return Err(Problem::new(
                    name.span,
                    format!("this does not say what `{}` is", name.csharp()),
                )
                .help("add `struct = [..]`, `enum = \"int\"`, `class = true` or `opaque = true`"));
            }
            return Ok(Verdict::Known(Kind::Class));
        }
        let Some(shape) = self.catalog.shape(name) else {
            let message = format!(
                "`[types]` lists `{}` only with other type arguments",
                name.path
            );
            let help = format!("list `{}` too", name.csharp());
            return Ok(Verdict::Opaque(Problem::unplaced(message).help(help)));
        };
        let context = Context::Inside(name);
        match shape.and_then(|shape| self.check_shape(name, &shape, context, depth)) {
            // A struct that cannot be laid out can still be passed by reference, so it becomes
            // opaque. Exceeding the limit on structs stays an error.
            Err(reason) if self.structs_left > 0 => Ok(Verdict::Opaque(reason)),
            verdict => verdict,
        }
    }

    fn check_shape(
        &mut self,
        name: &Name,
        shape: &Shape,
        context: Context<'_>,
        depth: usize,
    ) -> Parsed<Verdict> {
        match shape {
            Shape::Class | Shape::Delegate(_) => Ok(Verdict::Known(Kind::Class)),
            Shape::Opaque => Ok(Verdict::Opaque(
                Problem::unplaced(format!("`{}` is declared opaque", name.csharp()))
                    .help("give its fields with `struct = [..]`, or take them from a `dump`"),
            )),
            Shape::Enum {
                underlying,
                constants,
            } => self
                .enumeration(underlying, constants, context)
                .map(Verdict::Known),
            Shape::Struct { fields, size, pack } => {
                self.structure(name, fields, *size, *pack, context, depth)
            }
        }
    }

    /// Checks a struct that is nested `depth` levels deep in the struct that a declaration names.
    fn structure(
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
        // The author gets an error for every bad field that they wrote. A struct from a source of
        // types becomes opaque at its first bad field, so its other fields are not checked.
        let by_hand = matches!(context, Context::File);
        let allowed = if by_hand {
            vec![Vec::new(); fields.len()]
        } else {
            self.allowed_namesakes(name, fields, depth)
        };
        let mut members = Vec::new();
        for (field, allowed) in fields.iter().zip(&allowed) {
            match self.member(name, field, context, allowed, depth) {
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
        if !by_hand {
            offsets::check_against_types(&plan)?;
        }
        Ok(Verdict::Known(Kind::Struct(plan.arrange()?)))
    }

    /// Checks the type of one field of `owner`. If the type has ambiguous names, `allowed` holds the
    /// definitions that they can mean.
    pub(super) fn member(
        &mut self,
        owner: &Name,
        field: &syntax::Field,
        context: Context<'_>,
        allowed: &[usize],
        depth: usize,
    ) -> Parsed<Member> {
        let written = self.catalog.resolve_among(&field.ty, context, allowed)?;
        self.catalog.expansion.add(field.name.len());
        let ty = not_void(self.lower(&written)?, written.span(), "a field")?;
        if let Some(id) = ty.inline_item() {
            self.define(id, depth + 1);
            if matches!(self.drafts[id].progress, Progress::Started) {
                self.met_a_circle = true;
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
            size_in_doubt: !allowed.is_empty() || self.may_hide_a_size(&ty),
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

    /// Returns whether a value of `ty` holds a struct whose size neither the author nor the source
    /// has stated.
    fn may_hide_a_size(&self, ty: &Ty) -> bool {
        ty.inline_item().is_some_and(|id| {
            let entry = self.listed.get(&self.drafts[id].canonical);
            let is_declared = entry.is_some_and(|entry| entry.shape.is_some());
            !is_declared && matches!(self.drafts.kind(id), Some(Kind::Struct(_)))
        })
    }
}

/// Checks that a Rust type which the author supplies can replace the generated type.
fn check_replaceable(name: &Name, verdict: &Verdict) -> Parsed<()> {
    let reason = match verdict.kind() {
        Some(Kind::Class) => "it is a class",
        Some(Kind::Opaque) => "its layout is not known",
        Some(Kind::Struct(found)) if found.layout.holds.references => {
            "it holds references, which need a lifetime"
        }
        Some(Kind::Struct(found)) if found.layout.holds.nullables => {
            "it holds a `Nullable`, whose layout varies"
        }
        Some(Kind::Struct(_) | Kind::Enum { .. }) | None => return Ok(()),
    };
    let message = format!("`rust` cannot replace `{}`: {reason}", name.csharp());
    Err(Problem::new(name.span, message))
}
