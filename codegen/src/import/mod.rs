//! The `import` command: turns types of a dump into declarations that need no dump.

mod document;

use std::path::Path;

use crate::catalog::Catalog;
use crate::diagnostics::{Diagnostics, Problem};
use crate::dump::Dump;
use crate::expansion::Expansion;
use crate::manifest::{self, Key, Listed, Manifest};
use crate::rust::{self, Scope};
use crate::source::SourceFile;
use crate::syntax::{Name, Spelling, Text};
use crate::{check, limits, names};

/// Returns the TOML that declares `types` and everything that they reach, and the warnings.
pub(crate) fn import(dump: &Path, types: &[String]) -> Result<(String, Diagnostics), Diagnostics> {
    let file = SourceFile::read(dump, limits::DUMP_MIB).map_err(Diagnostics::alone)?;
    let dump = Dump::index(&file).map_err(Diagnostics::alone)?;
    let mut catalog = Catalog::new(Some(&dump), Expansion::new(&types.concat(), &file.text));

    // The arguments are joined into a text with one on each line, so that errors can point at them.
    let mut text = String::new();
    let mut problems = Vec::new();
    let mut manifest = Manifest::default();
    let mut keys = rust::RELIED_ON.iter().copied().collect();
    for value in types {
        let span = (text.len()..text.len() + value.len()).into();
        text.extend([value, "\n"]);
        let requested = manifest::plain_name(Text { value, span })
            .and_then(|name| request(name, &catalog, &mut manifest, &mut keys));
        problems.extend(requested.err());
    }
    let model = check::check(&manifest, &mut catalog, &mut problems);
    let diagnostics = Diagnostics::new("arguments", &text, problems);
    let Some(model) = model else {
        return Err(diagnostics);
    };
    let spelling = Spelling::Manifest(&|path| catalog.is_mistakable(path));
    Ok((document::build(&model, spelling).to_string(), diagnostics))
}

/// Adds an entry for `name` to the manifest: under `[delegates]` with a key from `keys` if the type
/// is a delegate, and under `[types]` otherwise.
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
