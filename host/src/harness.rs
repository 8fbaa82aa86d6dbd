//! Raw access to the loaded runtime, for the conformance suite and the benchmarks. Not a stable API.
//!
//! `IL2CPP_HOST_QUIRK` gives the stand-in one fault:
//!
//! | quirk | fault |
//! |---|---|
//! | `unknown-layout` | `MethodInfo` has a layout that no Unity has |
//! | `missing:EXPORT` | `dlsym` and [`symbol`] give null for that export |
//! | `passes-delegate` | An instance method gets the delegate where its target belongs |
//! | `slow-init` | corlib appears 100 ms before `il2cpp_init` ends; another thread that trusts it aborts |
//! | `no-remove-listener` | Every `RemoveListener` is stripped |

use crate::description;
pub use crate::library::{handle, is_real, symbol};
pub use crate::settings::ERAS;
use crate::settings::{self, Era};

/// Loads the runtime and sets its data folder, but leaves `il2cpp_init` to the caller.
///
/// A test of `il2cpp_shutdown` needs this: the main thread of [`start`](crate::start) stays attached.
pub fn load() {
    handle();
}

/// The loaded runtime's era: 2019, 2021, 2022 or 6000. A real one is told by its exports.
///
/// Unity 2021.1 counts as 2019, whose exports, layouts and class library it has.
pub fn era() -> u32 {
    let exports = |name| !symbol(name).is_null();
    let era = if !is_real() {
        settings::era()
    } else if exports(c"il2cpp_field_get_object") {
        Era::Unity6
    } else if exports(c"il2cpp_class_is_inited") {
        Era::Unity2022
    } else if exports(c"il2cpp_gc_alloc_fixed") {
        Era::Unity2021
    } else {
        Era::Unity2019
    };
    era as u32
}

/// Defines the types of a generated description. A type that exists already stays as it is.
///
/// # Panics
///
/// If the description is malformed, or the runtime is a real one.
pub fn define(description: &str) {
    crate::game::start_host();
    description::define(&[description]);
}
