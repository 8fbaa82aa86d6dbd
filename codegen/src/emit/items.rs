//! Generates the Rust type for a class, a struct or an enum.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::emitter::Emitter;
use super::tokens::{c_string, doc};
use crate::model::{Describe, ItemId, Kind, Ty};
use crate::primitive::Primitive;
use crate::rust::{self, Scope};
use crate::syntax::Constant;

impl Emitter<'_> {
    pub(super) fn item(&self, id: ItemId) -> TokenStream {
        let item = &self.model.items[id];
        let name = self.names.item(id);
        let csharp = item.name.csharp();
        if let Some(path) = &item.rust {
            return self.alias(id, path);
        }
        let description = c_string(self.model.describe_type(&Ty::Item(id)));
        match &item.kind {
            Kind::Class => self.class(id),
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

    /// Generates an enum as a newtype with constants. A Rust enum could not hold the values that
    /// have no name, which C# allows.
    fn enumeration(
        &self,
        id: ItemId,
        underlying: &Primitive,
        constants: &[Constant],
    ) -> TokenStream {
        let name = self.names.item(id);
        let underlying = rust::ident(underlying.rust);
        let summary = doc(&format!(
            "The enum `{}`. As in C#, it can hold any value.",
            self.model.items[id].name.csharp()
        ));
        let mut scope = Scope::default();
        let constant = |Constant { name, value, .. }: &Constant| {
            let name = rust::ident(&scope.claim(&rust::sanitize(name)));
            let doc = doc(&format!("`{value}`"));
            let value = Literal::i128_unsuffixed(*value);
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
