//! The .NET and Unity types that the generator knows without a declaration.

use il2cpp_delegates::{Object, Result, Str};
use released_969dc58::built_in::*;
use released_969dc58::handlers::{note, notes};

use crate::{null, start_game};

/// Calls a new delegate of the type with these arguments, and checks that they all arrive.
macro_rules! round_trip {
    ($delegate:ident($($parameter:ident = $argument:expr),*)) => {
        let delegate = $delegate::new(|$($parameter),*| note(true $(&& $parameter == $argument)*))?;
        delegate.invoke($($argument),*)?;
        assert_eq!(notes(), ["true"], stringify!($delegate));
    };
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn built_in_delegates_have_their_signatures() -> Result<()> {
    start_game();
    round_trip!(Async(a = null::<IAsyncResult>()));
    round_trip!(Notify(a = null::<Object>(), b = null::<EventArgs>()));
    round_trip!(NotifyWith(a = null::<Object>(), b = 1));
    round_trip!(Unhandled(
        a = null::<Object>(),
        b = null::<UnhandledExceptionEventArgs>()
    ));
    round_trip!(StartWith(a = null::<Object>()));
    round_trip!(Post(a = null::<Object>()));
    round_trip!(Start());
    round_trip!(Timer(a = null::<Object>()));
    round_trip!(Wait(a = null::<Object>()));
    round_trip!(Log(a = null::<Str>(), b = null::<Str>(), c = LogType::Log));
    round_trip!(LowMemory());
    round_trip!(Render(a = null::<Camera>()));
    round_trip!(WillRender());
    round_trip!(Window(a = 1));
    round_trip!(Four(a = 1, b = 2, c = 3, d = 4));
    assert_eq!(Compare::new(|a, b| a - b)?.invoke(5, 3)?, 2);
    assert_eq!(Convert::new(|a| a as f32 / 2.0)?.invoke(5)?, 2.5);
    assert!(Test::new(|a| a == 5)?.invoke(5)?);
    let ends = Sum::new(|a, _, _, _, _, _, _, _, _, _, _, _, _, _, _, p| a + p)?;
    assert_eq!(
        ends.invoke(1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 16)?,
        17
    );
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn built_in_classes_have_their_names() -> Result<()> {
    start_game();
    round_trip!(Classes(
        a = null::<Exception>(),
        b = null::<Type>(),
        c = null::<CancellationTokenSource>(),
        d = null::<Task>(),
        e = null::<Task_int>(),
        f = null::<AsyncOperation>(),
        g = null::<Component>(),
        h = null::<GameObject>(),
        i = null::<MonoBehaviour>(),
        j = null::<Transform>()
    ));
    round_trip!(Collections(
        a = null::<Dictionary_int_int>(),
        b = null::<HashSet_int>(),
        c = null::<IEnumerable_int>(),
        d = null::<IList_int>(),
        e = null::<IReadOnlyList_int>(),
        f = null::<List_int>()
    ));
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn built_in_structs_have_their_fields() -> Result<()> {
    const V2: Vector2 = Vector2 { x: 1.0, y: 2.0 };
    const V3: Vector3 = Vector3 {
        x: 1.0,
        y: 2.0,
        z: 3.0,
    };
    const I3: Vector3Int = Vector3Int { x: 1, y: 2, z: 3 };
    const TURN: Quaternion = Quaternion {
        x: 1.0,
        y: 2.0,
        z: 3.0,
        w: 4.0,
    };

    start_game();
    round_trip!(Values(
        a = DateTime { date_data: 1 },
        b = Decimal {
            flags: 1,
            hi: 2,
            lo: 3,
            mid: 4
        },
        c = Guid {
            a: 1,
            b: 2,
            c: 3,
            d: 4,
            k: 5,
            ..Guid::default()
        },
        d = TimeSpan { ticks: -1 },
        e = ValueTuple_int_float {
            item1: 1,
            item2: 2.0
        },
        f = KeyValuePair_int_float { key: 1, value: 2.0 },
        g = CancellationToken { source: None }
    ));
    round_trip!(Geometry(
        a = Bounds {
            center: V3,
            extents: V3
        },
        b = BoundsInt {
            position: I3,
            size: I3
        },
        c = Matrix4x4 {
            m00: 1.0,
            m12: 2.0,
            m33: 3.0,
            ..Matrix4x4::default()
        },
        d = Plane {
            normal: V3,
            distance: 4.0
        },
        e = Pose {
            position: V3,
            rotation: TURN
        },
        f = TURN,
        g = Ray {
            origin: V3,
            direction: V3
        },
        h = Ray2D {
            origin: V2,
            direction: V2
        },
        i = Rect {
            x_min: 1.0,
            y_min: 2.0,
            width: 3.0,
            height: 4.0
        },
        j = RectInt {
            x_min: 1,
            y_min: 2,
            width: 3,
            height: 4
        },
        k = V2,
        l = Vector2Int { x: 1, y: 2 },
        m = V3,
        n = I3,
        o = Vector4 {
            x: 1.0,
            y: 2.0,
            z: 3.0,
            w: 4.0
        }
    ));
    round_trip!(Engine(
        a = Color {
            r: 1.0,
            g: 2.0,
            b: 3.0,
            a: 4.0
        },
        b = Color32::default(),
        c = LayerMask { mask: 1 },
        d = RaycastHit {
            point: V3,
            normal: V3,
            face_id: 1,
            distance: 2.0,
            uv: V2,
            collider: 3
        },
        e = RaycastHit2D {
            centroid: V2,
            point: V2,
            normal: V2,
            distance: 1.0,
            fraction: 2.0,
            collider: 3
        },
        f = ScriptableRenderContext { ptr: 1 },
        g = Scene { handle: 1 }
    ));
    Ok(())
}

#[test]
fn built_in_enums_have_unitys_values() {
    assert_eq!(
        [
            LogType::Error,
            LogType::Assert,
            LogType::Warning,
            LogType::Log,
            LogType::Exception
        ],
        [0, 1, 2, 3, 4].map(LogType)
    );
    assert_eq!([Space::World, Space::Self_], [0, 1].map(Space));
    assert_eq!(
        [
            TouchPhase::Began,
            TouchPhase::Moved,
            TouchPhase::Stationary,
            TouchPhase::Ended,
            TouchPhase::Canceled
        ],
        [0, 1, 2, 3, 4].map(TouchPhase)
    );
    assert_eq!(
        [LoadSceneMode::Single, LoadSceneMode::Additive],
        [0, 1].map(LoadSceneMode)
    );
    assert_eq!(
        [
            XRNode::LeftEye,
            XRNode::RightEye,
            XRNode::CenterEye,
            XRNode::Head,
            XRNode::LeftHand,
            XRNode::RightHand,
            XRNode::GameController,
            XRNode::TrackingReference,
            XRNode::HardwareTracker
        ],
        [0, 1, 2, 3, 4, 5, 6, 7, 8].map(XRNode)
    );
}
