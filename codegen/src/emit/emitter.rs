//! The state that all generated items share, and the Rust types that stand for a C# type.
//!
//! A C# type has three Rust types. Its *marker* names it in a signature. Its *argument* type is
//! what a callback receives. Its *owned form* keeps a value after the call has returned. For a
//! class `Foo`, these are `Foo`, `Option<Local<Foo>>` and `SafePtr<Foo>`.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::plain_shape::PlainShapes;
use super::tokens::number;
use crate::model::{Delegate, ItemTable, Model, Ty};
use crate::names::Names;
use crate::rust;
use crate::syntax::Mode;

pub(super) struct Emitter<'a> {
    pub model: &'a Model,
    pub names: &'a Names,
    pub shapes: PlainShapes,
}

impl<'a> Emitter<'a> {
    pub fn new(model: &'a Model, names: &'a Names) -> Self {
        Self {
            model,
            names,
            shapes: PlainShapes::new(model, &model.generated),
        }
    }

    /// Returns the marker of `ty`.
    pub fn marker(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Void => quote!(()),
            Ty::Primitive(primitive) => rust::ident(primitive.rust).into_token_stream(),
            Ty::Object => quote!(rt::Object),
            Ty::String => quote!(rt::Str),
            Ty::Array(element, rank) => {
                let element = self.marker(element);
                let rank = (*rank > 1).then(|| number(*rank)).into_iter();
                quote!(rt::Array<#element #(, #rank)*>)
            }
            Ty::Pointer(pointee) if **pointee == Ty::Void => quote!(*mut ::core::ffi::c_void),
            Ty::Pointer(pointee) => {
                let pointee = self.marker(pointee);
                quote!(*mut #pointee)
            }
            Ty::Nullable(value) => {
                let value = self.marker(value);
                quote!(rt::Nullable<#value>)
            }
            Ty::Item(id) => {
                let name = self.names.item(*id);
                let lifetime = self.names.owned(*id).map(|_| quote!(<'static>));
                quote!(#name #lifetime)
            }
        }
    }

    /// Returns the marker of each of the delegate's parameters.
    pub fn parameter_markers(&self, delegate: &Delegate) -> impl Iterator<Item = TokenStream> {
        let declared = delegate.signature.parameters.iter();
        declared
            .zip(&delegate.parameters)
            .map(|(parameter, ty)| self.parameter_marker(parameter.mode, ty, self.marker(ty)))
    }

    /// Returns the marker of a parameter, given the `marker` of its type `ty`.
    pub fn parameter_marker(&self, mode: Mode, ty: &Ty, marker: TokenStream) -> TokenStream {
        match mode {
            Mode::Value => marker,
            _ if self.model.is_opaque(ty) => quote!(rt::OpaqueRef<'static, #marker>),
            Mode::Ref | Mode::Out => quote!(rt::Ref<'static, #marker>),
            Mode::In => quote!(rt::In<'static, #marker>),
        }
    }

    /// Returns the argument type of `ty`, which is also its type as a field of a struct. The
    /// references in it are valid for `lifetime`.
    pub fn argument(&self, ty: &Ty, lifetime: &TokenStream) -> TokenStream {
        match ty {
            _ if self.model.is_reference(ty) => {
                let class = self.marker(ty);
                quote!(::core::option::Option<rt::Local<#lifetime, #class>>)
            }
            Ty::Nullable(value) => {
                let value = self.argument(value, lifetime);
                quote!(rt::Nullable<#value>)
            }
            Ty::Item(id) if self.names.owned(*id).is_some() => {
                let name = self.names.item(*id);
                quote!(#name<#lifetime>)
            }
            _ => self.marker(ty),
        }
    }

    /// Returns the owned form of `ty`.
    pub fn owned(&self, ty: &Ty) -> TokenStream {
        match ty {
            _ if self.model.is_reference(ty) => {
                let class = self.marker(ty);
                quote!(rt::SafePtr<#class>)
            }
            Ty::Nullable(value) => {
                let value = self.owned(value);
                quote!(::core::option::Option<#value>)
            }
            Ty::Item(id) => self
                .names
                .owned(*id)
                .unwrap_or_else(|| self.names.item(*id))
                .to_token_stream(),
            _ => self.marker(ty),
        }
    }
}
