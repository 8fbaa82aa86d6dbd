//! Typed access to parsed TOML. A value of the wrong type is reported, and reading continues.

use std::ops::Range;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::diagnostics::{Problem, Span};
use crate::syntax::{Parsed, Text};

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

/// A table whose unknown keys, if it has any, have been reported.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    entries: &'a DeTable<'a>,
    pub has_unknown_keys: bool,
}

impl<'a> Table<'a> {
    pub fn get(self, key: &str) -> Option<&'a Value<'a>> {
        self.entries
            .iter()
            .find(|entry| entry.0.get_ref() == key)
            .map(|entry| entry.1)
    }

    pub fn key_span(self, key: &str) -> Option<Span> {
        self.entries
            .keys()
            .find(|found| found.get_ref() == key)
            .map(|found| found.span().into())
    }
}

/// Reads values and collects the problems with them. A method that returns `None` has reported the
/// reason.
pub(super) struct Reader<'a> {
    pub text: &'a str,
    pub problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    /// Reports `problem` and returns `None`.
    pub fn fail<T>(&mut self, problem: Problem) -> Option<T> {
        self.problems.push(problem);
        None
    }

    /// Returns the value of `result`, or reports its error.
    pub fn keep<T>(&mut self, result: Parsed<T>) -> Option<T> {
        result.map_err(|problem| self.problems.push(problem)).ok()
    }

    /// Reports that `value` is not of the `expected` type.
    fn mismatch<T>(&mut self, value: &Value<'_>, expected: &str) -> Option<T> {
        let found = value.get_ref().type_str();
        let article = if found.starts_with(['a', 'i']) {
            "an"
        } else {
            "a"
        };
        let message = format!("expected {expected}, found {article} {found}");
        self.fail(Problem::new(value.span().into(), message))
    }

    /// Finds the decoded string `value` inside `span`, which includes the quotes. If escapes make
    /// the written form differ from `value`, the result covers the whole span.
    fn locate<'v>(&self, value: &'v str, span: Range<usize>) -> Text<'v> {
        let written = self.text.get(span.clone()).unwrap_or_default();
        let start = written
            .find(value)
            .filter(|_| !value.is_empty())
            .map(|at| span.start + at);
        Text {
            value,
            span: start
                .map_or(span, |start| start..start + value.len())
                .into(),
        }
    }

    pub fn string<'v>(&mut self, value: &'v Value<'_>) -> Option<Text<'v>> {
        match value.get_ref().as_str() {
            Some(string) => Some(self.locate(string, value.span())),
            None => self.mismatch(value, "a string"),
        }
    }

    /// Reads a string and parses it with `parse`.
    pub fn parse<T>(&mut self, value: &Value<'_>, parse: fn(Text<'_>) -> Parsed<T>) -> Option<T> {
        let text = self.string(value)?;
        self.keep(parse(text))
    }

    pub fn integer(&mut self, value: &Value<'_>) -> Option<i128> {
        let Some(integer) = value.get_ref().as_integer() else {
            return self.mismatch(value, "an integer");
        };
        let parsed = i128::from_str_radix(integer.as_str(), integer.radix());
        self.keep(parsed.map_err(|_| Problem::new(value.span().into(), "this number is too large")))
    }

    pub fn size(&mut self, value: &Value<'_>) -> Option<usize> {
        let size = u32::try_from(self.integer(value)?)
            .ok()
            .filter(|&size| size > 0);
        let problem = || Problem::new(value.span().into(), "expected a size in bytes, from 1 up");
        self.keep(size.map(|size| size as usize).ok_or_else(problem))
    }

    /// Reads an array. `expected` describes it, for the error if the value is something else.
    pub fn array<'v>(&mut self, value: &'v Value<'v>, expected: &str) -> Option<&'v [Value<'v>]> {
        match value.get_ref().as_array() {
            Some(array) => Some(array),
            None => self.mismatch(value, expected),
        }
    }

    /// Reads a table, and reports each key that is not `known`.
    pub fn table<'v>(&mut self, value: &'v Value<'v>, known: &[&str]) -> Option<Table<'v>> {
        let list = || format!("`{}`", known.join("`, `"));
        let Some(entries) = value.get_ref().as_table() else {
            return self.mismatch(value, &format!("a table (of {})", list()));
        };
        let before = self.problems.len();
        for (key, value) in entries
            .iter()
            .filter(|entry| !known.contains(&&**entry.0.get_ref()))
        {
            let name = key.get_ref();
            let problem = Problem::new(key.span().into(), format!("unknown key `{name}`"));
            let dotted = self
                .text
                .get(..key.span().start)
                .is_some_and(|head| head.ends_with('.'));
            self.problems.push(if dotted && value.get_ref().is_table() {
                problem.help("TOML splits a key at its dots: put quotes around the whole name")
            } else {
                let problem = problem.note(format!("the keys here are {}", list()));
                problem.suggest(name, known.iter().copied())
            });
        }
        Some(Table {
            entries,
            has_unknown_keys: self.problems.len() > before,
        })
    }

    /// Returns the value of a key that the entry `owner` must have. A missing key is not reported
    /// if the table has an unknown key, which is probably the same key misspelt.
    pub fn required<'v>(
        &mut self,
        table: Table<'v>,
        owner: Text<'_>,
        key: &str,
    ) -> Option<&'v Value<'v>> {
        if table.get(key).is_none() && !table.has_unknown_keys {
            return self.fail(Problem::new(
                owner.span,
                format!("`{}` has no `{key}`", owner.value),
            ));
        }
        table.get(key)
    }

    /// Calls `read` on each entry of a table whose keys the author chooses, such as `[delegates]`.
    pub fn entries<T>(
        &mut self,
        section: Option<&Value<'_>>,
        read: impl Fn(&mut Reader<'_>, Text<'_>, &Value<'_>) -> Option<T>,
    ) -> Vec<T> {
        let table = section.and_then(|v| {
            v.get_ref()
                .as_table()
                .or_else(|| self.mismatch(v, "a table"))
        });
        let entry = |(key, value): (&Spanned<toml::de::DeString<'_>>, _)| {
            let key = self.locate(key.get_ref(), key.span());
            read(self, key, value)
        };
        table.into_iter().flatten().filter_map(entry).collect()
    }
}
