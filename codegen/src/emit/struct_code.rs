//! What the two kinds of generated struct have in common.
//!
//! A struct is *sequential* if `repr(C)` fields can express its layout, and an *overlay* otherwise.

use proc_macro2::TokenStream;

use super::tokens::doc;
use crate::model::{Field, Struct};
use crate::names;
use crate::rust::Scope;

/// The code of a struct that depends on whether the struct is sequential or an overlay.
pub(super) struct StructCode {
    /// The definition of the struct, and of its owned form if it has one.
    pub definition: TokenStream,
    /// The conversions to and from the owned form, if the struct holds references.
    pub ownership: Option<Ownership>,
    /// The method `Type::convert`, if the struct needs one.
    pub convert: Option<TokenStream>,
}

/// The bodies of `Type::own` and `Type::lend`.
pub(super) struct Ownership {
    pub own: TokenStream,
    pub lend: TokenStream,
}

/// Returns the Rust name of each field, and takes those names in `scope`.
pub(super) fn field_names(structure: &Struct, scope: &mut Scope) -> Vec<String> {
    structure
        .fields
        .iter()
        .map(|field| scope.claim(&names::member(&field.name)))
        .collect()
}

/// Returns a doc comment that shows the field's C# declaration.
pub(super) fn field_doc(field: &Field) -> TokenStream {
    doc(&format!("`{} {}`", field.written.csharp(), field.name))
}
