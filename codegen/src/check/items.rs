//! Lowering: from resolved names to the model's types, and the definition of each.

use super::Checker;
use crate::catalog::Context;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::manifest::Listed;
use crate::model::{Field, Item, ItemId, Kind, Ty};
use crate::primitive::{self, Primitive};
use crate::syntax::{Constant, Name, Parsed, Shape, Type};

#[derive(Clone, Copy)]
pub(super) enum Progress {
    Waiting,
    Started,
    /// With the levels of structs that it holds, itself included.
    Done(usize),
}

pub(super) fn not_void(ty: Ty, span: Span, role: &str) -> Parsed<Ty> {
    if ty == Ty::Void {
        Err(Problem::new(span, format!("{role} cannot be `void`")))
    } else {
        Ok(ty)
    }
}

pub(super) fn too_many_types(span: Span) -> Problem {
    let limit = limits::REACHED_TYPES;
    Problem::new(
        span,
        format!("this reaches more structs and enums than the limit of {limit}"),
    )
    .help("declare a struct that is not passed by value as `{ opaque = true }`")
}

pub(super) fn too_deep(name: &Name) -> Problem {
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
    /// The model's type for a resolved one. A new item waits for [`Self::define_new_items`].
    pub(super) fn lower(&mut self, ty: &Type) -> Parsed<Ty> {
        let name = match ty {
            Type::Named(name) => name,
            Type::Pointer(target) => return Ok(Ty::Pointer(Box::new(self.lower(target)?))),
            Type::Array(element, rank) => {
                let element = not_void(self.lower(element)?, ty.span(), "an array's element")?;
                return Ok(Ty::Array(Box::new(element), *rank));
            }
            Type::Optional(_) => unreachable!("resolving replaces `?`"),
        };
        if let (Some(primitive), []) = (Primitive::named(&name.path), &name.arguments[..]) {
            return Ok(Ty::Primitive(primitive));
        }
        Ok(match (name.path.as_str(), &name.arguments[..]) {
            (primitive::VOID, []) => Ty::Void,
            (primitive::OBJECT, []) => Ty::Object,
            (primitive::STRING, []) => Ty::String,
            (primitive::NULLABLE, [value]) => Ty::Nullable(Box::new(self.nullable_value(value)?)),

            (path, _) if primitive::is_intrinsic(path) => {
                let problem = Problem::new(
                    name.span,
                    format!("`{}` has the wrong type arguments", name.csharp()),
                );
                return Err(self.catalog.suggest(problem, name, |_| true));
            }
            _ => Ty::Item(self.intern(name)),
        })
    }

    fn nullable_value(&mut self, value: &Type) -> Parsed<Ty> {
        let is_value_type = self
            .catalog
            .definition(value.core())
            .is_some_and(|found| found.is_value_type);
        match self.lower(value)? {
            lowered @ (Ty::Primitive(_) | Ty::Item(_)) if is_value_type => Ok(lowered),
            _ => Err(Problem::new(
                value.span(),
                format!("a `Nullable` cannot hold `{}`", value.csharp()),
            )
            .note(
                "it holds a number, or a struct or enum that is built in or listed under `[types]`",
            )),
        }
    }

    pub(super) fn intern(&mut self, name: &Name) -> ItemId {
        *self
            .ids
            .entry(name.canonical())
            .or_insert_with_key(|canonical| {
                let rust = self
                    .listed
                    .get(canonical)
                    .and_then(|entry| entry.rust.clone());
                let item = Item {
                    name: name.clone(),
                    canonical: canonical.clone(),
                    kind: Kind::Invalid,
                    rust,
                };
                self.model.items.push(item);
                self.progress.push(Progress::Waiting);
                self.model.items.len() - 1
            })
    }

    pub(super) fn define_new_items(&mut self) {
        self.budget = limits::REACHED_TYPES;
        while self.defined < self.model.items.len() {
            self.define(self.defined, 0);
            self.defined += 1;
        }
    }

    /// Defines an item that is `depth` structs deep in the one that was asked for.
    pub(super) fn define(&mut self, id: ItemId, depth: usize) {
        if !matches!(self.progress[id], Progress::Waiting) {
            return;
        }
        self.progress[id] = Progress::Started;
        let item = &self.model.items[id];
        let entry = self.listed.get(&item.canonical).copied();
        let name = Name {
            span: entry.map_or(item.name.span, |entry| entry.name.span),
            ..item.name.clone()
        };

        let kind = match entry {
            Some(Listed { broken: true, .. }) => Ok(Kind::Invalid),
            Some(Listed {
                shape: Some(shape), ..
            }) => self.declared(&name, shape, depth),
            _ => self.looked_up(&name, entry, depth),
        };
        let levels = |field: &Field| match field.ty.inline_item().map(|id| self.progress[id]) {
            Some(Progress::Done(levels)) => levels,
            _ => 0,
        };
        let levels = match &kind {
            Ok(Kind::Struct(structure)) => {
                1 + structure.fields.iter().map(levels).max().unwrap_or(0)
            }
            _ => 0,
        };
        let kind = kind.and_then(|kind| match entry.and_then(|entry| entry.rust.as_ref()) {
            _ if levels > limits::STRUCT_NESTING => Err(too_deep(&name)),
            Some(_) => self.replaceable(&name, kind),
            None => Ok(kind),
        });
        self.model.items[id].kind = self.keep(kind).unwrap_or(Kind::Invalid);
        self.progress[id] = Progress::Done(levels);
    }

    /// A type whose shape the author wrote.
    fn declared(&mut self, name: &Name, shape: &Shape, depth: usize) -> Parsed<Kind> {
        let kind = self.kind(name, shape, Context::File, depth)?;
        self.agree_with_game(name, &kind)?;
        Ok(kind)
    }

    /// A type whose shape, if any, is built in or in the dump.
    fn looked_up(&mut self, name: &Name, entry: Option<&Listed>, depth: usize) -> Parsed<Kind> {
        let definition = self.catalog.definition(name);
        if !definition.is_some_and(|found| found.is_value_type) {
            let is_known = definition.is_some_and(|found| !found.is_from_author());
            if entry.is_some_and(|entry| !is_known && entry.name.assembly.is_none()) {
                return Err(Problem::new(
                    name.span,
                    format!("this does not say what `{}` is", name.csharp()),
                )
                .help("add `struct = [..]`, `enum = \"int\"`, `class = true` or `opaque = true`"));
            }
            return Ok(Kind::Class);
        }
        // What cannot be laid out can still be passed by reference.
        let Some(shape) = self.catalog.shape(name) else {
            let message = format!(
                "`[types]` lists `{}` only with other type arguments",
                name.path
            );
            return Ok(Kind::Opaque(
                Problem::unplaced(message).help(format!("list `{}` too", name.csharp())),
            ));
        };
        let kind = shape.and_then(|shape| self.kind(name, &shape, Context::Inside(name), depth));
        if self.budget == 0 {
            kind
        } else {
            Ok(kind.unwrap_or_else(Kind::Opaque))
        }
    }

    fn kind(
        &mut self,
        name: &Name,
        shape: &Shape,
        context: Context<'_>,
        depth: usize,
    ) -> Parsed<Kind> {
        match shape {
            Shape::Class | Shape::Delegate(_) => Ok(Kind::Class),
            Shape::Opaque => Ok(Kind::Opaque(
                Problem::unplaced(format!("`{}` is declared opaque", name.csharp()))
                    .help("give its fields with `struct = [..]`, or take them from a `dump`"),
            )),
            Shape::Enum {
                underlying,
                constants,
            } => self.enumeration(underlying, constants, context),
            Shape::Struct { fields, size, pack } => {
                self.structure(name, fields, *size, *pack, context, depth)
            }
        }
    }

    fn enumeration(
        &mut self,
        underlying: &Type,
        constants: &[Constant],
        context: Context<'_>,
    ) -> Parsed<Kind> {
        let resolved = self.catalog.resolve(underlying, context)?;
        let integer = match &resolved {
            Type::Named(name) => {
                Primitive::named(&name.path).and_then(|found| Some((found, found.enum_range()?)))
            }
            _ => None,
        };
        let Some((underlying, range)) = integer else {
            return Err(Problem::new(
                resolved.span(),
                format!("an enum cannot be based on `{}`", resolved.csharp()),
            )
            .help("use `byte`, `sbyte`, `short`, `ushort`, `int`, `uint`, `long` or `ulong`"));
        };
        for constant in constants {
            self.catalog.expansion.add_text(&constant.name);
        }
        let (constants, unfit): (Vec<_>, Vec<_>) = constants
            .iter()
            .cloned()
            .partition(|c| range.contains(&c.value));
        for Constant { value, span, .. } in unfit
            .into_iter()
            .filter(|_| matches!(context, Context::File))
        {
            let problem = Problem::new(
                span,
                format!("{value} does not fit in `{}`", underlying.keyword),
            );
            self.problems.push(problem.note(format!(
                "its range is {} to {}",
                range.start(),
                range.end()
            )));
        }
        Ok(Kind::Enum {
            underlying,
            constants,
        })
    }

    /// Checks that the author's own type can stand in for this one.
    fn replaceable(&self, name: &Name, kind: Kind) -> Parsed<Kind> {
        let reason = match &kind {
            Kind::Class => "it is a class",
            Kind::Opaque(_) => "its layout is not known",
            Kind::Struct(found) if found.layout.holds.references => {
                "it holds references, which need a lifetime"
            }
            Kind::Struct(found) if found.layout.holds.nullables => {
                "it holds a `Nullable`, whose layout varies"
            }
            Kind::Struct(_) | Kind::Enum { .. } | Kind::Invalid => return Ok(kind),
        };
        Err(Problem::new(
            name.span,
            format!("`rust` cannot replace `{}`: {reason}", name.csharp()),
        ))
    }
}
