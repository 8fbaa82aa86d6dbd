//! Delegate types and handlers.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Emitter, c_string, doc};
use crate::model::{Delegate, Handler, ItemTable, Ty};
use crate::names;
use crate::rust::{self, Scope};
use crate::syntax::Spelling;

impl Emitter<'_> {
    fn parameter_markers(&self, delegate: &Delegate) -> impl Iterator<Item = TokenStream> {
        let parameters = delegate
            .signature
            .parameters
            .iter()
            .zip(&delegate.parameters);
        parameters.map(|(parameter, ty)| self.parameter_marker(parameter.mode, ty))
    }

    /// The type behind each alias. The size report attributes symbols by this module's name.
    pub(super) fn declarations(&self) -> TokenStream {
        let names = self
            .model
            .delegates
            .iter()
            .map(|delegate| rust::ident(&delegate.key));
        quote! {
            #[doc(hidden)]
            pub mod __declarations { #(pub enum #names {})* }
        }
    }

    pub(super) fn delegate(&self, delegate: &Delegate) -> TokenStream {
        let name = rust::ident(&delegate.key);
        let doc = doc(&format!(
            "`{}`: `{}`",
            delegate.name.csharp(),
            delegate.signature.spell(Spelling::CSharp)
        ));
        let has_pointers = delegate
            .parameters
            .iter()
            .any(|ty| self.model.layout(ty).holds.pointers);
        let safety = has_pointers.then(|| quote!(unsafe));
        let parameters = self.parameter_markers(delegate);
        let result = (delegate.result != Ty::Void)
            .then(|| self.marker(&delegate.result))
            .into_iter();
        let description = c_string(self.model.describe_delegate(delegate));
        let floats = (self.model.passes_float_structs(delegate)).then(|| {
            quote!(
                const PASSES_FLOAT_STRUCTS: bool = true;
            )
        });
        quote! {
            #doc
            pub type #name = rt::Delegate<__declarations::#name>;
            unsafe impl rt::Declaration for __declarations::#name {
                type Signature = #safety fn(#(#parameters),*) #(-> #result)*;
                const DESCRIPTION: &'static rt::CStr = #description;
                #floats
                fn records() -> &'static rt::Records {
                    static RECORDS: rt::Records = rt::Records::new();
                    &RECORDS
                }
            }
        }
    }

    pub(super) fn handler(&self, handler: &Handler) -> TokenStream {
        let delegate = &self.model.delegates[handler.delegate];
        let (name, alias, function) = (
            rust::ident(&handler.key),
            rust::ident(&delegate.key),
            &handler.function,
        );
        let label = c_string(handler.key.clone());

        let mut scope = Scope::default();
        let mut local =
            |name: &str| rust::ident(&self.names.local(&scope.claim(&self.names.local(name))));
        let (this, trampoline, instance) = (
            local("this"),
            local("trampoline"),
            rust::ident(&self.names.local("instance")),
        );
        let arguments: Vec<_> = (delegate.signature.parameters.iter().zip(1..))
            .map(|(parameter, n)| {
                local(
                    &parameter
                        .name
                        .as_deref()
                        .map_or_else(|| format!("arg{n}"), names::member),
                )
            })
            .collect();
        let tuple = match &arguments[..] {
            [only] => quote!((#only,)),
            all => quote!((#(#all),*)),
        };

        let entry = quote!(&RECORD, #trampoline as *const (), #label);
        let (parameter, target, make) = match &handler.instance {
            None => (None, None, quote!(__handler(#entry))),
            Some(ty) => {
                let (marker, description) =
                    (self.marker(ty), c_string(self.model.describe_type(ty)));
                let rest = quote!((#entry, #description, #instance));
                let (parameter, target, make) = if self.model.is_reference(ty) {
                    (
                        quote!(impl rt::AsLocal<Class = #marker>),
                        marker,
                        quote!(__method #rest),
                    )
                } else {
                    let make = quote!(__boxed_method::<#marker> #rest);
                    (
                        self.argument(ty, &quote!('_)),
                        quote!(rt::Boxed<#marker>),
                        make,
                    )
                };
                (
                    Some(quote!(#instance: #parameter)),
                    Some(quote!(#this: rt::Target<#target>,)),
                    make,
                )
            }
        };
        let (record, call) = match target {
            None => (quote!(_), quote!(__call(#name, #tuple))),
            Some(_) => {
                let record = local("record");
                (
                    quote!(#record),
                    quote!(__call_on(#name, &RECORD, #record, #this, #tuple)),
                )
            }
        };
        let on = if target.is_some() {
            format!(" on `{instance}`")
        } else {
            String::new()
        };
        let doc = doc(&format!(
            "A `{}` that calls `{}`{on}.",
            delegate.key,
            function.segments.join("::")
        ));
        let (markers, result) = (
            self.parameter_markers(delegate),
            self.marker(&delegate.result),
        );
        // The function is bound to the handler's name so that rustc shows it if they do not fit.
        quote! {
            #doc
            pub fn #name(#parameter) -> rt::Result<#alias> {
                static RECORD: rt::Record = rt::Record::new();
                unsafe extern "C-unwind" fn #trampoline(
                    #target #(#arguments: rt::Abi<#markers>,)* #record: *const rt::Record
                ) -> rt::Abi<#result> {
                    let #name = #function;
                    unsafe { #alias::#call }
                }
                unsafe { #alias::#make }
            }
        }
    }
}
