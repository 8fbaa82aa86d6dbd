//! Descriptions that the tests of every crate run through that crate's own entry point.
//!
//! They are constants, which take no room in a binary that does not use them.

/// A description that every reader accepts, and that the generator writes.
#[derive(Clone, Copy, Debug)]
pub struct Valid {
    /// A `delegates.toml`. `text` is the first description that the generator writes for it.
    pub declarations: &'static str,
    /// The described type.
    pub name: &'static str,
    /// The description.
    pub text: &'static str,
}

/// A description that every reader refuses.
#[derive(Clone, Copy, Debug)]
pub struct Malformed {
    /// The description.
    pub text: &'static str,
    /// The part that the error must name.
    pub part: &'static str,
}

/// The valid descriptions. No two of them declare one type differently, so a single host can define
/// them all.
pub const VALID: &[Valid] = &[
    Valid {
        declarations: "types.'Sample.Note' = { class = true }",
        name: "Sample.Note",
        text: "Sample.Note",
    },
    Valid {
        declarations: "types.'Sample.Side' = { enum = 'byte' }",
        name: "Sample.Side",
        text: "Sample.Side;enum|Sample.Side|System.Byte",
    },
    Valid {
        declarations: "types.'Sample.Empty' = { struct = [] }",
        name: "Sample.Empty",
        text: "Sample.Empty;struct|Sample.Empty|1",
    },
    Valid {
        declarations: "types.'Sample.Größe' = { struct = ['byte 幅', 'int <Id>k__BackingField'], \
                       pack = 2 }",
        name: "Sample.Größe",
        text: "Sample.Größe;struct2|Sample.Größe|6|System.Byte|幅|0\
               |System.Int32|<Id>k__BackingField|2",
    },
    Valid {
        declarations: "delegates.D = 'System.Action'",
        name: "System.Action",
        text: "System.Action;invoke|System.Void",
    },
    Valid {
        declarations: "delegates.D = 'System.Func<System.Action<int, string>, long[,][]>'",
        name: "System.Func<System.Action<System.Int32,System.String>,System.Int64[,][]>",
        text: "System.Func<System.Action<System.Int32,System.String>,System.Int64[,][]>\
               ;invoke|System.Int64[,][]|System.Action<System.Int32,System.String>",
    },
    Valid {
        declarations: "delegates.D = { type = 'Sample.Reader', assembly = 'My Game.Core', \
                       signature = 'bool (out int n, byte** data, ref Sample.Native native)' }\n\
                       types.'Sample.Native' = { opaque = true }",
        name: "Sample.Reader@My Game.Core",
        text: "Sample.Reader@My Game.Core\
               ;invoke|System.Boolean|System.Int32&|System.Byte**|Sample.Native&\
               ;opaque|Sample.Native",
    },
    Valid {
        declarations: "delegates.D = { type = 'Sample.Step', \
                       signature = 'void (Sample.<>c__0 a, Sample.<<.ctor>b__0>d@Other<int> b)' }",
        name: "Sample.Step",
        text: "Sample.Step;invoke|System.Void|Sample.<>c__0\
               |Sample.<<.ctor>b__0>d@Other<System.Int32>",
    },
    Valid {
        declarations: "delegates.D = { type = 'Sample.Moved', \
                       signature = 'Sample.Bits (Sample.Point to)' }\n\
                       types.'Sample.Point' = { struct = ['float x', 'float y'] }\n\
                       types.'Sample.Bits' = { struct = ['float real @ 0', 'int whole @ 0'] }",
        name: "Sample.Moved",
        text: "Sample.Moved;invoke|Sample.Bits|Sample.Point\
               ;explicit!|Sample.Bits|4|System.Single|real|0|System.Int32|whole|0\
               ;struct!|Sample.Point|8|System.Single|x|0|System.Single|y|4",
    },
    Valid {
        declarations: "delegates.D = { type = 'Sample.Maybe', signature = 'int? (double? x)' }",
        name: "Sample.Maybe",
        text: "Sample.Maybe;invoke|System.Nullable<System.Int32>|System.Nullable<System.Double>\
               ;nullable|System.Nullable<System.Int32>|System.Int32|8\
               ;nullable!|System.Nullable<System.Double>|System.Double|16",
    },
];

/// A delegate type's description with a malformed part after its signature.
macro_rules! with_part {
    ($part:literal) => {
        Malformed {
            text: concat!("System.Action;invoke|System.Void;", $part),
            part: $part,
        }
    };
}

/// A delegate type's description with a malformed signature.
macro_rules! with_signature {
    ($part:literal) => {
        Malformed {
            text: concat!("System.Action;", $part),
            part: $part,
        }
    };
}

/// A delegate type's description with a malformed name.
macro_rules! with_name {
    ($name:literal) => {
        Malformed {
            text: concat!($name, ";invoke|System.Void"),
            part: $name,
        }
    };
}

