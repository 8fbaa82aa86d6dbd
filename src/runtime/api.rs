//! The exported `il2cpp_*` functions, and the handles that they trade in.
//!
//! Metadata handles come only from the runtime and live as long as it does, so a function that
//! takes nothing else is declared safe.
//!
//! An export that can throw a managed exception is wrapped in [`Throwing`], so that it cannot be
//! called without a `catch`. That is every export that may load a class or run managed code. The
//! comments in the list say why the few that look as if they could throw are not wrapped.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::NonNull;

use crate::Result;
use crate::error::bail;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub(crate) NonNull<c_void>);

        // SAFETY: the runtime's functions accept a handle on any thread.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`; a handle is only an address.
        unsafe impl Sync for $name {}
    )*};
}

handles! {
    /// An `Il2CppDomain`.
    RawDomain,
    /// An `Il2CppAssembly`.
    RawAssembly,
    /// An `Il2CppImage`.
    RawImage,
    /// An `Il2CppClass`.
    RawClass,
    /// An `Il2CppType`.
    RawType,
    /// A `MethodInfo`.
    RawMethod,
    /// A `FieldInfo`.
    RawField,
    /// An `Il2CppThread`.
    RawThread,
}

/// A live managed object.
///
/// The crate keeps one only where the collector sees it (on the stack of an attached thread), or
/// while something else keeps the object alive.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawObject(pub(crate) NonNull<c_void>);

/// A collector handle: 32 bits up to Unity 2022, a pointer from Unity 6. An old runtime may leave
/// the upper half of the word undefined, and ignores it when the word comes back.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct RawHandle(usize);

/// A name that the runtime owns for good.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Name(pub(crate) *const c_char);

impl Name {
    /// A name that is not UTF-8 can match no declaration, so it reads as `?`.
    pub(crate) fn as_str(self) -> &'static str {
        // SAFETY: metadata names are terminated, and are never freed.
        unsafe { CStr::from_ptr(self.0) }.to_str().unwrap_or("?")
    }
}

/// The state of one of the runtime's iterators; null at the start.
pub(crate) type Cursor = *mut c_void;

/// An export that can throw. Its arguments and its result are integers or pointers.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(crate) struct Throwing<F>(F);

impl<F> Throwing<F> {
    /// The bare function. An exception from a call of it crashes the game.
    pub(super) fn unguarded(self) -> F {
        self.0
    }
}

macro_rules! exports {
    ($($name:ident: $type:ty,)*) => {
        /// Each field is the export `il2cpp_<field>`.
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(crate) struct Api {
            $(pub(crate) $name: $type,)*
            /// The one optional export. Without it the library cannot tell that IL2CPP has shut down.
            pub(super) gc_get_heap_size: Option<extern "C" fn() -> i64>,
        }

        /// One string rather than a table, which would need a relocation per name.
        const NAMES: &str = concat!($("il2cpp_", stringify!($name), "\0",)* "il2cpp_gc_get_heap_size\0");
    };
}

