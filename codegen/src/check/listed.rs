//! Checks the entries of `[types]`.

use super::checker::Checker;
use crate::diagnostics::Problem;
use crate::manifest::{Listed, Manifest};
use crate::model::{ItemId, Ty};
use crate::primitive;
use crate::syntax::{Name, Parsed, Shape, Type};

impl<'a> Checker<'a> {
    /// Checks the entries of `[types]`, and returns their items. All entries are recorded before
    /// any is defined, because a struct may hold one that is listed after it.
    pub(super) fn listed_types(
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

    /// Records an entry of `[types]`, and returns its full name. Returns `None` for a type that the
    /// runtime crate already has.
    fn list(&mut self, entry: &'a Listed, definition: usize) -> Parsed<Option<Name>> {
        let name = self.catalog.complete(&entry.name, Some(definition))?;
        if primitive::is_intrinsic(&name.path) {
            // A tool that writes an entry for every type in a signature also writes entries for
            // these types. Such an entry is accepted and ignored.
            let agrees = match (name.path.as_str(), &entry.shape) {
                (primitive::NULLABLE, Some(Shape::Struct { fields, .. })) => fields.len() == 2,
                (primitive::NULLABLE, Some(Shape::Opaque)) => true,
                (primitive::OBJECT | primitive::STRING, Some(Shape::Class)) => true,
                _ => false,
            };
            if entry.class.is_some() {
                let message = format!("`{}` cannot have `members` or a `base`", name.csharp());
                return Err(Problem::new(name.span, message)
                    .note("the library has its own type for it")
                    .help("a member of `object` can be declared on any other class"));
            }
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
}
