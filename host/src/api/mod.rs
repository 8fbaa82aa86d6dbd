//! The host's implementation of IL2CPP's C API. Like the real functions, these trust their
//! arguments.

mod heap;
mod liveness;
mod metadata;
mod runtime;
mod text;

use std::ffi::{CStr, c_char};
use std::ptr;

use crate::settings::{self, Era, Quirk, era};
use crate::vm::method::Code;

macro_rules! exports {
    ($($module:ident: $($name:ident)*;)*) => {
        fn address(name: &str) -> Code {
            match name {
                $($(stringify!($name) => $module::$name as Code,)*)*
                _ => ptr::null(),
            }
        }
    };
}

include!("exports.in");

/// Returns the address of an export, or null if this era or a quirk leaves it out. The host's shared
/// library calls this function.
///
/// # Safety
///
/// `name` is a C string.
pub unsafe extern "C" fn resolve(name: *const c_char) -> Code {
    // SAFETY: the caller's contract.
    let name = unsafe { CStr::from_ptr(name) }.to_string_lossy();
    let in_this_era = match &*name {
        "unity_liveness_calculation_begin" | "unity_liveness_calculation_end" => {
            era() == Era::Unity2019
        }
        "unity_liveness_allocate_struct"
        | "unity_liveness_finalize"
        | "unity_liveness_free_struct"
        | "gc_alloc_fixed"
        | "gc_free_fixed" => era() > Era::Unity2019,
        _ => true,
    };
    if in_this_era && !settings::has(&Quirk::Missing(name.to_string())) {
        address(&name)
    } else {
        ptr::null()
    }
}
