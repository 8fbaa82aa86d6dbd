//! Members of .NET that a declaration cannot give the host, because a description does not say that a
//! field is constant or that a method is generic. The conformance suite has cases for them.

use super::csharp::{generic, spelt};
use crate::vm;
use crate::vm::builtin::NewMethod;
use crate::vm::class::FieldKind;
use crate::vm::method::{Code, STATIC};
use crate::vm::object::{Obj, Object};
use crate::vm::registry::{array_of, named};

/// The bit of a class's flags that says it is abstract.
const ABSTRACT: u32 = 0x80;

pub fn define() {
    let _lock = vm::lock();
    let null = named("System.DBNull");
    let value = null.add_field_of_kind(FieldKind::ReadOnly, null, "Value", 0, true);
    let object: Obj = Object::new(null);
    // SAFETY: the place is the field's own, and the value has its type.
    unsafe { value.write(value.place(None), (&raw const object).cast()) };

    let handle = named("System.Threading.WaitHandle");
    handle.edit(|shape| shape.flags |= ABSTRACT);
    handle.method("void .ctor()", super::csharp::nothing as Code);
    let timeout = handle.add_field_of_kind(FieldKind::Const, spelt("int"), "WaitTimeout", 0, true);
    // SAFETY: as above.
    unsafe { timeout.write(timeout.place(None), 258_i32.to_ne_bytes().as_ptr()) };

    generic("System.Collections.Generic.Dictionary", 2, |_| {});
    let table = named("System.Collections.Generic.Dictionary<System.String,System.Object>");
    let name = "type_resolve_in_progress";
    named("System.AppDomain").add_field_of_kind(FieldKind::ThreadStatic, table, name, 0, true);

    named("System.Array").add_method(NewMethod {
        flags: STATIC,
        is_generic: true,
        ..NewMethod::new(array_of(spelt("object"), 1), "Empty", &[], std::ptr::null())
    });

    let comparable = named("System.IComparable");
    spelt("int")
        .edit(|shape| shape.interfaces.push(comparable))
        .method("virtual int CompareTo(object)", compare_to as Code);
}

/// A struct's method takes the address of the value, not that of its box.
extern "C" fn compare_to(this: &i32, other: Obj) -> i32 {
    // SAFETY: the cases pass only a boxed `int`, whose value follows the header.
    let other = unsafe { other.address().add(vm::class::HEADER).cast::<i32>().read() };
    this.cmp(&other) as i32
}
