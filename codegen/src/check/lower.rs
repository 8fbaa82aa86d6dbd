//! Lowers a resolved C# type to the model's [`Ty`].

use super::checker::Checker;
use crate::diagnostics::{Problem, Span};
use crate::model::{ItemId, Ty};
use crate::primitive::{self, Primitive};
use crate::syntax::{Name, Parsed, Type};

/// Refuses `void`. `role` names what the type is used as, such as "a field".
pub(super) fn not_void(ty: Ty, span: Span, role: &str) -> Parsed<Ty> {
    if ty == Ty::Void {
        Err(Problem::new(span, format!("{role} cannot be `void`")))
    } else {
        Ok(ty)
    }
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
}
