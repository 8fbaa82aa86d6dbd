//! The part of `import` that deals with members: requesting them, and writing them.

use toml_edit::{Array, InlineTable, Value};

use crate::catalog::Catalog;
use crate::diagnostics::Problem;
use crate::manifest::{self, Listed, Manifest};
use crate::model::{Base, Class, Member, Model};
use crate::syntax::{self, Form, Name, Parsed, Spelling, Text};
use crate::{names, primitive};

/// Splits an argument such as `ScoreController::Load`, which starts at `start` in the text that errors
/// point into.
pub(super) fn split(argument: &str, start: usize) -> (Text<'_>, Option<Text<'_>>) {
    let text = |from: usize, to: usize| Text {
        value: &argument[from..to],
        span: (start + from..start + to).into(),
    };
    let is_root =
        |before: &str| before.rsplit(|c| !syntax::is_name_char(c)).next() == Some("global");
    match argument.rfind("::").filter(|&at| !is_root(&argument[..at])) {
        Some(at) => (text(0, at), Some(text(at + "::".len(), argument.len()))),
        None => (text(0, argument.len()), None),
    }
}

/// Returns whether `name` is one of the game's classes that can have members.
pub(super) fn is_class(name: &Name, catalog: &Catalog<'_>) -> bool {
    resolve(name, catalog).is_ok_and(|full| {
        let definition = catalog.definition(&full);
        !primitive::is_intrinsic(&full.path)
            && definition
                .is_some_and(|it| it.is_from_game() && !it.is_value_type && !it.is_delegate)
    })
}

fn resolve(name: &Name, catalog: &Catalog<'_>) -> Parsed<Name> {
    let definition = catalog
        .find(name)?
        .ok_or_else(|| catalog.not_in_game(name))?;
    catalog.complete(name, Some(definition))
}

/// Returns the entry of `[types]` for `name`, after adding it if it is new.
pub(super) fn listed<'m>(
    name: &Name,
    catalog: &Catalog<'_>,
    manifest: &'m mut Manifest,
) -> &'m mut Listed {
    let canonical = |name: &Name| resolve(name, catalog).ok().map(|it| it.canonical());
    let wanted = canonical(name);
    let last = syntax::last_segment(&name.path);
    let is_same =
        |it: &Listed| syntax::last_segment(&it.name.path) == last && canonical(&it.name) == wanted;
    let index = manifest.types.iter().position(is_same).unwrap_or_else(|| {
        manifest.types.push(Listed {
            name: name.clone(),
            shape: None,
            rust: None,
            class: None,
            broken: false,
        });
        manifest.types.len() - 1
    });
    &mut manifest.types[index]
}

/// Requests every overload of `member`, or else all that the class `name` declares itself. `warnings`
/// gets one for each of those that cannot be declared, other than a generic method.
pub(super) fn request(
    name: &Name,
    member: Option<Text<'_>>,
    catalog: &Catalog<'_>,
    manifest: &mut Manifest,
    warnings: &mut Vec<Problem>,
) -> Parsed<()> {
    let wanted = member.map(syntax::member).transpose()?;
    let mut known = catalog
        .members(&resolve(name, catalog)?)
        .transpose()?
        .unwrap_or_default();
    known.retain(|it| {
        let is_generic = matches!(
            it.member,
            Ok(syntax::Member {
                form: Form::Generic,
                ..
            })
        );
        let is_wanted = wanted.as_ref().is_none_or(|wanted| {
            matches!(wanted.form, Form::Name { is_event: false }) && wanted.name == it.name
        });
        is_wanted && !it.is_part && !is_generic && it.name != ".cctor"
    });
    let class = listed(name, catalog, manifest)
        .class
        .get_or_insert_default();
    // The checker finds an inherited member, and explains one that cannot be had.
    if let Some(wanted) = wanted.filter(|_| known.len() < 2) {
        class.members.push(manifest::Member::new(wanted));
        return Ok(());
    }
    let span = member.map_or(name.span, |it| it.span);
    for known in known {
        match known.member {
            Ok(declared) => class.members.push(manifest::Member {
                is_imported: true,
                ..manifest::Member::new(syntax::Member { span, ..declared })
            }),
            Err(cause) => {
                let warning = Problem::new(span, format!("`{}` is left out", known.text));
                warnings.push(warning.warning().because(&cause));
            }
        }
    }
    Ok(())
}

/// Adds `base` and `members` to the entry of `class`.
pub(super) fn add_keys(
    entry: &mut InlineTable,
    class: &Class,
    model: &Model,
    catalog: &Catalog<'_>,
    spelling: Spelling<'_>,
) {
    let is_generated = |base: &&Base| {
        let canonical = base.name.canonical();
        class
            .extends
            .iter()
            .any(|&id| model.items[id].canonical == canonical)
    };
    // The base class names its own base in turn. If none is generated, a built-in one still tells the
    // host that this is a Unity object.
    let mut ancestors = class.supertypes.iter().filter(|it| !it.is_interface);
    let parent = ancestors.clone().find(is_generated);
    let parent = parent.or_else(|| ancestors.find(|it| catalog.is_built_in(&it.name)));
    let interfaces = class
        .supertypes
        .iter()
        .filter(|it| it.is_interface)
        .filter(is_generated);
    let bases = parent.into_iter().chain(interfaces);
    match &Vec::from_iter(bases.map(|it| it.name.spell(spelling)))[..] {
        [] => {}
        [only] => drop(entry.insert("base", only.into())),
        several => drop(entry.insert("base", Value::from_iter(several))),
    }
    if !class.members.is_empty() {
        let members = class.members.iter().map(|it| member_value(it, spelling));
        entry.insert("members", Array::from_iter(members).into());
    }
}

fn member_value(member: &Member, spelling: Spelling<'_>) -> Value {
    let text = member.declared.spell(spelling);
    let rust = Some(&member.rust).filter(|it| **it != names::usual_name(&member.declared));
    let keys = [
        ("member", Some(&text)),
        ("rust", rust),
        ("field", member.field.as_ref()),
    ];
    let table: InlineTable = keys
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .collect();
    if table.len() == 1 {
        text.into()
    } else {
        table.into()
    }
}
