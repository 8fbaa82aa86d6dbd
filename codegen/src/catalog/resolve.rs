//! Name resolution: finds the definition that a written name refers to, and gives the name its
//! full form.

use std::collections::BTreeSet;

use super::suggest::meant_keyword;
use super::{Catalog, Definition};
use crate::diagnostics::{Problem, Span};
use crate::syntax::{self, Name, Parsed, Type, ends_with_segments, last_segment};
use crate::{limits, primitive};

/// Where a name was written.
#[derive(Clone, Copy)]
pub(crate) enum Context<'a> {
    /// In the author's file.
    File,
    /// In a source's definition of this resolved type. Errors point at the type's span, because the
    /// definition itself is not in the author's file.
    Inside(&'a Name),
}

/// Definitions, each with its index in the catalog.
type Candidates<'a> = Vec<(usize, &'a Definition)>;

/// Keeps only the `preferred` candidates. If no candidate is preferred, keeps them all.
fn prefer(candidates: &mut Candidates<'_>, preferred: impl Fn(&Definition) -> bool) {
    if candidates.iter().any(|(_, found)| preferred(found)) {
        candidates.retain(|(_, found)| preferred(found));
    }
}

/// Keeps the candidates that a name without a namespace can mean inside the definition of `scope`,
/// by C#'s rules of access and scope.
fn narrow_to_scope(candidates: &mut Candidates<'_>, scope: &Definition) {
    let same_assembly = |found: &Definition| found.assembly == scope.assembly;
    // These two types are written as the keywords `object` and `string`.
    prefer(candidates, |found| {
        !matches!(&*found.path, primitive::OBJECT | primitive::STRING)
    });
    prefer(candidates, |found| found.is_public || same_assembly(found));
    // The core library refers to no other assembly.
    if scope.assembly.as_deref() == Some("mscorlib") {
        prefer(candidates, same_assembly);
    }
    let closeness = |found: &Definition| {
        let namespace = found.namespace();
        let encloses = scope.namespace().starts_with(namespace);
        // The global namespace encloses every type, but a library cannot see the game's global
        // types.
        let visible = !namespace.is_empty() || same_assembly(found);
        (encloses && visible).then_some((namespace.len(), same_assembly(found)))
    };
    let closest = candidates
        .iter()
        .map(|(_, found)| closeness(found))
        .max()
        .flatten();
    prefer(candidates, |found| closeness(found) == closest);
    prefer(candidates, |found| found.is_listed);
}

