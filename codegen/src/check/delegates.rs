//! Checks the entries of `[delegates]` and `[handlers]`.

use std::collections::HashMap;

use super::checker::Checker;
use super::lower::not_void;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::limits;
use crate::manifest::{self, Manifest};
use crate::model::{Delegate, Handler, Ty};
use crate::syntax::{Mode, Name, Parameter, Parsed, Shape, Signature, Type};

impl Checker<'_> {
    /// Checks the entries of `[delegates]` and `[handlers]`, and returns the handlers.
    pub(super) fn delegates_and_handlers(&mut self, manifest: &Manifest) -> Parsed<Vec<Handler>> {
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

    /// Checks an entry of `[delegates]`. Its signature is the one that the author wrote, or else
    /// the one that the catalog has.
    fn delegate(&mut self, entry: &manifest::Delegate) -> Option<Delegate> {
        // The signature is resolved before an error in the name can end the check, so that one run
        // reports the errors of both.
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
                let agreed = self.agree_on_signature(&name, &written, &known);
                self.keep(agreed)?;
                written
            }
            (Some(written), None) => written?,
            (None, Some(known)) => self.resolve_signature(&known, Context::Inside(&name))?,
            (None, None) => return self.fail(self.no_signature(&name)),
        };
        self.warn_if_not_in_game(&name);
        self.lower_delegate(Some(entry.key.name.clone()), name, signature)
    }

    /// Checks the types of a resolved signature.
    pub(super) fn lower_delegate(
        &mut self,
        key: Option<String>,
        name: Name,
        signature: Signature,
    ) -> Option<Delegate> {
        self.catalog.expansion.add_signature(&signature);

        let result = self.use_by_value(&signature.result, "returned by value");
        let parameters: Vec<_> = signature
            .parameters
            .iter()
            .map(|parameter| self.parameter(parameter))
            .collect();
        let parameters = parameters.into_iter().collect::<Option<_>>()?;
        Some(Delegate {
            key,
            name,
            signature,
            result: result?,
            parameters,
        })
    }

    /// Resolves the name of a delegate type. A type that the game lacks is accepted only if the
    /// author wrote its signature.
    fn delegate_name(&self, name: &Name, has_signature: bool) -> Parsed<Name> {
        let definition = self.catalog.find(name)?;
        if definition.is_none() && !has_signature && self.catalog.knows_game() {
            return Err(self.catalog.not_in_game(name));
        }
        let mut full = self.catalog.complete(name, definition)?;
        full.assembly = name.assembly.clone().or(full.assembly);
        Ok(full)
    }

    pub(super) fn not_a_delegate(&self, name: &Name) -> Problem {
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

    /// Resolves every type in `signature`, and reports each one that fails.
    pub(super) fn resolve_signature(
        &mut self,
        signature: &Signature,
        context: Context<'_>,
    ) -> Option<Signature> {
        let mut resolved = signature.clone();
        let mut is_complete = true;
        let parameters = resolved
            .parameters
            .iter_mut()
            .map(|parameter| &mut parameter.ty);
        for ty in std::iter::once(&mut resolved.result).chain(parameters) {
            match self.keep(self.catalog.resolve(ty, context)) {
                Some(full) => *ty = full,
                None => is_complete = false,
            }
        }
        is_complete.then_some(resolved)
    }

    fn parameter(&mut self, Parameter { mode, ty, .. }: &Parameter) -> Option<Ty> {
        let lowered = if *mode == Mode::Value {
            self.use_by_value(ty, "passed by value")
        } else {
            self.use_type(ty)
        };
        let lowered = lowered?;
        self.warn_if_opaque(&lowered, ty.span());
        self.keep(not_void(lowered, ty.span(), "a parameter"))
    }

    /// Checks an entry of `[handlers]`. `delegates` maps each key of `[delegates]` to the index of
    /// its delegate, or to `None` if that entry has errors.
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
            // Searching for a similar key is slow, so it is skipped for an error that is not
            // printed.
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
        let signature = &self.delegates[index?].signature;
        self.catalog.expansion.add_signature(signature);
        Some(Handler {
            key: key.name.clone(),
            delegate: index?,
            function: function.clone(),
            instance,
        })
    }

    /// Checks the type that a handler's `instance` key names.
    fn instance(&mut self, ty: &Type) -> Option<Ty> {
        let ty = self.keep(self.catalog.resolve(ty, Context::File))?;
        match self.use_by_value(&ty, "copied into the delegate")? {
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
