//! Finding an event among a class's members.

use super::csharp::{Event, Route};
use super::unity;
use crate::error::bail;
use crate::runtime::{RawClass, RawField, RawMethod, RawObject, RawType, Vm, c_string};
use crate::value::load;
use crate::{Local, Object, Result, SafePtr};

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
        let method = api.method(class, &c_string(&format!("{prefix}{name}")), parameters);
        // A struct's method would need its `this` unboxed, and a copy has no events worth hearing.
        method.filter(|&method| {
            api.is_static_method(method) == is_static
                && !(api.class_is_valuetype)((api.method_get_class)(method))
        })
    };
    let field = api
        .field(class, &c_string(name))
        .filter(|&field| api.is_static_field(field) == is_static);
    let class_of = |ty: RawType| (api.class_from_type)(ty).filter(|_| !(api.type_is_byref)(ty));
    let field_class = field.and_then(|field| class_of((api.field_get_type)(field)));
    let accessor_class = |accessor: RawMethod| api.parameters(accessor).next().and_then(class_of);
    let (add, remove) = (method("add_", 1), method("remove_", 1));

    if add.is_none() && remove.is_none() {
        let getter = method("get_", 0);
        let getter_class = getter.and_then(|getter| class_of((api.method_get_return_type)(getter)));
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

    let owner = || api.class_name(class);
    let route = |accessor: Option<RawMethod>| {
        let (route, real) = match (accessor, field) {
            (Some(accessor), _) => (Route::Accessor(accessor), accessor_class(accessor)),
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
            let real = real.map(|real| api.class_name(real)).unwrap_or_default();
            bail!(
                Mismatch,
                "`{}.{name}` is a `{real}`, not a `{}`",
                owner(),
                api.class_name(wanted)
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
    vm.catch(|| (api.runtime_class_init)(class))?;
    let statics = (api.class_get_static_field_data)(class);
    // A thread-static field has the offset -1.
    if statics.is_null() || offset > i32::MAX as usize {
        let name = (api.field_get_name)(field).as_str();
        bail!(
            Unsupported,
            "`{}.{name}` is not an ordinary static field",
            api.class_name(class)
        );
    }
    Ok(statics.wrapping_add(offset).cast())
}
