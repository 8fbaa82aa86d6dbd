//! Parses types. One grammar accepts the spellings of C#, `dump.cs`, `il2cpp_type_get_name` and
//! reflection.

use super::cursor::Cursor;
use super::{Name, Parsed, Text, Type};
use crate::diagnostics::{Problem, Span};
use crate::{limits, primitive};

/// How many elements a `ValueTuple` holds directly. Further elements go into a nested tuple in its
/// `Rest` field.
const TUPLE_ITEMS: usize = 7;

/// Reads a whole text as one type, which may be assembly-qualified.
pub(crate) fn type_name(text: Text<'_>) -> Parsed<Type> {
    let mut cursor = Cursor::new(text)?;
    let ty = cursor.qualified_type(0)?;
    cursor.end()?;
    Ok(ty)
}

/// Reads a whole text as any number of types, with commas between them.
pub(crate) fn type_list(text: Text<'_>) -> Parsed<Vec<Type>> {
    let mut cursor = Cursor::new(text)?;
    let mut types = Vec::new();
    while cursor.peek().is_some() {
        if !types.is_empty() {
            cursor.expect(",", "`,`")?;
        }
        types.push(cursor.ty(0)?);
    }
    Ok(types)
}

/// Reads an assembly's name, with or without `.dll`.
pub(crate) fn assembly_name(text: Text<'_>) -> Parsed<String> {
    let mut cursor = Cursor::new(text)?;
    let name = cursor.assembly(true)?;
    cursor.end()?;
    Ok(name)
}

pub(crate) fn too_deep(span: Span) -> Problem {
    Problem::new(
        span,
        format!(
            "this type nests deeper than the limit of {}",
            limits::NESTING
        ),
    )
}

