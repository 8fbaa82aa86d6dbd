//! The .NET and Unity types that need no declaration.
//!
//! In the tables below, a colon marks the end of a type's namespace.

use crate::diagnostics::Span;
use crate::primitive::{self, PRIMITIVES};
use crate::syntax::{self, Constant, Parsed, Shape, Text, Type};
use crate::type_source::{Category, Entry, EntryKey, TypeSource};

#[rustfmt::skip]
const DELEGATES: &[(&str, &str)] = &[
    ("System:AsyncCallback", "void (System.IAsyncResult ar)"),
    ("System:Comparison<T>", "int (T x, T y)"),
    ("System:Converter<TInput, TOutput>", "TOutput (TInput input)"),
    ("System:EventHandler", "void (object sender, System.EventArgs e)"),
    ("System:EventHandler<TEventArgs>", "void (object sender, TEventArgs e)"),
    ("System:Predicate<T>", "bool (T obj)"),
    ("System:UnhandledExceptionEventHandler", "void (object sender, System.UnhandledExceptionEventArgs e)"),
    ("System.Threading:ParameterizedThreadStart", "void (object obj)"),
    ("System.Threading:SendOrPostCallback", "void (object state)"),
    ("System.Threading:ThreadStart", "void ()"),
    ("System.Threading:TimerCallback", "void (object state)"),
    ("System.Threading:WaitCallback", "void (object state)"),
    ("UnityEngine:Application.LogCallback", "void (string condition, string stackTrace, UnityEngine.LogType type)"),
    ("UnityEngine:Application.LowMemoryCallback", "void ()"),
    ("UnityEngine:Camera.CameraCallback", "void (UnityEngine.Camera cam)"),
    ("UnityEngine:Canvas.WillRenderCanvases", "void ()"),
    ("UnityEngine:GUI.WindowFunction", "void (int id)"),
];

#[rustfmt::skip]
const STRUCTS: &[(&str, &str)] = &[
    ("System:DateTime", "ulong dateData"),
    ("System:Decimal", "int flags; int hi; int lo; int mid"),
    ("System:Guid", "int _a; short _b; short _c; byte _d; byte _e; byte _f; byte _g; byte _h; byte _i; byte _j; byte _k"),
    ("System:TimeSpan", "long _ticks"),
    ("System.Collections.Generic:KeyValuePair<TKey, TValue>", "TKey key; TValue value"),
    ("System.Threading:CancellationToken", "System.Threading.CancellationTokenSource _source"),
    ("UnityEngine:Bounds", "UnityEngine.Vector3 m_Center; UnityEngine.Vector3 m_Extents"),
    ("UnityEngine:BoundsInt", "UnityEngine.Vector3Int m_Position; UnityEngine.Vector3Int m_Size"),
    ("UnityEngine:Color", "float r; float g; float b; float a"),
    ("UnityEngine:Color32", "int rgba @ 0; byte r @ 0; byte g @ 1; byte b @ 2; byte a @ 3"),
    ("UnityEngine:LayerMask", "int m_Mask"),
    ("UnityEngine:Matrix4x4", "float m00; float m10; float m20; float m30; float m01; float m11; float m21; float m31; \
                               float m02; float m12; float m22; float m32; float m03; float m13; float m23; float m33"),
    ("UnityEngine:Plane", "UnityEngine.Vector3 m_Normal; float m_Distance"),
    ("UnityEngine:Pose", "UnityEngine.Vector3 position; UnityEngine.Quaternion rotation"),
    ("UnityEngine:Quaternion", "float x; float y; float z; float w"),
    ("UnityEngine:Ray", "UnityEngine.Vector3 m_Origin; UnityEngine.Vector3 m_Direction"),
    ("UnityEngine:Ray2D", "UnityEngine.Vector2 m_Origin; UnityEngine.Vector2 m_Direction"),
    ("UnityEngine:RaycastHit", "UnityEngine.Vector3 m_Point; UnityEngine.Vector3 m_Normal; uint m_FaceID; \
                                float m_Distance; UnityEngine.Vector2 m_UV; int m_Collider"),
    ("UnityEngine:RaycastHit2D", "UnityEngine.Vector2 m_Centroid; UnityEngine.Vector2 m_Point; UnityEngine.Vector2 m_Normal; \
                                  float m_Distance; float m_Fraction; int m_Collider"),
    ("UnityEngine:Rect", "float m_XMin; float m_YMin; float m_Width; float m_Height"),
    ("UnityEngine:RectInt", "int m_XMin; int m_YMin; int m_Width; int m_Height"),
    ("UnityEngine:Vector2", "float x; float y"),
    ("UnityEngine:Vector2Int", "int m_X; int m_Y"),
    ("UnityEngine:Vector3", "float x; float y; float z"),
    ("UnityEngine:Vector3Int", "int m_X; int m_Y; int m_Z"),
    ("UnityEngine:Vector4", "float x; float y; float z; float w"),
    ("UnityEngine.Rendering:ScriptableRenderContext", "nint m_Ptr"),
    ("UnityEngine.SceneManagement:Scene", "int m_Handle"),
];

