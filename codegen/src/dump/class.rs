//! Reads the bases and the members of a class in a dump.
//!
//! A dump lists no events, and shows a property without its indices. So both are put together from
//! their accessor methods, which are also what the game is asked for.

use std::collections::HashSet;

use super::header::Header;
use super::spelling;
use crate::diagnostics::Problem;
use crate::primitive;
use crate::syntax::{self, Form, Member, Mode, Parsed, Text, Type};
use crate::type_source::KnownMember;

impl Header<'_> {
    /// Returns the types after the colon in the header.
    pub(super) fn base_types(&self) -> Parsed<Vec<Type>> {
        syntax::type_list(Text::unplaced(&spelling::line(self.bases)))
    }

    /// Returns the members of this class.
    pub(super) fn class_members(&self) -> Parsed<Vec<KnownMember>> {
        self.check_is_whole()?;
        let mut members = Vec::new();
        let mut generated_fields = Vec::new();
        for line in self.attributed_lines().filter(|it| !it.is_property()) {
            let known = known_member(line.text);
            if line.is_compiler_generated {
                generated_fields.push(members.len());
            }
            members.push(known);
        }
        let mut made = Vec::new();
        for known in &mut members {
            if let Some(member) = known.member.as_ref().ok().and_then(owner_of_accessor) {
                known.is_part = true;
                merge(&mut made, member);
            }
        }
        // The compiler marks the field of an event, which is all that is left if both accessors were
        // stripped. Its other fields have names that C# cannot write.
        for index in generated_fields {
            if let Ok(
                field @ Member {
                    form: Form::Field { ty, .. },
                    name,
                    ..
                },
            ) = &members[index].member
                && name.chars().all(|c| c == '_' || c.is_alphanumeric())
            {
                merge(
                    &mut made,
                    Member {
                        form: Form::Event(ty.clone()),
                        ..field.clone()
                    },
                );
            }
        }
        let backing_fields: HashSet<_> = made.iter().map(backing_field).collect();
        for known in &mut members {
            known.is_part |= backing_fields.contains(&known.name);
        }
        let made = made.into_iter().map(|member| KnownMember {
            name: member.name.clone(),
            text: member.csharp(),
            is_part: false,
            member: Ok(member),
        });
        Ok(made.chain(members).collect())
    }
}

fn known_member(line: &str) -> KnownMember {
    let mut member = syntax::member(Text::unplaced(&spelling::line(line)));
    if let Ok(member) = &mut member {
        member.name = spelling::unescape(&member.name, line);
    }
    let declaration = line
        .split([';', '{'])
        .next()
        .unwrap_or(line)
        .trim_ascii_end();
    // A line that cannot be parsed still needs a name, so that a request for it gets the reason.
    let before_parameters = declaration.split('(').next().unwrap_or(declaration);
    let guessed = before_parameters.rsplit(' ').next().unwrap_or(declaration);
    KnownMember {
        name: member.as_ref().map_or(guessed, |it| &it.name).to_owned(),
        text: declaration.to_owned(),
        is_part: false,
        member: member.map_err(|cause| Problem::unplaced(cause.message)),
    }
}

/// Returns the property or the event that `method` is an accessor of, with only that accessor.
fn owner_of_accessor(method: &Member) -> Option<Member> {
    let Form::Method(signature) = &method.form else {
        return None;
    };
    let (interface, own) = method
        .name
        .split_at(method.name.rfind('.').map_or(0, |dot| dot + 1));
    let (verb, name) = own.split_once('_').filter(|(_, name)| !name.is_empty())?;
    let is_void = matches!(&signature.result, Type::Named(it) if it.path == primitive::VOID);
    let property = |ty: &Type, indices: &[_], has_getter: bool| Form::Property {
        ty: ty.clone(),
        indices: indices.to_vec(),
        has_getter,
        has_setter: !has_getter,
    };
    let form = match (verb, is_void, &signature.parameters[..]) {
        ("get", false, indices) => property(&signature.result, indices, true),
        ("set", true, [indices @ .., value]) if value.mode == Mode::Value => {
            property(&value.ty, indices, false)
        }
        // An explicit implementation of an event is reached through its interface.
        ("add" | "remove", true, [value]) if interface.is_empty() => Form::Event(value.ty.clone()),
        _ => return None,
    };
    Some(Member {
        name: format!("{interface}{name}"),
        form,
        ..method.clone()
    })
}

/// Adds a property or an event to `made`, or its accessor to the one that is there already.
fn merge(made: &mut Vec<Member>, new: Member) {
    let types = |member: &Member| Vec::from_iter(member.types().iter().map(|it| it.1.csharp()));
    let is_same = |old: &&mut Member| {
        old.name == new.name && old.is_static == new.is_static && types(old) == types(&new)
    };
    match (
        made.iter_mut().find(is_same).map(|old| &mut old.form),
        &new.form,
    ) {
        (
            Some(Form::Property {
                has_getter,
                has_setter,
                ..
            }),
            Form::Property {
                has_getter: gets,
                has_setter: sets,
                ..
            },
        ) => {
            *has_getter |= gets;
            *has_setter |= sets;
        }
        (Some(Form::Event(_)), Form::Event(_)) => {}
        _ => made.push(new),
    }
}

/// Returns the name that the compiler gives the field behind a property or an event.
fn backing_field(member: &Member) -> String {
    match member.form {
        Form::Event(_) => member.name.clone(),
        _ => format!("<{}>k__BackingField", member.name),
    }
}
