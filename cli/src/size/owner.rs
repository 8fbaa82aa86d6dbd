//! Decides from a symbol's name which *owner* it counts towards. Each owner is one row of a report.

use serde::{Deserialize, Serialize};

use super::paths::{
    ABI, CLOSURE_MODULE, DECLARATIONS_MODULE, GENERATED_MODULE, HANDLER_GUARD, HANDLER_RECORD,
    HANDLER_TRAMPOLINE, METHOD_MODULE, RUNTIME, SIGNATURE_BLOCK,
};

/// The kinds of owner, in the order in which a report lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Runtime,
    Delegate,
    /// The code for one signature, if it could not be tied to exactly one delegate type.
    Signature,
    /// A description that could not be tied to exactly one delegate type.
    Description,
    Handler,
    Closure,
    /// A saved report does not have this word. See [`SavedOwner`].
    Member,
    /// The mod's own code, `std` and other crates.
    Other,
    /// The bytes that no symbol covers.
    Unattributed,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(from = "SavedOwner", into = "SavedOwner")]
pub struct Owner {
    pub kind: Kind,
    /// The name is empty for `Runtime`, `Other` and `Unattributed`, which each have a single row.
    pub name: String,
}

/// An owner in a saved report. A reader of format version 1 may refuse a kind that it does not know,
/// so a member is saved as a description with one more key.
#[derive(Serialize, Deserialize)]
struct SavedOwner {
    kind: Kind,
    name: String,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    member: bool,
}

impl From<Owner> for SavedOwner {
    fn from(Owner { kind, name }: Owner) -> Self {
        let member = kind == Kind::Member;
        let kind = if member { Kind::Description } else { kind };
        Self { kind, name, member }
    }
}

impl From<SavedOwner> for Owner {
    fn from(SavedOwner { kind, name, member }: SavedOwner) -> Self {
        Self::new(if member { Kind::Member } else { kind }, name)
    }
}

impl Owner {
    pub fn new(kind: Kind, name: impl Into<String>) -> Self {
        let name = name.into();
        Self { kind, name }
    }

