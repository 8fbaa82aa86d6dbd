//! The layout of `MethodInfo`, which differs between Unity versions. This module finds out which
//! layout the runtime has, and writes our own methods in it.

use std::ffi::{c_char, c_void};
use std::mem::{MaybeUninit, transmute};
use std::ptr::NonNull;

use super::exports::{ClassRef, Exports, MethodRef};

/// Storage for a `MethodInfo`. It is larger than any known layout, so the fields that a patched
/// runtime appends read as zero.
pub(crate) type MethodBytes = [u64; 16];

/// The function through which the runtime calls a method with arguments from an array:
/// `(function, record, target, arguments, result)`. Up to Unity 2020 there is no `result`, and the
/// invoker returns the value in a box instead.
pub type Invoker = unsafe extern "C-unwind" fn(
    *const (),
    MethodRef,
    *mut c_void,
    *mut *mut c_void,
    MaybeUninit<*mut c_void>,
) -> *mut c_void;

/// The fields that follow the code pointers. They are the same in every known version.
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
/// The vtable index of a method that is not virtual.
const NOT_VIRTUAL: u16 = 0xFFFF;

/// One of our functions, described as a managed method.
pub(crate) struct MethodSpec {
    pub(crate) name: *const c_char,
    pub(crate) code: *const (),
    pub(crate) invoker: Invoker,
    pub(crate) is_static: bool,
    /// The method whose return type and parameters this one has.
    pub(crate) like: MethodRef,
    /// The same method in the definition of a generic class. In any other class this is `like`.
    pub(crate) definition: MethodRef,
}

