//! Catching a managed exception without letting it cross a Rust frame.
//!
//! A managed exception is a C++ exception. On Android the game and the mod each link their own
//! unwinder, and the two may be different implementations. If the game's exception reaches a Rust
//! frame that has a landing pad, that frame passes the game's unwind context to the mod's unwinder,
//! which crashes. The same happens in reverse when a panic reaches one of the game's frames.
//!
//! So a call that may throw is made as shown below. Only the game's code and one frame of assembly
//! lie between the `throw` and the `catch`.
//!
//! ```text
//! Rust ──▶ il2cpp_runtime_invoke (catches) ──▶ `os::invoker` ──▶ the function (throws)
//! ```

use std::ffi::{CStr, c_void};
use std::mem::{ManuallyDrop, MaybeUninit};
use std::ptr::{self, NonNull};

use super::error::{Error, ErrorKind, Result};
use super::exports::{MethodRef, RawObject, Throwing};
use super::os::{self, Call, Word};
use super::roots::Root;
use super::thread::Vm;

impl Vm {
    /// Calls `il2cpp_runtime_invoke`, and returns an exception that it caught as an error.
    ///
    /// # Safety
    ///
    /// `this` and `arguments` fit the method's invoker.
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    pub(super) unsafe fn runtime_invoke(
        &self,
        method: MethodRef,
        this: Option<RawObject>,
        arguments: *mut *mut c_void,
    ) -> Result<*mut c_void> {
        let mut thrown = None;
        // SAFETY: the caller's contract.
        let result = unsafe { (self.exports.runtime_invoke)(method, this, arguments, &mut thrown) };
        match thrown {
            None => Ok(result),
            // SAFETY: the object was thrown.
            Some(exception) => Err(unsafe { self.error_from(exception) }),
        }
    }

    /// Makes the error that holds `exception`.
    ///
    /// # Safety
    ///
    /// The object is an exception.
    #[cold]
    pub(crate) unsafe fn error_from(&self, exception: RawObject) -> Error {
        let mut text = [0u8; 4096];
        let room = text.len() as i32 - 1;
        // SAFETY: the caller's contract. The buffer is larger than the runtime is told, so its last
        // byte stays NUL.
        let text = unsafe {
            (self.exports.format_exception)(exception, text.as_mut_ptr(), room);
            CStr::from_ptr(text.as_ptr().cast())
        };
        let text = String::from_utf8_lossy(text.to_bytes());
        Error::of(ErrorKind::Exception, format_args!("{text}")).holding(Root::new(self, exception))
    }

    /// Calls a C function under `il2cpp_runtime_invoke`, which catches what the function throws.
    ///
    /// # Safety
    ///
    /// `function` takes these arguments, or only the first few of them, and returns at most a word.
    #[inline(never)]
    unsafe fn call_catching(&self, function: *const (), arguments: [Word; 4]) -> Result<Word> {
        let mut call = Call {
            function,
            arguments,
            result: Word::zeroed(),
        };
        let record = MethodRef(NonNull::from(&self.catcher).cast());
        // SAFETY: the record has no parameters, so the runtime hands `call` to its invoker unread.
        unsafe { self.runtime_invoke(record, None, (&raw mut call).cast()) }?;
        Ok(call.result)
    }
}

/// Converts an integer or a pointer to the contents of the register that carries it.
#[inline(always)]
fn word<T: Copy>(value: T) -> Word {
    const { assert!(size_of::<T>() <= size_of::<Word>()) };
    let mut word = Word::zeroed();
    // SAFETY: the value fits, and every supported processor is little-endian.
    unsafe { word.as_mut_ptr().cast::<T>().write(value) };
    word
}

