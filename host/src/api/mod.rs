//! The C API. Each function takes its arguments on trust, as the real one does.

mod heap;
mod liveness;
mod metadata;
mod runtime;

use std::ffi::{CStr, c_char};
use std::ptr::{self, NonNull};

use crate::settings::{self, Era, Quirk, era};
use crate::vm::method::Code;

pub type Resolver = extern "C" fn(Text) -> Code;

/// A C string that a caller passes.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Text(NonNull<c_char>);

impl Text {
    fn get(&self) -> &CStr {
        // SAFETY: only C callers make a `Text`, from a string that outlives their call.
        unsafe { CStr::from_ptr(self.0.as_ptr()) }
    }
}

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

/// Answers `dlsym` for native/library.c.
pub extern "C" fn resolve(name: Text) -> Code {
    let name = name.get().to_string_lossy();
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
