//! Declares every member of a class, as an author with a dump would.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context, Result};
use toml::{Table, Value};

use crate::describe::Describer;
use crate::metadata::{Class, Member, Parameter};

/// The entry of one class under `[types]`.
pub struct Entry {
    name: String,
    members: BTreeSet<String>,
}

impl Entry {
    /// Gives each member by its name, or as `import` prints it if that name is overloaded.
    pub fn by_name(class: Class, describer: &Describer, dump: &Path) -> Result<Self> {
        let name = describer.spell(class);
        let all = class.members();
        let is_overloaded = |one: &&Member| all.iter().filter(|it| it.name == one.name).count() > 1;
        let overloaded = all.iter().filter(is_overloaded);
        let overloaded =
            BTreeSet::from_iter(overloaded.map(|it| owner(it).unwrap_or(it.name.clone())));
        let mut members = BTreeSet::new();
        for member in all.iter().filter(|it| !is_overloaded(it)) {
            // An accessor is declared both as a method, and through its property or event.
            members.insert(member.name.clone());
            members.extend(owner(member).filter(|it| !overloaded.contains(it)));
        }
        if !overloaded.is_empty() {
            let wanted = overloaded.iter().map(|member| format!("{name}::{member}"));
            members.extend(imported(dump, &Vec::from_iter(wanted))?);
        }
        Ok(Self { name, members })
    }

    /// Writes each member with the full names of its types.
    pub fn in_full(class: Class, describer: &Describer) -> Self {
        let spell =
            |it: &Parameter| describer.spell(it.class) + if it.by_reference { "&" } else { "" };
        let write = |member: &Member| {
            let modifier = if member.is_static { "static " } else { "" };
            let list =
                |all: &Vec<_>| format!("({})", Vec::from_iter(all.iter().map(spell)).join(", "));
            let parameters = member.parameters.as_ref().map(list).unwrap_or_default();
            let value = match spell(&member.value) {
                name if name == "System.Void" => "void".to_owned(),
                name => name,
            };
            format!("{modifier}{value} {}{parameters}", member.name)
        };
        Self {
            name: describer.spell(class),
            members: class.members().iter().map(write).collect(),
        }
    }
}

/// Returns the name of the property or the event that `member` is an accessor of.
fn owner(member: &Member) -> Option<String> {
    let parameters = member.parameters.as_ref()?;
    let is_void = member.value.class.name() == "System.Void";
    let (interface, own) = (member.name).split_at(member.name.rfind('.').map_or(0, |dot| dot + 1));
    let (verb, name) = own.split_once('_')?;
    let is_accessor = match verb {
        "get" => !is_void,
        "set" => is_void && parameters.last().is_some_and(|it| !it.by_reference),
        "add" | "remove" => is_void && parameters.len() == 1 && interface.is_empty(),
        _ => false,
    };
    is_accessor.then(|| format!("{interface}{name}"))
}

/// Returns the full declarations that `import` prints for the members of one class.
fn imported(dump: &Path, members: &[String]) -> Result<Vec<String>> {
    let (text, _) = il2cpp_delegates_build::__import(dump, members)?;
    let file: Table = text.parse()?;
    let types = file.get("types").and_then(Value::as_table);
    let members = types.and_then(|it| it.values().find_map(|it| it.get("members")?.as_array()));
    let members = members.context("`import` printed no members")?.iter();
    Ok(members
        .filter_map(|it| it.get("member").unwrap_or(it).as_str())
        .map(str::to_owned)
        .collect())
}

/// Returns a `delegates.toml`. Each member gets a number for its Rust name, so that none clash.
pub fn to_toml<'a>(entries: impl IntoIterator<Item = &'a Entry>, dump: &Path) -> String {
    let entry = |entry: &Entry| {
        let numbered = entry.members.iter().enumerate().map(|(index, member)| {
            table([
                ("member", member.as_str().into()),
                ("rust", format!("m{index}").into()),
            ])
        });
        let members = Vec::from_iter(numbered);
        (
            entry.name.clone(),
            table([("members", members.into())]).into(),
        )
    };
    let types: Table = entries.into_iter().map(entry).collect();
    let dump = dump.display().to_string();
    table([("dump", dump.into()), ("types", types.into())]).to_string()
}

fn table<const N: usize>(keys: [(&str, Value); N]) -> Table {
    Table::from_iter(keys.map(|(key, value)| (key.to_owned(), value)))
}
