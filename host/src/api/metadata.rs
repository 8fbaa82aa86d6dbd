//! The exports for classes, fields, types and methods.

use std::ffi::c_char;
use std::ptr;

use super::text::Text;
use crate::managed::reflection::{self, TypeObject};
use crate::vm::class::{Class, Cls, Field, FieldKind, Image, Type, code};
use crate::vm::method::{IS_GENERIC, Method, STATIC};
use crate::vm::object::{self, Obj};
use crate::vm::registry;
use crate::vm::{self, c_string, phase};

/// Advances one of the C API's iterators. `state` starts as null, and holds the next item's index.
fn next<T: Copy>(items: &[T], state: &mut usize) -> Option<T> {
    let item = items.get(*state).copied()?;
    *state += 1;
    Some(item)
}

pub extern "C" fn class_from_name(image: &Image, namespace: Text, name: Text) -> Option<Cls> {
    phase::require_running();
    registry::find(image, namespace.get(), name.get())
}

pub extern "C" fn class_from_type(of: Type) -> Cls {
    of.class()
}

pub extern "C-unwind" fn class_from_system_type(object: &TypeObject) -> Cls {
    object.get().class()
}

pub extern "C" fn class_get_type(class: Cls) -> Type {
    class.into()
}

pub extern "C" fn class_get_name(class: Cls) -> *const c_char {
    class.name.as_ptr()
}

pub extern "C" fn class_get_namespace(class: Cls) -> *const c_char {
    class.namespace.as_ptr()
}

pub extern "C" fn class_get_image(class: Cls) -> &'static Image {
    class.image
}

pub extern "C" fn class_get_parent(class: Cls) -> Option<Cls> {
    class.shape().parent
}

pub extern "C" fn class_get_interfaces(class: Cls, state: &mut usize) -> Option<Cls> {
    next(&class.shape().interfaces, state)
}

pub extern "C" fn class_get_nested_types(class: Cls, state: &mut usize) -> Option<Cls> {
    let _lock = vm::lock();
    next(&class.shape().nested, state)
}

pub extern "C" fn class_get_fields(class: Cls, state: &mut usize) -> Option<&'static Field> {
    next(&class.shape().fields, state)
}

pub extern "C" fn class_get_field_from_name(class: Cls, name: Text) -> Option<&'static Field> {
    class.find_field(name.get().to_bytes())
}

pub extern "C" fn class_get_methods(class: Cls, state: &mut usize) -> Option<Method> {
    next(&class.shape().methods, state)
}

pub extern "C" fn class_get_method_from_name(class: Cls, name: Text, count: i32) -> Option<Method> {
    class.find_method(name.get().to_bytes(), count.try_into().ok())
}

pub extern "C" fn class_get_element_class(class: Cls) -> Cls {
    class.shape().element.unwrap_or(class)
}

pub extern "C" fn class_get_rank(class: Cls) -> i32 {
    class.shape().rank as i32
}

pub extern "C" fn class_get_flags(class: Cls) -> u32 {
    class.shape().flags
}

pub extern "C" fn class_get_static_field_data(class: Cls) -> *mut u8 {
    class.statics().unwrap_or(ptr::null_mut())
}

pub extern "C" fn class_is_valuetype(class: Cls) -> bool {
    class.is_value_type()
}

pub extern "C" fn class_is_enum(class: Cls) -> bool {
    class.shape().is_enum
}

pub extern "C" fn class_enum_basetype(class: Cls) -> Option<Type> {
    class.shape().element.map(Type::from)
}

pub extern "C" fn class_is_assignable_from(class: Cls, other: Cls) -> bool {
    class.is_assignable_from(other)
}

pub extern "C" fn class_value_size(class: Cls, align: Option<&mut u32>) -> i32 {
    if let Some(align) = align {
        *align = class.align() as u32;
    }
    class.size() as i32
}

pub extern "C-unwind" fn runtime_class_init(class: Cls) {
    phase::require_running();
    object::run_static_constructor(class);
    class.initialize();
}

pub extern "C" fn field_get_name(field: &Field) -> *const c_char {
    field.name.as_ptr()
}

