//! Every type that has a definition: built in, in the dump, or listed in the file.

mod builtin;
mod resolve;

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use crate::diagnostics::Problem;
use crate::dump::{Body, Dump};
use crate::expansion::Expansion;
use crate::limits;
use crate::syntax::{Name, Parsed, Shape, last_segment};

pub(crate) use resolve::Context;

/// A type before its type parameters are filled in.
pub(crate) struct Definition {
    /// The full name, with dots for nesting.
    pub path: String,
    /// Where in `path` the namespace and its dot end. Unknown, and 0, for the author's types.
    pub namespace_len: usize,
    pub type_parameters: Vec<String>,
    pub assembly: Option<String>,
    /// Whether the assembly is part of the name, because the full name alone is ambiguous.
    pub qualified: bool,
    pub is_public: bool,
    /// Whether `[types]` has an entry for it.
    pub listed: bool,
    pub is_value_type: bool,
    pub origin: Origin,
}

pub(crate) enum Origin {
    BuiltIn(Shape),
    Dump(Body),
    File,
}

impl Origin {
    pub fn is_delegate(&self) -> bool {
        match self {
            Self::BuiltIn(shape) => matches!(shape, Shape::Delegate(_)),
            Self::Dump(body) => body.is_delegate(),
            Self::File => false,
        }
    }
}

impl Definition {
    pub fn new(
        path: String,
        namespace_len: usize,
        type_parameters: Vec<String>,
        origin: Origin,
    ) -> Self {
        let is_value_type = match &origin {
            Origin::BuiltIn(shape) => !matches!(shape, Shape::Class | Shape::Delegate(_)),
            Origin::Dump(body) => body.is_value_type(),
            Origin::File => false,
        };
        let (assembly, qualified, is_public, listed) = (None, false, true, false);
        Self {
            path,
            namespace_len,
            type_parameters,
            assembly,
            qualified,
            is_public,
            listed,
            is_value_type,
            origin,
        }
    }

    /// The name without its namespace, as a dump writes it.
    pub fn short_name(&self) -> &str {
        &self.path[self.namespace_len..]
    }

    pub fn in_dump(&self) -> bool {
        matches!(self.origin, Origin::Dump(_))
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.origin, Origin::BuiltIn(_))
    }
}

pub(crate) struct Catalog<'a> {
    dump: Option<Dump<'a>>,
    definitions: Vec<Definition>,
    by_last_segment: HashMap<String, Vec<usize>>,
    /// The names that the file spells in full, by their last segment.
    mentions: HashMap<String, BTreeSet<(String, usize)>>,
    /// How many more times all names may be searched for a suggestion. No more would be shown.
    searches_left: Cell<usize>,
    /// Resolving a name adds to it, and so does the checker.
    pub expansion: Expansion,
}

impl<'a> Catalog<'a> {
    /// The types of the dump, and the built-in types that it lacks.
    pub fn new(dump: Option<(Dump<'a>, Vec<Definition>)>, expansion: Expansion) -> Self {
        let (dump, dumped) = dump.unzip();
        let mut catalog = Self {
            dump,
            definitions: Vec::new(),
            by_last_segment: HashMap::new(),
            mentions: HashMap::new(),
            searches_left: Cell::new(limits::PROBLEMS_SHOWN),
            expansion,
        };
        for definition in dumped.into_iter().flatten() {
            catalog.add(definition);
        }
        for definition in builtin::definitions() {
            if catalog
                .exactly(&definition.path, definition.type_parameters.len())
                .next()
                .is_none()
            {
                catalog.add(definition);
            }
        }
        catalog
    }

    pub fn has_dump(&self) -> bool {
        self.dump.is_some()
    }

    fn add(&mut self, definition: Definition) -> usize {
        let id = self.definitions.len();
        self.by_last_segment
            .entry(last_segment(&definition.path).to_owned())
            .or_default()
            .push(id);
        self.definitions.push(definition);
        id
    }

    /// The definitions whose last segment is that of `path`.
    fn namesakes(
        &self,
        path: &str,
    ) -> impl Iterator<Item = (usize, &Definition)> + Clone + use<'_> {
        let ids = self
            .by_last_segment
            .get(last_segment(path))
            .map_or(&[][..], Vec::as_slice);
        let definitions = &self.definitions;
        ids.iter().map(move |&id| (id, &definitions[id]))
    }

    fn exactly(&self, path: &str, arity: usize) -> impl Iterator<Item = (usize, &Definition)> {
        self.namesakes(path)
            .filter(move |(_, found)| found.path == path && found.type_parameters.len() == arity)
    }

    pub fn definition(&self, name: &Name) -> Option<&Definition> {
        name.definition.map(|id| &self.definitions[id])
    }

    /// Notes that the file has a type of this name, which a built-in short name must not hide.
    pub fn mention(&mut self, name: &Name) {
        let last = last_segment(&name.path);
        if name.rooted || last != name.path {
            let mentions = self.mentions.entry(last.to_owned()).or_default();
            mentions.insert((name.path.clone(), name.arguments.len()));
        }
    }

    /// Records a key of `[types]`, and returns its definition. `shape` is the author's.
    ///
    /// A key with a shape is a full name, unless the dump knows it as a short one: the game's own
    /// `Color` does not redeclare Unity's.
    pub fn list(&mut self, name: &Name, shape: Option<&Shape>) -> Parsed<usize> {
        let own = Name {
            rooted: true,
            ..name.clone()
        };
        let dumped = self
            .candidates(name)
            .iter()
            .any(|(_, found)| found.in_dump());
        let found = self.find(if dumped || shape.is_none() {
            name
        } else {
            &own
        })?;
        let id = found.unwrap_or_else(|| {
            let parameters = vec!["T".to_owned(); name.arguments.len()];
            self.add(Definition::new(
                name.path.clone(),
                0,
                parameters,
                Origin::File,
            ))
        });
        let definition = &mut self.definitions[id];
        definition.listed = true;
        if let Some(shape) = shape {
            definition.is_value_type = !matches!(shape, Shape::Class);
        }
        if name.assembly.is_some() && !definition.in_dump() {
            (definition.assembly, definition.qualified) = (name.assembly.clone(), true);
        }
        Ok(id)
    }

    /// What the dump or the built-in list says `name` is. The types in it are not resolved.
    pub fn shape(&self, name: &Name) -> Option<Result<Shape, Problem>> {
        match &self.definition(name)?.origin {
            Origin::BuiltIn(shape) => Some(Ok(shape.clone())),
            Origin::Dump(body) => {
                Some(self.dump.as_ref()?.shape(body).map_err(|e| e.at(name.span)))
            }
            Origin::File => None,
        }
    }

    /// Who defines `name`, for a message.
    pub fn source(&self, name: &Name) -> String {
        match (self.definition(name).map(|found| &found.origin), &self.dump) {
            (Some(Origin::Dump(body)), Some(dump)) => format!("the dump ({})", dump.place(body)),
            _ => "the built-in definition".to_owned(),
        }
    }
}
