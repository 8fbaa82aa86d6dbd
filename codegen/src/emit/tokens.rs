//! Turns strings, numbers and the author's paths into tokens.

use std::ffi::CString;

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};

use crate::rust::{self, RustPath};

/// Returns a doc comment of one line.
pub(super) fn doc(text: &str) -> TokenStream {
    let line = format!(" {text}");
    quote!(#[doc = #line])
}

pub(super) fn c_string(text: String) -> Literal {
    Literal::c_string(&CString::new(text).expect("names hold no NUL"))
}

pub(super) fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

/// Writes the path for use inside the generated module. The author's `self` and `super` refer to
/// the module that includes the output, which is one level further out.
impl ToTokens for RustPath {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let (start, rest) = match self.segments[0].as_str() {
            _ if self.leading_colons => (quote!(::), &self.segments[..]),
            "self" => (quote!(super::), &self.segments[1..]),
            "super" => (quote!(super::), &self.segments[..]),
            _ => (quote!(), &self.segments[..]),
        };
        let rest = rest.iter().map(|segment| rust::ident(segment));
        tokens.extend(quote!(#start #(#rest)::*));
    }
}
