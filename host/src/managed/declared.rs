//! Gives the host's classes the bases and the members that `delegates.toml` declares.

use il2cpp_delegates_abi::description::{CONSTRUCTOR, Head, Member, MemberKind, Passed, TypeName};
use il2cpp_delegates_build::__Derivation as Derivation;

use super::{behaviour, events, unity_event};
use crate::vm;
use crate::vm::builtin::NewMethod;
use crate::vm::class::{Cls, Field, Type};
use crate::vm::method::{Method, STATIC, VIRTUAL};
use crate::vm::registry::{known, named};

/// A member's description, with its names looked up.
pub struct Declared<'a> {
    pub head: Head<'a>,
    pub owner: Cls,
    result: Type,
    parameters: Vec<Type>,
}

/// Defines the bases, and then the members. What a class has already stays as it is.
///
/// # Panics
///
/// Panics if a description is malformed, or if there is no room for a field or an event.
pub fn define(derivations: &[Derivation], members: &[&str]) {
    let _lock = vm::lock();
    let mut members: Vec<_> = members.iter().copied().map(Declared::parse).collect();
    derivations.iter().for_each(derive);
    // A member that a subclass repeats shares the storage of its base class's. An event comes before
    // its field, and a backing field before its property.
    members.sort_by_cached_key(|it| {
        let kind = it.head.kind;
        let depth = it.owner.supertypes().len();
        (depth, kind == MemberKind::Method, kind == MemberKind::Field)
    });
    members.iter().for_each(Declared::define);
}

fn derive(derivation: &Derivation) {
    let class = named(&derivation.class);
    let special = [
        known!("System.Array"),
        known!("System.Delegate"),
        known!("System.ValueType"),
    ];
    let can_gain = |base: &Cls| {
        if base.is_assignable_from(class) || class.is_assignable_from(base) {
            return false;
        }
        if let Some(small) = class.with_smaller_objects(base.declared_end()) {
            let (small, base) = (&small.full_name, &base.full_name);
            panic!("`{small}` cannot derive from `{base}`, because it has objects already");
        }
        !special.iter().any(|it| it.is_assignable_from(base))
    };
    let parent = derivation.parent.as_deref().map(named);
    let can_move = |parent: &Cls| {
        let shape = class.shape();
        shape.is_open
            && shape
                .parent
                .is_some_and(|old| old.is_assignable_from(parent))
    };
    if let Some(parent) = parent.filter(can_move).filter(can_gain) {
        class.edit(|shape| shape.parent = Some(parent));
    }
    // Without a dump, a `base` that is an interface counts as the parent. A built-in class keeps its own.
    let interfaces = derivation.interfaces.iter().map(|it| named(it));
    for interface in interfaces.chain(parent).filter(can_gain) {
        class.edit(|shape| shape.interfaces.push(interface));
    }
}

impl<'a> Declared<'a> {
    pub fn parse(text: &'a str) -> Self {
        let member = Member::parse(text)
            .unwrap_or_else(|error| panic!("in the description `{text}`, {error}"));
        let ty = |it: Passed<TypeName<'_>>| Type::new(named(it.ty.as_str()), it.by_reference);
        Self {
            head: member.head,
            owner: named(member.owner.name().as_str()),
            result: ty(member.signature.result()),
            parameters: member.signature.parameters().map(ty).collect(),
        }
    }

    /// Finds the declared method in `class` itself.
    pub fn method_in(&self, class: Cls) -> Option<Method> {
        class.shape().methods.iter().copied().find(|method| {
            method.name().to_bytes() == self.head.name.as_bytes()
                && method.is_static() == self.head.is_static
                && method.return_type() == self.result
                && method.parameters().eq(self.parameters.iter().copied())
        })
    }

    /// Finds the field that holds the value of this field or event.
    pub fn field(&self) -> Option<&'static Field> {
        self.find_field(self.head.field.unwrap_or(self.head.name))
    }

    fn find_field(&self, name: &str) -> Option<&'static Field> {
        let mut classes = self.owner.supertypes().into_iter();
        classes.find_map(|class| class.find_field(name.as_bytes()))
    }

    fn define(&self) {
        let Head { kind, name, .. } = self.head;
        let class = self.result.class();
        match kind {
            MemberKind::Method => self.define_method(),
            _ if self.field().is_some() => {}
            MemberKind::Field => drop(self.add_field(class, name)),
            MemberKind::Event => {
                let adder = format!("add_{name}");
                if self.owner.find_method(adder.as_bytes(), Some(1)).is_none() {
                    events::add_accessors(
                        self.add_field(class, self.head.field.unwrap_or(name)),
                        name,
                    );
                }
            }
            MemberKind::UnityEvent => {
                let event = unity_event::class_for(class).expect("its listeners are UnityActions");
                unity_event::add_getter(self.add_field(event, name), name);
            }
        }
    }

    fn add_field(&self, class: Cls, name: &str) -> &'static Field {
        let added = self.owner.declare_field(class, name, self.head.is_static);
        added.unwrap_or_else(|reason| {
            panic!(
                "`{}` has no room for `{name}`, because {reason}\n\
                 help: declare every file before making objects",
                self.owner.full_name
            )
        })
    }

    fn define_method(&self) {
        if self.method_in(self.owner).is_some() {
            return;
        }
        let flags = match self.head {
            Head {
                is_static: true, ..
            } => STATIC,
            Head {
                name: CONSTRUCTOR, ..
            } => 0,
            _ => VIRTUAL,
        };
        let name = self.head.name;
        self.owner.add_method(NewMethod {
            flags,
            field: self.backing_field(),
            ..NewMethod::shared(self.result, name, &self.parameters, behaviour::invoke)
        });
    }

    /// If this is an accessor of a property without indices, returns the field for its value. There
    /// is none if the property is built into the host, or if its class has no room.
    fn backing_field(&self) -> Option<&'static Field> {
        let (verb, property) = self.head.name.split_once('_')?;
        let class = match (verb, &self.parameters[..]) {
            ("get", []) if !self.result.is_void() => self.result.class(),
            ("set", [value]) if self.result.is_void() && !value.is_by_reference() => value.class(),
            _ => return None,
        };
        let mut inherited = self.owner.lineage().filter_map(|it| self.method_in(it));
        if inherited.any(|it| !behaviour::is_declared(it)) {
            return None;
        }
        let name = format!("<{property}>k__BackingField");
        let is_static = self.head.is_static;
        let existing = self.owner.find_field(name.as_bytes());
        let existing = existing.filter(|it| it.class == class && it.is_static == is_static);
        existing.or_else(|| self.owner.declare_field(class, &name, is_static).ok())
    }
}