/// Enums based on `int` whose constants count up from 0.
#[rustfmt::skip]
const ENUMS: &[(&str, &str)] = &[
    ("UnityEngine:LogType", "Error Assert Warning Log Exception"),
    ("UnityEngine:Space", "World Self"),
    ("UnityEngine:TouchPhase", "Began Moved Stationary Ended Canceled"),
    ("UnityEngine.SceneManagement:LoadSceneMode", "Single Additive"),
    ("UnityEngine.XR:XRNode", "LeftEye RightEye CenterEye Head LeftHand RightHand GameController TrackingReference HardwareTracker"),
];

#[rustfmt::skip]
const CLASSES: &[&str] = &[
    "System:Object", "System:String", "System:EventArgs", "System:Exception", "System:IAsyncResult",
    "System:Type", "System:UnhandledExceptionEventArgs",
    "System.Collections.Generic:Dictionary<TKey, TValue>", "System.Collections.Generic:HashSet<T>",
    "System.Collections.Generic:IEnumerable<T>", "System.Collections.Generic:IList<T>",
    "System.Collections.Generic:IReadOnlyList<T>", "System.Collections.Generic:List<T>",
    "System.Threading:CancellationTokenSource",
    "System.Threading.Tasks:Task", "System.Threading.Tasks:Task<TResult>",
    "UnityEngine:AsyncOperation", "UnityEngine:Camera", "UnityEngine:Component", "UnityEngine:GameObject",
    "UnityEngine:MonoBehaviour", "UnityEngine:Object", "UnityEngine:Transform",
];

/// The nearest built-in base of each of Unity's classes.
const BASES: &[(&str, &str)] = &[
    ("UnityEngine:Camera", "UnityEngine.Component"),
    ("UnityEngine:Component", "UnityEngine.Object"),
    ("UnityEngine:GameObject", "UnityEngine.Object"),
    ("UnityEngine:MonoBehaviour", "UnityEngine.Component"),
    ("UnityEngine:Transform", "UnityEngine.Component"),
];

/// Returns the field behind one of Unity's events, if it does not have the event's name. Once the
/// accessors have been stripped, nothing in the game shows that the two belong together.
pub(crate) fn event_field(class: &str, event: &str) -> Option<&'static str> {
    ((class, event) == ("UnityEngine.AsyncOperation", "completed")).then_some("m_completeCallback")
}

/// The source of the built-in types. An [`EntryKey`] is an index into the list.
pub(super) struct BuiltIn(Vec<(String, Shape)>);

impl BuiltIn {
    pub fn new() -> Self {
        Self(all_types())
    }
}

impl TypeSource for BuiltIn {
    fn title(&self) -> &str {
        "the built-in definition"
    }

    fn entries(&self) -> Vec<Entry> {
        let types = self.0.iter().enumerate();
        types
            .map(|(index, (name, shape))| entry(EntryKey(index), name, shape))
            .collect()
    }

    fn shape(&self, key: EntryKey) -> Parsed<Shape> {
        let (_, shape) = &self.0[key.0];
        Ok(shape.clone())
    }

    fn bases(&self, key: EntryKey) -> Parsed<Vec<Type>> {
        let (name, _) = &self.0[key.0];
        let bases = BASES.iter().filter(|(class, _)| class == name);
        Ok(bases
            .map(|(_, base)| Type::rooted(base, Vec::new(), Span::default()))
            .collect())
    }

    fn cite(&self, _: EntryKey) -> String {
        self.title().to_owned()
    }

    fn writes_full_names(&self) -> bool {
        true
    }
}

/// Returns a label, such as ``System.Action`2``, and a C# type for each built-in definition. The
/// flag says whether the type is a delegate.
pub(crate) fn built_in_samples() -> Vec<(String, String, bool)> {
    let sample = |entry: Entry| {
        let is_delegate = entry.category == Category::Delegate;
        let path = entry.path;
        match entry.type_parameters.len() {
            0 => (path.clone(), path, is_delegate),
            arity => {
                let ty = format!("{path}<{}>", sample_arguments(&path, arity).join(", "));
                (format!("{path}`{arity}"), ty, is_delegate)
            }
        }
    };
    BuiltIn::new().entries().into_iter().map(sample).collect()
}

