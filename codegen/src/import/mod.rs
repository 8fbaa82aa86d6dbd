//! The `import` command: turns types of a dump into declarations that need no dump.

mod document;
mod members;

use std::path::Path;

use crate::catalog::Catalog;
use crate::diagnostics::{Diagnostics, Problem};
use crate::dump::Dump;
use crate::expansion::Expansion;
use crate::manifest::{self, Key, Manifest};
use crate::model::{Kind, Model};
use crate::rust::{self, Scope};
use crate::source::SourceFile;
use crate::syntax::{self, Name, Spelling, Type};
use crate::{check, limits, names, primitive};

/// Returns the TOML that declares `types` and everything that they reach, and the warnings. A type
/// may be followed by `::` and a member. With `all_members`, a class that is not has all its members.
pub(crate) fn import(
    dump: &Path,
    types: &[String],
    all_members: bool,
) -> Result<(String, Diagnostics), Diagnostics> {
    let file = SourceFile::read(dump, limits::DUMP_MIB).map_err(Diagnostics::alone)?;
    let dump = Dump::index(&file).map_err(Diagnostics::alone)?;
    let mut catalog = Catalog::new(Some(&dump), Expansion::new(&types.concat(), &file.text));

    // The arguments are joined into a text with one on each line, so that errors can point at them.
    let mut text = String::new();
    let mut problems = Vec::from_iter(dump.warning());
    let mut manifest = Manifest::default();
    let mut keys = rust::RELIED_ON.iter().copied().collect();
    for value in types {
        let (ty, member) = members::split(value, text.len());
        text.extend([value, "\n"]);
        let requested = syntax::type_name(ty).and_then(|ty| {
            let name = ty.core();
            if member.is_some() || all_members && members::is_class(name, &catalog) {
                members::request(name, member, &catalog, &mut manifest, &mut problems)
            } else {
                request(name.clone(), &catalog, &mut manifest, &mut keys)
            }
        });
        problems.extend(requested.err());
    }
    let model = check::check(&manifest, &mut catalog, &mut problems);
    problems.extend(model.iter().flat_map(choices_by_listing));
    let diagnostics = Diagnostics::new("arguments", &text, problems);
    let Some(model) = model else {
        return Err(diagnostics);
    };
    let spelling = Spelling::Manifest(&|path| catalog.is_mistakable(path));
    Ok((
        document::build(&model, &catalog, keys, spelling).to_string(),
        diagnostics,
    ))
}

/// Returns a warning for each ambiguous name in the dump that one of the requested types settled.
/// The author may have requested that type only because they need it.
fn choices_by_listing(model: &Model) -> Vec<Problem> {
    let mut warnings = Vec::new();
    let mut look_at = |owner: &Name, ty: &Type| {
        ty.walk(&mut |part| {
            if let Type::Named(name) = part
                && name.chosen_by_listing
            {
                let message = format!("`{}` is assumed to use `{}`", owner.csharp(), name.path);
                let note = "the dump gives a short name that several types have, and this one was requested";
                warnings.push(Problem::new(owner.span, message).warning().note(note));
            }
        });
    };
    for delegate in &model.delegates {
        (delegate.signature.types()).for_each(|ty| look_at(&delegate.name, ty));
    }
    for class in &model.classes {
        let types = class.members.iter().flat_map(|it| it.declared.types());
        types.for_each(|(_, ty)| look_at(&model.items[class.item].name, ty));
    }
    for item in model.generated.iter().map(|&id| &model.items[id]) {
        if let Kind::Struct(structure) = &item.kind {
            (structure.fields.iter()).for_each(|field| look_at(&item.name, &field.written));
        }
    }
    warnings
}

/// Adds an entry for `name` to the manifest: under `[delegates]` with a key from `keys` if the type
/// is a delegate, and under `[types]` otherwise. Returns a warning for a type that needs no entry.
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
    if let (primitive::NULLABLE, [value]) = (full.path.as_str(), &name.arguments[..]) {
        return request(value.core().clone(), catalog, manifest, keys);
    }
    if primitive::is_intrinsic(&full.path) {
        let message = format!("`{}` needs no declaration", full.csharp());
        let problem = Problem::new(name.span, message).warning();
        return Err(problem.note("the library has its own type for it"));
    }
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
        members::listed(&name, catalog, manifest);
    }
    Ok(())
}
