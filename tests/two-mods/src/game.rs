//! Raises Unity's events, on the stand-in or on a real runtime.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute_copy;

use il2cpp_delegates::Result;
use il2cpp_delegates::common::Action;
use il2cpp_delegates_host::{self as host, harness};

use crate::delegates::{Application, LoadSceneMode, Scene, SceneLoaded, SceneManager};

type Pointer = *mut c_void;

pub fn boot() {
    host::start();
    if !harness::is_real() {
        host::declare(concat!(env!("CARGO_MANIFEST_DIR"), "/delegates.toml"));
        host::class::<SceneManager>().static_event::<SceneLoaded>("sceneLoaded");
        host::class::<Application>().static_event::<Action>("quitting");
    }
}

pub fn load_scene(handle: i32) -> Result<()> {
    let subscribers = if harness::is_real() {
        let field = real_event(
            c"UnityEngine.SceneManagement",
            c"SceneManager",
            c"sceneLoaded",
        );
        // SAFETY: the field keeps its delegate alive.
        unsafe { SceneLoaded::from_raw(field) }?
    } else {
        host::static_event::<SceneManager, _>("sceneLoaded")
    };
    subscribers.invoke(Scene { handle }, LoadSceneMode::Single)
}

pub fn quit() -> Result<()> {
    let subscribers = if harness::is_real() {
        // SAFETY: the field keeps its delegate alive.
        unsafe { Action::from_raw(real_event(c"UnityEngine", c"Application", c"quitting")) }?
    } else {
        host::static_event::<Application, _>("quitting")
    };
    subscribers.invoke()
}

/// The delegate in the field of a static event.
fn real_event(namespace: &CStr, class: &CStr, event: &CStr) -> Pointer {
    type Name = *const c_char;
    // SAFETY: these are the exports' signatures, and every Unity has both classes and their fields.
    unsafe {
        let domain: extern "C" fn() -> Pointer = export(c"il2cpp_domain_get");
        let open: extern "C" fn(Pointer, Name) -> Pointer = export(c"il2cpp_domain_assembly_open");
        let image: extern "C" fn(Pointer) -> Pointer = export(c"il2cpp_assembly_get_image");
        let find: extern "C" fn(Pointer, Name, Name) -> Pointer = export(c"il2cpp_class_from_name");
        let field: extern "C" fn(Pointer, Name) -> Pointer =
            export(c"il2cpp_class_get_field_from_name");
        let read: extern "C" fn(Pointer, &mut Pointer) = export(c"il2cpp_field_static_get_value");

        let core = image(open(domain(), c"UnityEngine.CoreModule".as_ptr()));
        let class = find(core, namespace.as_ptr(), class.as_ptr());
        let mut delegate = std::ptr::null_mut();
        read(field(class, event.as_ptr()), &mut delegate);
        delegate
    }
}

/// # Safety
///
/// `F` is the export's signature.
unsafe fn export<F>(name: &CStr) -> F {
    let address = harness::symbol(name);
    assert!(!address.is_null(), "the runtime does not export {name:?}");
    // SAFETY: the caller's contract.
    unsafe { transmute_copy(&address) }
}
