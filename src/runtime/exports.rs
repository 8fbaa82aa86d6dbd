//! The exported `il2cpp_*` functions that every mod needs, and the handle types that they take.
//!
//! The library does not start unless the runtime has all of these. An export that only one
//! capability needs belongs in [`optional`](super::optional) instead.
//!
//! Metadata handles come only from the runtime and live as long as it does, so an export that takes
//! nothing else is declared safe.
//!
//! An export that may load a class or run managed code can throw a managed exception. Its type is
//! wrapped in [`Throwing`], so that it cannot be called without catching. A few exports look as if
//! they could throw and are not wrapped; a comment in the list gives the reason for each.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::mem::transmute;
use std::ptr::NonNull;

macro_rules! handles {
    ($($(#[$doc:meta])* $name:ident,)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[repr(transparent)]
        pub struct $name(pub(super) NonNull<c_void>);

        // SAFETY: the runtime's functions accept a handle on any thread.
        unsafe impl Send for $name {}
        // SAFETY: as for `Send`; a handle is only an address.
        unsafe impl Sync for $name {}
    )*};
}

handles! {
    /// An `Il2CppDomain`.
    DomainRef,
    /// An `Il2CppAssembly`.
    AssemblyRef,
    /// An `Il2CppImage`: the types of one assembly.
    ImageRef,
    /// An `Il2CppClass`.
    ClassRef,
    /// An `Il2CppType`: a class as a signature or a field mentions it, possibly by reference.
    TypeRef,
    /// A `MethodInfo`.
    MethodRef,
    /// A `FieldInfo`.
    FieldRef,
    /// An `Il2CppThread`.
    ThreadRef,
}

/// A live managed object.
///
/// The crate keeps one only where the collector sees it (on the stack of an attached thread), or
/// while something else keeps the object alive.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct RawObject(pub(super) NonNull<c_void>);

/// A GC handle, which is 32 bits up to Unity 2022 and a pointer in Unity 6. An older runtime may
/// leave the upper half of the word undefined, and ignores that half when it gets the word back.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct RawGcHandle(usize);

/// A name from the runtime's metadata.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Name(pub(super) *const c_char);

impl Name {
    /// Returns the name as text. A name that is not UTF-8 can match no declaration, so it reads as
    /// `?`.
    pub(super) fn as_str(self) -> &'static str {
        // SAFETY: metadata names end in NUL, and are never freed.
        unsafe { CStr::from_ptr(self.0) }.to_str().unwrap_or("?")
    }
}

/// The state of one of the runtime's iterators. It is null at the start.
pub(super) type Cursor = *mut c_void;

/// An export that can throw. Its arguments and its result are integers or pointers.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub(super) struct Throwing<F>(F);

impl<F> Throwing<F> {
    /// Returns the bare function. If a direct call of it throws, the game crashes.
    pub(super) fn unguarded(self) -> F {
        self.0
    }
}

/// The start of every export's name.
const PREFIX: &[u8] = b"il2cpp_";
/// The room for the whole name of a required export, with its NUL.
const NAME_ROOM: usize = 48;

macro_rules! exports {
    ($($name:ident: $type:ty,)*) => {
        /// Each field is the export `il2cpp_<field>`.
        #[derive(Clone, Copy)]
        #[repr(C)]
        pub(super) struct Exports {
            $(pub(super) $name: $type,)*
            /// Without this export the library works, but cannot tell that IL2CPP has shut down.
            /// Destructors call it, so it is looked up at the start with the required ones.
            pub(super) gc_get_heap_size: Option<extern "C" fn() -> i64>,
        }

        /// The names are one string, because a table would need a relocation for each name. They
        /// lack their [`PREFIX`], so that a mod holds it only once.
        const NAMES: &str = concat!($(stringify!($name), "\0",)* "gc_get_heap_size\0");

        $(const _: () = assert!(PREFIX.len() + stringify!($name).len() < NAME_ROOM);)*
    };
}

