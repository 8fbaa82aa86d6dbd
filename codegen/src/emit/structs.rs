//! Generates a sequential struct or an overlay, and adds the trait impls that both need.

use proc_macro2::TokenStream;
use quote::quote;

use super::emitter::Emitter;
use super::struct_code::{Ownership, StructCode};
use crate::model::{Holds, ItemId, Struct, Ty};

impl Emitter<'_> {
    pub(super) fn structure(&self, id: ItemId, structure: &Struct) -> TokenStream {
        let holds = structure.layout.holds;
        let StructCode {
            definition,
            ownership,
            convert,
        } = if structure.is_overlay() {
            self.overlay(id, structure)
        } else {
            self.sequential(id, structure)
        };
        if holds.is_plain() {
            let plain = self.plain(id);
            return quote!(#definition #plain);
        }
        let ty = Ty::Item(id);
        let marker = self.marker(&ty);
        let owned = self.owned(&ty);
        let any = self.argument(&ty, &quote!('_));
        let argument = self.argument(&ty, &quote!('call));
        let Holds {
            references,
            pointers,
            ..
        } = holds;
        let conversions = references.then(|| self.owned_conversions(&owned, &marker, &any));
        let Ownership { own, lend } = ownership.unwrap_or_else(|| Ownership {
            own: quote!(arg),
            lend: quote!(*owned),
        });
        quote! {
            #definition
            #conversions
            unsafe impl rt::Type for #any {
                type Arg<'call> = #argument;
                type Owned = #owned;
                const HOLDS_REFERENCES: bool = #references;
                const HOLDS_POINTERS: bool = #pointers;
                fn own(arg: Self::Arg<'_>) -> Self::Owned { #own }
                fn lend(owned: &Self::Owned) -> Self::Arg<'_> { #lend }
                #convert
            }
        }
    }

    /// Generates the public conversions between a struct and its `owned` form. `any` is the struct
    /// with an elided lifetime.
    fn owned_conversions(
        &self,
        owned: &TokenStream,
        marker: &TokenStream,
        any: &TokenStream,
    ) -> TokenStream {
        quote! {
            impl #owned {
                #[doc = " Borrows the value in the form in which a callback receives it."]
                pub fn get(&self) -> #any { <#marker as rt::Type>::lend(self) }
            }
            impl ::core::convert::From<#any> for #owned {
                fn from(arg: #any) -> Self { <#marker as rt::Type>::own(arg) }
            }
            unsafe impl rt::Returns<#marker> for #owned {
                fn into_owned(self) -> rt::Result<Self> { rt::Result::Ok(self) }
            }
        }
    }
}
