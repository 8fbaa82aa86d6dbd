//! The flat names: those of the items that are directly in the generated module, and of their
//! members.

use std::collections::HashMap;

use heck::ToSnakeCase;
use proc_macro2::Ident;

use super::paths::ROOT;
use crate::diagnostics::Problem;
use crate::model::{Delegate, ItemId, Model};
use crate::primitive;
use crate::rust::{self, Scope};
use crate::syntax::{Name, Type, last_segment};

/// The runtime crate's own types for C# types, which an author imports beside the generated ones.
const LIBRARY: &[&str] = &["Array", "Delegate", "Object", "Str"];

/// Names from Rust's prelude, which `use delegates::*` would silently shadow.
const PRELUDE: &[&str] = &[
    "AsMut",
    "AsRef",
    "AsyncFn",
    "AsyncFnMut",
    "AsyncFnOnce",
    "Box",
    "Clone",
    "Copy",
    "Default",
    "DoubleEndedIterator",
    "Drop",
    "Eq",
    "Err",
    "ExactSizeIterator",
    "Extend",
    "Fn",
    "FnMut",
    "FnOnce",
    "From",
    "FromIterator",
    "Future",
    "Into",
    "IntoFuture",
    "IntoIterator",
    "Iterator",
    "None",
    "Ok",
    "Option",
    "Ord",
    "PartialEq",
    "PartialOrd",
    "Result",
    "Send",
    "Sized",
    "Some",
    "String",
    "Sync",
    "ToOwned",
    "ToString",
    "TryFrom",
    "TryInto",
    "Unpin",
    "Vec",
    "align_of",
    "align_of_val",
    "alloc",
    "char",
    "core",
    "drop",
    "i128",
    "size_of",
    "size_of_val",
    "std",
    "str",
    "u128",
];

/// The variables of the generated code and its macros. If a tuple struct had one of these names,
/// Rust would read the variable as a pattern of that struct.
const VARIABLES: &[&str] = &[
    "arg", "f", "fields", "index", "other", "owned", "place", "value", "values", "way",
];

pub(crate) struct Names {
    scope: Scope,
    items: HashMap<ItemId, String>,
    owned: HashMap<ItemId, String>,
    /// The name of each of the model's delegates.
    delegates: Vec<String>,
    root_module: String,
}

impl Names {
    /// Names the generated items of `model`. Any warning is added to `problems`.
    pub fn new(model: &Model, problems: &mut Vec<Problem>) -> Self {
        let delegates = model
            .delegates
            .iter()
            .filter_map(|delegate| delegate.key.as_deref());
        let keys = delegates.chain(model.handlers.iter().map(|handler| handler.key.as_str()));
        let reserved = [PRELUDE, LIBRARY, VARIABLES, rust::RELIED_ON].concat();
        let mut scope: Scope = keys.chain(reserved).collect();

        let items = name_items(model, &mut scope);
        let mut owned = HashMap::new();
        for &id in &model.generated {
            if model.items[id].has_owned_form() {
                owned.insert(id, scope.claim(&format!("{}Owned", items[&id])));
            }
        }
        let root_module = name_root_module(model, &items, &mut scope, problems);
        // A delegate without a key is named last, so that it takes no other type's name.
        let name_delegate = |it: &Delegate| {
            it.key
                .clone()
                .unwrap_or_else(|| scope.claim(&short(&it.name)))
        };
        let delegates = model.delegates.iter().map(name_delegate).collect();
        Self {
            scope,
            delegates,
            items,
            owned,
            root_module,
        }
    }

    /// Returns the name of the module that holds the path of every type.
    pub fn root_module(&self) -> Ident {
        rust::ident(&self.root_module)
    }

    pub fn item(&self, id: ItemId) -> Ident {
        rust::ident(&self.items[&id])
    }

    /// Returns the name of the delegate with this index in the model.
    pub fn delegate(&self, index: usize) -> Ident {
        rust::ident(&self.delegates[index])
    }

    /// Takes a name in a function's `scope` for the parameter with this C# name and this number.
    pub fn parameter(&self, scope: &mut Scope, name: Option<&str>, number: usize) -> Ident {
        self.variable(scope, &name.map_or_else(|| format!("arg{number}"), member))
    }

    /// Like [`Self::parameter`], for a member's function. That has no variables of its own, so its
    /// parameters may have their names.
    pub fn member_parameter(&self, scope: &mut Scope, name: Option<&str>, number: usize) -> Ident {
        match name.map(member) {
            Some(name) if VARIABLES.contains(&name.as_str()) && !scope.contains(&name) => {
                rust::ident(&scope.claim(&name))
            }
            _ => self.parameter(scope, name, number),
        }
    }

