//! The host's implementation of IL2CPP's C API. Like the real functions, these trust their
//! arguments.

mod heap;
mod liveness;
mod metadata;
mod runtime;
mod text;

use std::ptr;

use self::text::Text;
use crate::settings::{self, Era, Quirk, era};
use crate::vm::method::Code;

pub type Resolver = extern "C" fn(Text) -> Code;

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

/// Returns the address of an export, or null if this era or a quirk leaves it out. native/library.c
/// calls this function when `dlsym` looks the export up.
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
