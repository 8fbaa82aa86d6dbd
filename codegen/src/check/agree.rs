//! Compares the signatures and types that the author wrote with the catalog's definitions.

use toml_edit::Key;

use super::checker::Checker;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::model::{Field, Kind, type_entry};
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
    pub(super) fn can_mean(&self, known: &Type, written: &Type, owner: &Name) -> bool {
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

    /// Returns whether a parameter or result that the catalog has as `known` may be declared as
    /// `written`.
    fn can_pass(&mut self, known: &Type, written: &Type, owner: &Name, by_value: bool) -> bool {
        if self.can_mean(known, written, owner) {
            return true;
        }
        let known = self.catalog.resolve(known, Context::Inside(owner));
        let (Ok(known), Ok(written)) = (known.and_then(|it| self.lower(&it)), self.lower(written))
        else {
            return false;
        };
        self.define_new_items();
        self.drafts.is_passed_alike(&known, &written, by_value)
    }

    /// Checks the signature that the author wrote against the one that the catalog has.
    pub(super) fn agree_on_signature(
        &mut self,
        name: &Name,
        written: &Signature,
        known: &Signature,
    ) -> Parsed<()> {
        let by_value = |mode| mode == Mode::Value;
        let mut parameters = written.parameters.iter().zip(&known.parameters);
        let differing = parameters.find(|(a, b)| {
            by_value(a.mode) != by_value(b.mode)
                || !self.can_pass(&b.ty, &a.ty, name, by_value(a.mode))
        });
        let span = match differing {
            _ if !self.can_pass(&known.result, &written.result, name, true) => {
                written.result.span()
            }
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

    /// Returns the first difference between a type that the author declared and the game's `shape`,
    /// as the end of a sentence whose subject is the source of that shape.
    pub(super) fn difference(&self, name: &Name, kind: &Kind, shape: &Shape) -> Option<String> {
        match (kind, shape) {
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
        }
    }

    /// Returns the error for a declared type with this `difference`. It offers `game` as an entry, if
    /// the game's type could be laid out.
    pub(super) fn differs(&self, name: &Name, difference: &str, game: Option<&Kind>) -> Problem {
        let message = format!("`{}` differs from the game's", name.csharp());
        let source = self.catalog.game_title();
        let problem = Problem::new(name.span, message)
            .note(format!("{} {difference}", self.catalog.cite(name)))
            .help(format!("correct the entry, or remove it to use {source}'s"));
        let Some(game) = game else {
            return problem;
        };
        let spelling = Spelling::Manifest(&|path| self.catalog.is_mistakable(path));
        let key = Key::new(name.spell(spelling));
        problem.help(format!(
            "this entry agrees with {source}: {key} = {}",
            type_entry(game, spelling)
        ))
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
