//! Splits text into words and reads numbers, for the rest of the parser.

/// Splits text at an ASCII separator, except within `<...>` or `[...]`.
///
/// As with `str::split`, an empty text has one empty word, and a trailing separator is followed by
/// an empty word.
#[derive(Clone, Debug)]
pub struct Words<'a> {
    /// `None` once the last word has been taken.
    rest: Option<&'a str>,
    separator: u8,
}

impl<'a> Words<'a> {
    /// A list with no words.
    pub(super) const NONE: Self = Self {
        rest: None,
        separator: 0,
    };

    pub(super) fn new(text: &'a str, separator: u8) -> Self {
        Self {
            rest: Some(text),
            separator,
        }
    }

    /// The next word, or an empty one if none is left.
    #[inline(never)]
    pub(super) fn word(&mut self) -> &'a str {
        let text = self.rest.take().unwrap_or_default();
        let mut depth = 0_isize;
        let end = text.bytes().position(|byte| {
            depth += isize::from(matches!(byte, b'<' | b'['));
            depth -= isize::from(matches!(byte, b'>' | b']'));
            byte == self.separator && depth == 0
        });
        let Some(end) = end else { return text };
        self.rest = Some(slice(text, end + 1, text.len()));
        slice(text, 0, end)
    }

    /// The text that has not been taken, if any word is left.
    pub(super) fn rest(&self) -> Option<&'a str> {
        self.rest
    }

    pub(super) fn is_finished(&self) -> bool {
        self.rest.is_none()
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        (!self.is_finished()).then(|| self.word())
    }
}

/// `text[start..end]`, or an empty string where that would panic.
#[inline(never)]
pub(super) fn slice(text: &str, start: usize, end: usize) -> &str {
    text.get(start..end).unwrap_or_default()
}

/// Reads decimal digits. Unlike `str::parse`, it accepts no sign.
#[inline(never)]
pub(super) fn number(digits: &[u8]) -> Option<usize> {
    let value = digits.iter().try_fold(0_usize, |value, byte| {
        let digit = byte.is_ascii_digit().then(|| byte - b'0')?;
        value.checked_mul(10)?.checked_add(digit.into())
    });
    value.filter(|_| !digits.is_empty())
}