/// The malformed descriptions. Each has exactly one mistake.
pub const MALFORMED: &[Malformed] = &[
    // Unknown parts. The first would be a valid struct if its keyword were ignored.
    with_part!("union|A|4|System.Int32|x|0"),
    with_part!("structure|A|1"),
    with_part!("Struct|A|1"),
    with_part!(""),
    // Marks and packs that are wrong or out of place.
    with_part!("enum!|A|System.Int32"),
    with_part!("opaque!|A"),
    with_part!("nullable4|System.Nullable<A>|A|8"),
    with_part!("struct!!|A|1"),
    with_part!("struct!2|A|1"),
    with_part!("struct0|A|1"),
    with_part!("explicit3|A|1"),
    // Too few or too many words.
    with_part!("opaque"),
    with_part!("opaque|A|8"),
    with_part!("enum|A"),
    with_part!("enum|A|System.Int32|4"),
    with_part!("nullable|System.Nullable<A>|A"),
    with_part!("nullable|System.Nullable<A>|A|8|"),
    with_part!("struct|A"),
    with_part!("struct|A|4|"),
    with_part!("struct|A|4|System.Int32|x"),
    with_part!("struct|A|4|System.Int32||0"),
    // Numbers.
    with_part!("struct|A|+4"),
    with_part!("struct|A|0x4"),
    with_part!("struct|A|18446744073709551616"),
    with_part!("struct|A|4|System.Int32|x|-1"),
    // Signatures.
    with_part!("invoke|System.Int32"),
    with_signature!("invoke"),
    with_signature!("invoke|"),
    with_signature!("invoke|System.Void|"),
    with_signature!("invoke|System.Void|&"),
    with_signature!("invoke|System.Void|A&&"),
    with_signature!("invoke!|System.Void"),
    // Only a signature has by-reference types.
    with_part!("struct|A|8|System.Int32&|x|0"),
    with_signature!("invoke|System.Void|A<B&>"),
    with_name!("A&"),
    // Brackets that do not pair up.
    with_signature!("invoke|System.Void|A<B"),
    with_signature!("invoke|System.Void|A>"),
    with_signature!("invoke|System.Void|A["),
    with_signature!("invoke|System.Void|A]"),
    with_signature!("invoke|System.Void|A.<b"),
    // Names.
    with_name!(""),
    with_name!("*"),
    with_name!("[]"),
    with_name!("A[3]"),
    with_name!("A*B"),
    with_name!("A,B"),
    with_name!("A|B"),
    with_name!(".A"),
    with_name!("A."),
    with_name!("A..B"),
    with_name!("A@"),
    with_name!("@A"),
    with_name!("A@B@C"),
    with_name!("A<>"),
    with_name!("A<B,>"),
    with_name!("A<B>.C"),
    with_name!("A<B><C>"),
    with_name!("A<B>@C"),
    with_name!("A.<b[]>c"),
];

/// Valid descriptions of members. `text` is the first that the generator writes for `declarations`,
/// and `name` is the member's.
pub const VALID_MEMBERS: &[Valid] = &[
    Valid {
        declarations: "types.'Sample.Saber'.members = ['float _length']",
        name: "_length",
        text: "field _length;Sample.Saber;invoke|System.Single",
    },
    Valid {
        declarations: "types.'Sample.Saber'.members = ['static string Name { get; }']",
        name: "get_Name",
        text: "static method get_Name;Sample.Saber;invoke|System.String",
    },
    Valid {
        declarations: "types.'Sample.Side'.enum = 'byte'\n\
                       types.'Sample.Saber'.members = ['.ctor(out Side side)']",
        name: ".ctor",
        text: "method .ctor;Sample.Saber;invoke|System.Void|Sample.Side&;enum|Sample.Side|System.Byte",
    },
    Valid {
        declarations: "types.'Sample.Saber'.members = [{ member = 'event Action hit', field = '_hit' }]",
        name: "hit",
        text: "event hit _hit;Sample.Saber;invoke|System.Action",
    },
    Valid {
        declarations: "types.'Sample.Saber'.members = ['UnityEvent swung']",
        name: "swung",
        text: "unity-event swung;Sample.Saber;invoke|UnityEngine.Events.UnityAction",
    },
];

/// Descriptions of members that every reader refuses.
pub const MALFORMED_MEMBERS: &[Malformed] = &[
    malformed("property X;A;invoke|B", "property X"),
    malformed("static static field x;A;invoke|B", "static static field x"),
    malformed("field;A;invoke|B", "field"),
    malformed("field x y;A;invoke|B", "field x y"),
    malformed("event x y z;A;invoke|B", "event x y z"),
    malformed("event x ;A;invoke|B", "event x "),
    malformed("field x;A", "field x"),
    malformed("field x;A;invoke|B|C", "field x"),
    malformed("field x;A..B;invoke|C", "A..B"),
    malformed("method F;A;invoke|B;flags|B", "flags|B"),
];

const fn malformed(text: &'static str, part: &'static str) -> Malformed {
    Malformed { text, part }
}
