//! The types that C# has a keyword for.

use std::ops::RangeInclusive;

pub(crate) const VOID: &str = "System.Void";
pub(crate) const OBJECT: &str = "System.Object";
pub(crate) const STRING: &str = "System.String";
pub(crate) const NULLABLE: &str = "System.Nullable";

/// A number or `bool`.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Primitive {
    pub path: &'static str,
    pub keyword: &'static str,
    pub rust: &'static str,
    pub size: usize,
}

const fn primitive(
    path: &'static str,
    keyword: &'static str,
    rust: &'static str,
    size: usize,
) -> Primitive {
    Primitive {
        path,
        keyword,
        rust,
        size,
    }
}

pub(crate) static PRIMITIVES: [Primitive; 14] = [
    primitive("System.Boolean", "bool", "bool", 1),
    primitive("System.Char", "char", "u16", 2),
    primitive("System.SByte", "sbyte", "i8", 1),
    primitive("System.Byte", "byte", "u8", 1),
    primitive("System.Int16", "short", "i16", 2),
    primitive("System.UInt16", "ushort", "u16", 2),
    primitive("System.Int32", "int", "i32", 4),
    primitive("System.UInt32", "uint", "u32", 4),
    primitive("System.Int64", "long", "i64", 8),
    primitive("System.UInt64", "ulong", "u64", 8),
    primitive("System.IntPtr", "nint", "isize", 8),
    primitive("System.UIntPtr", "nuint", "usize", 8),
    primitive("System.Single", "float", "f32", 4),
    primitive("System.Double", "double", "f64", 8),
];

static OTHER_KEYWORDS: [(&str, &str); 4] = [
    ("void", VOID),
    ("object", OBJECT),
    ("string", STRING),
    ("decimal", "System.Decimal"),
];

impl Primitive {
    pub fn named(path: &str) -> Option<&'static Self> {
        let path = path.starts_with("System.").then_some(path)?;
        PRIMITIVES.iter().find(|primitive| primitive.path == path)
    }

    pub fn is_bool(&self) -> bool {
        self.rust == "bool"
    }

    pub fn is_float(&self) -> bool {
        self.rust.starts_with('f')
    }

    /// Returns the range of an enum that is based on this type, or `None` if no enum can be based
    /// on it.
    pub fn enum_range(&self) -> Option<RangeInclusive<i128>> {
        let count = 1_i128 << (8 * self.size);
        match self.rust {
            "i8" | "i16" | "i32" | "i64" => Some(-count / 2..=count / 2 - 1),
            "u8" | "u16" | "u32" | "u64" => Some(0..=count - 1),
            _ => None,
        }
    }
}

/// Returns each keyword with the full name that it stands for.
pub(crate) fn keywords() -> impl Iterator<Item = (&'static str, &'static str)> {
    PRIMITIVES
        .iter()
        .map(|primitive| (primitive.keyword, primitive.path))
        .chain(OTHER_KEYWORDS)
}

pub(crate) fn path_of(keyword: &str) -> Option<&'static str> {
    let keyword = keyword.starts_with(char::is_lowercase).then_some(keyword)?;
    keywords()
        .find(|entry| entry.0 == keyword)
        .map(|entry| entry.1)
}

pub(crate) fn keyword_of(path: &str) -> Option<&'static str> {
    let path = path.starts_with("System.").then_some(path)?;
    keywords()
        .find(|entry| entry.1 == path)
        .map(|entry| entry.0)
}

/// Returns whether the runtime crate has its own Rust type for `path`. Such a type cannot be
/// redeclared.
pub(crate) fn is_intrinsic(path: &str) -> bool {
    Primitive::named(path).is_some() || [VOID, OBJECT, STRING, NULLABLE].contains(&path)
}
