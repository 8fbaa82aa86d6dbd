//! From a manifest to a model, with every problem on the way.

mod agree;
mod items;
mod layout;
mod structs;

use std::collections::{HashMap, HashSet};

use crate::catalog::{Catalog, Context};
use crate::diagnostics::{Problem, Span};
use crate::limits;
use crate::manifest::{self, Listed, Manifest};
use crate::model::{Delegate, Handler, ItemId, Model, Ty};
use crate::primitive;
use crate::syntax::{Mode, Name, Parameter, Parsed, Shape, Signature, Type};

/// The model is whole only if no error was added to `problems`.
pub(crate) fn check(
    manifest: &Manifest,
    catalog: &mut Catalog<'_>,
    problems: &mut Vec<Problem>,
) -> Model {
    manifest.walk_names(|name| catalog.mention(name));
    let definitions: Vec<_> = manifest
        .types
        .iter()
        .map(|entry| catalog.list(&entry.name, entry.shape.as_ref()))
        .collect();

    let mut checker = Checker {
        catalog,
        problems,
        model: Model::default(),
        listed: HashMap::new(),
        ids: HashMap::new(),
        progress: Vec::new(),
        budget: 0,
        defined: 0,
    };
    if let Err(problem) = checker.entries(manifest, definitions) {
        checker.problems.push(problem);
    }
    checker.model
}

struct Checker<'a> {
    catalog: &'a Catalog<'a>,
    problems: &'a mut Vec<Problem>,
    model: Model,
    /// The entries of `[types]`, by canonical name.
    listed: HashMap<String, &'a Listed>,
    /// The items, by canonical name.
    ids: HashMap<String, ItemId>,
    progress: Vec<items::Progress>,
    /// How many more structs the declaration in hand may define.
    budget: usize,
    /// How many of the items have been defined for certain.
    defined: usize,
}

impl<'a> Checker<'a> {
    /// Checks every entry, and fails only if the file expands too far to go on.
    fn entries(&mut self, manifest: &'a Manifest, definitions: Vec<Parsed<usize>>) -> Parsed<()> {
        let mut names = Vec::new();
        for (entry, definition) in manifest.types.iter().zip(definitions) {
            names.extend(self.entry(entry.name.span, |this| {
                let name = definition.and_then(|definition| this.list(entry, definition));
                this.keep(name).flatten()
            })?);
        }
        for name in names {
            let span = name.span;
            if let Some(Ty::Item(id)) = self.entry(span, |this| this.root(&Type::Named(name)))? {
                self.warn_if_opaque(&Ty::Item(id), span);
                self.model.listed.push(id);
            }
        }
        // A delegate with an error has a key but no index, so that its handlers add no more errors.
        let mut delegates = HashMap::new();
        for entry in &manifest.delegates {
            let delegate = self.entry(entry.key.span, |this| this.delegate(entry))?;
            let index = delegate.as_ref().map(|_| self.model.delegates.len());
            delegates.insert(entry.key.name.as_str(), index);
            self.model.delegates.extend(delegate);
        }
        for entry in &manifest.handlers {
            let check = |this: &mut Self| this.handler(entry, &delegates, manifest);
            let handler = self.entry(entry.key.span, check)?;
            self.model.handlers.extend(handler);
        }
        // A type that is only reached gets a description too.
        let listed: HashSet<_> = self.model.listed.iter().collect();
        for id in self.model.generated() {
            if !listed.contains(&id) {
                let expansion = &self.catalog.expansion;
                expansion.add(self.model.describe_type(&Ty::Item(id)).len());
                expansion.check(self.model.items[id].name.span)?;
            }
        }
        Ok(())
    }

    /// Checks the entry at `span`. If that passes the limit on expansion, the entry's other problems
    /// are dropped, because they may only be results of that one.
    fn entry<T>(&mut self, span: Span, check: impl FnOnce(&mut Self) -> T) -> Parsed<T> {
        let earlier = self.problems.len();
        let checked = check(self);
        let within_limit = self.catalog.expansion.check(span);
        within_limit.inspect_err(|_| self.problems.truncate(earlier))?;
        Ok(checked)
    }