impl Catalog<'_> {
    /// Returns a copy of `ty` in which every name has its full form and its definition.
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
        // The parser limits the depth of the written type, but substituting type arguments for
        // type parameters can make the type deeper.
        if resolved.depth() > limits::NESTING {
            return Err(syntax::too_deep(resolved.span()));
        }
        Ok(resolved)
    }

    fn resolve_part(&self, ty: &Type, context: Context<'_>) -> Parsed<Type> {
        let part = |inner| self.resolve_part(inner, context);
        Ok(match ty {
            Type::Array(element, rank) => Type::Array(Box::new(part(element)?), *rank),
            Type::Pointer(pointee) => Type::Pointer(Box::new(part(pointee)?)),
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

    /// Returns the full form of a name in the author's file whose definition has already been
    /// looked up. This resolves the name's type arguments.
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
                found.assembly.clone().filter(|_| found.is_qualified),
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

    /// Returns the type argument that `name` stands for, if `name` is a type parameter of the
    /// definition in which it was written.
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

    /// Resolves `T?`, given the resolved `T`. For a value type this is `Nullable<T>`. On a
    /// reference type the `?` is only an annotation, and is dropped.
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
                let definition = self.find_exactly(primitive::NULLABLE, 1);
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

    /// Returns the definitions that `name` could mean. If some match more closely than others, only
    /// the closest matches are returned.
    pub(super) fn candidates(&self, name: &Name) -> Candidates<'_> {
        let matches = |found: &Definition| {
            let named = if name.rooted {
                found.path == name.path
            } else if found.is_built_in() {
                found.path == name.path || found.short_name() == name.path
            } else {
                ends_with_segments(&found.path, &name.path)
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
                found.is_listed || ends_with_segments(&name.path, found.short_name())
            });
            prefer(&mut found, |found| {
                found.assembly.is_some() && found.assembly == name.assembly_hint
            });
            if found.iter().any(|(_, found)| found.is_from_game()) {
                prefer(&mut found, |found| found.is_listed || !found.is_built_in());
            }
        }
        found
    }

    /// Finds the definition of a name in the author's file. Fails if the name is ambiguous.
    pub fn find(&self, name: &Name) -> Parsed<Option<usize>> {
        let mut candidates = self.candidates(name);
        prefer(&mut candidates, |found| {
            found.is_listed && found.path == name.path
        });
        let mut spellings: BTreeSet<_> = candidates
            .iter()
            .map(|(_, found)| spelling(found))
            .collect();
        // If the file writes `Painting.Color` anywhere, a bare `Color` may mean that type, even
        // though it has no definition. So the bare name must not silently mean Unity's `Color`.
        let is_short = |found: &Definition| !found.is_from_game() && found.path != name.path;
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

    /// Finds the definition of a name that the author uses as the type of a value.
    ///
    /// A name without a definition is taken for a class, and gives `None`. It is an error instead
    /// if the game's types are known, or if the name is a misspelt keyword.
    fn find_used(&self, name: &Name) -> Parsed<Option<usize>> {
        let found = self.find(name)?;
        if found.is_none() {
            if self.knows_game() {
                let source = self.game_title();
                let help = format!("if {source} leaves it out, list it under `[types]`");
                return Err(self.not_in_game(name).help(help));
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

    /// Returns whether the full name `path` needs `global::` before it, because it could otherwise
    /// be read as a misspelt keyword or as the short form of another type's name.
    pub fn is_mistakable(&self, path: &str) -> bool {
        let longer =
            |found: &Definition| found.path != path && ends_with_segments(&found.path, path);
        !path.contains('.') && meant_keyword(path).is_some()
            || self.namesakes(path).any(|(_, found)| longer(found))
    }

    /// Finds the definition of a name that a source uses in its definition of `owner`.
    fn find_inside(&self, name: &Name, owner: &Name) -> Parsed<usize> {
        let is_full = self
            .source_of(owner)
            .is_none_or(|(source, _)| source.writes_full_names());
        let Some(scope) = self.definition(owner).filter(|_| !is_full) else {
            let found = self.find_exactly(&name.path, name.arguments.len());
            return found.ok_or_else(|| self.not_in_game(name).at(owner.span));
        };
        let mut candidates = self.candidates(name);
        if candidates.len() > 1 {
            narrow_to_scope(&mut candidates, scope);
        }
        let spellings: BTreeSet<_> = candidates
            .iter()
            .map(|(_, found)| spelling(found))
            .collect();
        let problem = match candidates.first() {
            Some(found) if spellings.len() == 1 => return Ok(found.0),
            Some(_) => ambiguous(&name.path, owner.span, &spellings),
            None => self.not_in_game(name).at(owner.span),
        };
        Err(problem
            .note(format!(
                "{} uses that name in `{}`",
                self.cite(owner),
                owner.path
            ))
            .help("list the type that is meant under `[types]`, by its full name"))
    }
}

fn rooted_spelling(path: &str, global: bool) -> String {
    if global {
        format!("global::{path}")
    } else {
        path.to_owned()
    }
}

/// Returns a spelling that can only mean this definition.
fn spelling(found: &Definition) -> String {
    let global = found.namespace_len == 0 && (found.is_from_game() || !found.path.contains('.'));
    let path = rooted_spelling(&found.path, global);
    match found.assembly.as_ref().filter(|_| found.is_qualified) {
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
