//! Lowers resolved types to the model's types, and defines the item behind each name.

use super::Checker;
use super::drafts::{Progress, Verdict};
use crate::catalog::Context;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::manifest::Listed;
use crate::model::{ItemId, Kind, Ty};
use crate::primitive::{self, Primitive};
use crate::syntax::{Constant, Name, Parsed, Shape, Type};

/// Refuses `void`. `role` names what the type is used as, such as "a field".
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
    /// Returns the model's type for a resolved type. An item that is met for the first time stays
    /// undefined until [`Self::define_new_items`] runs.
    pub(super) fn lower(&mut self, ty: &Type) -> Parsed<Ty> {
        let name = match ty {
            Type::Named(name) => name,
            Type::Pointer(pointee) => return Ok(Ty::Pointer(Box::new(self.lower(pointee)?))),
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

    /// Returns the id of the item with this resolved name. A new item is not defined yet.
    pub(super) fn intern(&mut self, name: &Name) -> ItemId {
        self.drafts
            .intern(name, |canonical| self.listed.get(canonical)?.rust.clone())
    }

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
    pub(super) fn define(&mut self, id: ItemId, depth: usize) {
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
        if let Some(kind) = verdict.kind() {
            self.agree_with_game(name, kind)?;
        }
        Ok(verdict)
    }

    /// Checks a type whose shape the author did not write. The shape comes from the catalog, and a
    /// type that the catalog does not know is a class.
    fn looked_up(&mut self, name: &Name, entry: Option<&Listed>, depth: usize) -> Parsed<Verdict> {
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

    /// Checks an enum. A constant that is out of range is left out, and is an error if the author
    /// wrote it.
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
