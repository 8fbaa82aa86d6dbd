//! From the name that someone wrote to the one type that it means.

use std::collections::BTreeSet;

use super::{Catalog, Definition, Origin};
use crate::diagnostics::{Problem, Span, nearest};
use crate::syntax::{self, Name, Parsed, Type, ends_with_segments, last_segment};
use crate::{limits, primitive};

/// Where a name was written.
#[derive(Clone, Copy)]
pub(crate) enum Context<'a> {
    /// In the author's file.
    File,
    /// In the definition of this resolved type, whose place in the file stands for it.
    Inside(&'a Name),
}

type Candidates<'a> = Vec<(usize, &'a Definition)>;

/// Keeps the candidates that are `preferred`, unless none is.
fn prefer(candidates: &mut Candidates<'_>, preferred: impl Fn(&Definition) -> bool) {
    if candidates.iter().any(|(_, found)| preferred(found)) {
        candidates.retain(|(_, found)| preferred(found));
    }
}

impl Catalog<'_> {
    /// Gives every name in `ty` its full form and its definition.
    pub fn resolve(&self, ty: &Type, context: Context<'_>) -> Parsed<Type> {
        let resolved = self.resolve_part(ty, context)?;
        let mut parts = 0;
        resolved.walk(&mut |_| parts += 1);
        if parts > limits::TYPE_PARTS {
            let message = format!(
                "this type has more parts than the limit of {}",
                limits::TYPE_PARTS
            );
            return Err(Problem::new(resolved.span(), message));
        }
        // The parser has bounded what was written, but not what type arguments add to it.
        if resolved.depth() > limits::NESTING {
            return Err(syntax::too_deep(resolved.span()));
        }
        Ok(resolved)
    }

    fn resolve_part(&self, ty: &Type, context: Context<'_>) -> Parsed<Type> {
        let part = |inner| self.resolve_part(inner, context);
        Ok(match ty {
            Type::Array(element, rank) => Type::Array(Box::new(part(element)?), *rank),
            Type::Pointer(target) => Type::Pointer(Box::new(part(target)?)),
            Type::Optional(value) => self.optional(part(value)?)?,
            Type::Named(name) => {
                self.expansion.check(name.span)?;
                if let Some(argument) = self.type_argument(name, context) {
                    self.expansion.add_type(argument);
                    return Ok(argument.clone());
                }
                let (definition, span) = match context {
                    Context::File => (self.find_used(name)?, name.span),
                    Context::Inside(owner) => (Some(self.find_inside(name, owner)?), owner.span),
                };
                let arguments = name.arguments.iter().map(part).collect::<Parsed<_>>()?;
                Type::Named(self.full_name(name, definition, arguments, span))
            }
        })
    }

    /// Resolves the type arguments of a name in the author's file, whose definition is known.
    pub fn complete(&self, name: &Name, definition: Option<usize>) -> Parsed<Name> {
        let arguments = name
            .arguments
            .iter()
            .map(|ty| self.resolve(ty, Context::File));
        Ok(self.full_name(
            name,
            definition,
            arguments.collect::<Parsed<_>>()?,
            name.span,
        ))
    }

    fn full_name(
        &self,
        name: &Name,
        definition: Option<usize>,
        arguments: Vec<Type>,
        span: Span,
    ) -> Name {
        let (path, assembly) = match definition.map(|id| &self.definitions[id]) {
            Some(found) => (
                found.path.clone(),
                found.assembly.clone().filter(|_| found.qualified),
            ),
            None => (name.path.clone(), name.assembly.clone()),
        };
        let full = Name {
            path,
            arguments,
            rooted: true,
            assembly,
            assembly_hint: None,
            definition,
            span,
        };
        self.expansion.add_name(&full);
        full
    }

    /// What `name` stands for, if it is one of the context's type parameters.
    pub fn type_argument<'n>(&self, name: &Name, context: Context<'n>) -> Option<&'n Type> {
        let Context::Inside(owner) = context else {
            return None;
        };
        let parameters = &self.definition(owner)?.type_parameters;
        let index = parameters
            .iter()
            .rposition(|parameter| *parameter == name.path)?;
        owner
            .arguments
            .get(index)
            .filter(|_| name.arguments.is_empty())
    }

    /// `T?` is a `Nullable` of a value type. On a reference type it is only an annotation.
    fn optional(&self, value: Type) -> Parsed<Type> {
        let Type::Named(name) = &value else {
            return Ok(value);
        };
        match self.definition(name) {
            Some(found) if found.is_value_type => {
                let span = name.span;
                let nullable = Name {
                    path: primitive::NULLABLE.to_owned(),
                    ..Name::default()
                };
                let definition = self
                    .exactly(primitive::NULLABLE, 1)
                    .next()
                    .map(|found| found.0);
                Ok(Type::Named(self.full_name(
                    &nullable,
                    definition,
                    vec![value],
                    span,
                )))
            }
            Some(_) => Ok(value),
            None => Err(Problem::new(
                name.span,
                format!("`?` needs to know what `{}` is", name.path),
            )
            .help("list it under `[types]`; if it is a class, leave out the `?`")),
        }
    }

    /// The definitions that `name` could mean, the closest kind of match only.
    pub(super) fn candidates(&self, name: &Name) -> Candidates<'_> {
        let matches = |found: &Definition| {
            let named = match found.origin {
                _ if name.rooted => found.path == name.path,
                Origin::BuiltIn(_) => found.path == name.path || found.short_name() == name.path,
                _ => ends_with_segments(&found.path, &name.path),
            };
            let elsewhere = name.assembly.is_some()
                && found.assembly.is_some()
                && found.assembly != name.assembly;
            named && !elsewhere && found.type_parameters.len() == name.arguments.len()
        };
        let mut found: Candidates<'_> = self
            .namesakes(&name.path)
            .filter(|(_, found)| matches(found))
            .collect();
        if found.len() > 1 {
            prefer(&mut found, |found| {
                found.path == name.path && found.namespace_len > 0
            });
            prefer(&mut found, |found| {
                found.listed || ends_with_segments(&name.path, found.short_name())
            });
            prefer(&mut found, |found| {
                found.assembly.is_some() && found.assembly == name.assembly_hint
            });
            if found.iter().any(|(_, found)| found.in_dump()) {
                prefer(&mut found, |found| found.listed || !found.is_built_in());
            }
        }
        found
    }

    /// The definition of a name in the author's file, if it has one.
    pub fn find(&self, name: &Name) -> Parsed<Option<usize>> {
        let mut candidates = self.candidates(name);
        prefer(&mut candidates, |found| {
            found.listed && found.path == name.path
        });
        let mut spellings: BTreeSet<_> = candidates
            .iter()
            .map(|(_, found)| spelling(found))
            .collect();
        // A short name must not capture a type that the file spells in full elsewhere.
        let is_short = |found: &Definition| !found.in_dump() && found.path != name.path;
        let captured =
            !candidates.is_empty() && candidates.iter().all(|(_, found)| is_short(found));
        if captured && let Some(mentions) = self.mentions.get(last_segment(&name.path)) {
            let rivals = mentions.iter().filter(|(path, arity)| {
                let is_short_form = path.contains('.')
                    && candidates
                        .iter()
                        .any(|(_, found)| ends_with_segments(&found.path, path));
                *arity == name.arguments.len()
                    && ends_with_segments(path, &name.path)
                    && !is_short_form
            });
            spellings.extend(rivals.map(|(path, _)| rooted_spelling(path, !path.contains('.'))));
        }
        if spellings.len() > 1 {
            return Err(ambiguous(&name.path, name.span, &spellings).help("write the name in full"));
        }
        Ok(candidates.first().map(|found| found.0))
    }

    /// The same for a name that is used. One without a definition is a class, unless that is
    /// surely a mistake.
    pub fn find_used(&self, name: &Name) -> Parsed<Option<usize>> {
        let found = self.find(name)?;
        if found.is_none() {
            if self.has_dump() {
                return Err(self
                    .not_in_dump(name)
                    .help("if the dump leaves it out, list it under `[types]`"));
            }
            if !name.rooted
                && name.arguments.is_empty()
                && let Some(keyword) = meant_keyword(&name.path)
            {
                return Err(
                    Problem::new(name.span, format!("`{}` is not a C# type", name.path))
                        .help(format!("did you mean `{keyword}`?"))
                        .note(format!(
                            "for a class of this very name, write `global::{}`",
                            name.path
                        )),
                );
            }
        }
        Ok(found)
    }

    /// Whether the full name `path`, written as it is, could be taken for something else.
    pub fn is_mistakable(&self, path: &str) -> bool {
        let longer =
            |found: &Definition| found.path != path && ends_with_segments(&found.path, path);
        !path.contains('.') && meant_keyword(path).is_some()
            || self.namesakes(path).any(|(_, found)| longer(found))
    }

    /// The definition of a name in the definition of `owner`. A dump writes no namespaces there,
    /// so this applies C#'s rules of access and scope.
    fn find_inside(&self, name: &Name, owner: &Name) -> Parsed<usize> {
        let Some(scope) = self.definition(owner).filter(|found| found.in_dump()) else {
            let found = self.exactly(&name.path, name.arguments.len()).next();
            return Ok(found.expect("built-in types name only built-in types").0);
        };
        let mut candidates = self.candidates(name);
        if candidates.len() > 1 {
            let same_assembly = |found: &Definition| found.assembly == scope.assembly;
            prefer(&mut candidates, |found| {
                !matches!(&*found.path, primitive::OBJECT | primitive::STRING)
            });
            prefer(&mut candidates, |found| {
                found.is_public || same_assembly(found)
            });
            if scope.assembly.as_deref() == Some("mscorlib") {
                prefer(&mut candidates, same_assembly);
            }
            let closeness = |found: &Definition| {
                let namespace = &found.path[..found.namespace_len];
                let encloses = scope.path[..scope.namespace_len].starts_with(namespace);
                // The global namespace encloses every type, but libraries do not see the game's.
                let visible = !namespace.is_empty() || same_assembly(found);
                (encloses && visible).then_some((namespace.len(), same_assembly(found)))
            };
            let closest = candidates
                .iter()
                .map(|(_, found)| closeness(found))
                .max()
                .flatten();
            prefer(&mut candidates, |found| closeness(found) == closest);
            prefer(&mut candidates, |found| found.listed);
        }
        let spellings: BTreeSet<_> = candidates
            .iter()
            .map(|(_, found)| spelling(found))
            .collect();
        let problem = match candidates.first() {
            Some(found) if spellings.len() == 1 => return Ok(found.0),
            Some(_) => ambiguous(&name.path, owner.span, &spellings),
            None => self.not_in_dump(name).at(owner.span),
        };
        Err(problem
            .note(format!(
                "{} uses that name in `{}`",
                self.source(owner),
                owner.path
            ))
            .help("list the type that is meant under `[types]`, by its full name"))
    }

    pub fn not_in_dump(&self, name: &Name) -> Problem {
        let problem = Problem::new(name.span, format!("`{}` is not in the dump", name.csharp()));
        // A built-in type is spelt right, and was stripped from the game.
        if self.definition(name).is_some_and(Definition::is_built_in) {
            return problem;
        }
        self.suggest(problem, name, |found| {
            found.in_dump() || found.path != name.path
        })
    }

    /// Adds the `eligible` definition that `name` most likely meant.
    pub fn suggest(
        &self,
        problem: Problem,
        name: &Name,
        eligible: impl Fn(&Definition) -> bool,
    ) -> Problem {
        let arity = |found: &Definition| found.type_parameters.len().abs_diff(name.arguments.len());
        let namesakes = self
            .namesakes(&name.path)
            .map(|found| found.1)
            .filter(|found| eligible(found));
        let namesake = namesakes
            .min_by_key(|found| (!ends_with_segments(&found.path, &name.path), arity(found)));
        let near = || {
            self.searches_left
                .set(self.searches_left.get().checked_sub(1)?);
            let others = self
                .definitions
                .iter()
                .filter(|found| arity(found) == 0 && eligible(found));
            nearest(
                last_segment(&name.path),
                others.map(|found| (last_segment(&found.path), found)),
            )
        };
        let Some(found) = namesake.or_else(near) else {
            return problem;
        };
        let mut text = found.path.clone();
        if !found.type_parameters.is_empty() {
            text = format!("{text}<{}>", found.type_parameters.join(", "));
        }
        match (&name.assembly, &found.assembly) {
            (Some(_), Some(assembly)) => problem.help(format!(
                "did you mean `{text}`, of the assembly `{assembly}`?"
            )),
            _ => problem.help(format!("did you mean `{text}`?")),
        }
    }
}

