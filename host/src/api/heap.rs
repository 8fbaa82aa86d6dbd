//! The exports for objects, arrays, strings, GC handles and the collector.

use std::slice;

use crate::settings::{Era, era};
use crate::vm::class::Cls;
use crate::vm::method::{IS_INFLATED, Method, VIRTUAL};
use crate::vm::object::{self, Array, Obj, Object, Str};
use crate::vm::phase::{self, Phase};
use crate::vm::registry::array_of;
use crate::vm::{crash, exception, gc, handles};

/// Returns null if the class's static constructor throws.
pub extern "C" fn object_new(class: Cls) -> Option<Obj> {
    exception::catch(|| Object::new(class.nullable_value().unwrap_or(class))).ok()
}

pub extern "C" fn object_get_class(object: Obj) -> Cls {
    object.class
}

/// Like IL2CPP, this reads only the class, the flags, the bits and the vtable index of `method`. Up to
/// Unity 2021 it ignores an override of a method of a generic class.
pub extern "C" fn object_get_virtual_method(object: Obj, method: Method) -> Option<Method> {
    let is_mistaken = method.bits() & IS_INFLATED != 0 && era() < Era::Unity2022;
    if method.flags() & VIRTUAL == 0 || is_mistaken {
        return Some(method);
    }
    let mut methods = method.class().shape().methods.iter();
    let declared = *methods.find(|it| it.vtable_index() == method.vtable_index())?;
    let mut classes = object.class.supertypes().into_iter();
    classes.find_map(|class| class.find_like(declared))
}

pub extern "C" fn object_unbox(object: Obj) -> *mut u8 {
    object.data()
}

pub unsafe extern "C-unwind" fn value_box(class: Cls, value: *const u8) -> Option<Obj> {
    // SAFETY: the C API requires `value` to point to a value of `class`.
    unsafe { object::boxed(class, value) }
}

pub extern "C" fn array_class_get(element: Cls, rank: u32) -> Cls {
    array_of(element, rank as usize)
}

pub extern "C-unwind" fn array_new(element: Cls, length: usize) -> &'static Array {
    array_new_specific(array_of(element, 1), length)
}

pub extern "C-unwind" fn array_new_specific(class: Cls, length: usize) -> &'static Array {
    Array::new(class, &[length], None)
}

pub unsafe extern "C-unwind" fn array_new_full(
    class: Cls,
    lengths: *const usize,
    lower_bounds: *const usize,
) -> &'static Array {
    // SAFETY: the C API requires each array to have one number for each dimension.
    let each = |numbers| unsafe { slice::from_raw_parts(numbers, class.shape().rank) };
    let lower_bounds = (!lower_bounds.is_null()).then(|| each(lower_bounds));
    Array::new(class, each(lengths), lower_bounds)
}

pub extern "C" fn array_length(array: &Array) -> u32 {
    array.length as u32
}

pub unsafe extern "C" fn string_new_utf16(units: *const u16, length: i32) -> &'static Str {
    Str::from_utf16(match length {
        0 => &[],
        // SAFETY: the C API requires `units` to point to `length` code units.
        _ => unsafe { slice::from_raw_parts(units, length as usize) },
    })
}

pub extern "C" fn string_length(string: &Str) -> i32 {
    string.units().len() as i32
}

pub extern "C" fn string_chars(string: &Str) -> *const u16 {
    string.units().as_ptr()
}

pub extern "C" fn gchandle_new(object: Option<Obj>, _pinned: bool) -> usize {
    handles::new(object, false)
}

pub extern "C" fn gchandle_new_weakref(object: Option<Obj>, track_resurrection: bool) -> usize {
    if track_resurrection {
        crash("IL2CPP's weak handles cannot track resurrection");
    }
    handles::new(object, true)
}

pub extern "C" fn gchandle_get_target(handle: usize) -> Option<Obj> {
    handles::object(handle)
}

pub extern "C" fn gchandle_free(handle: usize) {
    handles::free(handle);
}

pub unsafe extern "C" fn gc_wbarrier_set_field(_owner: *mut u8, place: *mut u8, value: *const u8) {
    // SAFETY: the C API requires `place` to be a field or an element that holds a reference.
    unsafe { gc::store(place, value) }
}

pub extern "C" fn gc_collect(_generation: i32) {
    phase::require_running();
    gc::collect();
}

pub extern "C" fn gc_collect_a_little() -> i32 {
    phase::require_running();
    gc::collect_a_little()
}

pub extern "C" fn gc_disable() {
    gc::disable();
}

pub extern "C" fn gc_enable() {
    gc::enable();
}

pub extern "C" fn gc_get_used_size() -> i64 {
    gc::used_size() as i64
}

/// Returns 0 after `il2cpp_shutdown`, because IL2CPP then clears the collector's variables.
pub extern "C" fn gc_get_heap_size() -> i64 {
    match phase::is(Phase::ShutDown) {
        true => 0,
        false => gc::heap_size() as i64,
    }
}

pub extern "C" fn gc_alloc_fixed(size: usize) -> *mut u8 {
    phase::require_running();
    gc::allocate_fixed(size).as_ptr()
}

pub unsafe extern "C" fn gc_free_fixed(block: *mut u8) {
    // SAFETY: the caller's block came from `gc_alloc_fixed`.
    unsafe { gc::free(block) }
}
