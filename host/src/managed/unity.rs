//! The `UnityEngine` namespace.

use super::{class, delegate_type, events, spelt, structure};
use crate::vm::registry::named;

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

    let application = class("UnityEngine.Application", "object", &[]);
    let low_memory = delegate_type("void UnityEngine.Application.LowMemoryCallback()");
    let log = delegate_type(
        "void UnityEngine.Application.LogCallback(string, string, UnityEngine.LogType)",
    );
    application.add_field(low_memory, "lowMemory", 0, true);
    let handler = application.add_field(log, "s_LogCallbackHandler", 8, true);
    events::add_accessors(handler, "logMessageReceived");
}