pub extern "C" fn field_get_type(field: &Field) -> Type {
    field.class.into()
}

pub extern "C" fn field_get_offset(field: &Field) -> usize {
    match field.kind {
        FieldKind::Const => 0,
        FieldKind::ThreadStatic => usize::MAX,
        FieldKind::Ordinary | FieldKind::ReadOnly => field.offset,
    }
}

pub extern "C" fn field_get_flags(field: &Field) -> i32 {
    const PRIVATE: u16 = 0x01;
    const INIT_ONLY: u16 = 0x20;
    const LITERAL: u16 = 0x40;
    let kind = match field.kind {
        FieldKind::ReadOnly => INIT_ONLY,
        FieldKind::Const => LITERAL,
        FieldKind::Ordinary | FieldKind::ThreadStatic => 0,
    };
    (PRIVATE | kind | if field.is_static { STATIC } else { 0 }).into()
}

pub unsafe extern "C" fn field_get_value(object: Obj, field: &'static Field, copy: *mut u8) {
    let place = field.place(Some((object.address(), object.class)));
    // SAFETY: the C API requires `copy` to have room for the field's value.
    unsafe { copy.copy_from(place, field.class.size()) }
}

pub unsafe extern "C" fn field_static_get_value(field: &'static Field, copy: *mut u8) {
    // SAFETY: the C API requires `copy` to have room for the field's value.
    unsafe { copy.copy_from(field.place(None), field.class.size()) }
}

/// `value` is the new value itself if that is a reference or a pointer, and otherwise its address.
pub unsafe extern "C" fn field_static_set_value(field: &'static Field, value: *const u8) {
    if field.kind == FieldKind::Const {
        vm::crash("a constant was written");
    }
    let address = match field.class.is_value_type() {
        true => value,
        false => (&raw const value).cast(),
    };
    // SAFETY: the C API requires the value to have the field's type.
    unsafe { field.write(field.place(None), address) }
}

pub extern "C" fn field_get_parent(field: &Field) -> Cls {
    field.owner
}

pub extern "C" fn type_get_type(of: Type) -> i32 {
    match of.class().definition {
        Some(_) => code::GENERIC_INSTANCE.into(),
        None => of.class().shape().code.into(),
    }
}

pub extern "C" fn type_get_name(of: Type) -> *mut c_char {
    let mut name = of.class().full_name.clone();
    if of.class().arity > 0 {
        let parameters: Vec<_> = (1..=of.class().arity).map(|it| format!("T{it}")).collect();
        name += &format!("<{}>", parameters.join(","));
    }
    if of.is_by_reference() {
        name.push('&');
    }
    // SAFETY: the name is a C string. The caller frees the copy with `il2cpp_free`.
    unsafe { libc::strdup(c_string(&name).as_ptr()) }
}

pub extern "C" fn type_get_object(of: Type) -> Obj {
    phase::require_running();
    reflection::type_object(of)
}

pub extern "C" fn type_is_byref(of: Type) -> bool {
    of.is_by_reference()
}

pub extern "C" fn method_get_name(method: Method) -> *const c_char {
    method.raw_name()
}

pub extern "C" fn method_get_class(method: Method) -> *const Class {
    method.raw_class()
}

pub extern "C" fn method_get_return_type(method: Method) -> *const u8 {
    method.raw_return_type()
}

pub extern "C" fn method_get_token(method: Method) -> u32 {
    method.token()
}

pub extern "C" fn method_get_flags(method: Method, implementation_flags: Option<&mut u32>) -> u32 {
    if let Some(flags) = implementation_flags {
        *flags = 0;
    }
    method.flags().into()
}

pub extern "C" fn method_get_param_count(method: Method) -> u32 {
    method.count() as u32
}

pub extern "C" fn method_get_param(method: Method, index: u32) -> Option<Type> {
    method.parameters().nth(index as usize)
}

pub extern "C" fn class_is_generic(class: Cls) -> bool {
    class.arity > 0 && class.definition.is_none()
}

pub extern "C" fn method_is_generic(method: Method) -> bool {
    method.bits() & IS_GENERIC != 0
}
