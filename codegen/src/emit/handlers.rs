//! Generates the function for each handler, with the record and the trampoline inside it.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::ext::IdentExt;

use super::emitter::Emitter;
use super::tokens::{c_string, doc};
use crate::model::{Delegate, Describe, Handler, ItemTable, Ty};
use crate::names::Names;
use crate::rust::{self, Scope};

/// The names of the variables in one handler's code. They differ from each other and from every
/// generated item.
struct Variables {
    this: Ident,
    trampoline: Ident,
    instance: Ident,
    arguments: Vec<Ident>,
    record: Ident,
}

/// The parts of the code that depend on whether the handler has an instance.
struct Parts {
    /// The parameter of the generated function.
    parameter: Option<TokenStream>,
    /// The trampoline's first parameter, which receives the delegate's target.
    target: Option<TokenStream>,
    /// The pattern of the trampoline's last parameter, which receives the record.
    record: TokenStream,
    /// The call that runs the author's function.
    call: TokenStream,
    /// The call that makes the delegate.
    make: TokenStream,
}

impl Variables {
    fn new(names: &Names, delegate: &Delegate) -> Self {
        let mut scope = Scope::default();
        let this = names.variable(&mut scope, "this");
        let trampoline = names.variable(&mut scope, "trampoline");
        let parameters = delegate.signature.parameters.iter().zip(1..);
        let arguments = parameters
            .map(|(parameter, number)| {
                names.parameter(&mut scope, parameter.name.as_deref(), number)
            })
            .collect();
        Self {
            this,
            trampoline,
            // This one is not a variable of the trampoline, so an argument may have the same name.
            instance: rust::ident(&names.local("instance")),
            arguments,
            record: names.variable(&mut scope, "record"),
        }
    }

    fn argument_tuple(&self) -> TokenStream {
        match &self.arguments[..] {
            [only] => quote!((#only,)),
            all => quote!((#(#all),*)),
        }
    }
}

impl Emitter<'_> {
    pub(super) fn handler(&self, handler: &Handler) -> TokenStream {
        let delegate = &self.model.delegates[handler.delegate];
        let variables = Variables::new(self.names, delegate);
        let Parts {
            parameter,
            target,
            record,
            call,
            make,
        } = self.handler_parts(handler, &variables);

        let function = &handler.function;
        let on_instance = match handler.instance {
            Some(_) => format!(" on `{}`", variables.instance),
            None => String::new(),
        };
        let alias = self.names.delegate(handler.delegate);
        let doc = doc(&format!(
            "Returns a `{}` that calls `{}`{on_instance}.",
            alias.unraw(),
            function.segments.join("::")
        ));
        let name = rust::ident(&handler.key);
        let trampoline = &variables.trampoline;
        let arguments = &variables.arguments;
        let markers = self.parameter_markers(delegate);
        let result = self.marker(&delegate.result);
        // The author's function is bound to a variable with the handler's name. If the function has
        // the wrong parameters, the line that rustc quotes then names the handler.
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

    fn handler_parts(&self, handler: &Handler, variables: &Variables) -> Parts {
        let Variables {
            this,
            trampoline,
            instance,
            record,
            ..
        } = variables;
        let name = rust::ident(&handler.key);
        let label = c_string(handler.key.clone());
        let tuple = variables.argument_tuple();
        let entry = quote!(&RECORD, #trampoline as *const (), #label);
        let Some(ty) = &handler.instance else {
            return Parts {
                parameter: None,
                target: None,
                record: quote!(_),
                call: quote!(__call(#name, #tuple)),
                make: quote!(__handler(#entry)),
            };
        };
        let marker = self.marker(ty);
        let description = c_string(self.model.describe_type(ty));
        let parameter = self.instance_parameter(ty);
        let (target, constructor) = if self.model.is_reference(ty) {
            (marker, quote!(__method))
        } else {
            (
                quote!(rt::Boxed<#marker>),
                quote!(__boxed_method::<#marker>),
            )
        };
        Parts {
            parameter: Some(quote!(#instance: #parameter)),
            target: Some(quote!(#this: rt::Target<#target>,)),
            record: quote!(#record),
            call: quote!(__call_on(#name, &RECORD, #record, #this, || #tuple)),
            make: quote!(#constructor(#entry, #description, #instance)),
        }
    }

    /// Returns the type as which the generated function takes an instance of `ty`.
    fn instance_parameter(&self, ty: &Ty) -> TokenStream {
        if self.model.is_reference(ty) {
            let marker = self.marker(ty);
            quote!(impl rt::AsLocal<Class = #marker>)
        } else {
            self.argument(ty, &quote!('_))
        }
    }
}
