//! The `UnityEngine` namespace.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::csharp::{class, spelt, structure};
use super::events;
use super::invoke::delegate_type;
use crate::vm::object::Obj;
use crate::vm::registry::{known, named};

/// `m_CachedPtr`: the address of the engine's half of a Unity object, or null once that is destroyed.
#[repr(transparent)]
pub struct NativeObject(AtomicUsize);

impl NativeObject {
    /// There is no engine, so the address is one that nothing can read.
    pub fn create(&self) {
        self.0.store(0x10, Ordering::Relaxed);
    }

    pub fn destroy(&self) {
        self.0.store(0, Ordering::Relaxed);
    }
}

pub fn is_unity_object(object: Obj) -> bool {
    known!("UnityEngine.Object").is_assignable_from(object.class)
}

pub fn is_destroyed(object: Obj) -> bool {
    is_unity_object(object)
        && native_object(object).is_some_and(|it| it.0.load(Ordering::Relaxed) == 0)
}

/// An open class keeps the field free, since a test may yet make it a Unity object.
pub fn native_object(object: Obj) -> Option<&'static NativeObject> {
    let has_field = object.class.shape().is_open || is_unity_object(object);
    // SAFETY: it is the first field of such an object.
    has_field.then(|| unsafe { &*object.data().cast() })
}

pub fn define() {
    class("UnityEngine.Object", "object", &["nint m_CachedPtr"]);
    class("UnityEngine.GameObject", "UnityEngine.Object", &[]);
    named("UnityEngine.LogType").make_enum(spelt("int"));

    structure("UnityEngine.Vector2", &["float x y"]);
    let vector3 = structure("UnityEngine.Vector3", &["float x y z"]);
    vector3.add_field(vector3, "zeroVector", 0, true);
    structure("UnityEngine.Vector4", &["float x y z w"]);
    structure("UnityEngine.Quaternion", &["float x y z w"]);
    structure("UnityEngine.Color", &["float r g b a"]);
    let color32 = named("UnityEngine.Color32").begin_struct();
    color32.overlay_field(spelt("int"), "rgba", 0);
    for (offset, channel) in ["r", "g", "b", "a"].into_iter().enumerate() {
        color32.overlay_field(spelt("byte"), channel, offset);
    }
    color32.finish_struct(4);

    // Its static constructor calls into the engine, so it throws on a real runtime without one too.
    structure(
        "UnityEngine.Rendering.ScriptableRenderContext",
        &["nint m_Ptr"],
    )
    .edit(|shape| shape.static_constructor_throws = true);

    let application = class("UnityEngine.Application", "object", &[]);
    let low_memory = delegate_type("void UnityEngine.Application.LowMemoryCallback()");
    let log = delegate_type(
        "void UnityEngine.Application.LogCallback(string, string, UnityEngine.LogType)",
    );
    application.add_field(low_memory, "lowMemory", 0, true);
    let handler = application.add_field(log, "s_LogCallbackHandler", 8, true);
    events::add_accessors(handler, "logMessageReceived");
}
