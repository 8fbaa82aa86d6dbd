//! The exports that only some capability needs.
//!
//! Each is looked up when it is first used. A runtime that lacks one fails that capability alone,
//! with [`MissingExport`](super::error::ErrorKind::MissingExport), so adding an export here never
//! stops an existing mod. A mod that does not use the capability does not even contain the name.

use std::ffi::{CStr, c_void};
use std::mem::transmute;
use std::ptr::{self, NonNull};

use super::error::{Result, missing_export};
use super::exports::{ClassRef, Cursor, FieldRef, MethodRef, RawObject, Throwing, TypeRef};
use super::state::Runtime;
use crate::sync::{AtomicPtr, Ordering};

macro_rules! optional {
    ($($(#[$condition:meta])? $name:ident: $type:ty,)*) => {$(
        $(#[$condition])?
        #[doc = concat!("Returns the export `il2cpp_", stringify!($name), "`.")]
        #[inline]
        pub(super) fn $name() -> Result<$type> {
            static CACHE: AtomicPtr<c_void> = AtomicPtr::new(ptr::null_mut());
            let function = find(&CACHE, const { c_name(concat!("il2cpp_", stringify!($name), "\0")) })?;
            // SAFETY: this is the export of that name, and the list gives its C signature.
            Ok(unsafe { transmute::<NonNull<c_void>, $type>(function) })
        }
    )*};
}

/// The only kind of internal call that the library makes.
#[cfg(feature = "async")]
type InternalCall = Throwing<unsafe extern "C-unwind" fn(*mut c_void) -> bool>;

optional! {
    // Nested types.
    class_get_nested_types: Throwing<unsafe extern "C-unwind" fn(ClassRef, *mut Cursor) -> Option<ClassRef>>,

    // Generic types.
    class_from_system_type: Throwing<unsafe extern "C-unwind" fn(RawObject) -> ClassRef>,
    type_get_object: Throwing<unsafe extern "C-unwind" fn(TypeRef) -> RawObject>,

    // Choosing among overloads, for a member or for an event whose accessors were stripped.
    class_get_methods: Throwing<unsafe extern "C-unwind" fn(ClassRef, *mut Cursor) -> Option<MethodRef>>,

    // Members.
    class_get_interfaces: Throwing<unsafe extern "C-unwind" fn(ClassRef, *mut Cursor) -> Option<ClassRef>>,
    class_is_generic: extern "C" fn(ClassRef) -> bool,
    method_is_generic: extern "C" fn(MethodRef) -> bool,

    // Static fields.
    field_get_parent: extern "C" fn(FieldRef) -> ClassRef,
    runtime_class_init: Throwing<unsafe extern "C-unwind" fn(ClassRef)>,

    // Constants and thread-static fields.
    field_static_get_value: Throwing<unsafe extern "C-unwind" fn(FieldRef, *mut c_void)>,
    field_static_set_value: Throwing<unsafe extern "C-unwind" fn(FieldRef, *mut c_void)>,

    // Making arrays.
    array_new_full: Throwing<unsafe extern "C-unwind" fn(ClassRef, *const usize, *const usize) -> Option<RawObject>>,

    // Making strings.
    string_new_utf16: Throwing<unsafe extern "C-unwind" fn(*const u16, i32) -> RawObject>,

    // Asking the engine whether an `AsyncOperation` has finished.
    #[cfg(feature = "async")]
    resolve_icall: Throwing<unsafe extern "C-unwind" fn(*const std::ffi::c_char) -> Option<InternalCall>>,

    // Quitting after other threads have posted to the main thread.
    #[cfg(feature = "async")]
    gc_collect: extern "C" fn(std::ffi::c_int),
}

const fn c_name(name: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(name.as_bytes()) {
        Ok(name) => name,
        Err(_) => panic!("the name must end in its only NUL"),
    }
}

/// Returns the address in `cache`, after looking it up if this is the first use. Threads that race
/// store the same address.
#[inline(never)]
fn find(cache: &AtomicPtr<c_void>, name: &'static CStr) -> Result<NonNull<c_void>> {
    let mut function = cache.load(Ordering::Acquire);
    if function.is_null() {
        function = Runtime::found().library.symbol(name);
        cache.store(function, Ordering::Release);
    }
    NonNull::new(function).ok_or_else(|| missing_export(name))
}
