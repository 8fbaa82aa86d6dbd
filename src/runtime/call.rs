//! Calling managed methods, and the exports that run managed code.

use std::ffi::{CStr, c_void};

use super::api::{RawClass, RawMethod, RawObject};
use super::{Vm, c_string};
use crate::{Error, ErrorKind, Result, SafePtr};

impl Vm {
    /// Calls `method`, without virtual dispatch. A value type comes back boxed.
    ///
    /// # Safety
    ///
    /// `this` and `arguments` fit the method. An argument of a value type is a pointer to it.
    pub(crate) unsafe fn call(
        &self,
        method: RawMethod,
        this: Option<RawObject>,
        arguments: &mut [*mut c_void],
    ) -> Result<*mut c_void> {
        // SAFETY: the caller's contract.
        unsafe { self.call_with(method, this, arguments.as_mut_ptr()) }
    }

    /// # Safety
    ///
    /// `this` and `arguments` fit the method's invoker.
    pub(super) unsafe fn call_with(
        &self,
        method: RawMethod,
        this: Option<RawObject>,
        arguments: *mut *mut c_void,
    ) -> Result<*mut c_void> {
        let mut thrown = None;
        // SAFETY: the caller's contract.
        let result = unsafe { (self.api.runtime_invoke)(method, this, arguments, &mut thrown) };
        match thrown {
            None => Ok(result),
            Some(exception) => Err(self.error_from(exception)),
        }
    }

    /// Calls the override of `method` that `this` has.
    ///
    /// # Safety
    ///
    /// As for [`Self::call`].
    pub(crate) unsafe fn call_virtual(
        &self,
        method: RawMethod,
        this: RawObject,
        arguments: &mut [*mut c_void],
    ) -> Result<*mut c_void> {
        // SAFETY: the caller vouches that `this` has the method, and for the arguments.
        unsafe {
            let method = (self.api.object_get_virtual_method).call(self, this, method)?;
            self.call(method, Some(this), arguments)
        }
    }

    /// Boxes a value, after running its type's static constructor. An empty `Nullable` gives `None`.
    ///
    /// # Safety
    ///
    /// `value` points to a value of `class`.
    pub(crate) unsafe fn box_value(
        &self,
        class: RawClass,
        value: *const c_void,
    ) -> Result<Option<RawObject>> {
        // SAFETY: the caller's contract.
        unsafe { (self.api.value_box).call(self, class, value) }
    }

    /// # Safety
    ///
    /// The string's size in bytes fits in an `i32`.
    pub(crate) unsafe fn new_string(&self, units: &[u16]) -> Result<RawObject> {
        // SAFETY: the runtime copies that many units.
        unsafe { (self.api.string_new_utf16).call(self, units.as_ptr(), units.len() as i32) }
    }

    /// # Safety
    ///
    /// `System.<class>` is an exception of the core library, and has a default constructor.
    pub(crate) unsafe fn new_exception(&self, class: &CStr, message: &str) -> Result<RawObject> {
        let (namespace, message) = (c"System".as_ptr(), c_string(message));
        // SAFETY: the caller's contract, and the strings are terminated.
        unsafe {
            (self.api.exception_from_name_msg).call(
                self,
                self.corlib,
                namespace,
                class.as_ptr(),
                message.as_ptr(),
            )
        }
    }

    #[cold]
    fn error_from(&self, exception: RawObject) -> Error {
        let mut text = [0u8; 4096];
        // SAFETY: the object was thrown, and the buffer is larger than the runtime is told.
        unsafe { (self.api.format_exception)(exception, text.as_mut_ptr(), text.len() as i32 - 1) };
        let text = CStr::from_bytes_until_nul(&text).unwrap_or_default();
        let text = String::from_utf8_lossy(text.to_bytes());
        Error::of(ErrorKind::Exception, format_args!("{text}"))
            .holding(SafePtr::root(self, Some(exception)))
    }
}