    fn keep<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.keep(Err(problem))
    }

    /// Takes in an entry of `[types]`, and returns its full name if it is to be generated.
    fn list(&mut self, entry: &'a Listed, definition: usize) -> Parsed<Option<Name>> {
        let name = self.catalog.complete(&entry.name, Some(definition))?;
        if primitive::is_intrinsic(&name.path) {
            // A tool that lists every type of a signature lists these too, and may.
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

    /// Says why a struct that the author did not describe has no fields.
    fn warn_if_opaque(&mut self, ty: &Ty, span: Span) {
        if let Some((item, reason)) = self.model.opaque(ty)
            && self
                .listed
                .get(&item.canonical)
                .is_none_or(|entry| entry.shape.is_none())
        {
            let problem = Problem::new(
                span,
                format!("`{}` is generated without its fields", item.name.csharp()),
            );
            self.problems.push(
                problem
                    .warning()
                    .because(reason)
                    .help("if that will do, list it as `{ opaque = true }`"),
            );
        }
    }

    /// Lowers a resolved type that the file names, and defines everything that it reaches.
    fn root(&mut self, ty: &Type) -> Option<Ty> {
        let lowered = self.lower(ty);
        let lowered = self.keep(lowered)?;
        self.define_new_items();
        self.check_reach(&lowered, ty.span())?;
        Some(lowered)
    }

    fn check_reach(&mut self, ty: &Ty, span: Span) -> Option<()> {
        let model = &self.model;
        let problem = model
            .value_types([ty], true)
            .enumerate()
            .find_map(|(count, ty)| {
                if count == limits::REACHED_TYPES {
                    return Some(items::too_many_types(span));
                }
                self.catalog.expansion.add(model.described_len(ty));
                let (_, reason) = model.opaque(ty).filter(|_| matches!(ty, Ty::Nullable(_)))?;
                let message = format!("`{}` needs the layout of its value", model.canonical(ty));
                Some(Problem::new(span, message).because(reason))
            });
        problem.map_or(Some(()), |problem| self.fail(problem))
    }

    /// The same as [`Self::root`] for a type whose value is copied.
    fn by_value(&mut self, ty: &Type, role: &str) -> Option<Ty> {
        let lowered = self.root(ty)?;
        let Some((item, reason)) = self.model.opaque(&lowered) else {
            return Some(lowered);
        };
        let message = format!(
            "`{}` is {role}, but its layout is not known",
            item.name.csharp()
        );
        let problem = Problem::new(ty.span(), message).because(reason);
        self.fail(problem)
    }

    fn delegate(&mut self, entry: &manifest::Delegate) -> Option<Delegate> {
        // Both are resolved before either is given up on, so that one run shows all.
        let written = entry
            .signature
            .as_ref()
            .map(|signature| self.resolve_signature(signature, Context::File));
        let name = self.delegate_name(entry.ty.as_ref()?, written.is_some());
        let name = self.keep(name)?;
        let known = match self.catalog.shape(&name) {
            Some(Ok(Shape::Delegate(signature))) => Some(signature),
            Some(Ok(_)) => return self.fail(self.not_a_delegate(&name)),
            Some(Err(problem)) if written.is_none() => return self.fail(problem),
            _ if self
                .catalog
                .definition(&name)
                .is_some_and(|found| found.is_value_type) =>
            {
                return self.fail(self.not_a_delegate(&name));
            }
            _ => None,
        };
        let signature = match (written, known) {
            (Some(written), Some(known)) => {
                let written = written?;
                self.keep(self.agree_on_signature(&name, &written, &known))?;
                written
            }
            (Some(written), None) => written?,
            (None, Some(known)) => self.resolve_signature(&known, Context::Inside(&name))?,
            (None, None) => return self.fail(self.no_signature(&name)),
        };
        self.warn_if_not_in_game(&name);
        self.catalog.expansion.add_signature(&signature);

        let result = self.by_value(&signature.result, "returned by value");
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .map(|parameter| self.parameter(parameter))
            .collect();
        let parameters = parameters.into_iter().collect::<Option<_>>()?;
        Some(Delegate {
            key: entry.key.name.clone(),
            name,
            signature,
            result: result?,
            parameters,
        })
    }

    fn delegate_name(&self, name: &Name, has_signature: bool) -> Parsed<Name> {
        let definition = self.catalog.find(name)?;
        if definition.is_none() && !has_signature && self.catalog.knows_game() {
            return Err(self.catalog.not_in_game(name));
        }
        let mut full = self.catalog.complete(name, definition)?;
        full.assembly = name.assembly.clone().or(full.assembly);
        Ok(full)
    }

    fn not_a_delegate(&self, name: &Name) -> Problem {
        let problem = Problem::new(
            name.span,
            format!("`{}` is not a delegate type", name.csharp()),
        );
        match self.catalog.definition(name) {
            Some(found) if found.is_from_author() => {
                problem.note("`[types]` lists it as a value type")
            }
            _ => problem.note(format!("according to {}", self.catalog.cite(name))),
        }
    }

    fn no_signature(&self, name: &Name) -> Problem {
        let problem = Problem::new(
            name.span,
            format!("the signature of `{}` is not known", name.csharp()),
        );
        let problem = self
            .catalog
            .suggest(problem, name, |found| found.is_delegate);
        problem
            .help("write `{ type = \"..\", signature = \"void (int count)\" }`, or name a `dump`")
    }

    fn resolve_signature(
        &mut self,
        signature: &Signature,
        context: Context<'_>,
    ) -> Option<Signature> {
        let mut resolved = signature.clone();
        let mut whole = true;
        let parameters = resolved
            .parameters
            .iter_mut()
            .map(|parameter| &mut parameter.ty);
        for ty in std::iter::once(&mut resolved.result).chain(parameters) {
            match self.keep(self.catalog.resolve(ty, context)) {
                Some(full) => *ty = full,
                None => whole = false,
            }
        }
        whole.then_some(resolved)
    }

    fn parameter(&mut self, Parameter { mode, ty, .. }: &Parameter) -> Option<Ty> {
        let lowered = if *mode == Mode::Value {
            self.by_value(ty, "passed by value")
        } else {
            self.root(ty)
        };
        let lowered = lowered?;
        self.warn_if_opaque(&lowered, ty.span());
        self.keep(items::not_void(lowered, ty.span(), "a parameter"))
    }

    fn handler(
        &mut self,
        entry: &manifest::Handler,
        delegates: &HashMap<&str, Option<usize>>,
        manifest: &Manifest,
    ) -> Option<Handler> {
        let manifest::Handler {
            key,
            delegate,
            function,
            instance,
        } = entry;
        if delegates.contains_key(key.name.as_str()) {
            let message = format!("`{}` names both a handler and a delegate", key.name);
            self.problems.push(Problem::new(key.span, message));
        }
        let instance = instance.as_ref().map(|ty| self.instance(ty));
        let Some(&index) = delegates.get(delegate.name.as_str()) else {
            let message = format!("`[delegates]` has no key `{}`", delegate.name);
            let is_shown = self.problems.len() < limits::PROBLEMS_SHOWN;
            let keys = manifest
                .delegates
                .iter()
                .map(|entry| entry.key.name.as_str());
            let keys = keys.filter(|_| is_shown);
            return self.fail(Problem::new(delegate.span, message).suggest(&delegate.name, keys));
        };
        let instance = match instance {
            Some(checked) => Some(checked?),
            None => None,
        };
        let signature = &self.model.delegates[index?].signature;
        self.catalog.expansion.add_signature(signature);
        Some(Handler {
            key: key.name.clone(),
            delegate: index?,
            function: function.clone(),
            instance,
        })
    }

    fn instance(&mut self, ty: &Type) -> Option<Ty> {
        let ty = self.keep(self.catalog.resolve(ty, Context::File))?;
        match self.by_value(&ty, "copied into the delegate")? {
            Ty::Void | Ty::Pointer(_) | Ty::Nullable(_) => {
                let problem = Problem::new(
                    ty.span(),
                    format!("`{}` cannot be an instance", ty.csharp()),
                );
                self.fail(
                    problem.note("an instance is an object, or a struct, enum or number in a box"),
                )
            }
            lowered => Some(lowered),
        }
    }
}
