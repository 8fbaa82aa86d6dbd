//! Completes a member from the dump, or checks it against the dump.

use super::ancestry::Ancestry;
use super::checker::Checker;
use crate::catalog::Context;
use crate::diagnostics::Problem;
use crate::limits;
use crate::syntax::{Form, Member, Mode, Name, Parsed, Type};
use crate::type_source::KnownMember;

/// The members that the dump gives a class and its supertypes, nearest first.
pub(super) struct KnownMembers {
    classes: Vec<(Name, Vec<KnownMember>)>,
    /// Why an inherited member may be missing.
    gap: Option<Problem>,
}

/// One of the dump's members, with the class that declares it.
#[derive(Clone, Copy)]
struct Candidate<'k> {
    owner: &'k Name,
    known: &'k KnownMember,
}

impl KnownMembers {
    /// Returns the members called `name`. A constructor is not inherited.
    fn named(&self, wanted: &Member) -> Vec<Candidate<'_>> {
        let depth = if wanted.is_constructor() {
            1
        } else {
            self.classes.len()
        };
        let all = self.classes[..depth].iter().flat_map(|(owner, members)| {
            members.iter().map(move |known| Candidate { owner, known })
        });
        all.filter(|it| it.known.name == wanted.name).collect()
    }
}

impl Checker<'_> {
    /// Reads the members of `class`, or returns `None` if no dump has the class.
    pub(super) fn known_members(
        &self,
        class: &Name,
        ancestry: Ancestry,
    ) -> Option<Parsed<KnownMembers>> {
        let own = self.catalog.members(class)?;
        Some(own.map(|own| {
            let mut known = KnownMembers {
                classes: vec![(class.clone(), own)],
                gap: ancestry.gap,
            };
            let object = self.catalog.object(class.span);
            for name in ancestry
                .supertypes
                .into_iter()
                .map(|it| it.name)
                .chain(object)
            {
                match self.catalog.members(&name) {
                    Some(Ok(members)) => known.classes.push((name, members)),
                    Some(Err(problem)) => known.gap = Some(problem),
                    None => {}
                }
            }
            known
        }))
    }

    /// Returns `written` complete and resolved. `field` names the field behind an event.
    pub(super) fn agree_on_member(
        &self,
        written: &Member,
        field: Option<&str>,
        known: &KnownMembers,
    ) -> Parsed<Member> {
        let mut candidates = known.named(written);
        let mut written = written.clone();
        if let Some(field) = field {
            let wanted = Member {
                name: field.to_owned(),
                ..written.clone()
            };
            let mut fields = known.named(&wanted);
            fields.retain(|it| matches!(it.form(), Some(Form::Field { .. })));
            if fields.is_empty() {
                return Err(self.no_member(&wanted, known));
            }
            candidates = fields;
            if let Form::Name { is_event } = &mut written.form {
                *is_event = true;
            }
        }
        if candidates.is_empty() {
            return Err(self.no_member(&written, known));
        }
        let member = match written.form {
            Form::Name { is_event } => self.complete(&written, is_event, &candidates),
            _ => self.confirm(&written, &known.classes[0].0, &candidates),
        }?;
        Ok(Member {
            name: written.name,
            span: written.span,
            ..member
        })
    }

    /// Finds the member that a name alone stands for, in the nearest class that has one.
    fn complete(&self, written: &Member, is_event: bool, all: &[Candidate<'_>]) -> Parsed<Member> {
        let mut found = nearest_class(all.to_vec());
        let mut prefer = |is_wanted: &dyn Fn(&Candidate<'_>) -> bool| {
            if found.iter().any(is_wanted) {
                found.retain(is_wanted);
            }
        };
        prefer(&|it| !matches!(it.form(), Some(Form::Generic)));
        // An event's field has the event's name.
        prefer(&|it| matches!(it.form(), Some(Form::Event(_))));
        let [candidate] = found[..] else {
            if found
                .iter()
                .all(|it| matches!(it.form(), Some(Form::Generic)))
            {
                return Err(self.showing(generic_method(written), &found));
            }
            let problem = Problem::new(written.span, format!("`{}` is overloaded", written.name));
            return Err(self
                .showing(problem, &found)
                .help("write the one that is meant in full"));
        };
        let mut member = self.resolved(candidate, written)?;
        match &member.form {
            Form::Generic => return Err(self.showing(generic_method(written), &found)),
            _ if written.is_static && !member.is_static => {
                return Err(self.differs_from(written, all));
            }
            Form::Field { ty, .. } if is_event => member.form = Form::Event(ty.clone()),
            Form::Property { .. } | Form::Method(_) if is_event => {
                return Err(self.differs_from(written, all));
            }
            _ => {}
        }
        Ok(member)
    }

    /// Finds the member that the author has written in full.
    fn confirm(&self, written: &Member, class: &Name, all: &[Candidate<'_>]) -> Parsed<Member> {
        let alike = |it: &Candidate<'_>| it.member().is_some_and(|it| has_form(it, written));
        let candidates: Vec<_> = all.iter().copied().filter(alike).collect();

        // A pasted line has the dump's short names, which mean what they mean in the dump.
        let is_pasted = |it: &Candidate<'_>| it.member().is_some_and(|it| has_text(it, written));
        let pasted = nearest_class(candidates.iter().copied().filter(is_pasted).collect());
        let pasted = match pasted[..] {
            [only] => Some(only),
            [event, _] if matches!(event.form(), Some(Form::Event(_))) => Some(event),
            _ => None,
        };
        let from_dump = pasted.map(|it| self.resolved(it, written));
        if let Some(Ok(member)) = &from_dump {
            return Ok(merged(written, member.clone()));
        }

        let resolved = self.resolve_written(written, class);
        let resolved = resolved.map_err(|it| from_dump.and_then(Result::err).unwrap_or(it))?;
        let is_meant = |it: &&Candidate<'_>| {
            it.member()
                .is_some_and(|known| self.can_mean_member(known, &resolved, it.owner))
        };
        if let Some(known) = candidates.iter().find(is_meant).and_then(|it| it.member()) {
            let mut member = resolved;
            if let Form::Field { is_read_only, .. } = &mut member.form {
                *is_read_only |= matches!(
                    known.form,
                    Form::Field {
                        is_read_only: true,
                        ..
                    }
                );
            }
            return Ok(member);
        }
        if all
            .iter()
            .any(|&it| self.is_same_unity_event(it, &resolved))
        {
            return Ok(resolved);
        }
        Err(self.differs_from(written, all))
    }

    fn can_mean_member(&self, known: &Member, written: &Member, owner: &Name) -> bool {
        pairs(known, written).is_some_and(|pairs| {
            pairs
                .into_iter()
                .all(|(known, written)| self.can_mean(known, written, owner))
        })
    }

    /// Whether both hold a `UnityEvent` of the same arguments. The game's may be a subclass.
    fn is_same_unity_event(&self, candidate: Candidate<'_>, written: &Member) -> bool {
        let listener = |member: &Member| self.unity_listener(member).map(|it| it.canonical());
        self.resolved(candidate, written).is_ok_and(|known| {
            known.is_static == written.is_static
                && listener(written).is_some_and(|it| Some(it) == listener(&known))
        })
    }

    /// Resolves the types of one of the dump's members. An error points at `written`.
    fn resolved(&self, candidate: Candidate<'_>, written: &Member) -> Parsed<Member> {
        let member = candidate.known.member.as_ref().map_err(|cause| {
            let problem = Problem::new(written.span, format!("cannot use `{}`", written.name));
            self.showing(problem.because(cause), &[candidate])
        })?;
        let owner = Name {
            span: written.span,
            ..candidate.owner.clone()
        };
        member.map_types(|ty| self.catalog.resolve(ty, Context::Inside(&owner)))
    }

    fn no_member(&self, written: &Member, known: &KnownMembers) -> Problem {
        let class = &known.classes[0].0;
        let message = format!("`{}` has no member `{}`", class.csharp(), written.name);
        let source = self.catalog.cite(class);
        let mut problem = Problem::new(written.span, message).note(format!(
            "according to {source}; the game may have stripped it"
        ));
        if let Some(gap) = &known.gap {
            problem = problem
                .note("not all of its base classes could be searched")
                .because(gap);
        }
        // Searching for a similar name is slow, so it is skipped for an error that is not printed.
        let is_shown = self.problems.len() < limits::PROBLEMS_SHOWN;
        let members = known.classes.iter().flat_map(|(_, members)| members);
        let names = members.filter(|_| is_shown).map(|it| it.name.as_str());
        problem.suggest(&written.name, names)
    }

    fn differs_from(&self, written: &Member, candidates: &[Candidate<'_>]) -> Problem {
        let message = format!("`{}` differs from the game's", written.name);
        self.showing(Problem::new(written.span, message), candidates)
            .help("correct the member, or give only its name")
    }

    /// Adds a note for each of the dump's members.
    fn showing(&self, problem: Problem, candidates: &[Candidate<'_>]) -> Problem {
        candidates.iter().fold(problem, |problem, it| {
            problem.note(format!(
                "{} has `{}`",
                self.catalog.cite(it.owner),
                it.known.text
            ))
        })
    }
}

impl<'k> Candidate<'k> {
    fn member(self) -> Option<&'k Member> {
        self.known.member.as_ref().ok()
    }

    fn form(self) -> Option<&'k Form> {
        self.member().map(|it| &it.form)
    }
}

