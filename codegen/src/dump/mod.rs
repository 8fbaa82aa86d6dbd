//! A [`TypeSource`] that reads the `dump.cs` of Il2CppDumper, or of the `il2cpp_dumper` crate.
//!
//! One pass over the text finds each type's header. The body of a type is parsed only when a
//! declaration needs it, because a dump can be hundreds of megabytes long.

mod attribute;
mod body;
mod class;
mod dialect;
mod header;
mod images;
mod members;
mod mentions;
mod nesting;
mod place;
mod restore;
mod rivals;
mod scan;
mod spelling;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use crate::diagnostics::Problem;
use crate::source::SourceFile;
use crate::syntax::{self, Parsed, Shape, Text, Type};
use crate::type_source::{Entry, EntryKey, KnownMember, TypeSource};

use dialect::Dialect;
use header::{Header, Kind};
use place::{Certainty, Place};
use scan::Scan;

/// An indexed dump. An [`EntryKey`] is an index into `places`.
pub(crate) struct Dump<'a> {
    /// The file's name in messages.
    origin: &'a str,
    headers: Vec<Header<'a>>,
    places: Vec<Place<'a>>,
    dialect: Dialect,
    /// Whether the dump has nested types and names their outer types nowhere, as the earliest
    /// versions of Il2CppDumper do.
    hides_nesting: bool,
    /// The names of the doubtful places that some member uses. They are found when first needed.
    used_alone: OnceCell<HashSet<&'a str>>,
    /// See [`Scan::buffer_lengths`].
    buffer_lengths: HashMap<&'a str, Option<usize>>,
}

impl<'a> Dump<'a> {
    /// Finds the types in `file`. Fails if there are none, or if another tool wrote the file.
    pub fn index(file: &'a SourceFile) -> Result<Self, Problem> {
        let Scan {
            headers,
            marks,
            buffer_lengths,
            ..
        } = Scan::of(&file.text);
        let dialect = dialect::recognise(file, &headers, &marks)?;
        let may_omit_outer_types = headers.iter().all(|it| it.outermost_name().is_none());
        let has_nested_types = || headers.iter().any(Header::is_surely_nested);
        let restored = (may_omit_outer_types && (marks.names_dlls || has_nested_types()))
            .then(|| restore::places(&file.text, &headers))
            .flatten();
        let hides_nesting = may_omit_outer_types && restored.is_none() && has_nested_types();
        let mut places = restored.unwrap_or_else(|| nesting::places(&headers));
        rivals::settle(&mut places, &headers);
        Ok(Self {
            origin: &file.origin,
            hides_nesting,
            places,
            headers,
            dialect,
            used_alone: OnceCell::new(),
            buffer_lengths,
        })
    }

    /// Returns a warning if the dump can be read but leaves out something that names depend on.
    pub fn warning(&self) -> Option<Problem> {
        self.hides_nesting.then(|| {
            let message = format!("`{}` does not show which types are nested", self.origin);
            Problem::unplaced(message)
                .warning()
                .note("so a nested type is taken for a top-level one, which the game will not have")
                .help("make the dump with a newer version of Il2CppDumper")
        })
    }

    fn header(&self, key: EntryKey) -> &Header<'a> {
        &self.headers[self.places[key.0].header]
    }

    fn check_has_no_rival(&self, key: EntryKey) -> Parsed<()> {
        let Some(rival) = self.places[key.0].rival else {
            return Ok(());
        };
        let line = self.headers[rival].line;
        Err(self.cannot_use(key).note(format!(
            "the type on line {line} could have that name too, because the dump does not show the \
             outer types of the two"
        )))
    }

    fn cannot_use(&self, key: EntryKey) -> Problem {
        let name = &self.places[key.0].name;
        Problem::unplaced(format!("cannot use `{name}` from {}", self.cite(key)))
    }
}

impl TypeSource for Dump<'_> {
    fn title(&self) -> &str {
        "the dump"
    }

    fn entries(&self) -> Vec<Entry> {
        let assembly_of = |place: &Place<'_>| self.headers[place.header].assembly;
        let mut entries = Vec::with_capacity(self.places.len());
        for places in self
            .places
            .chunk_by(|a, b| assembly_of(a) == assembly_of(b))
        {
            let name = assembly_of(&places[0]).map(Text::unplaced);
            let assembly = name.and_then(|name| syntax::assembly_name(name).ok());
            for place in places {
                let key = EntryKey(entries.len());
                entries.push(place.entry(key, &self.headers[place.header], assembly.clone()));
            }
        }
        entries
    }

    fn check_name(&self, key: EntryKey) -> Parsed<()> {
        let place = &self.places[key.0];
        let mut names = [place.namespace, &place.name].into_iter();
        match names.find(|name| !spelling::is_declarable(name)) {
            Some(name) => Err(self.cannot_use(key).note(format!(
                "the game is asked for a type by its name, and a declaration cannot hold `{name}`"
            ))),
            None => Ok(()),
        }
    }

    fn is_guess(&self, key: EntryKey) -> bool {
        self.places[key.0].certainty != Certainty::Sure
    }

    fn doubt(&self, key: EntryKey) -> Option<Problem> {
        let place = &self.places[key.0];
        let is_doubtful = |place: &&Place<'_>| place.certainty == Certainty::Doubtful;
        // A member that uses the name alone shows that the type is at the top level.
        let is_used_alone = || {
            let doubtful = self.places.iter().filter(is_doubtful);
            let names = doubtful.map(|place| self.headers[place.header].name);
            let find = || mentions::used_alone(names.collect(), &self.headers);
            self.used_alone.get_or_init(find).contains(&*place.name)
        };
        (is_doubtful(&place) && !is_used_alone()).then(|| {
            let message = format!("`{}` may be nested in another type", place.name);
            Problem::unplaced(message)
                .warning()
                .note(format!(
                    "{} does not say, and no member mentions it",
                    self.cite(key)
                ))
                .help("if it is nested, write its name with its outer types")
        })
    }

    fn shape(&self, key: EntryKey) -> Parsed<Shape> {
        let place = &self.places[key.0];
        if self.header(key).kind != Kind::Class {
            self.check_has_no_rival(key)?;
        }
        let length = self.buffer_lengths.get(&*place.name).copied().flatten();
        let shape = self.header(key).shape(place, self.dialect, length);
        shape.map_err(|cause| self.cannot_use(key).because(&cause))
    }

    fn bases(&self, key: EntryKey) -> Parsed<Vec<Type>> {
        self.check_has_no_rival(key)?;
        let bases = self.header(key).base_types();
        bases.map_err(|cause| self.cannot_use(key).because(&cause))
    }

    fn is_interface(&self, key: EntryKey) -> bool {
        self.header(key).is_interface
    }

    fn members(&self, key: EntryKey) -> Option<Parsed<Vec<KnownMember>>> {
        let members = self.header(key).class_members();
        let members = members.map_err(|cause| self.cannot_use(key).because(&cause));
        Some(self.check_has_no_rival(key).and(members))
    }

    fn cite(&self, key: EntryKey) -> String {
        let line = self.header(key).line;
        format!("{} ({}:{line})", self.title(), self.origin)
    }

    fn writes_full_names(&self) -> bool {
        false
    }
}
