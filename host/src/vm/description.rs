//! Defines types from the descriptions that the generator writes.
//!
//! A description is parts separated by `;`, each of words separated by `|`. The first part names the
//! type. The others give a delegate's signature and the value types that it reaches. Offsets are
//! taken from it only where they are explicit, so a layout that the generator got wrong is caught.

use std::collections::BTreeMap;

use super::class::Cls;
use super::registry;
use crate::managed::invoke;

/// The size of a struct whose contents nobody gave.
const OPAQUE_SIZE: usize = 64;

/// The value types that are still to be laid out: by name, their kind and the words after the name.
struct Pending<'a>(BTreeMap<&'a str, (&'a str, Vec<&'a str>)>);

pub fn define(descriptions: &[&str]) {
    let _lock = registry::lock();
    let mut pending = Pending(BTreeMap::new());
    let mut subjects = Vec::new();
    for description in descriptions {
        let mut parts = description.split(';');
        let name = parts.next().unwrap_or_default();
        let mut signature = None;
        for part in parts {
            match part.split('|').collect::<Vec<_>>().as_slice() {
                ["invoke", types @ ..] if !types.is_empty() => signature = Some(types.to_vec()),
                [kind, name, words @ ..] => {
                    pending
                        .0
                        .insert(name, (kind.trim_end_matches('!'), words.to_vec()));
                }
                _ => panic!("`{description}` has the malformed part `{part}`"),
            }
        }
        subjects.push((name, signature));
    }
    for (name, signature) in subjects {
        let class = pending.class(name);
        if let Some(names) = signature {
            let class_named = &mut |name: &str| pending.class(name);
            let types = names
                .iter()
                .map(|name| registry::type_named(name, class_named));
            let types: Vec<_> = types.collect();
            invoke::declare(class, types[0], &types[1..]);
        }
    }
    while let Some((&name, _)) = pending.0.first_key_value() {
        pending.class(name);
    }
}

impl Pending<'_> {
    fn class(&mut self, name: &str) -> Cls {
        let part = self.0.remove(name);
        let class = registry::named_with(name, &mut |inner| self.class(inner));
        if let Some((kind, words)) = part
            && class.shape().is_open
        {
            self.lay_out(class, kind, &words);
        }
        class
    }

    fn lay_out(&mut self, class: Cls, kind: &str, words: &[&str]) {
        let name = &class.full_name;
        let number = |word: &str| {
            word.parse()
                .unwrap_or_else(|_| panic!("`{name}` has `{word}` where a number belongs"))
        };
        let digits = kind.find(|it: char| it.is_ascii_digit());
        let (kind, pack) = digits.map_or((kind, 8), |at| (&kind[..at], number(&kind[at..])));
        match (kind, words) {
            ("enum", [underlying]) => class.make_enum(self.class(underlying)),
            ("opaque", []) => {
                let class = class.begin_struct().finish_struct(OPAQUE_SIZE);
                class.edit(|shape| shape.is_open = true)
            }
            ("struct" | "explicit", [size, fields @ ..]) if fields.len() % 3 == 0 => {
                class.begin_struct();
                for &[field_type, field, offset] in fields.as_chunks().0 {
                    match kind {
                        "struct" => class.append_packed(self.class(field_type), field, pack),
                        _ => class.overlay_field(self.class(field_type), field, number(offset)),
                    }
                }
                class.pack(pack).finish_struct(number(size))
            }
            _ => panic!("`{name}` has a malformed `{kind}` part"),
        };
    }
}
