//! Calling managed code, and catching what it throws.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

use super::Vm;
use super::api::{RawMethod, RawObject};
use super::layout::{Method, MethodBytes};
use super::thread::ManagedFrame;
use crate::sync::Once;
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
        let _frame = ManagedFrame::push();
        let mut thrown = None;
        // SAFETY: the caller's contract.
        let result =
            unsafe { (self.api.runtime_invoke)(method, this, arguments.as_mut_ptr(), &mut thrown) };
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
            let method = (self.api.object_get_virtual_method)(this, method);
            self.call(method, Some(this), arguments)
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

    /// Runs `body` inside the runtime's `try`/`catch`. A Rust panic passes through.
    pub(crate) fn catch<T>(&self, body: impl FnOnce() -> T) -> Result<T> {
        let (mut body, mut output) = (Some(body), None);
        self.catch_dyn(&mut || output = body.take().map(|body| body()))?;
        Ok(output.expect("the runtime called the invoker"))
    }

    /// Dresses `body` as a static `void ()` method, and has the runtime invoke it.
    fn catch_dyn(&self, mut body: &mut dyn FnMut()) -> Result<()> {
        static RECORD: Once<MethodBytes> = Once::new();

        unsafe extern "C-unwind" fn run(
            _: *const (),
            _: RawMethod,
            _: *mut c_void,
            arguments: *mut *mut c_void,
            _: MaybeUninit<*mut c_void>,
        ) -> *mut c_void {
            // SAFETY: the one argument is the `body` below, which is borrowed for the call.
            unsafe { (*(*arguments).cast::<&mut dyn FnMut()>())() };
            ptr::null_mut()
        }

        let record = RECORD.get_or_try(|| {
            let like = self.api.needed_method(self.object_class, c".ctor", 0)?;
            let method = Method {
                name: c"catch".as_ptr(),
                entry: run as *const (),
                invoker: run,
                is_static: true,
                like,
                definition: like,
            };
            Ok(self.layout.encode(&method, self.object_class))
        })?;
        let record = RawMethod(NonNull::from(record).cast());
        // SAFETY: the runtime hands the arguments to `run` unread.
        unsafe { self.call(record, None, &mut [(&raw mut body).cast()]) }.map(drop)
    }
}

/// Runs raw calls into the game, and returns a managed exception that they throw as an `Err`.
///
/// A managed exception is a C++ exception, and Rust aborts the process when one reaches the panic
/// guard around every callback. The library's own functions never throw; wrap the calls that you
/// make through function pointers or other bindings. Declare those as `extern "C-unwind"`.
///
/// Keep `body` to the call itself. An exception is not rooted while it unwinds, so a destructor in
/// `body` that allocates managed memory may get it collected. A panic is not caught, and
/// under `panic = "abort"` an exception aborts the process before it gets here.
///
/// ```
/// # il2cpp_delegates_host::start();
/// # unsafe extern "C-unwind" fn get_score(_: *mut std::ffi::c_void) -> i32 { 115 }
/// # let controller = std::ptr::null_mut();
/// let score = il2cpp_delegates::catch(|| unsafe { get_score(controller) })?;
/// # assert_eq!(score, 115);
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
pub fn catch<T>(body: impl FnOnce() -> T) -> Result<T> {
    Vm::enter()?.catch(body)
}