/// Returns type arguments for a generic type. They are references, for which every game has shared
/// code, and they differ from each other, so that their order shows.
fn sample_arguments(path: &str, arity: usize) -> Vec<String> {
    let argument = |index: usize| match (path, index) {
        // These two type parameters take only value types.
        (primitive::NULLABLE, _) | ("System.ValueTuple", 7) => "int".to_owned(),
        _ => format!("object[{}]", ",".repeat(index)),
    };
    (0..arity).map(argument).collect()
}

/// Returns the name and the shape of every built-in type.
fn all_types() -> Vec<(String, Shape)> {
    let mut all = Vec::new();
    let mut add = |name: &str, shape| all.push((name.to_owned(), shape));
    for path in PRIMITIVES
        .iter()
        .map(|primitive| primitive.path)
        .chain([primitive::VOID])
    {
        add(&path.replace('.', ":"), Shape::Opaque);
    }
    add("System:Nullable<T>", Shape::Opaque);
    CLASSES.iter().for_each(|name| add(name, Shape::Class));
    DELEGATES
        .iter()
        .for_each(|(name, signature)| add(name, delegate(signature)));
    STRUCTS
        .iter()
        .for_each(|(name, fields)| add(name, structure(fields)));
    ENUMS
        .iter()
        .for_each(|(name, constants)| add(name, enumeration(constants)));

    for count in 0..=16 {
        let (types, parameters) = numbered(1, count, "arg", ", ");
        let action = if count == 1 { "T1 obj" } else { &parameters };
        let func = if count == 1 { "T1 arg" } else { &parameters };
        add(
            &format!("System:Action<{types}>"),
            delegate(&format!("void ({action})")),
        );
        add(
            &format!("System:Func<{types}, TResult>"),
            delegate(&format!("TResult ({func})")),
        );
    }
    for count in 0..=4 {
        let (types, parameters) = numbered(0, count, "arg", ", ");
        add(
            &format!("UnityEngine.Events:UnityAction<{types}>"),
            delegate(&format!("void ({parameters})")),
        );
    }
    for count in 0..=8 {
        let (types, fields) = numbered(1, count, "Item", ";");
        add(
            &format!("System:ValueTuple<{types}>"),
            structure(&fields.replace("Item8", "Rest")),
        );
    }
    all
}

/// Returns `count` numbered type parameters, such as `T1, T2`, and a parameter or field of each
/// type, such as `T1 arg1, T2 arg2`.
fn numbered(first: usize, count: usize, stem: &str, separator: &str) -> (String, String) {
    let members = (first..first + count).map(|n| (format!("T{n}"), format!("T{n} {stem}{n}")));
    let (types, members): (Vec<_>, Vec<_>) = members.unzip();
    (types.join(", "), members.join(separator))
}

/// Parses a name of the tables above, such as `System:Predicate<T>`.
fn entry(key: EntryKey, name: &str, shape: &Shape) -> Entry {
    let (path, parameters) = name.split_once('<').unwrap_or((name, ""));
    let parameters = parameters
        .split([',', ' ', '>'])
        .filter(|parameter| !parameter.is_empty());
    Entry {
        key,
        path: path.replace(':', "."),
        namespace_len: path.find(':').map_or(0, |colon| colon + 1),
        type_parameters: parameters.map(str::to_owned).collect(),
        assembly: None,
        is_public: true,
        category: match shape {
            Shape::Class => Category::Class,
            Shape::Delegate(_) => Category::Delegate,
            Shape::Opaque | Shape::Struct { .. } | Shape::Enum { .. } => Category::ValueType,
        },
    }
}

fn delegate(signature: &str) -> Shape {
    Shape::Delegate(syntax::signature(Text::unplaced(signature)).expect("a built-in signature"))
}

fn structure(fields: &str) -> Shape {
    let field = |text| syntax::field(Text::unplaced(text)).expect("a built-in field");
    Shape::Struct {
        fields: fields.split_terminator(';').map(field).collect(),
        size: None,
        pack: None,
    }
}

fn enumeration(names: &str) -> Shape {
    let span = Span::default();
    let constant = |(name, value): (&str, _)| Constant {
        name: name.to_owned(),
        value,
        span,
    };
    let constants = names.split(' ').zip(0..).map(constant).collect();
    Shape::Enum {
        underlying: Type::rooted("System.Int32", Vec::new(), span),
        constants,
    }
}
