//! Gives the conformance suite and the benchmarks raw access to the loaded runtime. This module is
//! not a stable API.
//!
//! `IL2CPP_HOST_QUIRK` makes the host imitate one fault that a game might have:
//!
//! | quirk | fault |
//! |---|---|
//! | `unknown-layout` | `MethodInfo` has a layout that no Unity has |
//! | `missing:EXPORT` | `dlsym`, `GetProcAddress` and [`symbol`] give null for that export |
//! | `passes-delegate` | An instance method receives the delegate as `this`, instead of the delegate's target |
//! | `slow-init` | `il2cpp_get_corlib` succeeds 100 ms before `il2cpp_init` returns. A thread that uses the runtime in that time aborts the process |
//! | `no-remove-listener` | Every `RemoveListener` is stripped |

use crate::description;
pub use crate::library::{handle, is_real, symbol};
use crate::settings::{self, Era};
pub use crate::settings::{ALL_ERAS, ERAS};

/// Loads the runtime and sets its data folder, but leaves `il2cpp_init` to the caller.
///
/// A test of `il2cpp_shutdown` must use this function. [`start`](crate::start) creates a main
/// thread that stays attached, and the shutdown would wait for that thread for ever.
pub fn load() {
    handle();
}

/// Returns the loaded runtime's era: 2019, 2021, 2022 or 6000. The era of a real runtime is deduced
/// from the functions that it exports.
///
/// Unity 2021.1 counts as 2019, because it has the same exports, layouts and class library. Unity
/// 6000.3 counts as 6000.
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
/// Panics if the description is malformed, or if the runtime is a real one.
pub fn define(description: &str) {
    crate::game::start_host();
    description::define(&[description]);
}

/// Defines the rest of the types that the generator has built in, as a game of this era has them.
/// Call it before any description defines one of them.
///
/// # Panics
///
/// Panics if the runtime is a real one.
pub fn define_library() {
    crate::game::start_host();
    crate::managed::on_request::define();
}

/// Defines a member of each kind that no declaration can give the host, such as a constant. Call it
/// before any declaration names one of their classes.
///
/// # Panics
///
/// Panics if the runtime is a real one.
pub fn define_sample_members() {
    crate::game::start_host();
    crate::managed::samples::define();
}

/// Makes the static constructor of the class with this full name throw.
///
/// # Panics
///
/// Panics if the runtime is a real one.
pub fn fail_static_constructor(class: &str) {
    crate::game::start_host();
    crate::vm::registry::named(class).edit(|shape| shape.static_constructor_throws = true);
}

/// Removes the methods with this name from the class with this full name, as a game's build does.
///
/// # Panics
///
/// Panics if the runtime is a real one.
pub fn strip_method(class: &str, name: &str) {
    crate::game::start_host();
    let is_kept = |it: &crate::vm::method::Method| it.name().to_bytes() != name.as_bytes();
    crate::vm::registry::named(class).edit(|shape| shape.methods.retain(is_kept));
}
