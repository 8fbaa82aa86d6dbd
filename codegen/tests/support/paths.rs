//! Reads the paths under `by_namespace` back from generated code.

use std::collections::{BTreeMap, BTreeSet};

use syn::{Expr, Item, ItemMod, ItemStruct, Lit, Meta, UseTree};

/// The generated type that a path leads to.
#[derive(Clone)]
pub struct Generated {
    pub flat: String,
    pub csharp: String,
    pub is_owned_form: bool,
}

impl Generated {
    /// Returns what the type stands for, which is independent of its Rust name.
    pub fn meaning(&self) -> (&str, bool) {
        (&self.csharp, self.is_owned_form)
    }

    /// Takes the C# name from the struct's doc comment.
    fn new(item: &ItemStruct) -> Self {
        let Meta::NameValue(doc) = &item.attrs[0].meta else {
            panic!("`{}` has no doc comment", item.ident);
        };
        let doc = match &doc.value {
            Expr::Lit(syn::ExprLit {
                lit: Lit::Str(text),
                ..
            }) => text.value(),
            _ => panic!("the doc comment of `{}` is not a string", item.ident),
        };
        Self {
            flat: item.ident.to_string(),
            csharp: doc.split('`').nth(1).unwrap().to_owned(),
            is_owned_form: doc.ends_with("keeps its references alive."),
        }
    }
}

/// Returns every path below `by_namespace`. Asserts that each generated struct has exactly one
/// path, and that no module has two items of one name.
pub fn paths(code: &str) -> BTreeMap<String, Generated> {
    let file = syn::parse_file(code).unwrap();
    let generated = module(&file.items, "__generated");
    let mut structs = BTreeMap::new();
    for item in generated {
        if let Item::Struct(item) = item {
            structs.insert(item.ident.to_string(), Generated::new(item));
        }
    }
    let mut flat_names = BTreeMap::new();
    collect(module(generated, "by_namespace"), "", &mut flat_names);
    let paths = (flat_names.into_iter())
        .map(|(path, flat)| (path, structs.remove(&flat).expect("a type has one path")))
        .collect();
    assert_eq!(structs.keys().next(), None, "a type has no path");
    paths
}

fn module<'a>(items: &'a [Item], name: &str) -> &'a [Item] {
    let found = items.iter().find_map(|item| match item {
        Item::Mod(module) if module.ident == name => Some(contents(module)),
        _ => None,
    });
    found.unwrap_or_else(|| panic!("there is no module `{name}`"))
}

fn contents(module: &ItemMod) -> &[Item] {
    &module.content.as_ref().unwrap().1
}

/// Adds the path and the flat name of each re-export in `items` and in their submodules.
fn collect(items: &[Item], prefix: &str, flat_names: &mut BTreeMap<String, String>) {
    let mut taken = BTreeSet::new();
    for item in items {
        let name = match item {
            Item::Mod(module) => {
                let prefix = format!("{prefix}{}::", module.ident);
                collect(contents(module), &prefix, flat_names);
                &module.ident
            }
            Item::Use(export) => {
                let (flat, name) = exported(&export.tree);
                flat_names.insert(format!("{prefix}{name}"), flat.to_string());
                name
            }
            _ => panic!("`{prefix}` holds more than modules and re-exports"),
        };
        assert!(taken.insert(name), "`{prefix}{name}` is defined twice");
    }
}

/// Returns the name of the item that `tree` imports, and the name that it is given.
fn exported(tree: &UseTree) -> (&syn::Ident, &syn::Ident) {
    match tree {
        UseTree::Path(path) => exported(&path.tree),
        UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
        UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        UseTree::Glob(_) | UseTree::Group(_) => panic!("a re-export names one type"),
    }
}
