//! Builds the TOML document that declares everything in a model.

use toml_edit::{Array, DocumentMut, InlineTable, Item, Key, Table, Value, value};

use crate::model::{Kind, Model, Struct};
use crate::rust::Scope;
use crate::syntax::{Constant, Spelling};

/// A type's entry is an inline table only if its line is shorter than this many bytes.
const LINE: usize = 100;

pub(super) fn build(model: &Model, spelling: Spelling<'_>) -> DocumentMut {
    let mut document = DocumentMut::new();
    for (key, mut section) in [
        ("delegates", delegates(model, spelling)),
        ("types", types(model, spelling)),
    ] {
        // An implicit table gets a header only if it has values of its own.
        section.set_implicit(true);
        document.insert(key, Item::Table(section));
    }
    document
}

fn delegates(model: &Model, spelling: Spelling<'_>) -> Table {
    let mut section = Table::new();
    for delegate in &model.delegates {
        let entry = Table::from_iter([
            ("type", delegate.name.spell(spelling)),
            ("signature", delegate.signature.spell(spelling)),
        ]);
        section.insert(&delegate.key, Item::Table(entry));
    }
    section
}

fn types(model: &Model, spelling: Spelling<'_>) -> Table {
    let mut section = Table::new();
    for id in &model.generated {
        let item = &model.items[*id];
        // A name that is not declared is taken for a class, so a class needs no entry.
        if matches!(item.kind, Kind::Class) && !model.listed.contains(id) {
            continue;
        }
        let key = Key::new(item.name.spell(spelling));
        let entry = type_entry(&item.kind, spelling);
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

fn type_entry(kind: &Kind, spelling: Spelling<'_>) -> InlineTable {
    match kind {
        Kind::Class => InlineTable::from_iter([("class", true)]),
        Kind::Opaque => InlineTable::from_iter([("opaque", true)]),
        Kind::Struct(structure) => struct_entry(structure, spelling),
        Kind::Enum {
            underlying,
            constants,
        } => {
            let mut entry = InlineTable::from_iter([("enum", underlying.keyword)]);
            if !constants.is_empty() {
                entry.insert("values", enum_values(constants).into());
            }
            entry
        }
    }
}

fn struct_entry(structure: &Struct, spelling: Spelling<'_>) -> InlineTable {
    let fields = structure.fields.iter().map(|field| {
        let declaration = format!("{} {}", field.written.spell(spelling), field.name);
        if structure.explicit {
            format!("{declaration} @ {}", field.offset)
        } else {
            declaration
        }
    });
    let mut entry = InlineTable::from_iter([("struct", Array::from_iter(fields))]);
    if structure.sized && !structure.fields.is_empty() {
        entry.insert("size", integer(structure.layout.size as i128));
    }
    if let Some(pack) = structure.pack {
        entry.insert("pack", integer(pack as i128));
    }
    entry
}

fn enum_values(constants: &[Constant]) -> InlineTable {
    // Obfuscated constants can have the same name once their odd characters are replaced. A table
    // would keep only one of them, so they are numbered as the generated code numbers them.
    let mut names = Scope::default();
    constants
        .iter()
        .map(|constant| (names.claim(&constant.name), integer(constant.value)))
        .collect()
}

/// Returns `number` as a TOML integer, or as a string if it is too large for one.
fn integer(number: i128) -> Value {
    i64::try_from(number).map_or_else(|_| number.to_string().into(), Value::from)
}

/// Turns an inline entry into a table with one line for each field or constant.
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
