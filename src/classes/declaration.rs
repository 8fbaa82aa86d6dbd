//! The error for a declaration that differs from the game's type, which offers the game's type as
//! entries for `delegates.toml`.

use std::fmt::Write;

use super::sides::Sides;
use crate::runtime::{ClassRef, Result, bail};

/// The most types that one error looks at. A generic struct can reach endlessly many through arrays.
const MOST_TYPES: usize = 512;

impl Sides<'_> {
    /// Fails with an error that shows both sides of `what`, and the entries that declare `class`.
    pub(super) fn differs(
        &self,
        what: &str,
        declared: &str,
        game: &str,
        class: Option<ClassRef>,
    ) -> Result<()> {
        let mut entries = String::new();
        if let Some(class) = class {
            self.write_entries(&mut entries, class)?;
        }
        let name = self.description.name().as_str();
        bail!(
            Mismatch,
            "the declaration of `{name}` differs from the game's in {what}\n  declared: \
             {declared}\n  the game: {game}{entries}"
        )
    }

    /// Writes an entry for `root`, and for each value type within it that needs one.
    fn write_entries(&self, text: &mut String, root: ClassRef) -> Result<()> {
        text.push_str("\n  paste into `[types]`:");
        let mut classes = vec![root];
        for index in 0..MOST_TYPES {
            let Some(&class) = classes.get(index) else {
                break;
            };
            let start = text.len();
            let name = class.full_name(self.vm);
            let _ = write!(text, "\n\"{name}\" = {{ ");
            if let Some(underlying) = class.underlying_type() {
                let _ = write!(text, "enum = \"{}\"", underlying.full_name(self.vm));
            } else if class.is_value_type() {
                self.write_struct(text, class, &mut classes)?;
            } else {
                text.push_str("class = true");
            }
            text.push_str(" }");
            // A type that is declared already keeps its entry, and has a check of its own. But that
            // check allows an explicit layout to have extra fields, and those can raise its
            // alignment and so move it within `root`.
            if index > 0 && self.declared(&name).is_some() && !class.has_explicit_layout() {
                text.truncate(start);
            }
        }
        Ok(())
    }

    /// Writes the keys of a struct's entry, and adds the value types of its fields to `classes`. The
    /// runtime shows neither `Pack` nor `Size`, so each is written only if the layout requires it.
    fn write_struct(
        &self,
        text: &mut String,
        class: ClassRef,
        classes: &mut Vec<ClassRef>,
    ) -> Result<()> {
        let (size, align) = class.field_layout(self.vm)?;
        let mut end = 0;
        let mut is_packed = false;
        text.push_str("struct = [");
        for field in class.instance_fields(self.vm)? {
            let separator = if end == 0 { "" } else { ", " };
            let ty = field.ty().full_name(self.vm);
            let offset = field.unboxed_offset();
            let _ = write!(text, "{separator}\"{ty} {}", field.name());
            if class.has_explicit_layout() {
                let _ = write!(text, " @ {offset}");
            }
            text.push('"');

            let Some(mut inner) = field.ty().class(self.vm)? else {
                continue;
            };
            let (inner_size, inner_align) = inner.field_layout(self.vm)?;
            end = end.max(offset + inner_size);
            is_packed |= inner_align > align;
            while inner.rank() > 0 {
                inner = inner.element();
            }
            if inner.needs_declaration() && !classes.contains(&inner) {
                classes.push(inner);
            }
        }
        text.push(']');
        if is_packed {
            let _ = write!(text, ", pack = {align}");
        }
        // Without a `Size`, a struct ends at the first multiple of its alignment after its fields.
        if size >= end + align && size > 1 {
            let _ = write!(text, ", size = {size}");
        }
        Ok(())
    }
}

impl ClassRef {
    /// Whether this is a struct or an enum. Generated code has to know the layout of those.
    pub(super) fn needs_declaration(self) -> bool {
        self.is_value_type() && !self.ty().is_primitive()
    }
}
