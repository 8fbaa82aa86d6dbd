//! Classes, opaque structs and enums.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::{Emitter, c_string, doc};
use crate::model::{ItemId, ItemTable, Kind, Ty};
use crate::primitive::Primitive;
use crate::rust::{self, Scope};
use crate::syntax::Constant;

impl Emitter<'_> {
    pub(super) fn item(&self, id: ItemId) -> TokenStream {
        let item = &self.model.items[id];
        let (name, csharp) = (self.names.item(id), item.name.csharp());
        if let Some(path) = &item.rust {
            return self.alias(id, path);
        }
        let description = c_string(self.model.describe_type(&Ty::Item(id)));
        match &item.kind {
            Kind::Class => {
                let doc = doc(&format!("The class `{csharp}`."));
                quote!(#doc pub struct #name(rt::Marker); rt::class!(#name, #description);)
            }
            Kind::Opaque => {
                let doc = doc(&format!(
                    "The struct `{csharp}`, whose layout is not known."
                ));
                quote!(#doc pub struct #name(rt::Marker); rt::named!(#name, #description);)
            }
            Kind::Enum {
                underlying,
                constants,
            } => {
                let definition = self.enumeration(id, underlying, constants);
                let plain = self.plain(id);
                quote!(#definition #plain rt::named!(#name, #description);)
            }
            Kind::Struct(structure) => {
                let definition = self.structure(id, structure);
                let lifetime = self.names.owned(id).map(|_| quote!(<'_>));
                quote!(#definition rt::named!(#name #lifetime, #description);)
            }
        }
    }

    fn enumeration(
        &self,
        id: ItemId,
        underlying: &Primitive,
        constants: &[Constant],
    ) -> TokenStream {
        let (name, underlying) = (self.names.item(id), rust::ident(underlying.rust));
        let summary = doc(&format!(
            "The enum `{}`. As in C#, it can hold any value.",
            self.model.items[id].name.csharp()
        ));
        let mut scope = Scope::default();
        let constant = |Constant { name, value, .. }: &Constant| {
            let name = rust::ident(&scope.claim(&rust::sanitize(name)));
            let (doc, value) = (doc(&format!("`{value}`")), Literal::i128_unsuffixed(*value));
            quote!(#doc pub const #name: Self = Self(#value);)
        };
        let constants: Vec<_> = constants.iter().map(constant).collect();
        let constants = (!constants.is_empty()).then(|| quote!(impl #name { #(#constants)* }));
        quote! {
            #summary
            #[repr(transparent)]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct #name(pub #underlying);
            #constants
        }
    }
}
