//! Generates a struct whose C# fields become the public fields of a `repr(C)` struct.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::emitter::Emitter;
use super::struct_code::{Ownership, StructCode, field_doc, field_names};
use super::tokens::{doc, number};
use crate::model::{Field, Holds, ItemId, ItemTable, Struct, Ty};
use crate::rust::{self, Scope};

/// Each field of a struct, with its Rust name.
type Fields<'a> = [(&'a Field, Ident)];

impl Emitter<'_> {
    pub(super) fn sequential(&self, id: ItemId, structure: &Struct) -> StructCode {
        let name = self.names.item(id);
        let holds = structure.layout.holds;
        let csharp = self.model.items[id].name.csharp();
        let names = field_names(structure, &mut Scope::default());
        let idents = names.iter().map(|name| rust::ident(name));
        let fields: Vec<_> = structure.fields.iter().zip(idents).collect();

        let summary = doc(&format!("The struct `{csharp}`."));
        let derive = derives(holds, true);
        let lifetime = holds.references.then(|| quote!(<'call>));
        let declared = declare(&fields, |ty| self.argument(ty, &quote!('call)));
        let align = structure.in_game.as_ref().map(|_| {
            let align = number(structure.layout.align);
            quote!(, align(#align))
        });
        let mut definition =
            quote!(#summary #[repr(C #align)] #derive pub struct #name #lifetime { #declared });

        let ownership = self.names.owned(id).map(|owned| {
            let summary = doc(&format!("A `{csharp}` that keeps its references alive."));
            let derive = derives(holds, false);
            let declared = declare(&fields, |ty| self.owned(ty));
            definition.extend(quote!(#summary #derive pub struct #owned { #declared }));
            self.field_by_field(&name, &owned, &fields)
        });
        StructCode {
            definition,
            ownership,
            convert: holds.converted.then(|| self.convert(&fields)),
        }
    }

    /// Generates the conversions between the struct `name` and its `owned` form.
    fn field_by_field(&self, name: &Ident, owned: &Ident, fields: &Fields<'_>) -> Ownership {
        let mut own = TokenStream::new();
        let mut lend = TokenStream::new();
        for (Field { ty, .. }, ident) in fields {
            if self.model.layout(ty).holds.references || matches!(ty, Ty::Nullable(_)) {
                let marker = self.marker(ty);
                own.extend(quote!(#ident: <#marker as rt::Type>::own(arg.#ident),));
                lend.extend(quote!(#ident: <#marker as rt::Type>::lend(&owned.#ident),));
            } else {
                own.extend(quote!(#ident: arg.#ident,));
                lend.extend(quote!(#ident: owned.#ident,));
            }
        }
        Ownership {
            own: quote!(#owned { #own }),
            lend: quote!(#name { #lend }),
        }
    }

    /// Generates `Type::convert`, which converts each `bool` and `Nullable` in the struct between
    /// the game's form and Rust's.
    fn convert(&self, fields: &Fields<'_>) -> TokenStream {
        let mut steps = TokenStream::new();
        for (Field { ty, .. }, ident) in fields {
            if self.model.layout(ty).holds.converted {
                let marker = self.marker(ty);
                let place = quote!(place.add(rt::offset_of!(Self, #ident)));
                steps.extend(quote!(<#marker as rt::Type>::convert(#place, way);));
            }
        }
        quote!(unsafe fn convert(place: *mut u8, way: rt::Way) { unsafe { #steps } })
    }
}

/// Declares each field as public, with the Rust type that `rust_type` gives for it.
fn declare(fields: &Fields<'_>, rust_type: impl Fn(&Ty) -> TokenStream) -> TokenStream {
    let declare = |(field, ident): &(&Field, Ident)| {
        let doc = field_doc(field);
        let ty = rust_type(&field.ty);
        quote!(#doc pub #ident: #ty,)
    };
    fields.iter().map(declare).collect()
}

/// Returns the `derive` attribute of a struct. A struct that holds one of the author's own types
/// derives less, because that type need not be `Debug`, `Default` or `PartialEq`.
fn derives(holds: Holds, copy: bool) -> TokenStream {
    let copy = copy.then(|| quote!(, Copy));
    let rest = (!holds.foreign).then(|| quote!(, Debug, Default, PartialEq));
    quote!(#[derive(Clone #copy #rest)])
}
