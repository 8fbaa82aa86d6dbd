//! The `UnityEngine` namespace.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::csharp::{class, spelt, structure};
use super::delegate::Delegate;
use super::events;
use super::invoke::delegate_type;
use crate::settings::has_entity_ids;
use crate::vm::method::Code;
use crate::vm::object::Obj;
use crate::vm::registry::{known, named};

/// The field `m_CachedPtr` of a Unity object. It holds the address of the engine's native object,
/// or null once the object is destroyed.
#[repr(transparent)]
pub struct NativeObject(AtomicUsize);

impl NativeObject {
    /// Marks the object as alive. The host has no engine, so it stores an address that cannot be
    /// read.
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

/// Returns the object's `m_CachedPtr`. An object of an open class reserves that field too, because
/// a test may later make the class a Unity object, unless the class has another built-in parent.
pub fn native_object(object: Obj) -> Option<&'static NativeObject> {
    let has_field = object.class.shape().is_open
        && object.class.built_in_ancestor().shape().parent.is_none()
        || is_unity_object(object);
    // SAFETY: `m_CachedPtr` is the first field of a Unity object, and of an object of an open
    // class.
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
    if has_entity_ids() {
        let entity = "UnityEngine.EntityId";
        let scene = "UnityEngine.SceneManagement.SceneHandle";
        structure(entity, &["int m_Data"]);
        structure(scene, &["UnityEngine.EntityId m_Value"]);
        define_handle_holders(scene, entity);
    }

    // This struct's static constructor calls into the engine, so it throws in a real runtime that
    // was loaded without the engine. The host does the same.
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
    let quitting = application.add_field(spelt("System.Action"), "quitting", 16, true);
    events::add_accessors(quitting, "quitting");
    application.method("static void Internal_ApplicationQuit()", quit as Code);
}

/// Raises `Application.quitting`.
pub extern "C-unwind" fn quit() {
    let field = known!("UnityEngine.Application").find_field(b"quitting");
    let field = field.expect("the field is built in");
    if let Some(all) = events::reference_in::<Delegate>(field, None).get() {
        // SAFETY: an `Action` takes no arguments.
        unsafe { all.call(&[]) };
    }
}

/// Defines the structs that hold a handle of the engine's, given the types of a scene's handle and
/// of a collider's.
pub fn define_handle_holders(scene: &str, collider: &str) {
    let scene = format!("{scene} m_Handle");
    let collider = format!("{collider} m_Collider");
    structure("UnityEngine.SceneManagement.Scene", &[&scene]);
    structure(
        "UnityEngine.RaycastHit@UnityEngine.PhysicsModule",
        &[
            "UnityEngine.Vector3 m_Point m_Normal",
            "uint m_FaceID",
            "float m_Distance",
            "UnityEngine.Vector2 m_UV",
            &collider,
        ],
    );
    structure(
        "UnityEngine.RaycastHit2D@UnityEngine.Physics2DModule",
        &[
            "UnityEngine.Vector2 m_Centroid m_Point m_Normal",
            "float m_Distance m_Fraction",
            &collider,
        ],
    );
}
