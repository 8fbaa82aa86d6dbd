//! The layout of `MethodInfo`: asking the runtime for it, and writing records in it.

use std::ffi::{c_char, c_void};
use std::ptr::NonNull;

use super::api::{Api, RawClass, RawMethod};
use crate::Result;
use crate::error::bail;

/// Room for any known `MethodInfo`, and zeros for the fields that a patched runtime appends.
pub(crate) type MethodBytes = [u64; 16];

/// Calls a record's function with arguments from an array: `(function, record, target, arguments,
/// result)`. Up to Unity 2020 there is no `result`, and the return value is boxed instead.
pub type Invoker = unsafe extern "C-unwind" fn(
    *const (),
    RawMethod,
    *mut c_void,
    *mut *mut c_void,
    std::mem::MaybeUninit<*mut c_void>,
) -> *mut c_void;

/// What follows the code pointers, which is the same in every known version.
#[derive(Clone, Copy)]
#[repr(C)]
struct Tail {
    name: *const c_char,
    class: *mut c_void,
    return_type: *mut c_void,
    parameters: *const *mut c_void,
    metadata_handle: *const c_void,
    generic_container: *const c_void,
    token: u32,
    flags: u16,
    implementation_flags: u16,
    slot: u16,
    parameter_count: u8,
    bits: u8,
}

const PUBLIC: u16 = 0x6;
const STATIC: u16 = 0x10;
const NOT_VIRTUAL: u16 = 0xFFFF;

/// A method of ours, as the runtime is to see it.
pub(crate) struct Method {
    pub(crate) name: *const c_char,
    pub(crate) entry: *const (),
    pub(crate) invoker: Invoker,
    pub(crate) is_static: bool,
    /// The method whose return type and parameters this one has.
    pub(crate) like: RawMethod,
    /// `like` itself or, in a generic class, its definition.
    pub(crate) definition: RawMethod,
}

impl Method {
    /// A static method that only `il2cpp_runtime_invoke` is given, and that `invoker` implements.
    pub(super) fn with_invoker(invoker: Invoker, like: RawMethod) -> Self {
        Self {
            name: c"internal".as_ptr(),
            entry: invoker as *const (),
            invoker,
            is_static: true,
            like,
            definition: like,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Layout {
    /// Up to Unity 2021.1: method and invoker.
    TwoPointers = 2,
    /// From Unity 2021.2: method, virtual method and invoker.
    ThreePointers = 3,
}

impl Layout {
    /// The runtime's getters are plain loads, so in a buffer whose byte *i* holds *i* the low byte
    /// of each answer is that field's offset. The result is checked against `known`, which has one
    /// parameter.
    pub(crate) fn probe(api: &Api, known: RawMethod) -> Result<Self> {
        #[repr(align(8))]
        struct Ruler([u8; 256]);
        let ruler = Ruler(std::array::from_fn(|offset| offset as u8));
        let ruler = RawMethod(NonNull::from(&ruler.0).cast());
        let offsets = [
            (api.method_get_name)(ruler).0.addr() as u8,
            (api.method_get_class)(ruler).0.addr().get() as u8,
            (api.method_get_return_type)(ruler).0.addr().get() as u8,
            (api.method_get_token)(ruler) as u8,
            (api.method_get_flags)(ruler, &mut 0) as u8,
            (api.method_get_param_count)(ruler) as u8,
        ];
        let layout = match offsets {
            [16, 24, 32, 64, 68, 74] => Some(Self::TwoPointers),
            [24, 32, 40, 72, 76, 82] => Some(Self::ThreePointers),
            _ => None,
        };
        match layout {
            Some(layout) if layout.describes(api, known) => Ok(layout),
            _ => {
                let [name, class, result, token, flags, count] = offsets.map(usize::from);
                bail!(
                    Unsupported,
                    "this IL2CPP runtime has an unknown `MethodInfo` layout (name at {name}, class \
                     at {class}, return type at {result}, token at {token}, flags at {flags}, \
                     parameter count at {count})"
                )
            }
        }
    }

    /// Checks the fields that no getter reveals.
    fn describes(self, api: &Api, known: RawMethod) -> bool {
        let tail = self.tail(known);
        // A parameter is a 24-byte entry that ends in its type up to 2021.1, and the type after.
        let type_index = if self == Self::TwoPointers { 2 } else { 0 };
        let expected = (api.method_get_param)(known, 0).map(|parameter| parameter.0.as_ptr());
        !entry_of(known).is_null()
            && !tail.parameters.is_null()
            && tail.parameters.is_aligned()
            // SAFETY: the word lies between the return type and the token, where every runtime
            // keeps pointers to metadata of at least this size.
            && Some(unsafe { *tail.parameters.add(type_index) }) == expected
    }

    fn tail(self, method: RawMethod) -> Tail {
        // SAFETY: the getters read a `MethodInfo` up to the last bytes of `Tail`.
        unsafe { method.0.cast::<usize>().add(self as usize).cast().read() }
    }

    /// Lays `method` out as a member of `owner`.
    pub(crate) fn encode(self, method: &Method, owner: RawClass) -> MethodBytes {
        let like = self.tail(method.like);
        let mut bytes: MethodBytes = [0; _];
        let words = bytes.as_mut_ptr().cast::<*const ()>();
        // SAFETY: three words and a `Tail` fit in `bytes`. The fields are written one by one, so
        // the padding stays zero.
        unsafe {
            words.write(method.entry);
            words.add(1).write(method.entry);
            let invoker = words.add(self as usize - 1);
            invoker.write(method.invoker as *const ());
            let tail = &mut *invoker.add(1).cast::<Tail>();
            tail.name = method.name;
            tail.class = owner.0.as_ptr();
            tail.return_type = like.return_type;
            tail.parameters = like.parameters;
            tail.metadata_handle = self.tail(method.definition).metadata_handle;
            tail.flags = if method.is_static {
                PUBLIC | STATIC
            } else {
                PUBLIC
            };
            tail.slot = NOT_VIRTUAL;
            tail.parameter_count = like.parameter_count;
        }
        bytes
    }

    /// Whether invokers return their result in a box. The layout does not tell, because Unity 2021.1
    /// has the older layout and the newer invokers.
    ///
    /// This has the runtime call an invoker that returns a marker. A runtime that expects a box
    /// passes the marker on. Any other ignores it, and makes a box of its own.
    ///
    /// # Safety
    ///
    /// `known` is a method of `owner` that returns a `bool`, and the thread is attached.
    pub(crate) unsafe fn invokers_box(self, api: &Api, known: RawMethod, owner: RawClass) -> bool {
        extern "C-unwind" fn invoker(
            _: *const (),
            record: RawMethod,
            _: *mut c_void,
            _: *mut *mut c_void,
            _: std::mem::MaybeUninit<*mut c_void>,
        ) -> *mut c_void {
            record.0.as_ptr()
        }
        let record = self.encode(&Method::with_invoker(invoker, known), owner);
        let record = RawMethod(NonNull::from(&record).cast());
        // SAFETY: the invoker reads no argument, and the runtime does not keep the record.
        let result = unsafe { (api.runtime_invoke)(record, None, std::ptr::null_mut(), &mut None) };
        result == record.0.as_ptr()
    }
}

/// The method's compiled code, or null.
#[inline]
pub(crate) fn entry_of(method: RawMethod) -> *const () {
    // SAFETY: it is the first word of a `MethodInfo` in every version.
    unsafe { method.0.cast().read() }
}
