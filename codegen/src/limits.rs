//! Limits on the input. Each is far above what a real mod needs, and `docs/delegates-toml.md` lists
//! them all.

/// The size of a `delegates.toml`, in mebibytes.
pub const MANIFEST_MIB: u64 = 16;
/// The size of a dump, in mebibytes.
pub const DUMP_MIB: u64 = 512;
/// The length in bytes of one type, field or signature as it is written.
pub const TEXT: usize = 32 * 1024;
/// How deep type arguments, arrays and pointers may nest in one type.
pub const NESTING: usize = 32;
/// The number of names, arrays and pointers in one type, after its type parameters are substituted.
pub const TYPE_PARTS: usize = 256;
/// The number of an array's dimensions. IL2CPP has the same limit.
pub const RANK: usize = 32;
/// The number of the parameters of a delegate or a method.
pub const PARAMETERS: usize = 16;
/// How deep structs may nest within structs.
pub const STRUCT_NESTING: usize = 64;
/// The number of a struct's fields.
pub const FIELDS: usize = 4096;
/// The size of a struct, in bytes.
pub const STRUCT_SIZE: usize = 1 << 20;
/// The number of structs and enums that one type reaches through its fields.
pub const REACHED_TYPES: usize = 512;
/// The number of base classes and interfaces whose own bases are followed for one class.
pub const SUPERTYPES: usize = 256;
/// Returns how many bytes a whole file may expand to, as the `expansion` module counts them. The
/// limit grows with the input, so that it leaves room for tens of thousands of ordinary
/// declarations.
pub const fn expansion(file_bytes: usize, dump_bytes: usize) -> usize {
    (12 << 20) + 16 * file_bytes + dump_bytes / 4
}
/// The number of errors and warnings that one run prints.
pub const PROBLEMS_SHOWN: usize = 100;
