//! Name resolution: finds the definition that a written name refers to, and gives the name its
//! full form.

use super::candidates::{Candidates, ambiguous, prefer, rooted_spelling, spellings};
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

impl Catalog<'_> {
    /// Returns a copy of `ty` in which every name has its full form and its definition.
    pub fn resolve(&self, ty: &Type, context: Context<'_>) -> Parsed<Type> {
        self.resolve_among(ty, context, &[])
    }

    /// Does the same as [`Self::resolve`], but a name with several
    /// [namesakes](Self::namesakes_inside) can mean only those whose indices are `allowed`.
    pub fn resolve_among(
        &self,
        ty: &Type,
        context: Context<'_>,
        allowed: &[usize],
    ) -> Parsed<Type> {
        let resolved = self.resolve_part(ty, context, allowed)?;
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

    fn resolve_part(&self, ty: &Type, context: Context<'_>, allowed: &[usize]) -> Parsed<Type> {
        let part = |inner| self.resolve_part(inner, context, allowed);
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
                let (definition, chosen_by_listing, span) = match context {
                    Context::File => (self.find_used(name)?, false, name.span),
                    Context::Inside(owner) => {
                        let found = self.find_inside(name, owner, allowed)?;
                        (Some(found.id), found.by_listing, owner.span)
                    }
                };
                let arguments = name.arguments.iter().map(part).collect::<Parsed<_>>()?;
                Type::Named(Name {
                    chosen_by_listing,
                    ..self.full_name(name, definition, arguments, span)
                })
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
            chosen_by_listing: false,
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
            .with_last_segment(&name.path)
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
        let mut spellings = spellings(&candidates);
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
        let found = candidates.first();
        found.map(|&(id, _)| self.usable(id, name.span)).transpose()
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

    /// Returns the resolved name of `object`, which every class derives from.
    pub fn object(&self, span: Span) -> Option<Name> {
        let object = Type::rooted(primitive::OBJECT, Vec::new(), span);
        Some(self.resolve(&object, Context::File).ok()?.core().clone())
    }

    /// Returns whether the full name `path` needs `global::` before it, because it could otherwise
    /// be read as a misspelt keyword or as the short form of another type's name.
    pub fn is_mistakable(&self, path: &str) -> bool {
        let longer =
            |found: &Definition| found.path != path && ends_with_segments(&found.path, path);
        !path.contains('.') && meant_keyword(path).is_some()
            || self.with_last_segment(path).any(|(_, found)| longer(found))
    }
}
