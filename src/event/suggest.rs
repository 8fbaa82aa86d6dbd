//! The error for a string that names no event, with the similar names that the class has.

use super::unity::event_classes;
use crate::classes::is_similar;
use crate::runtime::{Error, ErrorKind, Member, Result, TypeRef, Vm};

#[cold]
pub(super) fn no_such_event(vm: &Vm, member: Member<'_>) -> Error {
    let mut message = member.class.full_name(vm);
    message += match member.is_static {
        true => "` has no static event `",
        false => "` has no instance event `",
    };
    message += member.name;
    message += "`: it is misspelt or was stripped";
    // The error is of use even if the game cannot list the class's members.
    let _ = add_similar(vm, member, &mut message);
    Error::of(ErrorKind::NotFound, format_args!("`{}", &*message))
}

/// Adds a line for each event with a similar name. Whether it is static is part of the line.
fn add_similar(vm: &Vm, member: Member<'_>, message: &mut String) -> Result<()> {
    for class in member.class.lineage() {
        let mut offer = |name: &str, is_static: bool, ty: TypeRef| -> Result<()> {
            if is_similar(member.name, name)
                && let Some(class) = ty.class(vm)?
                && (class.is_delegate(vm)? || event_classes(class).is_some())
            {
                *message += "\n  did you mean ";
                *message += if is_static { "the static `" } else { "`" };
                *message += name;
                *message += "`?";
            }
            Ok(())
        };
        let mut fields = class.walk_fields(vm);
        while let Some(field) = fields.next(vm)? {
            offer(field.name(), field.is_static(), field.ty())?;
        }
        let mut methods = class.walk_methods()?;
        while let Some(method) = methods.next(vm)? {
            // An accessor's value is its parameter, or else its result.
            if let Some(("add_" | "get_", name)) = method.name().split_at_checked(4)
                && (Member {
                    class,
                    name,
                    is_static: method.is_static(),
                })
                .field(vm)?
                .is_none()
            {
                let ty = method.parameters().next().unwrap_or(method.return_type());
                offer(name, method.is_static(), ty)?;
            }
        }
    }
    Ok(())
}
