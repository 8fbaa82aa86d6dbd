//! Resolves a member as the author has written it.

use super::checker::Checker;
use crate::catalog::Context;
use crate::syntax::{Form, Member, Name, Parsed, Type};

const UNITY_EVENT: &str = "UnityEngine.Events.UnityEvent";
const UNITY_ACTION: &str = "UnityEngine.Events.UnityAction";

impl Checker<'_> {
    /// Resolves the types of a member of `class`, which may use that class's type parameters.
    pub(super) fn resolve_written(&self, member: &Member, class: &Name) -> Parsed<Member> {
        member.map_types(|ty| {
            self.catalog
                .resolve(&self.substitute(ty, class), Context::File)
        })
    }

    /// Replaces the type parameters of `class` in `ty` with its type arguments.
    fn substitute(&self, ty: &Type, class: &Name) -> Type {
        let inner = |ty| Box::new(self.substitute(ty, class));
        match ty {
            Type::Array(element, rank) => Type::Array(inner(element), *rank),
            Type::Pointer(pointee) => Type::Pointer(inner(pointee)),
            Type::Optional(value) => Type::Optional(inner(value)),
            Type::Named(name) => match self.catalog.type_argument(name, Context::Inside(class)) {
                Some(argument) if !name.rooted && self.catalog.names_parameters(class) => {
                    argument.clone()
                }
                _ => Type::Named(Name {
                    arguments: name.arguments.iter().map(|it| *inner(it)).collect(),
                    ..name.clone()
                }),
            },
        }
    }

    /// If the resolved `member` is a field or a property that holds a `UnityEvent`, returns the
    /// `UnityAction` type of its listeners.
    pub(super) fn unity_listener(&self, member: &Member) -> Option<Name> {
        let name = match &member.form {
            Form::Field {
                ty: Type::Named(name),
                ..
            } => name,
            Form::Property {
                ty: Type::Named(name),
                indices,
                has_getter: true,
                ..
            } if indices.is_empty() => name,
            _ => return None,
        };
        // Without a dump, the short name has no definition.
        let is_event = |it: &Name| {
            it.path == UNITY_EVENT || it.path == "UnityEvent" && it.definition.is_none()
        };
        let supertypes = self.ancestry(name, true).supertypes.into_iter();
        let mut lineage = [name.clone()]
            .into_iter()
            .chain(supertypes.map(|it| it.name));
        let event = lineage.find(is_event)?;
        let action = Type::rooted(UNITY_ACTION, event.arguments, member.span);
        let action = self.catalog.resolve(&action, Context::File).ok()?;
        Some(action.core().clone())
    }
}

/// Returns the `UnityEvent` type whose listeners have the type `action`.
pub(super) fn unity_event_of(action: &Name) -> Type {
    Type::rooted(UNITY_EVENT, action.arguments.clone(), action.span)
}
