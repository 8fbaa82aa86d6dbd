//! Structs whose fields are Rust fields, and what all structs share.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::{Emitter, doc};
use crate::model::{Field, Holds, ItemId, ItemTable, Struct, Ty};
use crate::names;
use crate::rust::{self, Scope};

/// What differs between the two forms of a struct.
pub(super) struct Form {
    pub definition: TokenStream,
    /// The bodies of `Type::own` and `Type::lend`, if the struct holds references.
    pub ownership: Option<(TokenStream, TokenStream)>,
    /// `Type::convert`, if it is needed.
    pub convert: Option<TokenStream>,
}

/// The Rust name of each field.
pub(super) fn field_names(structure: &Struct, scope: &mut Scope) -> Vec<String> {
    structure
        .fields
        .iter()
        .map(|field| scope.claim(&names::member(&field.name)))
        .collect()
}

pub(super) fn field_doc(field: &Field) -> TokenStream {
    doc(&format!("`{} {}`", field.written.csharp(), field.name))
}

/// The author's own types need not be `Debug`, `Default` or `PartialEq`.
fn derives(holds: Holds, copy: bool) -> TokenStream {
    let copy = copy.then(|| quote!(, Copy));
    let rest = (!holds.foreign).then(|| quote!(, Debug, Default, PartialEq));
    quote!(#[derive(Clone #copy #rest)])
}

impl Emitter<'_> {
    pub(super) fn structure(&self, id: ItemId, structure: &Struct) -> TokenStream {
        let holds = structure.layout.holds;
        let Form {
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
        let (marker, owned) = (self.marker(&ty), self.owned(&ty));
        let (any, argument) = (
            self.argument(&ty, &quote!('_)),
            self.argument(&ty, &quote!('call)),
        );
        let Holds {
            references,
            pointers,
            ..
        } = holds;
        let conversions = references.then(|| self.owned_conversions(&owned, &marker, &any));
        let (own, lend) = ownership.unwrap_or_else(|| (quote!(arg), quote!(*owned)));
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

    fn owned_conversions(
        &self,
        owned: &TokenStream,
        marker: &TokenStream,
        any: &TokenStream,
    ) -> TokenStream {
        quote! {
            impl #owned {
                #[doc = " Borrows the value, as a callback would get it."]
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

    fn sequential(&self, id: ItemId, structure: &Struct) -> Form {
        let (name, holds) = (self.names.item(id), structure.layout.holds);
        let csharp = self.model.items[id].name.csharp();
        let idents: Vec<_> = field_names(structure, &mut Scope::default())
            .iter()
            .map(|name| rust::ident(name))
            .collect();
        let fields = || structure.fields.iter().zip(&idents);
        let declare = |ty: &dyn Fn(&Ty) -> TokenStream| {
            let declare = |(field, ident): (&Field, &Ident)| {
                let (doc, ty) = (field_doc(field), ty(&field.ty));
                quote!(#doc pub #ident: #ty,)
            };
            fields().map(declare).collect::<TokenStream>()
        };

        let (summary, derive) = (
            doc(&format!("The struct `{csharp}`.")),
            derives(holds, true),
        );
        let lifetime = holds.references.then(|| quote!(<'call>));
        let declared = declare(&|ty| self.argument(ty, &quote!('call)));
        let mut definition =
            quote!(#summary #[repr(C)] #derive pub struct #name #lifetime { #declared });

        let ownership = self.names.owned(id).map(|owned| {
            let (summary, derive) = (
                doc(&format!("A `{csharp}` that keeps its references alive.")),
                derives(holds, false),
            );
            let declared = declare(&|ty| self.owned(ty));
            definition.extend(quote!(#summary #derive pub struct #owned { #declared }));

            let convert = |(field, ident): (&Field, &Ident)| {
                if self.model.layout(&field.ty).holds.references
                    || matches!(field.ty, Ty::Nullable(_))
                {
                    let marker = self.marker(&field.ty);
                    let own = quote!(#ident: <#marker as rt::Type>::own(arg.#ident),);
                    (
                        own,
                        quote!(#ident: <#marker as rt::Type>::lend(&owned.#ident),),
                    )
                } else {
                    (quote!(#ident: arg.#ident,), quote!(#ident: owned.#ident,))
                }
            };
            let (own, lend): (TokenStream, TokenStream) = fields().map(convert).unzip();
            (quote!(#owned { #own }), quote!(#name { #lend }))
        });

        let convert = holds.converted.then(|| {
            let steps = fields().filter(|(field, _)| self.model.layout(&field.ty).holds.converted).map(|(field, ident)| {
                let marker = self.marker(&field.ty);
                quote!(<#marker as rt::Type>::convert(place.add(rt::offset_of!(Self, #ident)), way);)
            });
            quote!(unsafe fn convert(place: *mut u8, way: rt::Way) { unsafe { #(#steps)* } })
        });
        Form {
            definition,
            ownership,
            convert,
        }
    }
}
