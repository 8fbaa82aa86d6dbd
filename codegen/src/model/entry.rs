//! Writes a type as its entry of `[types]`, for `import` and for the errors that offer one.

use toml_edit::{Array, InlineTable, Value};

use super::types::{Kind, Struct};
use crate::rust::Scope;
use crate::syntax::{Constant, Spelling};

/// Returns the value of the entry that declares a type of this kind.
pub(crate) fn type_entry(kind: &Kind, spelling: Spelling<'_>) -> InlineTable {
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

/// Returns the value of the entry that declares this struct.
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
    // A struct without fields takes one byte unless it has a `size`.
    let is_implied = structure.fields.is_empty() && structure.layout.size == 1;
    if structure.sized && !is_implied {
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
