//! The types of .NET and Unity that the host defines only when a test asks for them.
//!
//! A mod's tests get these types from the mod's own declarations, which may describe a Unity that
//! the host does not imitate. The conformance suite needs definitions that do not come from the
//! generator, so that it can check the generator's built-in types against them.

use super::csharp::{generic, spelt, structure};
use super::invoke::{self, delegate_type, generic_delegate};
use super::unity::define_handle_holders;
use crate::settings::{Era, era, has_entity_ids};
use crate::vm;
use crate::vm::registry::named;

pub fn define() {
    let _lock = vm::lock();
    define_system();
    define_unity_structs();
    define_unity_classes();
}

fn define_system() {
    if era() < Era::Unity2022 {
        structure("System.Decimal", &["int flags hi lo mid"]);
    }
    structure("System.ValueTuple", &[]);
    structure(
        "System.Threading.CancellationToken",
        &["System.Threading.CancellationTokenSource _source"],
    );

    generic("System.Collections.Generic.Dictionary", 2, |_| {});
    for name in ["HashSet", "IEnumerable", "IList", "IReadOnlyList"] {
        generic(&format!("System.Collections.Generic.{name}"), 1, |_| {});
    }

    generic_delegate("System.Converter", 2, |class| {
        invoke::instantiate(class, class.arguments[1], &class.arguments[..1]);
    });
    delegate_type("void System.Threading.ThreadStart()");
    for name in ["ParameterizedThreadStart", "TimerCallback"] {
        delegate_type(&format!("void System.Threading.{name}(object)"));
    }
}

fn define_unity_structs() {
    const STRUCTS: [(&str, &[&str]); 12] = [
        ("Vector2Int", &["int m_X m_Y"]),
        ("Vector3Int", &["int m_X m_Y m_Z"]),
        ("Bounds", &["UnityEngine.Vector3 m_Center m_Extents"]),
        ("BoundsInt", &["UnityEngine.Vector3Int m_Position m_Size"]),
        ("LayerMask", &["int m_Mask"]),
        (
            "Matrix4x4",
            &[
                "float m00 m10 m20 m30 m01 m11 m21 m31",
                "float m02 m12 m22 m32 m03 m13 m23 m33",
            ],
        ),
        (
            "Plane",
            &["UnityEngine.Vector3 m_Normal", "float m_Distance"],
        ),
        (
            "Pose",
            &[
                "UnityEngine.Vector3 position",
                "UnityEngine.Quaternion rotation",
            ],
        ),
        ("Ray", &["UnityEngine.Vector3 m_Origin m_Direction"]),
        ("Ray2D", &["UnityEngine.Vector2 m_Origin m_Direction"]),
        ("Rect", &["float m_XMin m_YMin m_Width m_Height"]),
        ("RectInt", &["int m_XMin m_YMin m_Width m_Height"]),
    ];
    for (name, fields) in STRUCTS {
        structure(&format!("UnityEngine.{name}"), fields);
    }
    if !has_entity_ids() {
        define_handle_holders("int", "int");
    }
    for name in [
        "Space",
        "TouchPhase",
        "SceneManagement.LoadSceneMode",
        "XR.XRNode",
    ] {
        named(&format!("UnityEngine.{name}")).make_enum(spelt("int"));
    }
}

fn define_unity_classes() {
    for name in [
        "Camera",
        "Canvas",
        "Component",
        "GUI",
        "MonoBehaviour",
        "Transform",
    ] {
        named(&format!("UnityEngine.{name}"));
    }
    delegate_type("void UnityEngine.Camera.CameraCallback(UnityEngine.Camera)");
    delegate_type("void UnityEngine.Canvas.WillRenderCanvases()");
    delegate_type("void UnityEngine.GUI.WindowFunction(int)");
}