/// The keyword behind a slip such as `Float`, `int32` or `i32`.
fn meant_keyword(path: &str) -> Option<&'static str> {
    let rust = primitive::PRIMITIVES
        .iter()
        .rev()
        .find(|primitive| primitive.rust == path);
    let miscased = primitive::keywords().find(|&(keyword, full)| {
        [keyword, full, &full["System.".len()..]]
            .iter()
            .any(|name| name.eq_ignore_ascii_case(path))
    });
    rust.map(|primitive| primitive.keyword)
        .or(miscased.map(|found| found.0))
}

fn rooted_spelling(path: &str, global: bool) -> String {
    if global {
        format!("global::{path}")
    } else {
        path.to_owned()
    }
}

/// A spelling that means only this definition.
fn spelling(found: &Definition) -> String {
    let global = found.namespace_len == 0 && (found.in_dump() || !found.path.contains('.'));
    let path = rooted_spelling(&found.path, global);
    match found.assembly.as_ref().filter(|_| found.qualified) {
        Some(assembly) => format!("{path}@{assembly}"),
        None => path,
    }
}

fn ambiguous(path: &str, span: Span, spellings: &BTreeSet<String>) -> Problem {
    let problem = Problem::new(span, format!("`{path}` is ambiguous"));
    spellings.iter().fold(problem, |problem, spelling| {
        problem.note(format!("it could be `{spelling}`"))
    })
}
