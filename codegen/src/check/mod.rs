//! Checks a manifest against the catalog, and builds the model.
//!
//! The checker goes on after an error, so that one run reports as many problems as possible. A
//! method that returns `Option` has already reported the problem behind a `None`. A method that
//! returns [`Parsed`] leaves the reporting to its caller.

mod agree;
mod delegates;
mod drafts;
mod items;
mod layout;
mod structs;

use std::collections::{HashMap, HashSet};

use crate::catalog::Catalog;
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::manifest::{Listed, Manifest};
use crate::model::{Delegate, Handler, ItemId, ItemTable, Model, Ty};
use crate::primitive;
use crate::syntax::{Name, Parsed, Shape, Type};

use drafts::Drafts;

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

    let mut checker = Checker {
        catalog,
        problems,
        listed: HashMap::new(),
        drafts: Drafts::default(),
        next_to_define: 0,
        structs_left: 0,
        delegates: Vec::new(),
    };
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
    })
}

struct Checker<'a> {
    catalog: &'a Catalog<'a>,
    problems: &'a mut Vec<Problem>,
    /// The entries of `[types]`, by canonical name.
    listed: HashMap<String, &'a Listed>,
    drafts: Drafts,
    /// Every draft with a lower id has been defined.
    next_to_define: ItemId,
    /// How many more structs the type that is being checked may cause to be defined.
    structs_left: usize,
    /// The delegates that have passed their checks.
    delegates: Vec<Delegate>,
}

