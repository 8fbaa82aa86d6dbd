//! Whose a symbol is, told from its name.

use serde::{Deserialize, Serialize};

/// The module that the generator wraps its output in.
const GENERATED: &str = "::__generated::";
const DECLARATIONS: &str = "__declarations::";
const RUNTIME: &str = "il2cpp_delegates";

/// In the order in which a report lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Runtime,
    Delegate,
    /// Code for one signature, where no single delegate type was seen to use it.
    Signature,
    /// Likewise the text that a declaration is checked by.
    Description,
    Handler,
    Closure,
    /// The mod's own code, `std` and other crates.
    Other,
    /// What no symbol covers.
    Unattributed,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Owner {
    pub kind: Kind,
    /// Empty for the kinds that occur once.
    pub name: String,
}

impl Owner {
    pub fn new(kind: Kind, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { kind, name }
    }

    /// The owner of a demangled symbol.
    pub fn of(symbol: &str) -> Self {
        // The item itself, then the types that it is instantiated with.
        let paths: Vec<_> = symbol
            .split(|c| "<>()[],;&* ".contains(c))
            .map(|path| path.trim_end_matches("::"))
            .filter(|path| path.contains("::") && !path.starts_with("::"))
            .collect();
        let Some(item) = paths.first() else {
            return Self::new(Kind::Other, "");
        };
        let is_runtime = |path: &&str| crate_of(path) == RUNTIME;
        let is_foreign = |path: &&str| ![RUNTIME, "core", "alloc", "std"].contains(&crate_of(path));
        let is_closure = |path: &&str| is_foreign(path) && path.contains("::{closure");
        let is_in = |module| paths.iter().any(|path| path.starts_with(module));

        if let Some(handler) = handler(item).filter(|_| symbol.starts_with(item)) {
            Self::new(Kind::Handler, handler)
        } else if is_in("il2cpp_delegates::closure::")
            && let Some(closure) = paths.iter().copied().find(is_closure)
        {
            Self::new(Kind::Closure, closure)
        } else if let Some(delegate) = paths.iter().find_map(|path| delegate(path)) {
            Self::new(Kind::Delegate, delegate)
        } else if let Some(instance) = symbol.strip_prefix("il2cpp_delegates::signature::_::")
            && instance.contains('<')
        {
            Self::new(Kind::Signature, instance)
        } else if is_runtime(item) || paths.iter().any(is_runtime) && !paths.iter().any(is_foreign)
        {
            Self::new(Kind::Runtime, "")
        } else {
            Self::new(Kind::Other, "")
        }
    }
}

/// Whether it is the panic guard that a handler's trampoline calls. Its name lacks the handler's.
pub fn is_handlers_guard(symbol: &str) -> bool {
    symbol.starts_with("il2cpp_delegates::record::trampoline::call_handler")
}

fn crate_of(path: &str) -> &str {
    path.split_once("::").map_or(path, |(name, _)| name)
}

/// A generated function, or its `trampoline` or `RECORD`.
fn handler(path: &str) -> Option<String> {
    let (module, item) = path.split_once(GENERATED)?;
    let mut segments = item.split("::");
    let name = segments.next()?;
    matches!(segments.next(), None | Some("trampoline" | "RECORD"))
        .then(|| format!("{module}::{name}"))
}

fn delegate(path: &str) -> Option<String> {
    let (module, item) = path.split_once(GENERATED)?;
    Some(format!("{module}::{}", item.strip_prefix(DECLARATIONS)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_find_their_owners() {
        use Kind::*;
        // `@` is the runtime, and `$` a mod's generated module.
        for (symbol, kind, name) in [
            ("$::on_cut", Handler, "m::d::on_cut"),
            (
                "$::on_cut::<@::object::Local<$::Note>>",
                Handler,
                "m::d::on_cut",
            ),
            ("$::größe::trampoline", Handler, "m::d::größe"),
            ("$::r#type::RECORD", Handler, "m::d::r#type"),
            (
                "<$::__declarations::Click as @::Declaration>::records::RECORDS",
                Delegate,
                "m::d::Click",
            ),
            (
                "<@::Delegate<_, _>>::__handler::of_type::<$::__declarations::Click>",
                Delegate,
                "m::d::Click",
            ),
            (
                "@::signature::_::invoker::<i32, (), true>",
                Signature,
                "invoker::<i32, (), true>",
            ),
            ("@::signature::_::invoker", Runtime, ""),
            (
                "<@::closure::Shim<(), m::load::{closure#1}> as @::signature::Body<fn()>>::run",
                Closure,
                "m::load::{closure#1}",
            ),
            ("@::record::convention::trial::RECORD", Runtime, ""),
            ("core::ptr::drop_in_place::<@::error::Error>", Runtime, ""),
            ("<$::Vector3 as core::fmt::Debug>::fmt", Other, ""),
            ("$::NoteCutInfoOwned::get", Other, ""),
            ("m::keep::<@::object::Str>", Other, ""),
            ("il2cpp_delegates_extras::load", Other, ""),
            ("memcpy", Other, ""),
        ] {
            let symbol = symbol
                .replace('@', RUNTIME)
                .replace('$', "m::d::__generated");
            assert_eq!(Owner::of(&symbol), Owner::new(kind, name), "{symbol}");
        }
    }
}