pub(super) fn generic_method(member: &Member) -> Problem {
    let message = format!(
        "`{}` is a generic method, which cannot be called",
        member.name
    );
    Problem::new(member.span, message)
        .help("look for an overload that takes a `System.Type`, and pass it `type_of::<T>()`")
}

/// Keeps the candidates of the first class among them.
fn nearest_class(mut candidates: Vec<Candidate<'_>>) -> Vec<Candidate<'_>> {
    let first = candidates.first().map(|it| std::ptr::from_ref(it.owner));
    candidates.retain(|it| Some(std::ptr::from_ref(it.owner)) == first);
    candidates
}

/// Whether `known` is of the kind of `written`, and has all that `written` uses.
fn has_form(known: &Member, written: &Member) -> bool {
    known.is_static == written.is_static
        && match (&known.form, &written.form) {
            (Form::Field { .. }, Form::Field { .. } | Form::Event(_)) => true,
            (Form::Method(_), Form::Method(_)) | (Form::Event(_), Form::Event(_)) => true,
            (
                Form::Property {
                    has_getter,
                    has_setter,
                    ..
                },
                Form::Property {
                    has_getter: gets,
                    has_setter: sets,
                    ..
                },
            ) => has_getter >= gets && has_setter >= sets,
            _ => false,
        }
}

/// Pairs the types of two members, if they have equally many and pass each alike.
fn pairs<'m>(a: &'m Member, b: &'m Member) -> Option<Vec<(&'m Type, &'m Type)>> {
    let (a, b) = (a.types(), b.types());
    let by_value =
        |types: &[(Mode, &Type)]| Vec::from_iter(types.iter().map(|it| it.0 == Mode::Value));
    (by_value(&a) == by_value(&b)).then(|| a.iter().zip(&b).map(|(a, b)| (a.1, b.1)).collect())
}