/// The parts of the model that the checker does not need to look at again.
struct CheckedEntries {
    listed: Vec<ItemId>,
    handlers: Vec<Handler>,
    generated: Vec<ItemId>,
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
        let generated = self.generated_items(&listed, &handlers)?;
        Ok(CheckedEntries {
            listed,
            handlers,
            generated,
        })
    }

    /// Checks the entries of `[types]`, and returns their items. All entries are recorded before
    /// any is defined, because a struct may hold one that is listed after it.
    fn listed_types(
        &mut self,
        manifest: &'a Manifest,
        definitions: Vec<Parsed<usize>>,
    ) -> Parsed<Vec<ItemId>> {
        let mut names = Vec::new();
        for (entry, definition) in manifest.types.iter().zip(definitions) {
            names.extend(self.entry(entry.name.span, |this| {
                let name = definition.and_then(|definition| this.list(entry, definition));
                this.keep(name).flatten()
            })?);
        }
        let mut items = Vec::new();
        for name in names {
            let span = name.span;
            let ty = Type::Named(name);
            if let Some(Ty::Item(id)) = self.entry(span, |this| this.use_type(&ty))? {
                self.warn_if_opaque(&Ty::Item(id), span);
                items.push(id);
            }
        }
        Ok(items)
    }

    /// Checks the entries of `[delegates]` and `[handlers]`, and returns the handlers.
    fn delegates_and_handlers(&mut self, manifest: &Manifest) -> Parsed<Vec<Handler>> {
        // A delegate with an error keeps its key but has no index, so that its handlers do not
        // report it as missing.
        let mut indices = HashMap::new();
        for entry in &manifest.delegates {
            let delegate = self.entry(entry.key.span, |this| this.delegate(entry))?;
            let index = delegate.as_ref().map(|_| self.delegates.len());
            indices.insert(entry.key.name.as_str(), index);
            self.delegates.extend(delegate);
        }
        let mut handlers = Vec::new();
        for entry in &manifest.handlers {
            let check = |this: &mut Self| this.handler(entry, &indices, manifest);
            handlers.extend(self.entry(entry.key.span, check)?);
        }
        Ok(handlers)
    }

    /// Returns the items that the declarations list or reach. An item that is only reached gets a
    /// description too, which is counted towards the expansion here.
    fn generated_items(&self, listed: &[ItemId], handlers: &[Handler]) -> Parsed<Vec<ItemId>> {
        let instances = handlers.iter().filter_map(|it| it.instance.as_ref());
        let signatures = self.delegates.iter().flat_map(Delegate::types);
        let used = signatures.chain(instances).filter_map(Ty::named_item);
        let generated = self.drafts.reachable(used.chain(listed.iter().copied()));

        let listed: HashSet<_> = listed.iter().collect();
        let expansion = &self.catalog.expansion;
        for &id in generated.iter().filter(|id| !listed.contains(id)) {
            expansion.add(self.drafts.describe_type(&Ty::Item(id)).len());
            expansion.check(self.drafts[id].name.span)?;
        }
        Ok(generated)
    }

    /// Runs `check` for the entry at `span`, and fails if the file then exceeds the limit on
    /// expansion. In that case the entry's other problems are dropped, because the limit may have
    /// caused them.
    fn entry<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Parsed<T> {
        let earlier = self.problems.len();
        let checked = check(self);
        let within_limit = self.catalog.expansion.check(span);
        within_limit.inspect_err(|_| self.problems.truncate(earlier))?;
        Ok(checked)
    }

    /// Returns the value of `result`, or reports its error.
    fn keep<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Reports `problem` and returns `None`.
    fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.keep(Err(problem))
    }

    /// Records an entry of `[types]`, and returns its full name. Returns `None` for a type that the
    /// runtime crate already has.
    fn list(&mut self, entry: &'a Listed, definition: usize) -> Parsed<Option<Name>> {
        let name = self.catalog.complete(&entry.name, Some(definition))?;
        if primitive::is_intrinsic(&name.path) {
            // A tool that lists every type of a signature also lists these. Such an entry is
            // accepted and ignored.
            let agrees = match (name.path.as_str(), &entry.shape) {
                (primitive::NULLABLE, Some(Shape::Struct { fields, .. })) => fields.len() == 2,
                (primitive::NULLABLE, Some(Shape::Opaque)) => true,
                (primitive::OBJECT | primitive::STRING, Some(Shape::Class)) => true,
                _ => false,
            };
            if agrees && entry.rust.is_none() {
                return Ok(None);
            }
            let message = format!("`{}` cannot be redeclared", name.csharp());
            return Err(Problem::new(name.span, message)
                .help("the library has its own type for it: remove this entry"));
        }
        if let Some(first) = self.listed.insert(name.canonical(), entry) {
            let problem = Problem::new(name.span, format!("`{}` is listed twice", name.csharp()));
            return Err(problem.note(format!("it is also listed as `{}`", first.name.csharp())));
        }
        self.warn_if_not_in_game(&name);
        Ok(Some(name))
    }

    fn warn_if_not_in_game(&mut self, name: &Name) {
        let in_game = self
            .catalog
            .definition(name)
            .is_some_and(|found| found.is_from_game());
        if self.catalog.knows_game() && !in_game {
            let problem = self.catalog.not_in_game(name).warning();
            self.problems
                .push(problem.note("so it cannot be checked now, and the game may not have it"));
        }
    }

    /// Warns if `ty` is a struct that is opaque although the author did not ask for that.
    fn warn_if_opaque(&mut self, ty: &Ty, span: Span) {
        if let Some((draft, reason)) = self.drafts.opaque(ty)
            && self
                .listed
                .get(&draft.canonical)
                .is_none_or(|entry| entry.shape.is_none())
        {
            let problem = Problem::new(
                span,
                format!("`{}` is generated without its fields", draft.name.csharp()),
            );
            self.problems.push(
                problem
                    .warning()
                    .because(reason)
                    .help("if that will do, list it as `{ opaque = true }`"),
            );
        }
    }

    /// Lowers a resolved type that a declaration uses, and defines every item that it reaches.
    fn use_type(&mut self, ty: &Type) -> Option<Ty> {
        let lowered = self.lower(ty);
        let lowered = self.keep(lowered)?;
        self.define_new_items();
        self.keep(self.check_reach(&lowered, ty.span()))?;
        Some(lowered)
    }

    /// Does the same as [`Self::use_type`] for a type whose value is copied, which therefore needs
    /// a layout. `role` says how the value is used, such as "passed by value".
    fn use_by_value(&mut self, ty: &Type, role: &str) -> Option<Ty> {
        let lowered = self.use_type(ty)?;
        let Some((draft, reason)) = self.drafts.opaque(&lowered) else {
            return Some(lowered);
        };
        let name = draft.name.csharp();
        let message = format!("`{name}` is {role}, but its layout is not known");
        let problem = Problem::new(ty.span(), message).because(reason);
        self.fail(problem)
    }

    /// Checks that the value types which `ty` reaches can be described: there are not too many, and
    /// no `Nullable` holds an opaque struct. Their descriptions count towards the expansion.
    fn check_reach(&self, ty: &Ty, span: Span) -> Parsed<()> {
        for (count, reached) in self.drafts.value_types([ty], true).enumerate() {
            if count == limits::REACHED_TYPES {
                return Err(items::too_many_types(span));
            }
            let length = self.drafts.described_len(reached);
            self.catalog.expansion.add(length);
            if matches!(reached, Ty::Nullable(_))
                && let Some((_, reason)) = self.drafts.opaque(reached)
            {
                let name = self.drafts.canonical(reached);
                let message = format!("`{name}` needs the layout of its value");
                return Err(Problem::new(span, message).because(reason));
            }
        }
        Ok(())
    }
}
