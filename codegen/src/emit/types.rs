//! The three Rust spellings of a type: its marker, its argument and its owned form.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::{Emitter, number};
use crate::model::{ItemTable, Ty};
use crate::rust;
use crate::syntax::Mode;

impl Emitter<'_> {
    /// The type that stands for `ty` in a signature.
    pub(super) fn marker(&self, ty: &Ty) -> TokenStream {
        match ty {
            Ty::Void => quote!(()),
            Ty::Primitive(primitive) => rust::ident(primitive.rust).into_token_stream(),
            Ty::Object => quote!(rt::Object),
            Ty::String => quote!(rt::Str),
            Ty::Array(element, rank) => {
                let (element, rank) = (
                    self.marker(element),
                    (*rank > 1).then(|| number(*rank)).into_iter(),
                );
                quote!(rt::Array<#element #(, #rank)*>)
            }
            Ty::Pointer(target) if **target == Ty::Void => quote!(*mut ::core::ffi::c_void),
            Ty::Pointer(target) => {
                let target = self.marker(target);
                quote!(*mut #target)
            }
            Ty::Nullable(value) => {
                let value = self.marker(value);
                quote!(rt::Nullable<#value>)
            }
            Ty::Item(id) => {
                let (name, lifetime) = (
                    self.names.item(*id),
                    self.names.owned(*id).map(|_| quote!(<'static>)),
                );
                quote!(#name #lifetime)
            }
        }
    }

    pub(super) fn parameter_marker(&self, mode: Mode, ty: &Ty) -> TokenStream {
        let marker = self.marker(ty);
        match mode {
            Mode::Value => marker,
            _ if self.model.is_opaque(ty) => quote!(rt::OpaqueRef<'static, #marker>),
            Mode::Ref | Mode::Out => quote!(rt::Ref<'static, #marker>),
            Mode::In => quote!(rt::In<'static, #marker>),
        }
    }

    /// The type of a field or argument, whose references last for `lifetime`.
    pub(super) fn argument(&self, ty: &Ty, lifetime: &TokenStream) -> TokenStream {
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

    /// The type that keeps a value of `ty` beyond a call.
    pub(super) fn owned(&self, ty: &Ty) -> TokenStream {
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
