//! Reads the keys `members` and `base` of an entry of `[types]`.

use toml::de::DeValue;

use super::entries::{Class, Member, plain_name};
use super::table::{Reader, Table, Value};
use crate::diagnostics::Problem;
use crate::rust;
use crate::syntax::{self, Text};

/// Returns `None` if the entry has neither key. A member or a base that has an error is left out.
pub(super) fn read(reader: &mut Reader<'_>, table: Table<'_>) -> Option<Class> {
    let key_span = table.key_span("members").or(table.key_span("base"))?;
    let mut others = ["struct", "enum", "opaque"].into_iter();
    if let Some(other) = others.find(|key| table.get(key).is_some()) {
        let message = format!("only a class has `members` or a `base`, and this has `{other}`");
        return reader.fail(Problem::new(key_span, message));
    }
    let bases = match table.get("base") {
        Some(base) => match base.get_ref() {
            DeValue::Array(several) => &several[..],
            _ => std::slice::from_ref(base),
        },
        None => &[],
    };
    let expected = "an array of members such as [\"int Count { get; }\"]";
    let members = table
        .get("members")
        .and_then(|it| reader.array(it, expected));
    Some(Class {
        bases: bases
            .iter()
            .filter_map(|it| reader.parse(it, plain_name))
            .collect(),
        members: members
            .into_iter()
            .flatten()
            .filter_map(|it| member(reader, it))
            .collect(),
    })
}

fn member(reader: &mut Reader<'_>, value: &Value<'_>) -> Option<Member> {
    if !value.get_ref().is_table() {
        return reader.parse(value, syntax::member).map(Member::new);
    }
    let before = reader.problems.len();
    let table = reader.table(value, &["member", "rust", "field"])?;
    let this = Text {
        value: "{ .. }",
        span: value.span().into(),
    };
    let declared = reader.required(table, this, "member");
    let declared = declared.and_then(|it| reader.parse(it, syntax::member));
    let rust = table
        .get("rust")
        .and_then(|it| reader.parse(it, rust::function_name));
    let field = table
        .get("field")
        .and_then(|it| reader.parse(it, syntax::member_name));
    (reader.problems.len() == before).then_some(Member {
        rust,
        field,
        ..Member::new(declared?)
    })
}
