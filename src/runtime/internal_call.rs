//! Calling the engine's native side of a C# method that the game has stripped.

use std::ffi::{CStr, c_void};

use super::error::Result;
use super::optional;
use super::thread::Vm;

impl Vm {
    /// Calls the engine's *internal call* of this name. Returns `None` if the engine has not registered
    /// it, which is so if the game's build stripped the engine's code too.
    ///
    /// # Safety
    ///
    /// The function takes `argument` alone and returns a `bool`, and this thread may call it.
    pub(crate) unsafe fn internal_call(
        &self,
        name: &CStr,
        argument: *mut c_void,
    ) -> Result<Option<bool>> {
        // SAFETY: the name ends in NUL, and the caller's contract gives the function's signature.
        unsafe {
            let function = optional::resolve_icall()?.call(self, name.as_ptr())?;
            function.map(|it| it.call(self, argument)).transpose()
        }
    }
}
