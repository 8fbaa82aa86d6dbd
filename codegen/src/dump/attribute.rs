//! Attributes whose text spans several lines.
//!
//! Il2CppDumper prints the line breaks in an attribute's string as they are, as in a `[Tooltip]`. The
//! lines that follow can look like a header or a field, so every reader of lines skips them.

/// Tracks whether the next line continues an attribute.
#[derive(Default)]
pub(super) struct Attribute {
    is_open: bool,
}

impl Attribute {
    /// Notes a line that starts with `[`.
    pub fn start(&mut self, line: &str) {
        self.is_open = !line.trim_ascii_end().ends_with(']') && line.matches('"').count() % 2 == 1;
    }

    /// Returns whether `line` belongs to an attribute that began on an earlier line.
    #[inline(always)]
    pub fn continues_on(&mut self, line: &str) -> bool {
        // The start of the next type ends an attribute whose end was cut from the dump.
        if !self.is_open || line.starts_with("// Namespace:") {
            self.is_open = false;
            return false;
        }
        self.is_open = !line.trim_ascii_end().ends_with(")]");
        true
    }
}
