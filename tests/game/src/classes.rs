//! Finding classes and their members by name.

use std::ffi::CString;
use std::iter;

use il2cpp_delegates::Class;

use crate::api;
use crate::memory::{Word, c_text, peek};

/// Returns the image of every assembly.
pub fn images() -> impl Iterator<Item = Word> {
    let mut count = 0;
    let assemblies = api::domain_get_assemblies(api::domain_get(), &mut count);
    (0..count)
        .map(move |index| api::assembly_get_image(peek(assemblies + size_of::<Word>() * index)))
}

/// Returns the class with this full name. The class must not be a nested one.
pub fn class(full_name: &str) -> Word {
    let (namespace, name) = full_name.rsplit_once('.').unwrap();
    let namespace = CString::new(namespace).unwrap();
    let name = CString::new(name).unwrap();
    images()
        .map(|image| api::class_from_name(image, namespace.as_ptr(), name.as_ptr()))
        .find(|&class| class != 0)
        .unwrap_or_else(|| panic!("the game has no class `{full_name}`"))
}

/// Returns the class that the library finds for a generated type.
pub fn class_of<T: Class>() -> Word {
    il2cpp_delegates::__private::class_of::<T>().unwrap() as Word
}

/// Returns the name of a class, without its namespace.
pub fn class_name(class: Word) -> String {
    c_text(api::class_get_name(class))
}

/// Returns the full name of an `Il2CppType`, with its generic arguments.
pub fn type_name(ty: Word) -> String {
    let allocated = api::type_get_name(ty);
    let name = c_text(allocated);
    api::free(allocated);
    name
}

/// Returns the `System.Type` object of a class.
pub fn type_object(class: Word) -> Word {
    api::type_get_object(api::class_get_type(class))
}

/// Returns the class's or a base class's method, or 0. With -1 parameters, any number matches.
fn find_method(class: Word, name: &str, parameters: i32) -> Word {
    let name = CString::new(name).unwrap();
    api::class_get_method_from_name(class, name.as_ptr(), parameters)
}

/// Checks whether a class or one of its base classes has the method. A game strips unused methods.
pub fn has_method(class: Word, name: &str, parameters: usize) -> bool {
    find_method(class, name, parameters as i32) != 0
}

/// Returns the `MethodInfo` of a method of a class or of one of its base classes.
#[track_caller]
pub fn method(class: Word, name: &str, parameters: usize) -> Word {
    let method = find_method(class, name, parameters as i32);
    assert_ne!(method, 0, "`{}` has no method `{name}`", class_name(class));
    method
}

/// Returns the `MethodInfo` of a delegate type's `Invoke`, or `None` if the game has stripped it.
pub fn invoke_method(class: Word) -> Option<Word> {
    Some(find_method(class, "Invoke", -1)).filter(|&method| method != 0)
}

/// Returns the methods that a class itself declares.
pub fn methods(class: Word) -> impl Iterator<Item = Word> {
    let mut cursor = 0;
    iter::repeat_with(move || api::class_get_methods(class, &mut cursor))
        .take_while(|&method| method != 0)
}

/// Returns the address of a field of `object`, or of a static field if `object` is 0.
#[track_caller]
pub fn field(class: Word, object: Word, name: &str) -> Word {
    let field = api::class_get_field_from_name(class, CString::new(name).unwrap().as_ptr());
    assert_ne!(field, 0, "`{}` has no field `{name}`", class_name(class));
    let base = match object {
        0 => api::class_get_static_field_data(class),
        _ => object,
    };
    base + api::field_get_offset(field)
}
