//! Finding an event among a class's members.

use super::csharp::{Event, Route};
use super::unity;
use crate::error::bail;
use crate::runtime::{RawClass, RawField, RawMethod, RawObject, RawType, Vm, c_string};
use crate::value::load;
use crate::{Error, Local, Object, Result, SafePtr};

pub(super) enum Member {
    Event(Event),
    /// The value of a field or property.
    UnityEvent(SafePtr),
}

/// The event `name` of `class`, which is static if there is no publisher. A C# event must have
/// the delegate type `wanted`.
pub(super) fn find(
    vm: &Vm,
    class: RawClass,
    publisher: Option<Local<'_>>,
    name: &str,
    wanted: RawClass,
) -> Result<Member> {
    let api = &vm.api;
    let is_static = publisher.is_none();
    let method = |prefix: &str, parameters| {
        let method = vm.method(class, &c_string(&format!("{prefix}{name}")), parameters)?;
        // A struct's method would need its `this` unboxed, and a copy has no events worth hearing.
        Ok::<_, Error>(method.filter(|&method| {
            vm.is_static_method(method) == is_static
                && !(api.class_is_valuetype)((api.method_get_class)(method))
        }))
    };
    let field = vm
        .field(class, &c_string(name))?
        .filter(|&field| vm.is_static_field(field) == is_static);
    let class_of = |ty: Option<RawType>| match ty {
        Some(ty) if !(api.type_is_byref)(ty) => vm.class_of(ty),
        _ => Ok(None),
    };
    let field_class = class_of(field.map(|field| (api.field_get_type)(field)))?;
    let (add, remove) = (method("add_", 1)?, method("remove_", 1)?);

    if add.is_none() && remove.is_none() {
        let getter = method("get_", 0)?;
        let getter_class = class_of(getter.map(|getter| (api.method_get_return_type)(getter)))?;
        if let Some(getter) = getter.filter(|_| unity::is_event(vm, getter_class)) {
            // SAFETY: the getter is the publisher's own, or static, and returns a reference.
            let event = unsafe { vm.call(getter, publisher.map(Local::raw), &mut []) }?;
            return Ok(Member::UnityEvent(SafePtr::root(
                vm,
                RawObject::from_ptr(event),
            )));
        }
        if let Some(field) = field.filter(|_| unity::is_event(vm, field_class)) {
            // SAFETY: the field is the publisher's own, or static, and holds a reference.
            let event = unsafe { load::<Object>(address_of(vm, field, publisher)?.cast()) };
            return Ok(Member::UnityEvent(event));
        }
    }

    let owner = || vm.class_name(class);
    let route = |accessor: Option<RawMethod>| {
        let (route, real) = match (accessor, field) {
            (Some(accessor), _) => (
                Route::Accessor(accessor),
                class_of(vm.parameters(accessor).next())?,
            ),
            (None, Some(field)) => (Route::Field(field), field_class),
            (None, None) if add.or(remove).is_some() => bail!(
                NotFound,
                "the game has stripped an accessor of `{}.{name}`, which has no field to use instead",
                owner()
            ),
            (None, None) => {
                let kind = if is_static { "static" } else { "instance" };
                bail!(
                    NotFound,
                    "`{}` has no {kind} event `{name}`: it is misspelt or was stripped",
                    owner()
                )
            }
        };
        if real != Some(wanted) {
            let real = real.map(|real| vm.class_name(real)).unwrap_or_default();
            bail!(
                Mismatch,
                "`{}.{name}` is a `{real}`, not a `{}`",
                owner(),
                vm.class_name(wanted)
            );
        }
        Ok(route)
    };
    Ok(Member::Event(Event {
        add: route(add)?,
        remove: route(remove)?,
    }))
}

/// Where `field` is: in `publisher` or, with none, among its class's statics.
pub(super) fn address_of(
    vm: &Vm,
    field: RawField,
    publisher: Option<Local<'_>>,
) -> Result<*mut RawObject> {
    let api = &vm.api;
    let offset = (api.field_get_offset)(field);
    if let Some(publisher) = publisher {
        return Ok(publisher.raw().at(offset));
    }
    let class = (api.field_get_parent)(field);
    // The class's initialiser might overwrite the field later, and may throw now.
    vm.run_static_constructor(class)?;
    let statics = (api.class_get_static_field_data)(class);
    // A thread-static field has the offset -1.
    if statics.is_null() || offset > i32::MAX as usize {
        let name = (api.field_get_name)(field).as_str();
        bail!(
            Unsupported,
            "`{}.{name}` is not an ordinary static field",
            vm.class_name(class)
        );
    }
    Ok(statics.wrapping_add(offset).cast())
}
