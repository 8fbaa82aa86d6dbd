//! The accessors of C# events.

use super::delegate::{self, Delegate};
use crate::vm::builtin::NewMethod;
use crate::vm::class::Field;
use crate::vm::method::{Code, Method, STATIC};
use crate::vm::object::{Obj, Reference};
use crate::vm::registry::known;

type Handler = Option<&'static Delegate>;

/// Adds the accessors `add_NAME` and `remove_NAME` to the class that declares `field`.
pub fn add_accessors(field: &'static Field, name: &str) {
    let (flags, add, remove) = match field.is_static {
        true => (STATIC, add_static as Code, remove_static as Code),
        false => (0, add as Code, remove as Code),
    };
    for (verb, code) in [("add", add), ("remove", remove)] {
        let name = format!("{verb}_{name}");
        let parameters = [field.class.into()];
        field.owner.add_method(NewMethod {
            flags,
            field: Some(field),
            ..NewMethod::new(known!("System.Void"), &name, &parameters, code)
        });
    }
}

/// Returns the storage of a field that holds a reference. `object` is `None` for a static field.
pub fn reference_in<T>(field: &'static Field, object: Option<Obj>) -> &'static Reference<T> {
    // SAFETY: `place` has checked that the field belongs to the object, or is static.
    unsafe { Reference::at(field.place(object.map(|it| (it.address(), it.class)))) }
}

extern "C-unwind" fn add(this: Option<Obj>, handler: Handler, method: Method) {
    reference_in(method.field(), this).update(|all| delegate::combine(all, handler));
}

extern "C-unwind" fn remove(this: Option<Obj>, handler: Handler, method: Method) {
    reference_in(method.field(), this).update(|all| delegate::remove(all, handler));
}

extern "C-unwind" fn add_static(handler: Handler, method: Method) {
    add(None, handler, method);
}

extern "C-unwind" fn remove_static(handler: Handler, method: Method) {
    remove(None, handler, method);
}
