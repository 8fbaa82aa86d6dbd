//! Generates a class that has members or bases.

use proc_macro2::TokenStream;
use quote::quote;

use super::emitter::Emitter;
use super::tokens::{c_string, doc};
use crate::model::{Awaitable, Class, Describe, ItemId, Ty};
use crate::names;
use crate::rust::Scope;

impl Emitter<'_> {
    pub(super) fn class(&self, id: ItemId) -> TokenStream {
        let item = &self.model.items[id];
        let name = self.names.item(id);
        let summary = doc(&format!("The class `{}`.", item.name.csharp()));
        let description = c_string(self.model.describe_type(&Ty::Item(id)));
        let from_type_of = (item.canonical == "System.Type" && self.model.has_members())
            .then(|| quote!(rt::extends!(rt::SystemType, #name);));
        let awaitable = self
            .model
            .awaitables
            .get(&id)
            .map(|it| self.awaitable(id, it));
        let Some(class) = self.model.class(id) else {
            return quote! {
                #summary pub struct #name(rt::Marker);
                rt::class!(#name, #description);
                #from_type_of
                #awaitable
            };
        };
        let bases: Vec<_> = class
            .extends
            .iter()
            .map(|&it| self.names.item(it))
            .collect();
        let target = bases.first().into_iter();
        let derefs = match self.model.has_members() && self.model.dereferences {
            true => quote!(rt::derefs!(#name #(, #target)*);),
            false => quote!(rt::receiver!(#name);),
        };
        let extends = (!bases.is_empty()).then(|| quote!(rt::extends!(#name #(, #bases)*);));
        let list = class.element.as_ref().map(|it| self.list(class, it));
        let functions = self.functions(class);
        quote! {
            #summary
            #[repr(transparent)]
            pub struct #name(rt::Receiver);
            rt::class!(#name, #description);
            #derefs
            #extends
            #from_type_of
            #list
            #awaitable
            #functions
        }
    }

    /// Generates the impl with the class's members. The functions keep their names, so the constants
    /// take theirs afterwards.
    fn functions(&self, class: &Class) -> Option<TokenStream> {
        let all = class
            .members
            .iter()
            .flat_map(|it| names::functions_of(it, &it.rust));
        let all: Vec<_> = all.collect();
        let mut scope: Scope = all.iter().map(String::as_str).collect();
        let mut items = TokenStream::new();
        for member in &class.members {
            items.extend(self.member(class, member, &mut scope));
        }
        let name = self.names.item(class.item);
        (!items.is_empty()).then(|| quote!(impl #name { #items }))
    }

    fn awaitable(&self, id: ItemId, awaitable: &Awaitable) -> TokenStream {
        let name = self.names.item(id);
        match awaitable {
            Awaitable::AsyncOperation => quote!(rt::async_operation!(#name);),
            Awaitable::Task(None) => quote!(rt::task!(#name);),
            Awaitable::Task(Some(result)) => {
                let field = c_string(self.model.describe_task_result(id, result));
                let result = self.marker(result);
                quote!(rt::task!(#name, #result, #field);)
            }
        }
    }

    fn list(&self, class: &Class, element: &Ty) -> TokenStream {
        let name = self.names.item(class.item);
        let [items, size] = self.model.describe_list(class.item, element).map(c_string);
        let element = self.marker(element);
        quote! {
            impl rt::List for #name {
                type Element = #element;
                const ITEMS: rt::Field<Self, rt::Array<#element>> = rt::member!(Field, #items);
                const SIZE: rt::Field<Self, i32> = rt::member!(Field, #size);
            }
        }
    }
}
