//! Generates an overlay: a struct with explicit offsets, a declared size or packing.
//!
//! IL2CPP compiles a struct with explicit offsets or a declared size as a C++ union, and the
//! padding arrays in that union affect which registers carry it. The generated type has the same
//! structure. Its members are private, and the author reaches the fields through accessor methods.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::emitter::Emitter;
use super::struct_code::{Ownership, StructCode, field_doc, field_names};
use super::tokens::{doc, number};
use crate::model::{Field, ItemId, ItemTable, Layout, Struct};
use crate::rust::{self, Scope};

impl Emitter<'_> {
    pub(super) fn overlay(&self, id: ItemId, structure: &Struct) -> StructCode {
        let name = self.names.item(id);
        let holds = structure.layout.holds;
        let csharp = self.model.items[id].name.csharp();
        let lifetime = holds.references.then(|| quote!(<'call>));
        let storage = self.storage(id, structure);

        let mut scope = Scope::default();
        let names = field_names(structure, &mut scope);
        let (getters, accessors): (Vec<_>, TokenStream) = match structure.buffer_element() {
            Some(element) => (
                vec![rust::ident("elements")],
                self.buffer_accessors(element, structure.layout.size),
            ),
            None => (structure.fields.iter().zip(&names))
                .map(|(field, name)| {
                    let getter = rust::ident(name);
                    let setter = rust::ident(&scope.claim(&format!("set_{name}")));
                    let accessors = self.accessors(field, &getter, &setter);
                    (getter, accessors)
                })
                .unzip(),
        };
        let comparisons = (!holds.foreign).then(|| self.by_getters(id, &getters));
        let summary = doc(&format!(
            "The struct `{csharp}`. `default()` is all zeros, and each field has accessor methods."
        ));
        let mut definition = quote! {
            #summary
            #[derive(Clone, Copy)]
            #storage
            impl #lifetime #name #lifetime { #accessors }
            impl #lifetime ::core::default::Default for #name #lifetime {
                fn default() -> Self { unsafe { ::core::mem::zeroed() } }
            }
            #comparisons
        };
        let ownership = self.names.owned(id).map(|owned| {
            let (tokens, ownership) = self.owned_overlay(id, &owned, structure, &getters);
            definition.extend(tokens);
            ownership
        });
        StructCode {
            definition,
            ownership,
            convert: None,
        }
    }

    /// Generates the union or packed struct, with the same members as IL2CPP's C++ type.
    fn storage(&self, id: ItemId, structure: &Struct) -> TokenStream {
        let name = self.names.item(id);
        let Layout { size, align, holds } = structure.layout;
        let lifetime = holds.references.then(|| quote!(<'call>));
        let is_union = structure.explicit || structure.sized;
        let members = structure.fields.iter().enumerate().map(|(index, field)| {
            let member = format_ident!("field{index}");
            let offset = number(field.offset);
            let ty = self.argument(&field.ty, &quote!('call));
            match is_union {
                true => quote!(#member: rt::At<#ty, #offset>,),
                false => quote!(#member: ::core::mem::MaybeUninit<#ty>,),
            }
        });
        if !is_union {
            let pack = number(align);
            return quote!(#[repr(C, packed(#pack))] pub struct #name #lifetime { #(#members)* });
        }
        let size = number(size);
        let word = format_ident!("u{}", 8 * align);
        let bytes = structure
            .sized
            .then(|| quote!(bytes: rt::At<[u8; #size], 0>,));
        quote!(#[repr(C)] pub union #name #lifetime { #(#members)* #bytes align: [#word; 0] })
    }

    fn accessors(&self, field: &Field, getter: &Ident, setter: &Ident) -> TokenStream {
        let marker = self.marker(&field.ty);
        let ty = self.argument(&field.ty, &quote!('call));
        let offset = number(field.offset);
        let get = field_doc(field);
        let set = doc(&format!("Sets `{}`.", field.name));
        quote! {
            #get
            pub fn #getter(&self) -> #ty {
                unsafe { rt::read_field::<#marker>((&raw const *self).cast(), #offset) }
            }
            #set
            pub fn #setter(&mut self, value: #ty) {
                unsafe { rt::write_field::<#marker>((&raw mut *self).cast(), #offset, value) }
            }
        }
    }

    /// Generates the accessors for all elements of a `fixed` buffer. The buffer's C# struct has a
    /// field only for the first element.
    fn buffer_accessors(&self, element: &Field, size: usize) -> TokenStream {
        let stride = self.model.layout(&element.ty).size;
        let marker = self.marker(&element.ty);
        let length = number(size / stride);
        let stride = number(stride);
        quote! {
            #[doc = " Returns a copy of the buffer."]
            pub fn elements(&self) -> [#marker; #length] {
                ::core::array::from_fn(|index| unsafe {
                    rt::read_field::<#marker>((&raw const *self).cast(), index * #stride)
                })
            }
            #[doc = " Fills the buffer."]
            pub fn set_elements(&mut self, values: [#marker; #length]) {
                for (index, value) in values.into_iter().enumerate() {
                    unsafe { rt::write_field::<#marker>((&raw mut *self).cast(), index * #stride, value) }
                }
            }
        }
    }

    /// Implements `Debug` and `PartialEq` through the getters, because a union cannot derive them.
    fn by_getters(&self, id: ItemId, getters: &[Ident]) -> TokenStream {
        let name = self.names.item(id);
        let lifetime = self.names.owned(id).map(|_| quote!(<'_>));
        let label = name.to_string();
        let labels = getters.iter().map(Ident::to_string);
        let (debug, eq) = if getters.is_empty() {
            (quote!(f.write_str(#label)), quote!(let _ = other; true))
        } else {
            let debug = quote! {
                let mut fields = f.debug_struct(#label);
                #(fields.field(#labels, &Self::#getters(self));)*
                fields.finish()
            };
            (
                debug,
                quote!(![#(Self::#getters(self) == Self::#getters(other)),*].contains(&false)),
            )
        };
        quote! {
            impl ::core::fmt::Debug for #name #lifetime {
                fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result { #debug }
            }
            impl ::core::cmp::PartialEq for #name #lifetime {
                fn eq(&self, other: &Self) -> bool { #eq }
            }
        }
    }

    /// Generates the owned form of an overlay, and the conversions to and from it.
    ///
    /// The owned form holds a copy of the struct's bytes, and a root for each reference in them.
    /// The copy stays valid because the collector never moves an object.
    fn owned_overlay(
        &self,
        id: ItemId,
        owned: &Ident,
        structure: &Struct,
        getters: &[Ident],
    ) -> (TokenStream, Ownership) {
        let name = self.names.item(id);
        let holds = structure.layout.holds;
        let mut members = TokenStream::new();
        let mut roots = TokenStream::new();
        for (index, (field, getter)) in structure.fields.iter().zip(getters).enumerate() {
            if self.model.layout(&field.ty).holds.references {
                let root = format_ident!("root{index}");
                let marker = self.marker(&field.ty);
                let ty = self.owned(&field.ty);
                members.extend(quote!(#root: #ty,));
                roots.extend(quote!(#root: <#marker as rt::Type>::own(#name::#getter(&arg)),));
            }
        }
        let summary = doc(&format!(
            "A `{}` that keeps its references alive.",
            self.model.items[id].name.csharp()
        ));
        let shared = (!holds.pointers && !holds.foreign).then(|| {
            quote! {
                unsafe impl ::core::marker::Send for #owned {}
                unsafe impl ::core::marker::Sync for #owned {}
            }
        });
        let comparisons = (!holds.foreign).then(|| {
            quote! {
                impl ::core::default::Default for #owned {
                    fn default() -> Self { Self::from(<#name<'_> as ::core::default::Default>::default()) }
                }
                impl ::core::fmt::Debug for #owned {
                    fn fmt(&self, f: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                        ::core::fmt::Debug::fmt(&self.value, f)
                    }
                }
                impl ::core::cmp::PartialEq for #owned {
                    fn eq(&self, other: &Self) -> bool { self.value == other.value }
                }
            }
        });
        let definition = quote! {
            #summary
            #[derive(Clone)]
            pub struct #owned { #members value: #name<'static> }
            #shared
            #comparisons
        };
        let own = quote!(#owned { #roots value: unsafe { ::core::mem::transmute::<#name<'_>, #name<'static>>(arg) } });
        let lend = quote!(owned.value);
        (definition, Ownership { own, lend })
    }
}
