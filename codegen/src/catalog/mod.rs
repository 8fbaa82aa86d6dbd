//! The index of every type that has a definition: the built-in types, the game's types, and the
//! types that the author lists under `[types]`.
//!
//! The first two groups come from a [`TypeSource`] each. The catalog does not know what kind of
//! file, if any, lies behind a source.

mod builtin;
mod candidates;
mod listing;
mod resolve;
mod scope;
mod suggest;

use std::cell::Cell;
use std::collections::{BTreeSet, HashMap};

use crate::diagnostics::{Problem, Span};
use crate::expansion::Expansion;
use crate::limits;
use crate::syntax::{Name, Parsed, Shape, Type, last_segment};
use crate::type_source::{Category, Entry, EntryKey, KnownMember, TypeSource};

use builtin::BuiltIn;
pub(crate) use builtin::{built_in_samples, event_field};
pub(crate) use resolve::Context;

/// A type as it is defined, before any type arguments are applied.
pub(crate) struct Definition {
    /// The full name without type parameters. Dots separate namespaces and outer types alike.
    path: String,
    /// The length of the namespace in `path`, with its trailing dot. It is 0 for a type that only
    /// the author lists, because a dotted name does not show where its namespace ends.
    namespace_len: usize,
    type_parameters: Vec<String>,
    assembly: Option<String>,
    /// Whether the assembly is part of the type's name, because the author gave it or because
    /// several assemblies define the same full name.
    is_qualified: bool,
    is_public: bool,
    /// Whether `[types]` has an entry for this type.
    is_listed: bool,
    pub is_value_type: bool,
    pub is_delegate: bool,
    origin: Origin,
}

/// Where a definition comes from.
#[derive(Clone, Copy)]
enum Origin {
    BuiltIn(EntryKey),
    Game(EntryKey),
    /// No source has the type, and `[types]` lists it.
    Author,
}

impl Definition {
    fn from_entry(entry: Entry, origin: fn(EntryKey) -> Origin) -> Self {
        Self {
            path: entry.path,
            namespace_len: entry.namespace_len,
            type_parameters: entry.type_parameters,
            assembly: entry.assembly,
            is_qualified: false,
            is_public: entry.is_public,
            is_listed: false,
            is_value_type: entry.category == Category::ValueType,
            is_delegate: entry.category == Category::Delegate,
            origin: origin(entry.key),
        }
    }

    fn from_author(name: &Name) -> Self {
        Self {
            path: name.path.clone(),
            namespace_len: 0,
            type_parameters: vec!["T".to_owned(); name.arguments.len()],
            assembly: None,
            is_qualified: false,
            is_public: true,
            is_listed: true,
            is_value_type: false,
            is_delegate: false,
            origin: Origin::Author,
        }
    }

    /// Returns the name with its outer types but without its namespace.
    fn short_name(&self) -> &str {
        &self.path[self.namespace_len..]
    }

    /// Returns the namespace with its trailing dot.
    fn namespace(&self) -> &str {
        &self.path[..self.namespace_len]
    }

    /// Returns whether the source of the game's types defines this type.
    pub fn is_from_game(&self) -> bool {
        matches!(self.origin, Origin::Game(_))
    }

    /// Returns whether the author's entry in `[types]` is the only definition of this type.
    pub fn is_from_author(&self) -> bool {
        matches!(self.origin, Origin::Author)
    }

    fn is_built_in(&self) -> bool {
        matches!(self.origin, Origin::BuiltIn(_))
    }
}

pub(crate) struct Catalog<'a> {
    built_in: BuiltIn,
    game: Option<&'a dyn TypeSource>,
    definitions: Vec<Definition>,
    /// Indices into `definitions`, by the last segment of the path.
    by_last_segment: HashMap<String, Vec<usize>>,
    /// The path and the number of type arguments of each qualified name in the author's file, by
    /// the last segment of the path.
    mentions: HashMap<String, BTreeSet<(String, usize)>>,
    /// How many more times the whole catalog may be searched for a similar name. A search is slow,
    /// and only a limited number of errors is printed.
    searches_left: Cell<usize>,
    /// The count of the bytes that the file expands to. Both name resolution and the checker add to
    /// it.
    pub expansion: Expansion,
}

