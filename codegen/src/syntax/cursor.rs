//! A cursor over a piece of C#, with methods that read one token at a time.

use super::{Parsed, Text, is_name_char, lookalike};
use crate::diagnostics::{Problem, Span};
use crate::limits;

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: Text<'a>,
    /// The text that has not been read yet. Spaces are skipped before a token, not after it.
    pub rest: &'a str,
}

impl<'a> Cursor<'a> {
    pub fn new(text: Text<'a>) -> Parsed<Self> {
        if text.value.len() > limits::TEXT {
            let message = format!("this is longer than the limit of {} bytes", limits::TEXT);
            return Err(Problem::new(text.span, message));
        }
        Ok(Self {
            text,
            rest: text.value,
        })
    }

    fn position(&self) -> usize {
        self.text.value.len() - self.rest.len()
    }

    /// Skips spaces, and returns where the next token starts.
    pub fn start(&mut self) -> usize {
        self.rest = self.rest.trim_start();
        self.position()
    }

    fn span(&self, start: usize, end: usize) -> Span {
        let Text { value, span } = self.text;
        let verbatim = span.end - span.start == value.len();
        if verbatim {
            (span.start + start..span.start + end).into()
        } else {
            span
        }
    }

    /// Returns the span from `start` to the end of the last token that was read.
    pub fn since(&self, start: usize) -> Span {
        let end = self.text.value[..self.position()].trim_end().len();
        self.span(start, end.max(start))
    }

    pub fn peek(&mut self) -> Option<char> {
        self.start();
        self.rest.chars().next()
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        self.rest
            .trim_start()
            .strip_prefix(mark)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    pub fn expect(&mut self, mark: &str, expected: &str) -> Parsed<()> {
        if self.eat(mark) {
            Ok(())
        } else {
            Err(self.unexpected(expected))
        }
    }

    pub fn end(&mut self) -> Parsed<()> {
        if self.peek().is_none() {
            Ok(())
        } else {
            Err(self.unexpected("nothing more"))
        }
    }

    pub fn take_while(&mut self, keep: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self
            .rest
            .split_at(self.rest.find(|c| !keep(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    /// Reads one of `keywords`, if it is followed by a space.
    pub fn keyword(&mut self, keywords: &[&str]) -> Option<&'a str> {
        self.start();
        let mut ahead = *self;
        let word = ahead.take_while(is_name_char);
        let found = keywords.contains(&word) && ahead.rest.starts_with(char::is_whitespace);
        found.then(|| *self = ahead).map(|()| word)
    }

    /// Returns the length of the compiler-generated prefix at the cursor, if there is one. In
    /// `<Id>k__BackingField`, the prefix is `<Id>`.
    pub fn generated_prefix(&self) -> Option<usize> {
        let length = self.generated_part()?;
        self.rest[length..]
            .starts_with(is_name_char)
            .then_some(length)
    }

    /// Returns the length of the `<..>` at the cursor, if the compiler could have put it in a name.
    fn generated_part(&self) -> Option<usize> {
        let mut depth = 0_usize;
        for (index, c) in self.rest.char_indices() {
            match c {
                '<' => depth += 1,
                '>' if depth == 1 => return Some(index + 1),
                '>' if depth > 1 => depth -= 1,
                c if depth > 0 && (is_name_char(c) || matches!(c, '.' | '-' | '|')) => {}
                _ => break,
            }
        }
        None
    }

    /// Reads a name without dots, if one is next.
    pub fn identifier(&mut self) -> Option<&'a str> {
        self.eat("@");
        let start = self.start();
        // An outer type's name can be nothing more, as `<PrivateImplementationDetails>` is.
        let outer = self
            .generated_part()
            .filter(|&end| self.rest[end..].starts_with('.'));
        self.rest = &self.rest[outer.or(self.generated_prefix()).unwrap_or(0)..];
        self.take_while(is_name_char);
        Some(&self.text.value[start..self.position()]).filter(|name| !name.is_empty())
    }

    /// Reads a decimal or `0x` number.
    pub fn number(&mut self, expected: &str) -> Parsed<usize> {
        self.start();
        let mut ahead = *self;
        let radix = if ahead.eat("0x") || ahead.eat("0X") {
            16
        } else {
            10
        };
        let digits = ahead.take_while(|c| c.is_digit(radix));
        let number = u32::from_str_radix(digits, radix).map_err(|_| self.unexpected(expected))?;
        *self = ahead;
        Ok(number as usize)
    }

    /// Reads an assembly's name. The name may contain spaces if `spaces` is set, which is right
    /// only where a delimiter or the end of the text follows it.
    pub fn assembly(&mut self, spaces: bool) -> Parsed<String> {
        self.start();
        let name =
            self.take_while(|c| is_name_char(c) || c == '.' || c == '-' || spaces && c == ' ');
        let name = name.trim_end();
        match name.strip_suffix(".dll").unwrap_or(name) {
            "" => Err(self.unexpected("an assembly's name")),
            name => Ok(name.to_owned()),
        }
    }

    /// Skips to the next of `stops` that is outside brackets and quotes, or to the end.
    pub fn skip_to(&mut self, stops: &[char]) {
        let mut depth = 0_usize;
        let mut quote = None;
        let mut escaped = false;
        let stop = self.rest.find(|c| {
            match (quote, c) {
                (Some(_), _) if escaped => escaped = false,
                (Some(_), '\\') => escaped = true,
                (Some(open), _) => quote = (c != open).then_some(open),
                (None, _) if depth == 0 && stops.contains(&c) => return true,
                (None, '"' | '\'') => quote = Some(c),
                (None, '(' | '[' | '{') => depth += 1,
                (None, ')' | ']' | '}') => depth = depth.saturating_sub(1),
                (None, _) => {}
            }
            false
        });
        self.rest = &self.rest[stop.unwrap_or(self.rest.len())..];
    }

    /// Skips attributes such as `[In]`.
    pub fn attributes(&mut self) -> Parsed<()> {
        while self.eat("[") {
            self.skip_to(&[']']);
            self.expect("]", "`]` after the attribute")?;
        }
        Ok(())
    }

    pub fn unexpected(&mut self, expected: &str) -> Problem {
        let start = self.start();
        let Some(c) = self.peek() else {
            return Problem::new(
                self.span(start, start),
                format!("expected {expected} at the end"),
            );
        };
        let word = { *self }.take_while(is_name_char);
        let token = if word.is_empty() {
            &self.rest[..c.len_utf8()]
        } else {
            word
        };
        let found = match lookalike(c) {
            Some(what) => what,
            None if word.is_empty() && !c.is_ascii_graphic() => format!("U+{:04X}", u32::from(c)),
            None => format!("`{token}`"),
        };
        let span = self.span(start, start + token.len());
        Problem::new(span, format!("expected {expected}, found {found}"))
    }
}
