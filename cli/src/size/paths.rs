//! Every private path of the runtime crate and of generated code that `size` looks for in symbols.
//!
//! `tests/size/real_mod.rs` compiles a mod against the real crates, and fails if one of these has
//! moved. The other tests take their paths from here, so this is the only file to update.

/// The runtime crate.
pub const RUNTIME: &str = "il2cpp_delegates";
/// The crate with the description parser, whose code counts as the runtime crate's.
pub const ABI: &str = "il2cpp_delegates_abi";

/// The module with the code that is instantiated for each closure.
pub const CLOSURE_MODULE: &str = "il2cpp_delegates::closure::";
/// The anonymous `const` block with the invokers, which are instantiated for each signature.
pub const SIGNATURE_BLOCK: &str = "il2cpp_delegates::signature::_::";
/// The panic guard that a handler's trampoline calls.
pub const HANDLER_GUARD: &str = "il2cpp_delegates::record::trampoline::call_handler";
/// The module with the code that is instantiated for each signature of a method or a constructor.
pub const METHOD_MODULE: &str = "il2cpp_delegates::members::method::";

/// The module that the generator wraps its output in.
pub const GENERATED_MODULE: &str = "::__generated::";
/// The module inside [`GENERATED_MODULE`] that has a marker type for each delegate type.
pub const DECLARATIONS_MODULE: &str = "__declarations::";
/// The trampoline, which is declared inside the function that is generated for a handler.
pub const HANDLER_TRAMPOLINE: &str = "trampoline";
/// The record, which is declared beside the trampoline.
pub const HANDLER_RECORD: &str = "RECORD";
/// A member's cache, which is declared inside the constant that is generated for the member.
pub const MEMBER_CACHE: &str = "CACHE";
