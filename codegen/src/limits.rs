//! Bounds on the input, all far above real use. `docs/delegates-toml.md` lists them.

/// Mebibytes in a `delegates.toml`.
pub const MANIFEST_MIB: u64 = 16;
/// Mebibytes in a dump.
pub const DUMP_MIB: u64 = 512;
/// Bytes in one type, field or signature as it is written.
pub const TEXT: usize = 32 * 1024;
/// Levels of type arguments, arrays and pointers in one type.
pub const NESTING: usize = 32;
/// Names, arrays and pointers in one type, once its type parameters are filled in.
pub const TYPE_PARTS: usize = 256;
/// Dimensions of an array; the runtime's own limit.
pub const RANK: usize = 32;
/// Parameters of a delegate.
pub const PARAMETERS: usize = 16;
/// Levels of structs within structs.
pub const STRUCT_NESTING: usize = 64;
/// Fields of a struct.
pub const FIELDS: usize = 4096;
/// Bytes in a struct.
pub const STRUCT_SIZE: usize = 1 << 20;
/// Structs and enums that one declaration reaches.
pub const REACHED_TYPES: usize = 512;
/// Bytes that a whole file expands to, as the `expansion` module counts them. The limit grows with
/// the input, so that it leaves room for tens of thousands of ordinary declarations.
pub const fn expansion(file_bytes: usize, dump_bytes: usize) -> usize {
    (12 << 20) + 16 * file_bytes + dump_bytes / 4
}
/// Errors and warnings printed in one run.
pub const PROBLEMS_SHOWN: usize = 100;
