//! Builds the TOML document that declares everything in a model.

use toml_edit::{DocumentMut, InlineTable, Item, Key, Table, Value, value};

use super::members;
use crate::catalog::Catalog;
use crate::model::{Kind, Model, type_entry};
use crate::names;
use crate::rust::Scope;
use crate::syntax::Spelling;

/// A type's entry is an inline table only if its line is shorter than this many bytes.
const LINE: usize = 100;

/// `keys` has the keys of `[delegates]` that are taken.
pub(super) fn build(
    model: &Model,
    catalog: &Catalog<'_>,
    keys: Scope,
    spelling: Spelling<'_>,
) -> DocumentMut {
    let mut document = DocumentMut::new();
    for (key, mut section) in [
        ("delegates", delegates(model, catalog, keys, spelling)),
        ("types", types(model, catalog, spelling)),
    ] {
        // An implicit table gets a header only if it has values of its own.
        section.set_implicit(true);
        document.insert(key, Item::Table(section));
    }
    document
}

fn delegates(
    model: &Model,
    catalog: &Catalog<'_>,
    mut keys: Scope,
    spelling: Spelling<'_>,
) -> Table {
    let mut section = Table::new();
    for delegate in &model.delegates {
        let key = match &delegate.key {
            Some(key) => key.clone(),
            None if catalog.is_built_in(&delegate.name) => continue,
            None => keys.claim(&names::short(&delegate.name)),
        };
        let entry = Table::from_iter([
            ("type", delegate.name.spell(spelling)),
            ("signature", delegate.signature.spell(spelling)),
        ]);
        section.insert(&key, Item::Table(entry));
    }
    section
}

fn types(model: &Model, catalog: &Catalog<'_>, spelling: Spelling<'_>) -> Table {
    let mut section = Table::new();
    for id in &model.generated {
        let item = &model.items[*id];
        let mut entry = type_entry(&item.kind, spelling);
        if let Some(class) = model.class(*id) {
            members::add_keys(&mut entry, class, model, catalog, spelling);
        }
        // A name that is not declared is taken for a class, so a mere class needs no entry.
        if matches!(item.kind, Kind::Class) && entry.len() == 1 && !model.listed.contains(id) {
            continue;
        }
        let key = Key::new(item.name.spell(spelling));
        let line_length = key.to_string().len() + " = ".len() + entry.to_string().len();
        let entry = if line_length < LINE {
            value(entry)
        } else {
            Item::Table(spread(entry))
        };
        section.insert_formatted(&key, entry);
    }
    section
}

/// Turns an inline entry into a table with one line for each field, constant or member.
fn spread(mut entry: InlineTable) -> Table {
    for (_, value) in entry.iter_mut() {
        match value {
            Value::InlineTable(constants) => constants.set_dotted(true),
            Value::Array(fields) => {
                for field in fields.iter_mut() {
                    field.decor_mut().set_prefix("\n    ");
                }
                fields.set_trailing_comma(true);
                fields.set_trailing("\n");
            }
            _ => {}
        }
    }
    entry.into_table()
}
