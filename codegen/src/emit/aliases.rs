//! Generates the alias for an entry with `rust = "path"`, and the compile-time assertions that the
//! type at that path fits the entry.

use std::collections::BTreeMap;

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::emitter::Emitter;
use super::tokens::{doc, number};
use crate::model::{ItemId, ItemTable, Ty};
use crate::rust::{self, RustPath};

/// The most bytes of assertion messages that are generated for pairs of aliases. The number of
/// pairs grows quadratically, so the pairs beyond this limit are not compared. More than a thousand
/// fit.
const RIVALS_TEXT: usize = 256 << 10;

impl Emitter<'_> {
    /// Generates the `Plain` impl of a generated type. The impl states the type's plain shape, so
    /// that an entry which names this type with `rust` can be checked against it.
    pub(super) fn plain(&self, id: ItemId) -> TokenStream {
        let name = self.names.item(id);
        let shape = self.shapes.get(id);
        let fingerprint = Literal::u64_unsuffixed(shape.fingerprint());
        let passing = Literal::u16_unsuffixed(shape.passing());
        quote! {
            unsafe impl rt::Plain for #name {
                const __SHAPE: ::core::option::Option<(u64, u16)> =
                    ::core::option::Option::Some((#fingerprint, #passing));
            }
        }
    }

    /// Generates an alias of the type at `path`, and the assertions that this type fits the entry.
    pub(super) fn alias(&self, id: ItemId, path: &RustPath) -> TokenStream {
        let name = self.names.item(id);
        let csharp = self.model.items[id].name.csharp();
        let layout = self.model.layout(&Ty::Item(id));
        let shape = self.shapes.get(id);
        let doc = doc(&format!("The Rust type for `{csharp}`."));
        let size = number(layout.size);
        let align = number(layout.align);
        let written = path.segments.join("::");
        let other_layout = format!(
            "`{written}` must have the layout of `{csharp}`: {size} bytes, aligned to {align}"
        );
        let refusal = |cause: &str| format!("`{written}` cannot stand for `{csharp}`: {cause}");
        let other_scalars = refusal(if shape.has_pointers {
            "the entry holds a pointer, which safe code could then set to any address"
        } else if shape.has_bools {
            "the entry holds a `bool`, and the two must have the same fields at the same offsets"
        } else {
            "the two do not have integers and floats of the same sizes at the same offsets"
        });
        let other_passing = refusal(if layout.size < 4 {
            "they are passed differently, since a small integer is extended by its sign and a \
             struct is not extended"
        } else if shape.is_one_float() {
            "they are passed in different registers, since Windows passes a struct of one float \
             as an integer, and explicit offsets or a `size` do that everywhere"
        } else {
            "they are passed in different registers, because of explicit offsets, a `size` or a \
             `fixed` buffer"
        });
        let fingerprint = Literal::u64_unsuffixed(shape.fingerprint());
        let passing = Literal::u16_unsuffixed(shape.passing());
        // A caller extends a one- or two-byte enum to fill its register. A struct of that size
        // ignores the extra bits, so the struct is accepted in place of the enum.
        let unextended = (shape.passing() != shape.registers()).then(|| quote!(|| value.1 == 0));
        quote! {
            #doc
            pub type #name = #path;
            const _: fn() = || {
                fn is_plain<T: rt::Plain>() {}
                is_plain::<#name>();
            };
            #[cfg(target_pointer_width = "64")]
            const _: () = {
                let value = ::core::alloc::Layout::new::<#name>();
                ::core::assert!(value.size() == #size && value.align() == #align, #other_layout);
                if let ::core::option::Option::Some(value) = <#name as rt::Plain>::__SHAPE {
                    ::core::assert!(value.0 == #fingerprint, #other_scalars);
                    ::core::assert!(value.1 == #passing #unextended, #other_passing);
                }
            };
        }
    }

    /// Generates assertions that one Rust type does not stand for two incompatible entries.
    ///
    /// The generator cannot see the fields of the author's own type. But if two entries are passed
    /// in different registers, or only one holds a pointer, then no type can be right for both.
    pub(super) fn distinct_aliases(&self, items: &[ItemId]) -> TokenStream {
        let pair = rust::ident(&self.names.local("Pair"));
        let fallback = rust::ident(&self.names.local("Differs"));
        let mut earlier = BTreeMap::<_, BTreeMap<_, Vec<ItemId>>>::new();
        let mut assertions = TokenStream::new();
        let mut text = 0;
        'entries: for &id in items {
            let Some(path) = &self.model.items[id].rust else {
                continue;
            };
            let layout = self.model.layout(&Ty::Item(id));
            let shape = self.shapes.get(id);
            let kind = (shape.registers(), shape.has_pointers);
            let kinds = earlier.entry((layout.size, layout.align)).or_default();
            let rivals = kinds.iter().filter(|(other, _)| **other != kind);
            for &rival in rivals.flat_map(|(_, ids)| ids) {
                let cause = if self.shapes.get(rival).has_pointers == shape.has_pointers {
                    "they are passed in different registers"
                } else {
                    "only one of them holds a pointer"
                };
                let message = format!(
                    "`{}` cannot stand for both `{}` and `{}`: {cause}",
                    path.segments.join("::"),
                    self.model.items[rival].name.csharp(),
                    self.model.items[id].name.csharp(),
                );
                text += message.len();
                if text > RIVALS_TEXT {
                    break 'entries;
                }
                let a = self.names.item(rival);
                let b = self.names.item(id);
                assertions.extend(quote!(
                    const _: () = ::core::assert!(!#pair::<#a, #b>::CLASHES, #message);
                ));
            }
            kinds.entry(kind).or_default().push(id);
        }
        if assertions.is_empty() {
            return assertions;
        }
        // This is a compile-time test for equal types. Only `Pair<T, T>` has an inherent `CLASHES`,
        // which takes precedence over the trait's `false`. A type that states its plain shape is
        // exempt, because `alias` has already compared that shape with each entry.
        quote! {
            const _: () = {
                struct #pair<A, B>(A, B);
                impl<T: rt::Plain> #pair<T, T> { const CLASHES: bool = T::__SHAPE.is_none(); }
                trait #fallback { const CLASHES: bool = false; }
                impl<A, B> #fallback for #pair<A, B> {}
                #assertions
            };
        }
    }
}
