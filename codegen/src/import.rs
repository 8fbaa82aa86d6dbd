//! Declarations from a dump, as the TOML that generates the same code without it.

use std::path::Path;

use crate::catalog::Catalog;
use crate::diagnostics::{Diagnostics, Problem};
use crate::dump::Dump;
use crate::expansion::Expansion;
use crate::manifest::{self, Key, Listed, Manifest};
use crate::model::{Item, Kind, Model, Struct};
use crate::rust::{self, Scope};
use crate::source::SourceFile;
use crate::syntax::{Constant, Name, Spelling, Text};
use crate::{check, limits, names};

/// A line longer than this becomes a table of its own.
const LINE: usize = 100;

/// The TOML for `types`, and the warnings.
pub(crate) fn import(dump: &Path, types: &[String]) -> Result<(String, Diagnostics), Diagnostics> {
    let source = SourceFile::read(dump, limits::DUMP_MIB).map_err(Diagnostics::alone)?;
    let index = Dump::index(&source).map_err(Diagnostics::alone)?;
    let mut catalog = Catalog::new(Some(&index), Expansion::new(&types.concat(), &source.text));

    // The arguments stand in for a file, one to a line, so that errors can point at them.
    let (mut text, mut problems) = (String::new(), Vec::new());
    let (mut manifest, mut keys) = (
        Manifest::default(),
        rust::RELIED_ON.iter().copied().collect(),
    );
    for value in types {
        let span = (text.len()..text.len() + value.len()).into();
        text.extend([value, "\n"]);
        let name = manifest::plain_name(Text { value, span });
        problems.extend(
            name.and_then(|name| request(name, &catalog, &mut manifest, &mut keys))
                .err(),
        );
    }
    let model = check::check(&manifest, &mut catalog, &mut problems);
    let diagnostics = Diagnostics::new("arguments", &text, problems);
    let Some(model) = model else {
        return Err(diagnostics);
    };
    Ok((
        print(
            &model,
            Spelling::Manifest(&|path| catalog.is_mistakable(path)),
        ),
        diagnostics,
    ))
}

/// Adds `name` to the manifest as its author would have.
fn request(
    name: Name,
    catalog: &Catalog<'_>,
    manifest: &mut Manifest,
    keys: &mut Scope,
) -> Result<(), Problem> {
    let definition = catalog
        .find(&name)?
        .ok_or_else(|| catalog.not_in_game(&name))?;
    let full = catalog.complete(&name, Some(definition))?;
    if catalog
        .definition(&full)
        .is_some_and(|found| found.is_delegate)
    {
        let key = Key {
            name: keys.claim(&names::short(&full)),
            span: name.span,
        };
        manifest.delegates.push(manifest::Delegate {
            key,
            ty: Some(name),
            signature: None,
        });
    } else {
        manifest.types.push(Listed {
            name,
            shape: None,
            rust: None,
            broken: false,
        });
    }
    Ok(())
}

fn print(model: &Model, spelling: Spelling<'_>) -> String {
    let mut blocks = Vec::new();
    for delegate in &model.delegates {
        let (ty, signature) = (
            delegate.name.spell(spelling),
            delegate.signature.spell(spelling),
        );
        blocks.push(format!(
            "[delegates.{}]\ntype = \"{ty}\"\nsignature = \"{signature}\"\n",
            key(&delegate.key)
        ));
    }
    let (mut lines, mut tables) = (String::new(), Vec::new());
    for &id in &model.generated {
        let item = &model.items[id];
        if matches!(item.kind, Kind::Class) && !model.listed.contains(&id) {
            continue;
        }
        let name = key(&item.name.spell(spelling));
        let line = format!(
            "{name} = {{ {} }}\n",
            entries(item, spelling, false).join(", ")
        );
        if line.len() <= LINE {
            lines += &line;
        } else {
            tables.push(format!(
                "[types.{name}]\n{}\n",
                entries(item, spelling, true).join("\n")
            ));
        }
    }
    blocks.extend((!lines.is_empty()).then(|| format!("[types]\n{lines}")));
    blocks.extend(tables);
    blocks.join("\n")
}

/// Each `key = value` of a type, for one line or spread over many.
fn entries(item: &Item, spelling: Spelling<'_>, spread: bool) -> Vec<String> {
    match &item.kind {
        Kind::Class => vec!["class = true".to_owned()],
        Kind::Opaque => vec!["opaque = true".to_owned()],
        Kind::Struct(structure) => struct_entries(structure, spelling, spread),
        Kind::Enum {
            underlying,
            constants,
        } => {
            let mut entries = vec![format!("enum = \"{}\"", underlying.keyword)];
            let values = constants.iter().map(constant);
            if spread {
                entries.extend(values.map(|value| format!("values.{value}")));
            } else if !constants.is_empty() {
                entries.push(format!(
                    "values = {{ {} }}",
                    values.collect::<Vec<_>>().join(", ")
                ));
            }
            entries
        }
    }
}

fn struct_entries(structure: &Struct, spelling: Spelling<'_>, spread: bool) -> Vec<String> {
    let fields = structure.fields.iter().map(|field| {
        let offset = if structure.explicit {
            format!(" @ {}", field.offset)
        } else {
            String::new()
        };
        format!(
            "\"{} {}{offset}\"",
            field.written.spell(spelling),
            field.name
        )
    });
    let fields = if spread {
        fields.fold("\n".to_owned(), |text, field| {
            text + "    " + &field + ",\n"
        })
    } else {
        fields.collect::<Vec<_>>().join(", ")
    };
    let size = (structure.sized && !structure.fields.is_empty())
        .then(|| format!("size = {}", structure.layout.size));
    let pack = structure.pack.map(|pack| format!("pack = {pack}"));
    [format!("struct = [{fields}]")]
        .into_iter()
        .chain(size)
        .chain(pack)
        .collect()
}

fn constant(Constant { name, value, .. }: &Constant) -> String {
    let quote = if i64::try_from(*value).is_ok() {
        ""
    } else {
        "\""
    };
    format!("{} = {quote}{value}{quote}", key(name))
}

/// A TOML key. No name holds a quote, a backslash or a control character.
fn key(name: &str) -> String {
    let bare = name
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    if bare {
        name.to_owned()
    } else {
        format!("\"{name}\"")
    }
}
