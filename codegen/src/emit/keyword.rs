//! Lets a mod `#![forbid(unsafe_code)]` and still include the generated code.
//!
//! That lint ignores an `unsafe` that comes from another crate's macro, so the runtime crate has two
//! macros that supply the keyword. They are put in after formatting, because the formatter does not
//! lay out a macro's argument as code. A `pub unsafe fn` stays as it is: it is there for the mod's own
//! unsafe code.

const ITEMS: [&str; 3] = ["unsafe impl", "unsafe fn", "unsafe extern"];

/// Replaces the `unsafe` blocks and items in formatted `code` with the macros.
pub(super) fn through_macros(code: &str) -> String {
    let mut text = String::with_capacity(code.len());
    // The indentation of each item whose macro is open.
    let mut open = Vec::new();
    for line in code.lines() {
        let rest = line.trim_ascii_start();
        let indent = &line[..line.len() - rest.len()];
        text += indent;
        // A signature such as `unsafe fn(i32)` is a type, and has no space before its parenthesis.
        if ITEMS.iter().any(|it| rest.starts_with(it)) && !rest.starts_with("unsafe fn(") {
            text += "rt::unsafe_item! {";
            text += &rest["unsafe".len()..];
            open.push(indent);
        } else if rest.starts_with("///") {
            text += rest;
        } else {
            // No name holds a brace, and only a raw identifier has a `#` before the word.
            let spaced = format!(" {rest}").replace(" unsafe {", " rt::unsafe_block! {");
            text += &spaced[1..];
        }
        if open.last() == Some(&indent) && rest.ends_with('}') {
            text += " }";
            open.pop();
        }
        text += "\n";
    }
    text
}
