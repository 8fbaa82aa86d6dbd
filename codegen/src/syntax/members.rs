//! Parses signatures and fields. The modifiers, attributes and comments that come with a pasted
//! line are skipped.

use super::cursor::Cursor;
use super::{Field, Mode, Parameter, Parsed, Signature, Text};
use crate::diagnostics::Problem;
use crate::limits;

const MODIFIERS: &[&str] = &[
    "public",
    "private",
    "protected",
    "internal",
    "virtual",
    "extern",
    "unsafe",
    "delegate",
    "readonly",
    "volatile",
    "new",
];

/// Reads `void (int count)`, or a whole `public virtual void Invoke(int count) { }`.
pub(crate) fn signature(text: Text<'_>) -> Parsed<Signature> {
    let mut cursor = Cursor::new(text)?;
    cursor.attributes()?;
    while cursor.keyword(MODIFIERS).is_some() {}

    let start = cursor.start();
    let by_ref = cursor.keyword(&["ref"]).is_some();
    cursor.keyword(&["readonly"]);
    let opens_with_list = cursor.peek() == Some('(') && cursor.rest.matches('(').count() == 1;
    if opens_with_list {
        let problem = cursor.unexpected("the return type");
        return Err(problem.help("a signature looks like `void (int count, string name)`"));
    }
    let result = cursor.ty(0)?;
    if by_ref || cursor.eat("&") {
        let message = "a delegate that returns by reference is not supported";
        return Err(Problem::new(cursor.since(start), message)
            .note("a callback has nothing that it could safely lend to its caller"));
    }
    cursor.identifier();
    cursor.expect("(", "`(` and the parameters")?;

    let parameters = parameter_list(&mut cursor, ")", "a delegate")?;
    let span = cursor.since(start);
    if cursor.eat("{") {
        cursor.expect("}", "`}`")?;
    }
    end_of_member(&mut cursor)?;
    Ok(Signature {
        result,
        parameters,
        span,
    })
}

/// Reads parameters up to and including `close`. `owner` is what an error says has them.
pub(super) fn parameter_list(
    cursor: &mut Cursor<'_>,
    close: &str,
    owner: &str,
) -> Parsed<Vec<Parameter>> {
    let mut parameters = Vec::new();
    while !cursor.eat(close) {
        if !parameters.is_empty() {
            cursor.expect(",", &format!("`,` or `{close}`"))?;
        }
        let start = cursor.start();
        parameters.push(parameter(cursor)?);
        if parameters.len() > limits::PARAMETERS {
            let message = format!("{owner} may have at most {} parameters", limits::PARAMETERS);
            return Err(Problem::new(cursor.since(start), message));
        }
    }
    Ok(parameters)
}

fn parameter(cursor: &mut Cursor<'_>) -> Parsed<Parameter> {
    cursor.attributes()?;
    cursor.keyword(&["params", "scoped", "this"]);
    let mut mode = match cursor.keyword(&["ref", "out", "in"]) {
        Some("ref") if cursor.keyword(&["readonly"]).is_some() => Mode::In,
        Some("ref") => Mode::Ref,
        Some("out") => Mode::Out,
        Some(_) => Mode::In,
        None => Mode::Value,
    };
    let ty = cursor.ty(0)?;
    if cursor.eat("&") && mode == Mode::Value {
        mode = Mode::Ref;
    }
    cursor.eat_discard();
    let name = cursor.identifier().map(str::to_owned);
    if cursor.eat("=") {
        cursor.skip_to(&[',', ')']);
    }
    Ok(Parameter { mode, ty, name })
}

/// Reads `int count`, `int rgba @ 0` or `fixed byte data[16]`.
pub(crate) fn field(text: Text<'_>) -> Parsed<Field> {
    let mut cursor = Cursor::new(text)?;
    let start = cursor.start();
    while cursor.keyword(MODIFIERS).is_some() {}
    if let Some(keyword) = cursor.keyword(&["static", "const", "ref"]) {
        let help = match keyword {
            "ref" => "declare the struct as `{ opaque = true }`",
            _ => "it takes no room in the struct: leave it out",
        };
        let message = format!("a `{keyword}` field cannot be declared");
        return Err(Problem::new(cursor.since(start), message).help(help));
    }
    let is_fixed = cursor.keyword(&["fixed"]).is_some();
    let ty = cursor.ty(0)?;
    let unnamed = { cursor }.unexpected("the field's name");
    let has_offset_only = cursor.rest.trim_start().starts_with("@ ");
    let name = cursor
        .identifier()
        .filter(|_| !has_offset_only)
        .ok_or(unnamed)?
        .to_owned();
    let mut fixed = None;
    if is_fixed {
        cursor.expect("[", "`[` and the buffer's length")?;
        fixed = Some(cursor.number("the buffer's length")?);
        cursor.expect("]", "`]`")?;
    }
    let offset = cursor
        .eat("@")
        .then(|| cursor.number("an offset in bytes"))
        .transpose()?;
    let span = cursor.since(start);
    end_of_member(&mut cursor)?;
    Ok(Field {
        ty,
        name,
        offset,
        fixed,
        span,
    })
}

/// Reads the end of a member, which may have a semicolon and a comment.
pub(super) fn end_of_member(cursor: &mut Cursor<'_>) -> Parsed<()> {
    cursor.eat(";");
    if cursor.eat("//") {
        Ok(())
    } else {
        cursor.end()
    }
}
