//! The runtime's metadata, read through its C API. None of this goes through the library.

use std::ffi::{CStr, c_char, c_void};
use std::ptr::{self, NonNull};
use std::{iter, mem, slice};

use il2cpp_delegates_host::harness;

type Handle = NonNull<c_void>;

const OBJECT_HEADER: usize = 16;
const STATIC_FIELD: i32 = 0x10;
const EXPLICIT_LAYOUT: i32 = 0x10;
const POINTER: i32 = 0x0F;

/// Calls the export `il2cpp_NAME`, whose signature is that of the arguments and the result.
macro_rules! call {
    ($name:ident($($argument:expr),*) -> $result:ty) => {{
        let name = concat!("il2cpp_", stringify!($name), "\0");
        let address = harness::symbol(CStr::from_bytes_with_nul(name.as_bytes()).expect("one NUL"));
        assert!(!address.is_null(), "the runtime does not export {name}");
        // SAFETY: each use in this file spells the export's signature, and passes handles that the
        // runtime gave out and never frees.
        let export = unsafe {
            mem::transmute::<*mut c_void, extern "C-unwind" fn($(call!(@any $argument)),*) -> $result>(address)
        };
        export($($argument),*)
    }};
    (@any $argument:expr) => { _ };
}

/// A name that the runtime gave out.
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn get(self) -> String {
        // SAFETY: it is a C string, and nothing has freed it.
        let text = unsafe { CStr::from_ptr(self.0) };
        text.to_string_lossy().into_owned()
    }
}

#[derive(Clone, Copy, PartialEq)]
#[repr(transparent)]
pub struct Class(Handle);

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Type(Handle);

pub struct Parameter {
    pub class: Class,
    pub by_reference: bool,
}

pub struct Field {
    pub name: String,
    pub class: Class,
    pub offset: usize,
}

/// Every type definition of every assembly.
pub fn classes() -> Vec<Class> {
    let (domain, mut count) = (call!(domain_get() -> Handle), 0_usize);
    let first = call!(domain_get_assemblies(domain, &raw mut count) -> *const Handle);
    // SAFETY: the runtime's list has `count` entries, and no assembly is being loaded.
    let assemblies = unsafe { slice::from_raw_parts(first, count) };
    let classes_of = |&assembly: &Handle| {
        let image = call!(assembly_get_image(assembly) -> Handle);
        (0..call!(image_get_class_count(image) -> usize))
            .map(move |index| call!(image_get_class(image, index) -> Class))
    };
    assemblies.iter().flat_map(classes_of).collect()
}

impl Type {
    fn class(self) -> Class {
        call!(class_from_type(self) -> Class)
    }

    fn parameter(self) -> Parameter {
        Parameter {
            class: self.class(),
            by_reference: call!(type_is_byref(self) -> bool),
        }
    }
}

impl Class {
    fn ty(self) -> Type {
        call!(class_get_type(self) -> Type)
    }

    fn code(self) -> i32 {
        call!(type_get_type(self.ty()) -> i32)
    }

    /// What `il2cpp_type_get_name` prints.
    pub fn name(self) -> String {
        call!(type_get_name(self.ty()) -> Text).get()
    }

    pub fn assembly(self) -> String {
        call!(class_get_assemblyname(self) -> Text).get()
    }

    pub fn has_namespace(self) -> bool {
        match call!(class_get_declaring_type(self) -> Option<Class>) {
            Some(outer) => outer.has_namespace(),
            None => !call!(class_get_namespace(self) -> Text).get().is_empty(),
        }
    }

    pub fn is_delegate(self) -> bool {
        call!(class_get_parent(self) -> Option<Class>)
            .is_some_and(|parent| parent.name() == "System.MulticastDelegate")
    }

    pub fn is_generic(self) -> bool {
        call!(class_is_generic(self) -> bool)
    }

    pub fn is_primitive(self) -> bool {
        matches!(self.code(), 0x01..=0x0D | 0x18 | 0x19)
    }

    pub fn is_value_type(self) -> bool {
        call!(class_is_valuetype(self) -> bool)
    }

    pub fn is_explicit(self) -> bool {
        call!(class_get_flags(self) -> i32) & EXPLICIT_LAYOUT != 0
    }

    /// The element of an array or the target of a pointer, and the suffix that makes this of it.
    pub fn element(self) -> Option<(Class, String)> {
        let suffix = match call!(class_get_rank(self) -> i32) {
            0 if self.code() == POINTER => "*".to_owned(),
            0 => return None,
            rank => format!("[{}]", ",".repeat(rank as usize - 1)),
        };
        Some((call!(class_get_element_class(self) -> Class), suffix))
    }

    pub fn underlying(self) -> Option<Class> {
        call!(class_is_enum(self) -> bool).then(|| call!(class_enum_basetype(self) -> Type).class())
    }

    /// The size and alignment of a variable of this type.
    pub fn layout(self) -> (usize, usize) {
        if !self.is_value_type() {
            return (8, 8);
        }
        // Reading the fields makes the runtime lay the type out.
        self.fields();
        let mut align = 0_u32;
        let size = call!(class_value_size(self, &raw mut align) -> i32);
        (size as usize, align as usize)
    }

    /// The instance fields of a value type.
    pub fn fields(self) -> Vec<Field> {
        let mut cursor = ptr::null_mut::<c_void>();
        iter::from_fn(|| call!(class_get_fields(self, &raw mut cursor) -> Option<Handle>))
            .filter(|&field| call!(field_get_flags(field) -> i32) & STATIC_FIELD == 0)
            .map(|field| Field {
                name: call!(field_get_name(field) -> Text).get(),
                class: call!(field_get_type(field) -> Type).class(),
                offset: call!(field_get_offset(field) -> usize) - OBJECT_HEADER,
            })
            .collect()
    }

    /// The return type and the parameters of a delegate's `Invoke`.
    pub fn signature(self) -> Option<(Parameter, Vec<Parameter>)> {
        let name = c"Invoke".as_ptr();
        let invoke = call!(class_get_method_from_name(self, name, -1_i32) -> Option<Handle>)?;
        let parameters = (0..call!(method_get_param_count(invoke) -> u32))
            .map(|index| call!(method_get_param(invoke, index) -> Type).parameter());
        let result = call!(method_get_return_type(invoke) -> Type).parameter();
        Some((result, parameters.collect()))
    }
}
