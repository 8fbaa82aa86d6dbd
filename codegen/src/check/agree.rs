//! Compares the signatures and types that the author wrote with the catalog's definitions.

use super::checker::Checker;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::model::{Field, Kind};
use crate::names;
use crate::syntax::{
    self, Constant, Mode, Name, Parsed, Shape, Signature, Spelling, Type, ends_with_segments,
};

impl Checker<'_> {
    /// Returns whether the unresolved type `known`, from the catalog's definition of `owner`, can
    /// mean the resolved type `written`.
    ///
    /// A definition may use a short name that fits several types. The author is trusted to know
    /// which of them is meant.
    fn can_mean(&self, known: &Type, written: &Type, owner: &Name) -> bool {
        if let Type::Named(name) = known
            && let Some(argument) = self.catalog.type_argument(name, Context::Inside(owner))
        {
            return argument.canonical() == written.canonical();
        }
        match (known, written) {
            (Type::Named(known), Type::Named(written)) => {
                let mut arguments = known.arguments.iter().zip(&written.arguments);
                ends_with_segments(&written.path, &known.path)
                    && known.arguments.len() == written.arguments.len()
                    && arguments.all(|(known, written)| self.can_mean(known, written, owner))
            }
            (Type::Array(known, a), Type::Array(written, b)) => {
                a == b && self.can_mean(known, written, owner)
            }
            (Type::Pointer(known), Type::Pointer(written)) => self.can_mean(known, written, owner),
            (Type::Optional(known), Type::Named(Name { arguments, .. })) => {
                matches!(&arguments[..], [value] if self.can_mean(known, value, owner))
            }
            _ => false,
        }
    }

    /// Checks the signature that the author wrote against the one that the catalog has.
    pub(super) fn agree_on_signature(
        &self,
        name: &Name,
        written: &Signature,
        known: &Signature,
    ) -> Parsed<()> {
        let by_value = |mode| mode == Mode::Value;
        let mut parameters = written.parameters.iter().zip(&known.parameters);
        let differing = parameters.find(|(a, b)| {
            by_value(a.mode) != by_value(b.mode) || !self.can_mean(&b.ty, &a.ty, name)
        });
        let span = match differing {
            _ if !self.can_mean(&known.result, &written.result, name) => written.result.span(),
            _ if written.parameters.len() != known.parameters.len() => written.span,
            Some((parameter, _)) => parameter.ty.span(),
            None => return Ok(()),
        };
        Err(Problem::new(
            span,
            format!("this is not the signature of `{}`", name.csharp()),
        )
        .note(format!(
            "{} has `{}`",
            self.catalog.cite(name),
            known.spell(Spelling::CSharp)
        ))
        .help("correct the signature, or leave it out"))
    }

    /// Checks a type that the author declared against the game's definition, if there is one and it
    /// can be read.
    pub(super) fn agree_with_game(&self, name: &Name, kind: &Kind) -> Parsed<()> {
        let definition = self
            .catalog
            .definition(name)
            .filter(|found| found.is_from_game());
        let Some(Ok(shape)) = definition.and_then(|_| self.catalog.shape(name)) else {
            return Ok(());
        };
        let difference = match (kind, &shape) {
            (Kind::Opaque, Shape::Struct { .. }) => None,
            (Kind::Class, Shape::Class | Shape::Delegate(_)) => None,
            (Kind::Struct(written), Shape::Struct { fields, size, .. }) => {
                let other_size = size.filter(|&size| size != written.layout.size);
                self.field_difference(name, &written.fields, fields)
                    .or_else(|| other_size.map(|size| format!("gives it {size} bytes")))
            }
            (
                Kind::Enum {
                    underlying,
                    constants,
                },
                Shape::Enum {
                    underlying: known,
                    constants: all,
                },
            ) => {
                if ends_with_segments(underlying.path, &known.core().path) {
                    constants
                        .iter()
                        .find_map(|constant| constant_difference(constant, all))
                } else {
                    Some(format!("bases it on `{}`", known.csharp()))
                }
            }
            (_, Shape::Enum { .. }) => Some("has it as an enum".to_owned()),
            (_, Shape::Struct { .. } | Shape::Opaque) => Some("has it as a struct".to_owned()),
            (_, Shape::Class | Shape::Delegate(_)) => Some("has it as a class".to_owned()),
        };
        let Some(difference) = difference else {
            return Ok(());
        };
        let message = format!("`{}` differs from the game's", name.csharp());
        let source = self.catalog.game_title();
        Err(Problem::new(name.span, message)
            .note(format!("{} {difference}", self.catalog.cite(name)))
            .help(format!("correct the entry, or remove it to use {source}'s")))
    }

    /// Describes the first difference between two lists of fields, as the end of a sentence whose
    /// subject is the source of `known`.
    fn field_difference(
        &self,
        owner: &Name,
        written: &[Field],
        known: &[syntax::Field],
    ) -> Option<String> {
        let show = |ty: &Type, name: &str| format!("`{} {name}`", ty.csharp());
        for (written, known) in written.iter().zip(known) {
            let same_name = names::member(&written.name) == names::member(&known.name);
            if !same_name || !self.can_mean(&known.ty, &written.written, owner) {
                let known = show(&known.ty, &known.name);
                let written = show(&written.written, &written.name);
                return Some(format!("has {known} where this has {written}"));
            }
            if let Some(offset) = known.offset.filter(|&offset| offset != written.offset) {
                return Some(format!(
                    "has `{}` at offset {offset}, not {}",
                    known.name, written.offset
                ));
            }
        }
        match (known.get(written.len()), written.get(known.len())) {
            (Some(missing), _) => {
                Some(format!("goes on with {}", show(&missing.ty, &missing.name)))
            }
            (_, Some(extra)) => Some(format!("has no field `{}`", extra.name)),
            (None, None) => None,
        }
    }
}

fn constant_difference(written: &Constant, known: &[Constant]) -> Option<String> {
    match known.iter().find(|known| known.name == written.name) {
        Some(known) if known.value == written.value => None,
        Some(known) => Some(format!("has `{} = {}`", known.name, known.value)),
        None => Some(format!("has no constant `{}`", written.name)),
    }
}
