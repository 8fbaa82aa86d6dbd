//! Checks a manifest against the catalog, and builds the model.
//!
//! The checker goes on after an error, so that one run reports as many problems as possible. A
//! method that returns `Option` has already reported the problem behind a `None`. A method that
//! returns [`Parsed`] leaves the reporting to its caller.

mod agree;
mod alike;
mod ancestry;
mod awaitables;
mod buffers;
mod checker;
mod classes;
mod define;
mod delegates;
mod drafts;
mod enums;
mod hierarchy;
mod known;
mod layout;
mod listed;
mod lower;
mod members;
mod namesakes;
mod offsets;
mod uses;
mod written;

use std::collections::{BTreeMap, HashSet};

use crate::catalog::Catalog;
use crate::diagnostics::Problem;
use crate::manifest::Manifest;
use crate::model::{
    Awaitable, Class, Delegate, Derivation, Describe, Handler, ItemId, ItemTable, Model, Ty,
};
use crate::syntax::Parsed;

use checker::Checker;

/// Checks every entry of `manifest`, and adds the errors and warnings to `problems`. Returns the
/// model only if `problems` then holds no error, whether from this stage or from an earlier one.
pub(crate) fn check(
    manifest: &Manifest,
    catalog: &mut Catalog<'_>,
    problems: &mut Vec<Problem>,
) -> Option<Model> {
    // The catalog learns all of the author's names before it resolves any, so that the meaning of
    // a name does not depend on the order of the entries.
    manifest.walk_names(|name| catalog.mention(name));
    let definitions: Vec<_> = manifest
        .types
        .iter()
        .map(|entry| catalog.list(&entry.name, entry.shape.as_ref()))
        .collect();

    let mut checker = Checker::new(catalog, problems);
    let checked = checker.entries(manifest, definitions);
    let checked = checker.keep(checked)?;
    if checker.problems.iter().any(Problem::is_error) {
        return None;
    }
    let items = checker.drafts.finish();
    Some(Model {
        delegates: checker.delegates,
        handlers: checked.handlers,
        items: items.expect("an item is left unfinished only after an error"),
        listed: checked.listed,
        generated: checked.generated,
        classes: checked.classes,
        derivations: checked.derivations,
        awaitables: checked.awaitables,
        dereferences: true,
    })
}

/// The parts of the model that are not stored in the [`Checker`].
struct CheckedEntries {
    listed: Vec<ItemId>,
    handlers: Vec<Handler>,
    generated: Vec<ItemId>,
    classes: Vec<Class>,
    derivations: Vec<Derivation>,
    awaitables: BTreeMap<ItemId, Awaitable>,
}

impl<'a> Checker<'a> {
    /// Checks every entry. `definitions` holds the catalog's answer for each entry of `[types]`.
    /// Fails only if the file exceeds the limit on expansion, which ends the checking.
    fn entries(
        &mut self,
        manifest: &'a Manifest,
        definitions: Vec<Parsed<usize>>,
    ) -> Parsed<CheckedEntries> {
        let listed = self.listed_types(manifest, definitions)?;
        let handlers = self.delegates_and_handlers(manifest)?;
        let classes = self.listed_classes(&listed)?;
        let generated = self.generated_items(&listed, &handlers, &classes)?;
        let classes = self.relate(classes, &generated);
        Ok(CheckedEntries {
            awaitables: self.awaitables(&classes, &generated),
            listed,
            handlers,
            generated,
            derivations: self.derivations(&classes),
            classes,
        })
    }

    /// Returns the items that the declarations list or reach. An item that is only reached gets a
    /// description too, which is counted towards the expansion here.
    fn generated_items(
        &mut self,
        listed: &[ItemId],
        handlers: &[Handler],
        classes: &[Class],
    ) -> Parsed<Vec<ItemId>> {
        let of_members = self.delegates.iter().filter(|it| it.key.is_none());
        let of_members = of_members
            .flat_map(Delegate::types)
            .filter_map(Ty::named_item);
        let mut of_members = of_members
            .chain(classes.iter().flat_map(Class::items))
            .collect();
        self.add_contents(&mut of_members);

        let instances = handlers.iter().filter_map(|it| it.instance.as_ref());
        let signatures = self.delegates.iter().flat_map(Delegate::types);
        let used = signatures.chain(instances).filter_map(Ty::named_item);
        let generated = self
            .drafts
            .reachable(used.chain(of_members).chain(listed.iter().copied()));

        let listed: HashSet<_> = listed.iter().collect();
        let expansion = &self.catalog.expansion;
        for &id in generated.iter().filter(|id| !listed.contains(id)) {
            expansion.add(self.drafts.describe_type(&Ty::Item(id)).len());
            expansion.check(self.drafts[id].name.span)?;
        }
        Ok(generated)
    }
}