    /// The owner of a demangled symbol that is not a member's. A member's symbols cannot be told
    /// one at a time, so [`members`](super::members) finds those.
    pub fn of(symbol: &str) -> Self {
        // The first path names the item itself. The others name the types that it is instantiated
        // with.
        let paths: Vec<_> = symbol
            .split(|c| "<>()[],;&* ".contains(c))
            .map(|path| path.trim_end_matches("::"))
            .filter(|path| path.contains("::") && !path.starts_with("::"))
            .collect();
        let Some(item) = paths.first() else {
            return Self::new(Kind::Other, "");
        };
        let is_runtime = |path: &&str| [RUNTIME, ABI].contains(&crate_of(path));
        let is_foreign =
            |path: &&str| !is_runtime(path) && !["core", "alloc", "std"].contains(&crate_of(path));
        let is_closure = |path: &&str| is_foreign(path) && path.contains("::{closure");
        let is_in = |module| paths.iter().any(|path| path.starts_with(module));

        if let Some(handler) = handler(item).filter(|_| symbol.starts_with(item)) {
            Self::new(Kind::Handler, handler)
        } else if is_in(CLOSURE_MODULE)
            && let Some(closure) = paths.iter().copied().find(is_closure)
        {
            Self::new(Kind::Closure, closure)
        } else if let Some(call) = member_call(symbol) {
            Self::new(Kind::Signature, call)
        } else if let Some(delegate) = paths.iter().find_map(|path| delegate(path)) {
            Self::new(Kind::Delegate, delegate)
        } else if let Some(instance) = symbol.strip_prefix(SIGNATURE_BLOCK)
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

/// Whether the symbol is the panic guard that a handler's trampoline calls. A guard's symbol does
/// not contain the handler's name, so [`Owner::of`] cannot tell which handler it belongs to.
pub fn is_handler_guard(symbol: &str) -> bool {
    symbol.starts_with(HANDLER_GUARD)
}

/// If the symbol is the code that all methods or constructors of one signature share, returns the end
/// of it, such as `call::<fn(i32)>`.
pub fn member_call(symbol: &str) -> Option<&str> {
    let path = symbol.trim_start_matches('<').strip_prefix(METHOD_MODULE)?;
    let (function, arguments) = path.split_once("::<")?;
    let start = function.rfind("::").map_or(0, |at| at + 2);
    arguments.contains("fn(").then(|| &path[start..])
}

fn crate_of(path: &str) -> &str {
    path.split_once("::").map_or(path, |(name, _)| name)
}

/// Returns the handler's name, if `path` is the function that is generated for a handler, or the
/// trampoline or the record inside that function.
fn handler(path: &str) -> Option<String> {
    let (module, item) = path.split_once(GENERATED_MODULE)?;
    let mut segments = item.split("::");
    let name = segments.next()?;
    matches!(
        segments.next(),
        None | Some(HANDLER_TRAMPOLINE | HANDLER_RECORD)
    )
    .then(|| format!("{module}::{name}"))
}

/// Returns the delegate type's name, if `path` is the marker type that is generated for one.
fn delegate(path: &str) -> Option<String> {
    let (module, item) = path.split_once(GENERATED_MODULE)?;
    Some(format!(
        "{module}::{}",
        item.strip_prefix(DECLARATIONS_MODULE)?
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_find_their_owners() {
        use Kind::*;
        // `@` stands for the runtime crate, `$::` for a mod's generated module, and a word in
        // capitals for that entry of `paths`.
        for (symbol, kind, name) in [
            ("$::on_cut", Handler, "m::d::on_cut"),
            (
                "$::on_cut::<@::object::Local<$::Note>>",
                Handler,
                "m::d::on_cut",
            ),
            ("$::größe::TRAMPOLINE", Handler, "m::d::größe"),
            ("$::r#type::RECORD", Handler, "m::d::r#type"),
            (
                "<$::DECLARATIONS::Click as @::Declaration>::records::RECORDS",
                Delegate,
                "m::d::Click",
            ),
            (
                "<@::Delegate<_, _>>::__handler::of_type::<$::DECLARATIONS::Click>",
                Delegate,
                "m::d::Click",
            ),
            (
                "SIGNATURE::invoker::<i32, (), true>",
                Signature,
                "invoker::<i32, (), true>",
            ),
            ("SIGNATURE::invoker", Runtime, ""),
            (
                "<METHOD::Method<_, _>>::__call_trusted::call::<fn(i32) -> i32>",
                Signature,
                "call::<fn(i32) -> i32>",
            ),
            ("METHOD::prepare_call", Runtime, ""),
            (
                "<CLOSURE::Shim<(), m::load::{closure#1}> as @::signature::Body<fn()>>::run",
                Closure,
                "m::load::{closure#1}",
            ),
            ("@::record::convention::trial::RECORD", Runtime, ""),
            ("core::ptr::drop_in_place::<@::error::Error>", Runtime, ""),
            (
                "<ABI::description::Parts as core::iter::Iterator>::next",
                Runtime,
                "",
            ),
            ("<$::Vector3 as core::fmt::Debug>::fmt", Other, ""),
            ("$::NoteCutInfoOwned::get", Other, ""),
            ("m::keep::<@::object::Str>", Other, ""),
            ("il2cpp_delegates_extras::load", Other, ""),
            ("memcpy", Other, ""),
        ] {
            let symbol = symbol
                .replace('@', RUNTIME)
                .replace("$::", &format!("m::d{GENERATED_MODULE}"))
                .replace("DECLARATIONS::", DECLARATIONS_MODULE)
                .replace("SIGNATURE::", SIGNATURE_BLOCK)
                .replace("METHOD::", METHOD_MODULE)
                .replace("CLOSURE::", CLOSURE_MODULE)
                .replace("TRAMPOLINE", HANDLER_TRAMPOLINE)
                .replace("RECORD", HANDLER_RECORD)
                .replace("ABI", ABI);
            assert_eq!(Owner::of(&symbol), Owner::new(kind, name), "{symbol}");
        }
    }
}