    /// Takes a name in a function's `scope` that differs from the name of every generated item.
    pub fn variable(&self, scope: &mut Scope, name: &str) -> Ident {
        rust::ident(&self.local(&scope.claim(&self.local(name))))
    }

    /// Returns the name of the owned form, if the item is a struct that holds references.
    pub fn owned(&self, id: ItemId) -> Option<Ident> {
        self.owned.get(&id).map(|name| rust::ident(name))
    }

    /// Returns a name for a variable or a local item that differs from the name of every generated
    /// item.
    pub fn local(&self, name: &str) -> String {
        let mut name = name.to_owned();
        while self.scope.contains(&name) {
            name.push('_');
        }
        name
    }
}

/// Gives each generated item its short name if nothing else wants that name, and otherwise its full
/// name. The short names are taken first, so that a full name cannot displace one.
fn name_items(model: &Model, scope: &mut Scope) -> HashMap<ItemId, String> {
    let items = model.generated.iter();
    let short: Vec<_> = items
        .map(|&id| (id, short(&model.items[id].name)))
        .collect();
    let mut uses = HashMap::<&str, usize>::new();
    for (_, name) in &short {
        *uses.entry(name).or_default() += 1;
    }
    let (unique, clashing): (Vec<_>, Vec<_>) = short
        .iter()
        .partition(|(_, name)| uses[name.as_str()] == 1 && !scope.contains(name));

    let full = |id: ItemId| rust::sanitize(&flatten(&model.items[id].name, true));
    let unique = unique.into_iter().cloned();
    let clashing = clashing.into_iter().map(|&(id, _)| (id, full(id)));
    unique
        .chain(clashing)
        .map(|(id, name)| (id, scope.claim(&name)))
        .collect()
}

/// Returns [`ROOT`], unless a delegate or a type has that name. Such an item keeps its name, and
/// the module gets a number and a warning. A handler is a function, so it cannot clash with a
/// module.
fn name_root_module(
    model: &Model,
    items: &HashMap<ItemId, String>,
    scope: &mut Scope,
    problems: &mut Vec<Problem>,
) -> String {
    let delegates = model
        .delegates
        .iter()
        .filter_map(|it| Some((it.key.as_ref()?, &it.name)));
    let types = items
        .iter()
        .map(|(&id, flat)| (flat, &model.items[id].name));
    let Some((_, rival)) = delegates.chain(types).find(|(flat, _)| *flat == ROOT) else {
        return ROOT.to_owned();
    };
    let name = scope.claim(ROOT);
    let message = format!(
        "`{}` has the Rust name `{ROOT}`, so the module of that name becomes `{name}`",
        rival.csharp()
    );
    problems.push(Problem::new(rival.span, message).warning());
    name
}

/// Returns the flat name that a type has if no other name clashes with it.
pub(crate) fn short(name: &Name) -> String {
    rust::sanitize(&flatten(name, false))
}

/// Joins a name and its type arguments, so that `List<int>` gives `List_int`. With `full`, every
/// name keeps its namespace.
fn flatten(name: &Name, full: bool) -> String {
    let own = if full {
        &name.path
    } else {
        last_segment(&name.path)
    };
    let own = primitive::keyword_of(&name.path)
        .filter(|_| primitive::is_intrinsic(&name.path))
        .unwrap_or(own);
    let own = own.replace('<', "");
    name.arguments.iter().fold(own, |text, argument| {
        format!("{text}_{}", flatten_type(argument, full))
    })
}

fn flatten_type(ty: &Type, full: bool) -> String {
    match ty {
        Type::Named(name) => flatten(name, full),
        Type::Array(element, 1) => flatten_type(element, full) + "_Array",
        Type::Array(element, rank) => format!("{}_Array{rank}", flatten_type(element, full)),
        Type::Pointer(inner) | Type::Optional(inner) => flatten_type(inner, full) + "_Ptr",
    }
}

/// Returns the snake_case name of a field or parameter, without a leading `_` or `m_` and without
/// the decoration of a backing field.
pub(crate) fn member(name: &str) -> String {
    let bare = name.strip_suffix("k__BackingField").unwrap_or(name);
    let snake = bare.strip_prefix("m_").unwrap_or(bare).to_snake_case();
    rust::sanitize(if snake.is_empty() { name } else { &snake })
}
