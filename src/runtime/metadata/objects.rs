//! The operations on objects that need their class, or that run managed code.

use std::ffi::{CStr, c_void};

use super::{c_string, exports};
use crate::runtime::error::{Result, bail};
use crate::runtime::exports::{ClassRef, MethodRef, RawObject, TypeRef};
use crate::runtime::optional;
use crate::runtime::thread::Vm;
use crate::sync::Once;

/// The longest string that the runtime can make, since it computes a string's size in 32 bits.
const MAX_STRING_LENGTH: usize = (1 << 30) - 64;

/// The most bytes that an array's elements may take, as in .NET. The runtime has no limit, and
/// crashes if it runs out of memory.
const MAX_ARRAY_BYTES: usize = i32::MAX as usize;

impl ClassRef {
    /// Runs the class's static constructor, unless it has run.
    pub(crate) fn initialize(self, vm: &Vm) -> Result<()> {
        // SAFETY: the export takes any class.
        unsafe { optional::runtime_class_init()?.call(vm, self) }
    }

    /// Makes an array of this class's default value, with a dimension for each of `lengths`.
    pub(crate) fn new_array(self, vm: &Vm, lengths: &[usize]) -> Result<RawObject> {
        let class = self.array(vm, lengths.len())?;
        let mut bytes = self.field_layout(vm)?.0;
        for &length in lengths {
            // An empty dimension counts as 1, so that it cannot hide a huge one.
            bytes = bytes.saturating_mul(length.max(1));
        }
        if bytes > MAX_ARRAY_BYTES {
            bail!(
                OutOfRange,
                "an array of {lengths:?} elements would take 2 GiB or more"
            );
        }
        let new = optional::array_new_full()?;
        // SAFETY: there is a length for each dimension, and null makes each start at 0.
        match unsafe { new.call(vm, class, lengths.as_ptr(), std::ptr::null()) }? {
            Some(array) => Ok(array),
            None => bail!(Other, "the game could not allocate an array"),
        }
    }

    /// Allocates an object of this class, without running a constructor. Returns `None` if the
    /// class's static constructor throws.
    ///
    /// # Safety
    ///
    /// The class has instances of a fixed size: it is not abstract, an array, `string` or an open
    /// generic class.
    #[inline]
    pub(crate) unsafe fn allocate(self, vm: &Vm) -> Option<RawObject> {
        (vm.exports.object_new)(self)
    }

    /// Boxes a value, after running its type's static constructor. An empty `Nullable` gives `None`.
    ///
    /// # Safety
    ///
    /// `value` points to a value of this class.
    pub(crate) unsafe fn box_value(
        self,
        vm: &Vm,
        value: *const c_void,
    ) -> Result<Option<RawObject>> {
        // SAFETY: the caller's contract.
        unsafe { (vm.exports.value_box).call(vm, self, value) }
    }
}

impl Vm {
    /// Makes a managed string from UTF-16 code units.
    pub(crate) fn new_string(&self, units: &[u16]) -> Result<RawObject> {
        let length = units.len();
        if length > MAX_STRING_LENGTH {
            bail!(
                Other,
                "{length} UTF-16 code units are too many for a managed string"
            );
        }
        // SAFETY: the runtime copies `length` units, and that length has been checked.
        unsafe { optional::string_new_utf16()?.call(self, units.as_ptr(), length as i32) }
    }

    /// Makes an exception of the class `System.<class>`. If the game has stripped that class or its
    /// default constructor, the runtime would crash, so this makes a `System.Exception` instead.
    ///
    /// # Safety
    ///
    /// `System.<class>` is an exception class of the core library.
    pub(crate) unsafe fn new_exception(&self, class: &CStr, message: &str) -> Result<RawObject> {
        let is_usable = match self.corlib.class(self, c"System", class)? {
            Some(class) => class.method(self, c".ctor", 0)?.map(MethodRef::owner) == Some(class),
            None => false,
        };
        let class = if is_usable { class } else { c"Exception" };
        let message = c_string(message);
        // SAFETY: the class is an exception with a default constructor, and the strings end in NUL.
        unsafe {
            (self.exports.exception_from_name_msg).call(
                self,
                self.corlib,
                c"System".as_ptr(),
                class.as_ptr(),
                message.as_ptr(),
            )
        }
    }

    /// Atomically replaces the reference at `place` with `new` if it is `expected`, and returns
    /// whether it was.
    ///
    /// No export gives an atomic store its write barrier, so this calls the managed
    /// `Interlocked.CompareExchange(ref object, object, object)`.
    ///
    /// # Safety
    ///
    /// `place` is a live field that may hold `new`, and `new` is null or a live object.
    pub(crate) unsafe fn compare_exchange(
        &self,
        place: *mut u8,
        expected: *mut c_void,
        new: *mut c_void,
    ) -> Result<bool> {
        let method = self.compare_exchange_method()?;
        // SAFETY: the caller's contract, and these are the method's parameters.
        let found = unsafe { method.call(self, None, &mut [place.cast(), new, expected]) }?;
        Ok(found == expected)
    }

    /// Returns the method that [`Self::compare_exchange`] calls.
    pub(crate) fn compare_exchange_method(&self) -> Result<MethodRef> {
        static METHOD: Once<MethodRef> = Once::new();
        METHOD.get_or_try(|| self.find_compare_exchange()).copied()
    }

    fn find_compare_exchange(&self) -> Result<MethodRef> {
        let is_object = |ty: TypeRef| {
            ty.class(self)
                .is_ok_and(|class| class == Some(self.object_class))
        };
        let is_for_objects = |method: &MethodRef| {
            method.name() == "CompareExchange"
                && method.parameters().count() == 3
                && method.parameters().all(is_object)
        };
        let mut methods =
            ClassRef::core(self, c"System.Threading", c"Interlocked")?.walk_methods()?;
        while let Some(method) = methods.next(self)? {
            if is_for_objects(&method) {
                return Ok(method);
            }
        }
        bail!(
            NotFound,
            "the game has stripped `Interlocked.CompareExchange` for objects"
        )
    }
}

impl RawObject {
    /// Returns the UTF-16 code units of a string.
    ///
    /// # Safety
    ///
    /// The object is a string, and stays alive for `'a`.
    pub(crate) unsafe fn code_units<'a>(self) -> &'a [u16] {
        let exports = exports();
        // SAFETY: the caller's contract, and a string never changes.
        unsafe {
            let length = (exports.string_length)(self);
            std::slice::from_raw_parts((exports.string_chars)(self), length as usize)
        }
    }

    /// Throws this object as a managed exception.
    ///
    /// # Safety
    ///
    /// The object is an exception, and the thread is attached. Every frame between this one and the
    /// game's `catch` can unwind, and has no landing pad.
    #[cold]
    #[inline(never)]
    pub(crate) unsafe fn raise(self) -> ! {
        // SAFETY: the caller's contract.
        unsafe { (exports().raise_exception)(self) }
    }
}
