//! The exports that the tests call, named without their `il2cpp_` prefix.
//!
//! `api::object_new(class)` calls an export, and panics if the runtime lacks it.
//! `api::object_new::find()` returns a pointer to the export instead. Use that for an export that
//! only some eras have, or to keep the look-up out of a timed loop.

use std::ffi::{CString, c_char, c_void};
use std::mem::transmute;
use std::sync::OnceLock;

use il2cpp_delegates_host::harness;

use crate::memory::{Function, Word};

/// Returns the export `il2cpp_<name>` without its signature, for a test that treats many alike.
pub fn find(name: &str) -> Option<Function> {
    let name = CString::new(format!("il2cpp_{name}")).unwrap();
    // SAFETY: the address is null or an export, and no export takes a float or over six arguments.
    unsafe { transmute::<*mut c_void, Option<Function>>(harness::symbol(&name)) }
}

macro_rules! exports {
    ($(fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)?;)*) => {$(
        #[doc = concat!("Calls `il2cpp_", stringify!($name), "`.")]
        #[inline]
        pub fn $name($($parameter: $type),*) $(-> $result)? {
            $name::get()($($parameter),*)
        }

        #[doc = concat!("Pointers to `il2cpp_", stringify!($name), "`.")]
        pub mod $name {
            use super::*;

            /// The export's signature.
            pub type Pointer = extern "C-unwind" fn($($type),*) $(-> $result)?;

            /// Returns the export, or `None` if the runtime lacks it.
            // Inlining this would give the caller a landing pad, which a managed exception must
            // not cross when the game has a different unwinder.
            #[inline(never)]
            pub fn find() -> Option<Pointer> {
                static EXPORT: OnceLock<Option<Function>> = OnceLock::new();
                let export = *EXPORT.get_or_init(|| super::find(stringify!($name)));
                // SAFETY: `Pointer` is this export's signature in `il2cpp-api-functions.h`.
                unsafe { transmute::<Option<Function>, Option<Pointer>>(export) }
            }

            /// Returns the export, and panics if the runtime lacks it.
            #[inline]
            pub fn get() -> Pointer {
                find().expect(concat!("the runtime does not export il2cpp_", stringify!($name)))
            }
        }
    )*};
}

exports! {
    // The runtime and its threads.
    fn init(domain_name: *const c_char) -> i32;
    fn shutdown();
    fn free(memory: Word);
    fn thread_current() -> Word;
    fn domain_get() -> Word;
    fn thread_attach(domain: Word) -> Word;
    fn thread_detach(thread: Word);

    // Calls and exceptions.
    fn runtime_invoke(method: Word, this: Word, arguments: *const Word, thrown: &mut Word) -> Word;
    fn add_internal_call(name: *const c_char, function: Word);
    fn raise_exception(exception: Word);
    fn exception_from_name_msg(image: Word, namespace: *const c_char, name: *const c_char, message: *const c_char) -> Word;
    fn format_exception(exception: Word, buffer: *mut u8, size: i32);

    // Assemblies.
    fn get_corlib() -> Word;
    fn domain_get_assemblies(domain: Word, count: &mut usize) -> Word;
    fn assembly_get_image(assembly: Word) -> Word;
    fn image_get_class_count(image: Word) -> usize;
    fn image_get_class(image: Word, index: usize) -> Word;

    // Classes. A name comes back as the address of a C string, and a cursor starts at 0.
    fn array_class_get(element_class: Word, rank: u32) -> Word;
    fn class_from_name(image: Word, namespace: *const c_char, name: *const c_char) -> Word;
    fn class_from_system_type(type_object: Word) -> Word;
    fn class_from_type(ty: Word) -> Word;
    fn class_enum_basetype(class: Word) -> Word;
    fn class_get_assemblyname(class: Word) -> Word;
    fn class_get_declaring_type(class: Word) -> Word;
    fn class_get_element_class(class: Word) -> Word;
    fn class_get_field_from_name(class: Word, name: *const c_char) -> Word;
    fn class_get_fields(class: Word, cursor: &mut Word) -> Word;
    fn class_get_flags(class: Word) -> i32;
    fn class_get_interfaces(class: Word, cursor: &mut Word) -> Word;
    fn class_get_method_from_name(class: Word, name: *const c_char, parameters: i32) -> Word;
    fn class_get_methods(class: Word, cursor: &mut Word) -> Word;
    fn class_get_name(class: Word) -> Word;
    fn class_get_namespace(class: Word) -> Word;
    fn class_get_parent(class: Word) -> Word;
    fn class_get_rank(class: Word) -> i32;
    fn class_get_static_field_data(class: Word) -> Word;
    fn class_get_type(class: Word) -> Word;
    fn class_is_enum(class: Word) -> bool;
    fn class_is_generic(class: Word) -> bool;
    fn class_is_valuetype(class: Word) -> bool;
    fn class_value_size(class: Word, align: &mut u32) -> i32;

    // Fields, methods and types.
    fn field_get_flags(field: Word) -> i32;
    fn field_get_name(field: Word) -> Word;
    fn field_get_offset(field: Word) -> usize;
    fn field_get_value(object: Word, field: Word, value: *mut c_void);
    fn field_get_type(field: Word) -> Word;
    fn method_get_flags(method: Word, implementation: &mut u32) -> u32;
    fn method_get_name(method: Word) -> Word;
    fn method_is_generic(method: Word) -> bool;
    fn method_get_param(method: Word, index: u32) -> Word;
    fn method_get_param_count(method: Word) -> u32;
    fn method_get_return_type(method: Word) -> Word;
    fn type_get_name(ty: Word) -> Word;
    fn type_get_object(ty: Word) -> Word;
    fn type_get_type(ty: Word) -> i32;
    fn type_is_byref(ty: Word) -> bool;

    // Objects.
    fn object_new(class: Word) -> Word;
    fn object_get_class(object: Word) -> Word;
    fn object_unbox(boxed: Word) -> Word;
    fn value_box(class: Word, value: Word) -> Word;
    fn array_new(element_class: Word, length: usize) -> Word;
    fn array_new_specific(array_class: Word, length: usize) -> Word;
    fn array_new_full(array_class: Word, lengths: *const usize, lower_bounds: *const usize) -> Word;
    fn array_length(array: Word) -> u32;
    fn string_new_utf16(units: *const u16, length: i32) -> Word;

    // The collector. A handle is a pointer from Unity 6. Before that only its low 32 bits count.
    fn gchandle_new(object: Word, is_pinned: bool) -> Word;
    fn gchandle_new_weakref(object: Word, tracks_resurrection: bool) -> Word;
    fn gchandle_get_target(handle: Word) -> Word;
    fn gchandle_free(handle: Word);
    fn gc_wbarrier_set_field(object: Word, field: Word, value: Word);
    fn gc_collect_a_little() -> i32;
    fn gc_disable();
    fn gc_enable();
    fn gc_get_used_size() -> i64;
    fn gc_alloc_fixed(size: usize) -> Word;
    fn gc_free_fixed(block: Word);

    // The liveness walk. Unity 2021.2 replaced `begin` and `end` with the last three.
    fn unity_liveness_calculation_begin(filter: Word, capacity: i32, report: Word, context: Word, on_world_started: Word, on_world_stopped: Word) -> Word;
    fn unity_liveness_calculation_end(state: Word);
    fn unity_liveness_calculation_from_root(root: Word, state: Word);
    fn unity_liveness_allocate_struct(filter: Word, capacity: i32, report: Word, context: Word, reallocate: Word) -> Word;
    fn unity_liveness_finalize(state: Word);
    fn unity_liveness_free_struct(state: Word);
}
