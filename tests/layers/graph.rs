//! Reading which of a crate's source files use which.
//!
//! A file uses another if it imports or names an item that the other defines. A re-export is not a
//! use, and is followed to the file that defines the item. Two kinds of use are not seen: a
//! macro's invocation, and a call of a method that another file adds to a type.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use syn::visit::{self, Visit};
use syn::{ItemMod, ItemUse, UseTree, Visibility};

/// A path from the crate's root, such as `["runtime", "thread"]`.
pub type Module = Vec<String>;

/// For the module of each file, the modules of the other files that it uses.
pub type Graph = BTreeMap<Module, BTreeSet<Module>>;

/// The paths in one file, as they are written.
#[derive(Default)]
struct File {
    /// The modules that it declares with `mod name;`.
    children: Vec<String>,
    /// The names that its `use` items bind, re-exports included.
    imports: BTreeMap<String, Vec<String>>,
    /// The paths that count as uses.
    used: Vec<Vec<String>>,
    /// How many inline modules surround the item that is being read.
    depth: usize,
}

impl File {
    /// Makes a path that is written in an inline module relative to the file.
    fn relative(&self, path: &[String]) -> Vec<String> {
        let climbs = path.iter().take_while(|segment| *segment == "super");
        path[climbs.count().min(self.depth)..].to_vec()
    }

    fn import(&mut self, tree: &UseTree, mut path: Vec<String>, is_use: bool) {
        let (item, name) = match tree {
            UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.import(&step.tree, path, is_use);
            }
            UseTree::Group(group) => {
                for tree in &group.items {
                    self.import(tree, path.clone(), is_use);
                }
                return;
            }
            UseTree::Glob(_) => return self.used.push(self.relative(&path)),
            UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        if item != "self" {
            path.push(item.to_string());
        }
        let name = match name == "self" {
            true => path.last().unwrap().clone(),
            false => name.to_string(),
        };
        let path = self.relative(&path);
        if is_use {
            self.used.push(path.clone());
        }
        // `use name;` exports a macro that the file itself defines.
        if path != [name.as_str()] {
            self.imports.insert(name, path);
        }
    }
}

impl Visit<'_> for File {
    fn visit_item_mod(&mut self, module: &ItemMod) {
        let has = |name| module.attrs.iter().any(|it| it.path().is_ident(name));
        if module.content.is_some() {
            self.depth += 1;
            visit::visit_item_mod(self, module);
            self.depth -= 1;
        } else if !has("path") {
            self.children.push(module.ident.to_string());
        }
    }

    fn visit_item_use(&mut self, item: &ItemUse) {
        let is_use = matches!(item.vis, Visibility::Inherited);
        self.import(&item.tree, Vec::new(), is_use);
    }

    fn visit_visibility(&mut self, _: &Visibility) {}

    /// The path of an exported macro leads to the crate's root, whichever file defines the macro.
    fn visit_macro(&mut self, _: &syn::Macro) {}

    fn visit_path(&mut self, path: &syn::Path) {
        let segments: Vec<_> = (path.segments.iter())
            .map(|segment| segment.ident.to_string())
            .collect();
        // A lone name that is not capitalised may be a variable, and a lone `self` always is.
        if segments.len() > 1 || segments[0].starts_with(char::is_uppercase) {
            self.used.push(self.relative(&segments));
        }
        visit::visit_path(self, path);
    }
}

struct Crate(BTreeMap<Module, File>);

impl Crate {
    /// Reads the file of `module`, and those of its descendants, which are in `folder`.
    fn read(&mut self, module: Module, path: &Path, folder: &Path) {
        let mut file = File::default();
        file.visit_file(&syn::parse_file(&fs::read_to_string(path).unwrap()).unwrap());
        for child in &file.children {
            let folder = folder.join(child);
            let mut path = folder.with_extension("rs");
            if !path.exists() {
                path = folder.join("mod.rs");
            }
            let module = module.iter().chain([child]).cloned().collect();
            self.read(module, &path, &folder);
        }
        self.0.insert(module, file);
    }

    /// Returns the module that `path` names, or that defines the item which it names. A path into
    /// another crate gives the module that imports it.
    fn resolve(&self, mut module: Module, path: &[String]) -> Module {
        for (index, segment) in path.iter().enumerate() {
            let file = &self.0[&module];
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                _ if file.children.contains(segment) => module.push(segment.clone()),
                _ => {
                    return match file.imports.get(segment) {
                        // `use name::name;` imports an item from the crate of the same name.
                        Some(imported) if imported[0] != *segment => {
                            self.resolve(module, &[imported, &path[index + 1..]].concat())
                        }
                        _ => module,
                    };
                }
            }
        }
        module
    }
}

/// Reads the crate whose root file is `root`.
pub fn of_crate(root: &Path) -> Graph {
    let mut files = Crate(BTreeMap::new());
    files.read(Module::new(), root, root.parent().unwrap());
    let uses_of = |module: &Module, file: &File| {
        let used = file.used.iter();
        used.map(|path| files.resolve(module.clone(), path))
            .filter(|other| other != module)
            .collect()
    };
    (files.0.iter())
        .map(|(module, file)| (module.clone(), uses_of(module, file)))
        .collect()
}

/// Returns a circle of modules that use each other, if the graph has one.
pub fn find_circle(graph: &Graph) -> Option<Vec<String>> {
    // Remove the modules that use nothing which is left, until every module uses another.
    let mut left: BTreeSet<_> = graph.keys().collect();
    let next = |module: &Module, left: &BTreeSet<&Module>| {
        graph[module].iter().find(|other| left.contains(other))
    };
    while let Some(&leaf) = left.iter().find(|module| next(module, &left).is_none()) {
        left.remove(leaf);
    }
    // A walk among those must come back to a module that it has passed.
    let mut walk = vec![*left.first()?];
    loop {
        let module = next(walk.last().unwrap(), &left).unwrap();
        if let Some(start) = walk.iter().position(|passed| *passed == module) {
            return Some(walk[start..].iter().map(|it| it.join("::")).collect());
        }
        walk.push(module);
    }
}