/// Whether `written` spells its types as the dump does. A dump's line for an indexer has no indices.
fn has_text(known: &Member, written: &Member) -> bool {
    let text = |ty: &Type| {
        let mut rooted = Vec::new();
        ty.walk(&mut |part| rooted.push(part.core().rooted));
        (ty.csharp(), rooted)
    };
    let pairs = match (&known.form, &written.form) {
        (Form::Property { ty: a, .. }, Form::Property { ty: b, indices, .. })
            if indices.is_empty() =>
        {
            Some(vec![(a, b)])
        }
        _ => pairs(known, written),
    };
    pairs.is_some_and(|pairs| pairs.into_iter().all(|(a, b)| text(a) == text(b)))
}

/// Returns the dump's member, with no more than `written` asks for.
fn merged(written: &Member, mut known: Member) -> Member {
    match (&mut known.form, &written.form) {
        (Form::Field { ty, .. }, Form::Event(_)) => known.form = Form::Event(ty.clone()),
        (
            Form::Field { is_read_only, .. },
            Form::Field {
                is_read_only: also, ..
            },
        ) => {
            *is_read_only |= also;
        }
        (
            Form::Property {
                has_getter,
                has_setter,
                ..
            },
            Form::Property {
                has_getter: gets,
                has_setter: sets,
                ..
            },
        ) => (*has_getter, *has_setter) = (*gets, *sets),
        _ => {}
    }
    known
}
