//! Generates the modules in which each type is re-exported under its path.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::emitter::Emitter;
use super::tokens::doc;
use crate::names::{Module, TypePath};
use crate::rust;

/// The contents of one module.
#[derive(Default)]
struct Tree<'a> {
    /// The flat name of each type, and its name in this module.
    types: Vec<(Ident, String)>,
    modules: BTreeMap<Module<'a>, Self>,
}

impl Tree<'_> {
    /// Returns the items of a module that is `depth` levels below the flat names.
    fn items(&self, depth: usize) -> TokenStream {
        let mut items = TokenStream::new();
        let up: TokenStream = (0..depth).map(|_| quote!(super::)).collect();
        for (flat, name) in &self.types {
            let name = rust::ident(name);
            let rename = (name != *flat).then(|| quote!(as #name));
            items.extend(quote!(pub use #up #flat #rename;));
        }
        for (module, tree) in &self.modules {
            let doc = doc(&format!("The types in `{}`.", module.csharp));
            let name = rust::ident(&module.rust);
            let contents = tree.items(depth + 1);
            items.extend(quote!(#doc pub mod #name { #contents }));
        }
        items
    }
}

impl Emitter<'_> {
    /// Generates the root module and everything below it. The modules hold only re-exports, so they
    /// add nothing to a mod's binary.
    pub(super) fn namespaces(&self) -> TokenStream {
        let mut root = Tree::default();
        for &id in &self.model.generated {
            let path = TypePath::of(&self.model.items[id].name);
            let mut types = vec![(self.names.item(id), path.name())];
            types.extend(self.names.owned(id).map(|flat| (flat, path.owned_name())));
            let mut tree = &mut root;
            for module in path.modules {
                tree = tree.modules.entry(module).or_default();
            }
            tree.types.extend(types);
        }
        let doc =
            doc("Each type under its C# namespace, where no other declaration can rename it.");
        let name = self.names.root_module();
        let items = root.items(1);
        quote!(#doc pub mod #name { #items })
    }
}