impl<'a> Catalog<'a> {
    /// Indexes the types of `game`, and then the built-in types that the game does not define.
    pub fn new(game: Option<&'a dyn TypeSource>, expansion: Expansion) -> Self {
        let mut catalog = Self {
            built_in: BuiltIn::new(),
            game,
            definitions: Vec::new(),
            by_last_segment: HashMap::new(),
            mentions: HashMap::new(),
            searches_left: Cell::new(limits::PROBLEMS_SHOWN),
            expansion,
        };
        for entry in game.map(TypeSource::entries).unwrap_or_default() {
            catalog.add(Definition::from_entry(entry, Origin::Game));
        }
        catalog.qualify_duplicates();
        for entry in catalog.built_in.entries() {
            let arity = entry.type_parameters.len();
            if catalog.find_exactly(&entry.path, arity).is_none() {
                catalog.add(Definition::from_entry(entry, Origin::BuiltIn));
            }
        }
        catalog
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

    /// Makes the assembly part of the name of each type that several assemblies define.
    fn qualify_duplicates(&mut self) {
        let mut first = HashMap::with_capacity(self.definitions.len());
        let mut duplicates = Vec::new();
        for (id, definition) in self.definitions.iter().enumerate() {
            let other = *first
                .entry((&definition.path, definition.type_parameters.len()))
                .or_insert(id);
            if self.definitions[other].assembly != definition.assembly {
                duplicates.extend([other, id]);
            }
        }
        for id in duplicates {
            self.definitions[id].is_qualified = true;
        }
    }

    /// Returns whether the catalog has a source of the game's types. If it has, a name that no
    /// source defines is a mistake.
    pub fn knows_game(&self) -> bool {
        self.game.is_some()
    }

    /// Returns the phrase that messages use for the source of the game's types.
    pub fn game_title(&self) -> &str {
        self.game.map_or("the game", TypeSource::title)
    }

    /// Returns the definitions whose path has the same last segment as `path`.
    fn with_last_segment(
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

    /// Finds the definition that has this full name and this number of type parameters.
    fn find_exactly(&self, path: &str, arity: usize) -> Option<usize> {
        self.with_last_segment(path)
            .find(|(_, found)| found.path == path && found.type_parameters.len() == arity)
            .map(|(id, _)| id)
    }

    /// Returns the definition of a resolved name.
    pub fn definition(&self, name: &Name) -> Option<&Definition> {
        name.definition.map(|id| &self.definitions[id])
    }

    /// Returns the source that defines a resolved name, and the type's key in that source.
    fn source_of(&self, name: &Name) -> Option<(&dyn TypeSource, EntryKey)> {
        match self.definition(name)?.origin {
            Origin::BuiltIn(key) => Some((&self.built_in, key)),
            Origin::Game(key) => Some((self.game?, key)),
            Origin::Author => None,
        }
    }

    /// Returns `id`, or an error at `span` if the game could not be asked for that type by name.
    fn usable(&self, id: usize, span: Span) -> Parsed<usize> {
        if let (Origin::Game(key), Some(game)) = (self.definitions[id].origin, self.game) {
            game.check_name(key).map_err(|problem| problem.at(span))?;
        }
        Ok(id)
    }

    /// Returns whether the source of the game's types had to guess the path of this definition.
    fn is_guess(&self, definition: &Definition) -> bool {
        matches!((definition.origin, self.game), (Origin::Game(key), Some(game)) if game.is_guess(key))
    }

    /// Returns a warning if the source of a resolved name is not sure of that name.
    pub fn doubt(&self, name: &Name) -> Option<Problem> {
        let (source, key) = self.source_of(name)?;
        Some(source.doubt(key)?.at(name.span))
    }

    /// Reads the shape of a resolved name from its source, or returns `None` if no source defines
    /// the type. The names in the shape are unresolved.
    pub fn shape(&self, name: &Name) -> Option<Parsed<Shape>> {
        let (source, key) = self.source_of(name)?;
        Some(source.shape(key).map_err(|problem| problem.at(name.span)))
    }

    /// Reads the direct bases of a resolved name from its source. Their names are unresolved.
    pub fn bases(&self, name: &Name) -> Parsed<Vec<Type>> {
        let bases = self.source_of(name).map(|(source, key)| source.bases(key));
        bases
            .unwrap_or(Ok(Vec::new()))
            .map_err(|problem| problem.at(name.span))
    }

    /// Returns whether a resolved name is known to be an interface.
    pub fn is_interface(&self, name: &Name) -> bool {
        self.source_of(name)
            .is_some_and(|(source, key)| source.is_interface(key))
    }

    /// Reads the members that a resolved name declares itself, or returns `None` if no source has
    /// them. The names in them are unresolved.
    pub fn members(&self, name: &Name) -> Option<Parsed<Vec<KnownMember>>> {
        let (source, key) = self.source_of(name)?;
        Some(
            source
                .members(key)?
                .map_err(|problem| problem.at(name.span)),
        )
    }

    /// Returns whether the names of a resolved name's type parameters are known. A type that only the
    /// author lists is taken to call a single one `T`.
    pub fn names_parameters(&self, name: &Name) -> bool {
        self.source_of(name).is_some() || name.arguments.len() == 1
    }

    /// Returns whether a resolved name would need no declaration in a file without a dump.
    pub fn is_built_in(&self, name: &Name) -> bool {
        let is_same =
            |it: &Entry| it.path == name.path && it.type_parameters.len() == name.arguments.len();
        self.built_in.entries().iter().any(is_same)
    }

    /// Returns the phrase that messages use for the place where a resolved name is defined.
    pub fn cite(&self, name: &Name) -> String {
        match self.source_of(name) {
            Some((source, key)) => source.cite(key),
            None => "`[types]`".to_owned(),
        }
    }
}