impl MethodSpec {
    /// Describes a static method that `invoker` implements, for `il2cpp_runtime_invoke` alone to
    /// call.
    pub(super) fn with_invoker(invoker: Invoker, like: MethodRef) -> Self {
        Self {
            name: c"internal".as_ptr(),
            code: invoker as *const (),
            invoker,
            is_static: true,
            like,
            definition: like,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    /// Up to Unity 2021.1: method and invoker.
    TwoPointers = 2,
    /// From Unity 2021.2: method, virtual method and invoker.
    ThreePointers = 3,
}

impl Layout {
    /// Returns the offsets of a method's name, class, return type, token, flags and parameter count.
    ///
    /// The runtime's getters are plain loads. So if they are given a buffer whose byte *i* holds
    /// *i*, the low byte of each answer is that field's offset.
    pub(super) fn measure(exports: &Exports) -> [u8; 6] {
        #[repr(align(8))]
        struct Ruler([u8; 256]);
        let ruler = Ruler(std::array::from_fn(|offset| offset as u8));
        let ruler = MethodRef(NonNull::from(&ruler.0).cast());
        [
            (exports.method_get_name)(ruler).0.addr() as u8,
            (exports.method_get_class)(ruler).0.addr().get() as u8,
            (exports.method_get_return_type)(ruler).0.addr().get() as u8,
            (exports.method_get_token)(ruler) as u8,
            (exports.method_get_flags)(ruler, &mut 0) as u8,
            (exports.method_get_param_count)(ruler) as u8,
        ]
    }

    /// Returns the layout that has these offsets, if there is one and it also fits `known`, which
    /// is a real method with one parameter.
    pub(super) fn recognise(offsets: [u8; 6], exports: &Exports, known: MethodRef) -> Option<Self> {
        let layout = match offsets {
            [16, 24, 32, 64, 68, 74] => Self::TwoPointers,
            [24, 32, 40, 72, 76, 82] => Self::ThreePointers,
            _ => return None,
        };
        layout.describes(exports, known).then_some(layout)
    }

    /// Checks the fields whose offsets no getter reveals.
    fn describes(self, exports: &Exports, known: MethodRef) -> bool {
        let tail = self.tail(known);
        // Up to Unity 2021.1, each parameter is a 24-byte struct whose last word points to its
        // type. Later versions store only that pointer.
        let type_index = if self == Self::TwoPointers { 2 } else { 0 };
        let expected = (exports.method_get_param)(known, 0).map(|parameter| parameter.0.as_ptr());
        !known.code().is_null()
            && !tail.parameters.is_null()
            && tail.parameters.is_aligned()
            // SAFETY: the word lies between the return type and the token, where every runtime
            // keeps pointers to metadata of at least this size.
            && Some(unsafe { *tail.parameters.add(type_index) }) == expected
    }

    #[inline]
    fn tail(self, method: MethodRef) -> Tail {
        // SAFETY: the getters read a `MethodInfo` up to the last bytes of `Tail`.
        unsafe { method.0.cast::<usize>().add(self as usize).cast().read() }
    }

    /// Writes the `MethodInfo` of `method`, as a member of `owner`.
    pub(super) fn encode(self, method: &MethodSpec, owner: ClassRef) -> MethodBytes {
        let like = self.tail(method.like);
        let mut bytes: MethodBytes = [0; _];
        let words = bytes.as_mut_ptr().cast::<*const ()>();
        // SAFETY: three words and a `Tail` fit in `bytes`. The fields are written one by one, so
        // the padding stays zero.
        unsafe {
            words.write(method.code);
            words.add(1).write(method.code);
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

    /// Gives a `MethodInfo` from [`Self::encode`] an invoker that takes only four arguments.
    ///
    /// Where the fifth argument is in a register, a caller can simply leave it out. Where it is on the
    /// stack, the callee may overwrite that place, which then belongs to the caller's own variables.
    pub(super) fn drop_fifth_argument(self, bytes: &mut MethodBytes) {
        /// Where the real invoker is kept, far beyond the fields of any runtime.
        const LAST_WORD: usize = size_of::<MethodBytes>() / size_of::<Invoker>() - 1;

        // Managed exceptions cross this function, so it must have no landing pad.
        unsafe extern "C-unwind" fn adapter(
            function: *const (),
            record: MethodRef,
            target: *mut c_void,
            entries: *mut *mut c_void,
        ) -> *mut c_void {
            // SAFETY: the runtime passes the record that this invoker is in, and its other arguments
            // are those of the real invoker.
            unsafe {
                let invoker = record.0.cast::<Invoker>().add(LAST_WORD).read();
                invoker(function, record, target, entries, MaybeUninit::uninit())
            }
        }

        let words = bytes.as_mut_ptr().cast::<*const ()>();
        // SAFETY: both words lie in `bytes`, and the invoker is the last of the code pointers.
        unsafe {
            let invoker = words.add(self as usize - 1).replace(adapter as *const ());
            words.add(LAST_WORD).write(invoker);
        }
    }

    /// Writes a `MethodInfo` that has only the class, the flags and the vtable index of `method`.
    pub(super) fn vtable_key(self, method: MethodRef) -> MethodBytes {
        let real = self.tail(method);
        let mut bytes: MethodBytes = [0; _];
        // SAFETY: three words and a `Tail` fit in `bytes`.
        let tail = unsafe { &mut *bytes.as_mut_ptr().add(self as usize).cast::<Tail>() };
        tail.name = real.name;
        tail.class = real.class;
        tail.flags = real.flags;
        tail.slot = real.slot;
        bytes
    }

    /// Copies the `MethodInfo` of `method` to the start of `copy`, with another invoker and the return
    /// type of `like`.
    #[inline]
    pub(super) fn redirect(
        self,
        copy: &mut MethodBytes,
        method: MethodRef,
        invoker: *const (),
        like: MethodRef,
    ) {
        let pointers = self as usize;
        let words = copy.as_mut_ptr();
        // SAFETY: a `MethodInfo` is its code pointers and a `Tail`, which fit in `copy`.
        unsafe {
            let length = pointers + size_of::<Tail>() / size_of::<u64>();
            words.copy_from_nonoverlapping(method.0.as_ptr().cast(), length);
            words.add(pointers - 1).cast::<*const ()>().write(invoker);
            (*words.add(pointers).cast::<Tail>()).return_type = self.tail(like).return_type;
        }
    }

    /// Returns the invoker of `method`, if it has one.
    #[inline(always)]
    pub(super) fn invoker(self, method: MethodRef) -> Option<Invoker> {
        // SAFETY: the invoker is the last of the code pointers.
        unsafe { method.0.cast().add(self as usize - 1).read() }
    }

    /// Whether `il2cpp_runtime_invoke` can be given `method`. It reads the method's class and calls
    /// its invoker without a test, and the placeholder in an unfilled vtable entry has no class.
    pub(super) fn is_invocable(self, method: MethodRef) -> bool {
        self.invoker(method).is_some() && !self.tail(method).class.is_null()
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
    pub(super) unsafe fn invokers_box(
        self,
        exports: &Exports,
        known: MethodRef,
        owner: ClassRef,
    ) -> bool {
        extern "C-unwind" fn invoker(_: *const (), record: MethodRef) -> *mut c_void {
            record.0.as_ptr()
        }
        // SAFETY: only the runtime calls it, and a C function may ignore its last arguments.
        let invoker = unsafe { transmute::<*const (), Invoker>(invoker as *const ()) };
        let record = self.encode(&MethodSpec::with_invoker(invoker, known), owner);
        let record = MethodRef(NonNull::from(&record).cast());
        // SAFETY: the invoker reads no argument, and the runtime does not keep the record.
        let result =
            unsafe { (exports.runtime_invoke)(record, None, std::ptr::null_mut(), &mut None) };
        result == record.0.as_ptr()
    }
}

impl MethodRef {
    /// Makes a handle for one of our own methods.
    ///
    /// # Safety
    ///
    /// Whenever the handle is used for more than its address, `info` is alive and holds what
    /// [`Runtime::method_info`](super::Runtime::method_info) returned.
    #[inline]
    pub(crate) unsafe fn of_info(info: NonNull<MethodBytes>) -> Self {
        Self(info.cast())
    }

    /// Returns the `MethodInfo*`.
    #[inline]
    pub(crate) fn as_ptr(self) -> *mut c_void {
        self.0.as_ptr()
    }

    /// Returns the method's compiled code, or null if it has none.
    #[inline]
    pub(crate) fn code(self) -> *const () {
        // SAFETY: this is the first word of a `MethodInfo` in every version.
        unsafe { self.0.cast().read() }
    }
}
