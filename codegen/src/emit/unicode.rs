//! Keeps rustc's three lints about non-ASCII identifiers from warning about generated code.
//!
//! Those lints can be allowed only for a whole crate, so an attribute on the generated module does
//! not help. This module applies the same Unicode rules (UTS #39) as they do:
//!
//! - `uncommon_codepoints` and `confusable_idents` object to an identifier itself, so the identifier
//!   is written in ASCII instead.
//! - `mixed_script_confusables` objects to a script of which a crate uses only the letters that look
//!   like another script's. One more identifier, with an unmistakable letter, satisfies it.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt::Write;

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::quote;
use unicode_ident::is_xid_continue;
use unicode_security::mixed_script::AugmentedScriptSet;
use unicode_security::{
    GeneralSecurityProfile, is_potential_mixed_script_confusable_char, skeleton,
};

use super::print::print;
use crate::model::Model;
use crate::rust::{self, Scope};

/// Returns the items in `code`, changed only as far as the lints need.
pub(super) fn quieten(code: String, model: &Model) -> String {
    if code.is_ascii() {
        return code;
    }
    let tokens: TokenStream = code.parse().expect("generated code is Rust");
    let mut names = BTreeSet::new();
    collect(tokens.clone(), &mut names);
    let renamed = ascii_names(&names, &written_by_author(model));
    let kept = names.iter().filter(|name| !renamed.contains_key(*name));
    let witness = script_witness(kept.flat_map(|name| name.chars()));
    if renamed.is_empty() {
        code + &print(witness)
    } else {
        print(rename(tokens, &renamed)) + &print(witness)
    }
}

fn collect(tokens: TokenStream, names: &mut BTreeSet<String>) {
    for token in tokens {
        match token {
            TokenTree::Ident(name) => drop(names.insert(name.to_string().replace("r#", ""))),
            TokenTree::Group(group) => collect(group.stream(), names),
            TokenTree::Punct(_) | TokenTree::Literal(_) => {}
        }
    }
}

fn rename(tokens: TokenStream, renamed: &HashMap<String, String>) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(name) => match renamed.get(&name.to_string()) {
            Some(new) => rust::ident(new).into(),
            None => name.into(),
        },
        TokenTree::Group(it) => Group::new(it.delimiter(), rename(it.stream(), renamed)).into(),
        other => other,
    };
    tokens.into_iter().map(replace).collect()
}

/// Returns the Rust names that the author chose. They are never changed.
fn written_by_author(model: &Model) -> BTreeSet<&String> {
    let functions = model.handlers.iter().map(|handler| &handler.function);
    let types = model.items.iter().filter_map(|item| item.rust.as_ref());
    let segments = functions.chain(types).flat_map(|path| &path.segments);
    let delegates = model
        .delegates
        .iter()
        .filter_map(|delegate| delegate.key.as_ref());
    let handlers = model.handlers.iter().map(|handler| &handler.key);
    segments.chain(delegates).chain(handlers).collect()
}

/// Returns a new name for each of `names` that has an uncommon character, or that looks like a name
/// which is kept.
fn ascii_names(names: &BTreeSet<String>, fixed: &BTreeSet<&String>) -> HashMap<String, String> {
    let looks = |name: &str| skeleton(name).collect::<String>();
    let (kept, free): (Vec<_>, Vec<_>) = names
        .iter()
        .partition(|name| name.is_ascii() || fixed.contains(name));
    let mut taken_looks: BTreeSet<_> = kept.into_iter().map(|name| looks(name)).collect();
    let mut scope: Scope = names.iter().map(String::as_str).collect();
    let mut renamed = HashMap::new();
    for name in free {
        let is_common = name.chars().all(GeneralSecurityProfile::identifier_allowed);
        if !is_common || !taken_looks.insert(looks(name)) {
            renamed.insert(name.clone(), scope.claim(&escape(name)));
        }
    }
    renamed
}

/// Writes each character that is not ASCII as `_u` and its UTF-16 code.
fn escape(name: &str) -> String {
    let mut text = String::new();
    for unit in name.encode_utf16() {
        match u8::try_from(unit).ok().filter(u8::is_ascii) {
            Some(byte) => text.push(byte.into()),
            None => drop(write!(text, "_u{unit:04X}")),
        }
    }
    text
}

/// Returns an item whose name has an unmistakable letter of each script that is `used` only through
/// lookalikes. If there is no such script, it returns nothing.
fn script_witness(used: impl Iterator<Item = char>) -> TokenStream {
    let is_plain =
        |c: char| c.identifier_allowed() && !is_potential_mixed_script_confusable_char(c);
    let script_of = |c: char| AugmentedScriptSet::for_char(c).to_string();
    // The best letter that is used of each script.
    let mut scripts = BTreeMap::new();
    for c in BTreeSet::from_iter(used.filter(|c| !c.is_ascii())) {
        let best = scripts.entry(script_of(c)).or_insert(c);
        if is_plain(c) {
            *best = c;
        }
    }
    let plain_letter = |(script, c): (&String, &char)| {
        // A script's letters lie together, so the search starts at the start of this one's block.
        let block = char::from_u32(u32::from(*c) & !0xFF)?;
        let mut letters = (block..=char::MAX).chain('\0'..block);
        letters.find(|&it| is_xid_continue(it) && is_plain(it) && script_of(it) == *script)
    };
    let lookalikes = scripts.iter().filter(|(_, c)| !is_plain(**c));
    let letters: String = lookalikes.filter_map(plain_letter).collect();
    if letters.is_empty() {
        return TokenStream::new();
    }
    let name = rust::ident(&format!("scripts_{letters}"));
    quote! {
        /// Shows rustc that these scripts are used on purpose.
        const _: () = { struct #name; };
    }
}
