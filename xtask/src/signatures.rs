//! The signatures of a measured mod's delegate types and members.

use std::sync::LazyLock;

/// The parameter types, as C# and Rust spell them. A signature has three parameters, so there are a
/// thousand signatures. The last four types are passed in the same way as earlier ones, so the
/// optimiser may merge their invokers.
const PARAMETERS: [(&str, &str); 10] = [
    ("int", "i32"),
    ("float", "f32"),
    ("long", "i64"),
    ("double", "f64"),
    ("byte", "u8"),
    ("short", "i16"),
    ("bool", "bool"),
    ("uint", "u32"),
    ("sbyte", "i8"),
    ("ushort", "u16"),
];

/// How many delegate types use only the first six [`PARAMETERS`]. These types come first, and no
/// two of them share an invoker.
pub const UNLIKE_TYPES: usize = 6 * 6 * 6;

/// Returns the parameters of the signature with the number `ty`.
pub fn parameters(ty: usize) -> [(&'static str, &'static str); 3] {
    static SIGNATURES: LazyLock<Vec<[usize; 3]>> = LazyLock::new(|| {
        let mut all: Vec<_> = (0..1000).map(|n| [n % 10, n / 10 % 10, n / 100]).collect();
        all.sort_by_key(|signature| signature.iter().copied().max());
        all
    });
    SIGNATURES[ty].map(|index| PARAMETERS[index])
}