exports! {
    get_corlib: extern "C" fn() -> Option<RawImage>,
    thread_current: extern "C" fn() -> Option<RawThread>,
    // Once the game has begun to shut down, this throws a C++ exception that is no managed one.
    // Nothing can catch that, and no export tells that the shutdown has begun.
    thread_attach: extern "C-unwind" fn(RawDomain) -> RawThread,
    thread_detach: unsafe extern "C-unwind" fn(RawThread),
    free: unsafe extern "C" fn(*mut c_char),

    domain_get: extern "C" fn() -> RawDomain,
    domain_get_assemblies: extern "C" fn(RawDomain, &mut usize) -> *const RawAssembly,
    assembly_get_image: extern "C" fn(RawAssembly) -> RawImage,
    image_get_name: extern "C" fn(RawImage) -> Name,

    class_from_name: Throwing<unsafe extern "C-unwind" fn(RawImage, *const c_char, *const c_char) -> Option<RawClass>>,
    class_from_type: Throwing<unsafe extern "C-unwind" fn(RawType) -> Option<RawClass>>,
    class_from_system_type: Throwing<unsafe extern "C-unwind" fn(RawObject) -> RawClass>,
    class_get_type: extern "C" fn(RawClass) -> RawType,
    class_get_name: extern "C" fn(RawClass) -> Name,
    class_get_parent: extern "C" fn(RawClass) -> Option<RawClass>,
    class_get_flags: extern "C" fn(RawClass) -> c_int,
    class_get_rank: extern "C" fn(RawClass) -> c_int,
    class_get_element_class: extern "C" fn(RawClass) -> RawClass,
    class_get_nested_types: Throwing<unsafe extern "C-unwind" fn(RawClass, *mut Cursor) -> Option<RawClass>>,
    class_get_fields: Throwing<unsafe extern "C-unwind" fn(RawClass, *mut Cursor) -> Option<RawField>>,
    class_get_methods: Throwing<unsafe extern "C-unwind" fn(RawClass, *mut Cursor) -> Option<RawMethod>>,
    class_get_field_from_name: Throwing<unsafe extern "C-unwind" fn(RawClass, *const c_char) -> Option<RawField>>,
    class_get_method_from_name: Throwing<unsafe extern "C-unwind" fn(RawClass, *const c_char, c_int) -> Option<RawMethod>>,
    class_get_static_field_data: extern "C" fn(RawClass) -> *mut u8,
    class_is_valuetype: extern "C" fn(RawClass) -> bool,
    class_is_enum: extern "C" fn(RawClass) -> bool,
    class_is_assignable_from: Throwing<unsafe extern "C-unwind" fn(RawClass, RawClass) -> bool>,
    class_enum_basetype: unsafe extern "C" fn(RawClass) -> RawType,
    class_value_size: Throwing<unsafe extern "C-unwind" fn(RawClass, *mut u32) -> u32>,
    runtime_class_init: Throwing<unsafe extern "C-unwind" fn(RawClass)>,

    field_get_name: extern "C" fn(RawField) -> Name,
    field_get_type: extern "C" fn(RawField) -> RawType,
    field_get_flags: extern "C" fn(RawField) -> c_int,
    field_get_offset: extern "C" fn(RawField) -> usize,
    field_get_parent: extern "C" fn(RawField) -> RawClass,

    type_get_type: extern "C" fn(RawType) -> c_int,
    type_get_name: Throwing<unsafe extern "C-unwind" fn(RawType) -> *mut c_char>,
    type_get_object: Throwing<unsafe extern "C-unwind" fn(RawType) -> RawObject>,
    type_is_byref: extern "C" fn(RawType) -> bool,

    method_get_name: extern "C" fn(RawMethod) -> Name,
    method_get_class: extern "C" fn(RawMethod) -> RawClass,
    method_get_return_type: extern "C" fn(RawMethod) -> RawType,
    method_get_token: extern "C" fn(RawMethod) -> u32,
    method_get_flags: extern "C" fn(RawMethod, &mut u32) -> u32,
    method_get_param_count: extern "C" fn(RawMethod) -> u32,
    method_get_param: extern "C" fn(RawMethod, u32) -> Option<RawType>,

    // It catches what a static constructor throws, and returns null.
    object_new: extern "C-unwind" fn(RawClass) -> Option<RawObject>,
    object_get_class: extern "C" fn(RawObject) -> RawClass,
    object_get_virtual_method: Throwing<unsafe extern "C-unwind" fn(RawObject, RawMethod) -> RawMethod>,
    value_box: Throwing<unsafe extern "C-unwind" fn(RawClass, *const c_void) -> Option<RawObject>>,
    array_class_get: Throwing<unsafe extern "C-unwind" fn(RawClass, u32) -> RawClass>,
    // It throws for a huge length. Ours are short, and of classes that `il2cpp_init` has loaded.
    array_new_specific: unsafe extern "C-unwind" fn(RawClass, usize) -> RawObject,
    string_new_utf16: Throwing<unsafe extern "C-unwind" fn(*const u16, i32) -> RawObject>,
    string_length: unsafe extern "C" fn(RawObject) -> i32,
    string_chars: unsafe extern "C" fn(RawObject) -> *const u16,

    // It catches every managed exception.
    runtime_invoke: unsafe extern "C-unwind" fn(RawMethod, Option<RawObject>, *mut *mut c_void, &mut Option<RawObject>) -> *mut c_void,
    // Only `trampoline::raise` calls it.
    raise_exception: unsafe extern "C-unwind" fn(RawObject) -> !,
    exception_from_name_msg: Throwing<unsafe extern "C-unwind" fn(RawImage, *const c_char, *const c_char, *const c_char) -> RawObject>,
    format_exception: unsafe extern "C" fn(RawObject, *mut u8, c_int),

    gchandle_new: extern "C" fn(RawObject, bool) -> RawHandle,
    // It throws only when asked to track resurrection.
    gchandle_new_weakref: extern "C" fn(RawObject, bool) -> RawHandle,
    gchandle_get_target: unsafe extern "C" fn(RawHandle) -> Option<RawObject>,
    gchandle_free: unsafe extern "C" fn(RawHandle),
    gc_wbarrier_set_field: unsafe extern "C" fn(Option<RawObject>, *mut *mut c_void, *mut c_void),
}

impl Api {
    /// # Safety
    ///
    /// `resolve` returns null, or the IL2CPP function of that name.
    pub(crate) unsafe fn load(resolve: &dyn Fn(&CStr) -> *mut c_void) -> Result<Self> {
        const COUNT: usize = size_of::<Api>() / size_of::<usize>();
        let mut functions = [std::ptr::null_mut::<c_void>(); COUNT];
        let mut names = NAMES.as_bytes();
        for (index, function) in functions.iter_mut().enumerate() {
            let name = CStr::from_bytes_until_nul(names).unwrap_or_default();
            names = &names[name.count_bytes() + 1..];
            *function = resolve(name);
            if function.is_null() && index < COUNT - 1 {
                let name = Name(name.as_ptr()).as_str();
                bail!(MissingExport, "the IL2CPP runtime does not export `{name}`");
            }
        }
        // SAFETY: `Api` is `repr(C)` function pointers in the order of `NAMES`, and only the
        // optional one may be null.
        Ok(unsafe { transmute::<[*mut c_void; COUNT], Self>(functions) })
    }
}