macro_rules! throwing {
    ($(($($A:ident $a:ident),*))*) => {$(
        impl<$($A: Copy,)* R: Copy> Throwing<unsafe extern "C-unwind" fn($($A),*) -> R> {
            /// Calls the export, and returns an exception that it throws as an error.
            ///
            /// # Safety
            ///
            /// The arguments are valid for the export.
            #[inline(always)]
            pub(super) unsafe fn call(self, vm: &Vm, $($a: $A),*) -> Result<R> {
                const { assert!(size_of::<R>() <= size_of::<Word>()) };
                let given = [$(word($a)),*];
                let mut arguments = [Word::zeroed(); 4];
                arguments[..given.len()].copy_from_slice(&given);
                // SAFETY: the caller's contract. `Throwing` exports take and return only integers
                // and pointers, and the result is in the low bytes of its word.
                unsafe {
                    let result = vm.call_catching(self.unguarded() as *const (), arguments)?;
                    Ok(result.as_ptr().cast::<R>().read())
                }
            }
        }
    )*};
}

throwing! {
    (A a)
    (A a, B b)
    (A a, B b, C c)
    (A a, B b, C c, D d)
}

/// Runs a raw call into the game, and returns a managed exception that it throws as an `Err`.
///
/// The library's own functions never throw. This is for the calls that you make through function
/// pointers or other bindings, which you declare as `extern "C-unwind"`. Without it, an exception
/// that reaches the panic guard around a callback aborts the process.
///
/// ```
/// # il2cpp_delegates_host::start();
/// # unsafe extern "C-unwind" fn get_score(_: *mut std::ffi::c_void) -> i32 { 115 }
/// # let controller = std::ptr::null_mut();
/// let score = il2cpp_delegates::catch(|| unsafe { get_score(controller) })?;
/// # assert_eq!(score, 115);
/// # Ok::<(), il2cpp_delegates::Error>(())
/// ```
///
/// A panic in `body` is not caught. It continues from this call, and is safe whatever unwinder the game has.
///
/// # Where an exception can be caught
///
/// The exception unwinds through `body`, and through any Rust function between `body` and the game.
///
/// | the game | those frames may have |
/// |---|---|
/// | Linux, Windows with an MSVC mod, or Android with Unity 2022.3 or later | destructors, but no `catch_unwind` and no `extern "C"` function |
/// | Windows with a GNU mod | the same, but their destructors **do not run** |
/// | Android with an older Unity | **no landing pad at all**, or the game crashes |
/// | any, with `panic = "abort"` | nothing: the exception aborts the process |
///
/// A closure like the one above has no landing pad in any profile, for three reasons: it is written
/// directly in the call of `catch`, it owns nothing that has a destructor, and it only calls the
/// game's function with arguments that were computed beforehand. Another binding's wrapper may well
/// have a landing pad. Prefer that binding's calls through `il2cpp_runtime_invoke`, which need no
/// `catch`.
///
/// An exception is not rooted while it unwinds, so a destructor in `body` that allocates managed
/// memory may get it collected.
pub fn catch<T>(body: impl FnOnce() -> T) -> Result<T> {
    /// Calls `body`. This function owns nothing meanwhile, so it has no landing pad. It returns
    /// null, which tells the caller that there was no panic.
    unsafe extern "C-unwind" fn run<F: FnOnce() -> T, T>(
        body: *mut F,
        output: *mut T,
    ) -> *mut c_void {
        // SAFETY: `body` is read once, and `output` is a place for its result.
        unsafe { output.write(body.read()()) };
        ptr::null_mut()
    }

    fn run_for<F: FnOnce() -> T, T>(_: &F) -> *const () {
        run::<F, T> as *const ()
    }

    let vm = Vm::enter()?;
    let function = run_for(&body);
    let mut body = ManuallyDrop::new(body);
    let mut output = MaybeUninit::<T>::uninit();
    let arguments = [
        word(&raw mut body),
        word(&raw mut output),
        Word::zeroed(),
        Word::zeroed(),
    ];
    // SAFETY: those are the arguments of `run`. Unless it throws, the result is either the panic
    // that `os::invoker` stopped, or null with `output` written.
    unsafe {
        match NonNull::new(vm.call_catching(function, arguments)?.assume_init()) {
            Some(panic) => os::resume_panic(panic),
            None => Ok(output.assume_init()),
        }
    }
}