impl Cursor<'_> {
    pub(super) fn ty(&mut self, depth: usize) -> Parsed<Type> {
        let start = self.start();
        self.check_depth(start, depth)?;
        let mut ty = if self.eat("(") {
            self.tuple(start, depth)?
        } else {
            self.name(depth)?
        };
        for depth in depth + 1.. {
            ty = if self.eat("*") {
                Type::Pointer(Box::new(ty))
            } else if self.eat("?") {
                Type::Optional(Box::new(ty))
            } else if self.eat("[") {
                Type::Array(Box::new(ty), self.rank(start)?)
            } else {
                break;
            };
            self.check_depth(start, depth)?;
        }
        Ok(ty)
    }

    fn check_depth(&self, start: usize, depth: usize) -> Parsed<()> {
        if depth > limits::NESTING {
            return Err(too_deep(self.since(start)));
        }
        Ok(())
    }

    fn rank(&mut self, start: usize) -> Parsed<usize> {
        let mut rank = 1;
        while self.eat(",") {
            rank += 1;
        }
        self.expect("]", "`]`")?;
        if rank > limits::RANK {
            let message = format!("an array has at most {} dimensions", limits::RANK);
            return Err(Problem::new(self.since(start), message));
        }
        Ok(rank)
    }

    /// Reads a tuple such as `(int count, string name)`. The opening parenthesis has already been
    /// read.
    fn tuple(&mut self, start: usize, depth: usize) -> Parsed<Type> {
        let mut elements = Vec::new();
        loop {
            elements.push(self.ty(depth + 1 + elements.len() / TUPLE_ITEMS)?);
            self.identifier();
            if !self.eat(",") {
                break;
            }
        }
        self.expect(")", "`,` or `)`")?;
        let span = self.since(start);
        if elements.len() < 2 {
            return Err(Problem::new(span, "a tuple has at least two elements"));
        }
        let mut rest = None;
        while !elements.is_empty() {
            let mut items = elements.split_off((elements.len() - 1) / TUPLE_ITEMS * TUPLE_ITEMS);
            items.extend(rest);
            rest = Some(Type::rooted("System.ValueTuple", items, span));
        }
        Ok(rest.expect("the tuple has elements"))
    }

    fn name(&mut self, depth: usize) -> Parsed<Type> {
        let start = self.start();
        let mut name = Name {
            rooted: self.eat("global::"),
            ..Name::default()
        };
        // `marked` is the sum of the arity marks, such as `` `2 ``. `unmarked` counts the type
        // arguments that follow a segment without a mark.
        let mut marked = 0_usize;
        let mut unmarked = 0;
        loop {
            let segment = self.identifier();
            name.path += segment.ok_or_else(|| self.unexpected("a type"))?;
            let has_mark = self.eat("`");
            if has_mark {
                marked = marked.saturating_add(self.number("the number of type arguments")?);
            }
            if self.rest.starts_with('@') && self.eat("@") {
                name.assembly = Some(self.assembly(false)?);
            }
            let before = name.arguments.len();
            self.angle_arguments(&mut name.arguments, depth)?;
            unmarked += if has_mark {
                0
            } else {
                name.arguments.len() - before
            };
            if !(self.eat(".") || self.eat("+") || self.eat("/")) {
                break;
            }
            name.path.push('.');
        }
        if marked > 0 && name.arguments.is_empty() {
            self.bracket_arguments(&mut name.arguments, depth)?;
        }
        name.span = self.since(start);
        let given = name.arguments.len();
        if given < marked || given - unmarked > marked {
            let message = format!("`{}` takes {marked} type arguments, not {given}", name.path);
            return Err(Problem::new(name.span, message).help(OPEN_GENERIC));
        }
        if let Some(path) = name.path.strip_prefix("GlobalNamespace.") {
            name.path = path.to_owned();
            name.rooted = true;
        } else if let Some(path) = primitive::path_of(&name.path).filter(|_| !name.rooted) {
            name.path = path.to_owned();
            name.rooted = true;
        }
        Ok(Type::Named(name))
    }

    /// Reads type arguments such as `<A, B>`, if they come next.
    fn angle_arguments(&mut self, arguments: &mut Vec<Type>, depth: usize) -> Parsed<()> {
        let mut ahead = *self;
        let spaced = ahead.rest.starts_with(char::is_whitespace);
        // In `int <Id>k__BackingField` the brackets belong to the field's name.
        if ahead.peek() != Some('<')
            || spaced && (ahead.eat_discard() || ahead.generated_prefix().is_some())
        {
            return Ok(());
        }
        self.eat("<");
        loop {
            if matches!(self.peek(), Some('>' | ',')) {
                return Err(self.unexpected("a type").help(OPEN_GENERIC));
            }
            arguments.push(self.ty(depth + 1)?);
            if !self.eat(",") {
                return self.expect(">", "`,` or `>`");
            }
        }
    }

    /// Reads a name such as `<p0>`, if it comes next. The compiler gives it to a parameter that a lambda
    /// does not name.
    pub(super) fn eat_discard(&mut self) -> bool {
        self.start();
        let split = self
            .rest
            .strip_prefix("<p")
            .and_then(|it| it.split_once('>'));
        let found = split.filter(|(number, _)| number.parse::<u8>().is_ok());
        found.inspect(|(_, rest)| self.rest = rest).is_some()
    }

    /// Reads reflection's type arguments, `[A,B]` or `[[A, assembly],[B, assembly]]`, if they come
    /// next.
    fn bracket_arguments(&mut self, arguments: &mut Vec<Type>, depth: usize) -> Parsed<()> {
        let mut ahead = *self;
        if !ahead.eat("[") || matches!(ahead.peek(), Some(']' | ',')) {
            return Ok(());
        }
        *self = ahead;
        loop {
            if self.eat("[") {
                arguments.push(self.qualified_type(depth + 1)?);
                self.expect("]", "`]`")?;
            } else {
                arguments.push(self.ty(depth + 1)?);
            }
            if !self.eat(",") {
                return self.expect("]", "`,` or `]`");
            }
        }
    }

    /// Reads a type, which may be followed by `, Assembly, Version=.., Culture=..`.
    fn qualified_type(&mut self, depth: usize) -> Parsed<Type> {
        let mut ty = self.ty(depth)?;
        if self.eat(",") {
            core_mut(&mut ty).assembly_hint = Some(self.assembly(true)?);
            while self.eat(",") {
                if !self.take_while(|c| c != ',' && c != ']').contains('=') {
                    return Err(self.unexpected("`=` in a detail such as `Version=1.0.0.0`"));
                }
            }
        }
        Ok(ty)
    }
}

const OPEN_GENERIC: &str = "name each type argument, as in `System.Action<int, string>`";

fn core_mut(ty: &mut Type) -> &mut Name {
    match ty {
        Type::Named(name) => name,
        Type::Array(inner, _) | Type::Pointer(inner) | Type::Optional(inner) => core_mut(inner),
    }
}
