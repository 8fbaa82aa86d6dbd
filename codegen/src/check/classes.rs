//! Checks the keys `members` and `base` of the entries of `[types]`.

use super::checker::Checker;
use super::known::KnownMembers;
use crate::catalog::{self, Context};
use crate::diagnostics::Problem;
use crate::manifest;
use crate::model::{Base, Class, ItemId, ItemTable, Kind, Member, Ty};
use crate::names::Functions;
use crate::syntax::{Form, Name, Parsed, Type};

impl<'a> Checker<'a> {
    /// Checks every listed class that has `members` or a `base`. All bases are recorded first, because
    /// a member's meaning can depend on the bases of its type.
    pub(super) fn listed_classes(&mut self, listed: &[ItemId]) -> Parsed<Vec<Class>> {
        let mut entries = Vec::new();
        for &id in listed {
            let entry = self.listed[&self.drafts[id].canonical];
            if let Some(class) = &entry.class {
                let name = Name {
                    span: entry.name.span,
                    ..self.drafts[id].name.clone()
                };
                let bases = self.entry(name.span, |this| this.declare_bases(id, &name, class))?;
                entries.extend(bases.map(|bases| (id, name, class, bases)));
            }
        }
        let mut classes = Vec::new();
        for (id, name, class, bases) in entries {
            self.check_for_circle(&name);
            classes.push(Class {
                members: self.class_members(&name, &class.members)?,
                declared_bases: bases,
                ..Class::new(id)
            });
        }
        Ok(classes)
    }

    /// Checks that the entry is a class, and records its `base`.
    fn declare_bases(
        &mut self,
        id: ItemId,
        name: &Name,
        class: &manifest::Class,
    ) -> Option<Vec<ItemId>> {
        if !matches!(self.drafts.kind(id)?, Kind::Class) {
            let message = format!(
                "`{}` is not a class, so it cannot have `members` or a `base`",
                name.csharp()
            );
            let problem = Problem::new(name.span, message);
            return self.fail(problem.note(format!("according to {}", self.catalog.cite(name))));
        }
        let mut bases = Vec::new();
        let mut items = Vec::new();
        for (index, written) in class.bases.iter().enumerate() {
            if let Some((name, item)) = self.base(name, written) {
                // As in C#, only the first can be a class.
                let is_interface = index > 0 || self.catalog.is_interface(&name);
                bases.push(Base { name, is_interface });
                items.push(item);
            }
        }
        self.declared_bases.insert(name.canonical(), bases);
        Some(items)
    }

    /// Returns `None` for `object`, and after reporting a problem.
    fn base(&mut self, class: &Name, written: &Name) -> Option<(Name, ItemId)> {
        let ty = self
            .catalog
            .resolve(&Type::Named(written.clone()), Context::File);
        let ty = self.keep(ty)?;
        let name = ty.core().clone();
        let id = match self.use_type(&ty)? {
            Ty::Object => return None,
            Ty::Item(id) if matches!(self.drafts.kind(id)?, Kind::Class) => id,
            _ => {
                let message = format!("a class cannot derive from `{}`", name.csharp());
                return self.fail(Problem::new(name.span, message));
            }
        };
        let known = self.ancestry(class, false);
        let is_in_game = self
            .catalog
            .definition(class)
            .is_some_and(|it| it.is_from_game());
        if is_in_game && known.gap.is_none() && !known.contains(&name.canonical()) {
            let message = format!(
                "`{}` does not derive from `{}`",
                class.csharp(),
                name.csharp()
            );
            let all = Vec::from_iter(known.supertypes.iter().map(|it| it.name.csharp()));
            let all = if all.is_empty() {
                "object".to_owned()
            } else {
                all.join("`, `")
            };
            let note = format!("{} derives it from `{all}`", self.catalog.cite(class));
            return self.fail(
                Problem::new(name.span, message)
                    .note(note)
                    .help("correct `base`, or leave it out"),
            );
        }
        Some((name, id))
    }

    fn check_for_circle(&mut self, class: &Name) {
        let canonical = class.canonical();
        let leads_back = |base: &&Name| {
            base.canonical() == canonical || self.ancestry(base, true).contains(&canonical)
        };
        let mut bases = self.declared_bases[&canonical].iter().map(|it| &it.name);
        if let Some(base) = bases.find(leads_back) {
            let message = format!("this makes `{}` derive from itself", class.csharp());
            self.problems.push(Problem::new(base.span, message));
        }
    }

    fn class_members(&mut self, class: &Name, written: &[manifest::Member]) -> Parsed<Vec<Member>> {
        if written.is_empty() {
            return Ok(Vec::new());
        }
        let ancestry = self.ancestry(class, true);
        let lineage = ancestry.supertypes.iter().map(|it| &it.name).chain([class]);
        let lineage: Vec<_> = lineage.map(|it| it.path.clone()).collect();
        let known = self.known_members(class, ancestry).transpose();
        let Some(known) = self.keep(known) else {
            return Ok(Vec::new());
        };
        let mut functions = Functions::default();
        let mut members = Vec::new();
        for entry in written {
            let mut check = |this: &mut Self| {
                let mut member = this.class_member(class, &lineage, entry, known.as_ref())?;
                this.keep(functions.name(&mut member, entry.rust.as_deref(), entry.is_imported))?;
                Some(member)
            };
            let member = self.entry(entry.declared.span, |this| match entry.is_imported {
                true => this
                    .attempt(check)
                    .map_err(|it| this.leave_out(entry, &it))
                    .ok(),
                false => check(this),
            })?;
            members.extend(member);
        }
        Ok(members)
    }

    /// Checks one member of `class`. `lineage` has the paths of the class and of its supertypes.
    fn class_member(
        &mut self,
        class: &Name,
        lineage: &[String],
        entry: &manifest::Member,
        known: Option<&KnownMembers>,
    ) -> Option<Member> {
        let written = &entry.declared;
        let can_be_event = matches!(written.form, Form::Event(_) | Form::Name { .. });
        let usual_field = || {
            let mut fields = lineage
                .iter()
                .filter_map(|it| catalog::event_field(it, &written.name));
            fields.next().filter(|_| can_be_event).map(str::to_owned)
        };
        let field = entry.field.clone().or_else(usual_field);
        let resolved = match known.filter(|_| !matches!(written.form, Form::Generic)) {
            Some(known) => {
                self.agree_on_member(written, field.as_deref().filter(|_| can_be_event), known)
            }
            None => self.resolve_written(written, class),
        };
        let resolved = self.keep(resolved)?;
        self.catalog.expansion.add_name(class);
        self.lower_member(resolved, field)
    }

    /// Warns that `import` cannot print a member.
    fn leave_out(&mut self, entry: &manifest::Member, causes: &[Problem]) {
        let declared = &entry.declared;
        let warning = Problem::new(
            declared.span,
            format!("`{}` is left out", declared.csharp()),
        );
        self.problems
            .push(causes.iter().fold(warning.warning(), Problem::because));
    }
}