exports! {
    get_corlib: extern "C" fn() -> Option<ImageRef>,
    thread_current: extern "C" fn() -> Option<ThreadRef>,
    // Once the game has begun to shut down, this throws a C++ exception that is not a managed
    // exception. Nothing can catch it, and no export reports that the shutdown has begun.
    thread_attach: extern "C-unwind" fn(DomainRef) -> ThreadRef,
    thread_detach: unsafe extern "C-unwind" fn(ThreadRef),
    free: unsafe extern "C" fn(*mut c_char),

    domain_get: extern "C" fn() -> DomainRef,
    domain_get_assemblies: extern "C" fn(DomainRef, &mut usize) -> *const AssemblyRef,
    assembly_get_image: extern "C" fn(AssemblyRef) -> ImageRef,
    image_get_name: extern "C" fn(ImageRef) -> Name,

    class_from_name: Throwing<unsafe extern "C-unwind" fn(ImageRef, *const c_char, *const c_char) -> Option<ClassRef>>,
    class_from_type: Throwing<unsafe extern "C-unwind" fn(TypeRef) -> Option<ClassRef>>,
    class_get_type: extern "C" fn(ClassRef) -> TypeRef,
    class_get_name: extern "C" fn(ClassRef) -> Name,
    class_get_parent: extern "C" fn(ClassRef) -> Option<ClassRef>,
    class_get_flags: extern "C" fn(ClassRef) -> c_int,
    class_get_rank: extern "C" fn(ClassRef) -> c_int,
    class_get_element_class: extern "C" fn(ClassRef) -> ClassRef,
    class_get_fields: Throwing<unsafe extern "C-unwind" fn(ClassRef, *mut Cursor) -> Option<FieldRef>>,
    class_get_field_from_name: Throwing<unsafe extern "C-unwind" fn(ClassRef, *const c_char) -> Option<FieldRef>>,
    class_get_method_from_name: Throwing<unsafe extern "C-unwind" fn(ClassRef, *const c_char, c_int) -> Option<MethodRef>>,
    // Unity 2019.3 added this export. Requiring it refuses older versions, which are not supported.
    class_get_static_field_data: extern "C" fn(ClassRef) -> *mut u8,
    class_is_valuetype: extern "C" fn(ClassRef) -> bool,
    class_is_enum: extern "C" fn(ClassRef) -> bool,
    class_is_assignable_from: Throwing<unsafe extern "C-unwind" fn(ClassRef, ClassRef) -> bool>,
    class_enum_basetype: unsafe extern "C" fn(ClassRef) -> TypeRef,
    class_value_size: Throwing<unsafe extern "C-unwind" fn(ClassRef, *mut u32) -> u32>,

    field_get_name: extern "C" fn(FieldRef) -> Name,
    field_get_type: extern "C" fn(FieldRef) -> TypeRef,
    field_get_flags: extern "C" fn(FieldRef) -> c_int,
    field_get_offset: extern "C" fn(FieldRef) -> usize,

    type_get_type: extern "C" fn(TypeRef) -> c_int,
    type_get_name: Throwing<unsafe extern "C-unwind" fn(TypeRef) -> *mut c_char>,
    type_is_byref: extern "C" fn(TypeRef) -> bool,

    method_get_name: extern "C" fn(MethodRef) -> Name,
    method_get_class: extern "C" fn(MethodRef) -> ClassRef,
    method_get_return_type: extern "C" fn(MethodRef) -> TypeRef,
    method_get_token: extern "C" fn(MethodRef) -> u32,
    method_get_flags: extern "C" fn(MethodRef, &mut u32) -> u32,
    method_get_param_count: extern "C" fn(MethodRef) -> u32,
    method_get_param: extern "C" fn(MethodRef, u32) -> Option<TypeRef>,

    // If a static constructor throws, this catches the exception and returns null.
    object_new: extern "C-unwind" fn(ClassRef) -> Option<RawObject>,
    object_get_class: extern "C" fn(RawObject) -> ClassRef,
    object_get_virtual_method: Throwing<unsafe extern "C-unwind" fn(RawObject, MethodRef) -> Option<MethodRef>>,
    value_box: Throwing<unsafe extern "C-unwind" fn(ClassRef, *const c_void) -> Option<RawObject>>,
    array_class_get: Throwing<unsafe extern "C-unwind" fn(ClassRef, u32) -> ClassRef>,
    // This throws only for a huge length or a class that fails to load. Our arrays are short, and
    // their classes are loaded already.
    array_new_specific: unsafe extern "C-unwind" fn(ClassRef, usize) -> RawObject,
    string_length: unsafe extern "C" fn(RawObject) -> i32,
    string_chars: unsafe extern "C" fn(RawObject) -> *const u16,

    // This catches every managed exception.
    runtime_invoke: unsafe extern "C-unwind" fn(MethodRef, Option<RawObject>, *mut *mut c_void, &mut Option<RawObject>) -> *mut c_void,
    // This is meant to throw. See `RawObject::raise`.
    raise_exception: unsafe extern "C-unwind" fn(RawObject) -> !,
    exception_from_name_msg: Throwing<unsafe extern "C-unwind" fn(ImageRef, *const c_char, *const c_char, *const c_char) -> RawObject>,
    format_exception: unsafe extern "C" fn(RawObject, *mut u8, c_int),

    gchandle_new: extern "C" fn(RawObject, bool) -> RawGcHandle,
    // This throws only when asked to track resurrection.
    gchandle_new_weakref: extern "C" fn(RawObject, bool) -> RawGcHandle,
    gchandle_get_target: unsafe extern "C" fn(RawGcHandle) -> Option<RawObject>,
    gchandle_free: unsafe extern "C" fn(RawGcHandle),
    gc_wbarrier_set_field: unsafe extern "C" fn(Option<RawObject>, *mut *mut c_void, *mut c_void),
}

impl Exports {
    /// Looks up every export. For the first required one that is absent, the error is what
    /// `missing` makes of its name.
    ///
    /// # Safety
    ///
    /// `resolve` returns null, or the IL2CPP function of the given name.
    #[inline(never)] // Inlined, the table would be moved field by field, at a cost of 1 KB of code.
    pub(super) unsafe fn load<E>(
        resolve: impl Fn(&CStr) -> *mut c_void,
        missing: impl Fn(&CStr) -> E,
    ) -> Result<Self, E> {
        const COUNT: usize = size_of::<Exports>() / size_of::<usize>();
        let mut functions = [std::ptr::null_mut::<c_void>(); COUNT];
        let mut names = NAMES.bytes();
        for (index, function) in functions.iter_mut().enumerate() {
            let mut buffer = [0; NAME_ROOM];
            let (prefix, rest) = buffer.split_at_mut(PREFIX.len());
            prefix.copy_from_slice(PREFIX);
            for (place, byte) in rest
                .iter_mut()
                .zip(names.by_ref().take_while(|&it| it != 0))
            {
                *place = byte;
            }
            // SAFETY: every name is shorter than the buffer, so a NUL follows it.
            let name = unsafe { CStr::from_ptr(buffer.as_ptr().cast()) };
            *function = resolve(name);
            if function.is_null() && index < COUNT - 1 {
                return Err(missing(name));
            }
        }
        // SAFETY: `Exports` is `repr(C)` function pointers in the order of `NAMES`, and only the
        // last one, which is an `Option`, may be null.
        Ok(unsafe { transmute::<[*mut c_void; COUNT], Self>(functions) })
    }
}
