//! Generates the delegate types.

use proc_macro2::TokenStream;
use quote::quote;

use super::emitter::Emitter;
use super::tokens::{c_string, doc};
use crate::model::{ItemTable, Ty};
use crate::syntax::Spelling;

impl Emitter<'_> {
    /// Generates a module with an empty type for each delegate, which is the type argument of its
    /// `Delegate`. The `size` command recognises a delegate's symbols by this module's name.
    pub(super) fn declarations(&self) -> TokenStream {
        let names = (0..self.model.delegates.len()).map(|index| self.names.delegate(index));
        quote! {
            #[doc(hidden)]
            pub mod __declarations { #(pub enum #names {})* }
        }
    }

    /// Generates the alias that the author uses, and the `Declaration` impl behind it.
    pub(super) fn delegate(&self, index: usize) -> TokenStream {
        let delegate = &self.model.delegates[index];
        let name = self.names.delegate(index);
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
}
