//! The names of the functions that are generated for a class's members.

use std::collections::HashMap;

use super::flat;
use crate::diagnostics::Problem;
use crate::model::Member;
use crate::syntax::{self, Parsed};

/// The methods of `Local` and `SafePtr`, and of the traits that they have. Rust would call one of
/// these in place of a member with its name: `list.clear()` would empty the pointer.
#[rustfmt::skip]
const POINTER_METHODS: &[&str] = &[
    "alive", "as_local", "as_ptr", "borrow", "borrow_mut", "cast", "clear", "clone", "clone_from",
    "clone_into", "deref", "downgrade", "emplace", "eq", "fmt", "get", "hash", "into", "into_future",
    "into_owned", "is_empty", "is_null", "ne", "objects", "to_owned", "try_into", "type_id", "unbox",
    "upcast", "upcast_to",
];

/// The functions of one class, each with the C# of the member that it belongs to.
#[derive(Default)]
pub(crate) struct Functions(HashMap<String, String>);

/// Returns the name that a member's function has unless the author chooses another.
pub(crate) fn usual_name(member: &syntax::Member) -> String {
    match flat::member(&member.name) {
        _ if member.is_constructor() => "new".to_owned(),
        name if is_hidden(member, &name) => name + "_",
        name => name,
    }
}

fn is_hidden(member: &syntax::Member, name: &str) -> bool {
    !member.is_static && !member.is_constructor() && POINTER_METHODS.contains(&name)
}

/// Returns the names of the functions of `member`, if its Rust name is `name`.
pub(crate) fn functions_of(member: &Member, name: &str) -> Vec<String> {
    let setter = || format!("set_{}", name.strip_suffix('_').unwrap_or(name));
    let mut names = Vec::new();
    for accessor in &member.accessors {
        names.push(if accessor.is_setter {
            setter()
        } else {
            name.to_owned()
        });
        names.extend(accessor.is_writable.then(setter));
    }
    names
}

impl Functions {
    /// Gives `member` the name that the author has `chosen`, or else its usual one. If another member
    /// has that name, this fails, or with `may_number` it appends a number.
    pub fn name(
        &mut self,
        member: &mut Member,
        chosen: Option<&str>,
        may_number: bool,
    ) -> Parsed<()> {
        let declared = &member.declared;
        let wanted = chosen.map_or_else(|| usual_name(declared), str::to_owned);
        if is_hidden(declared, &wanted) {
            let message =
                format!("`Local` or `SafePtr` has a method `{wanted}`, which would hide this");
            return Err(Problem::new(declared.span, message).help("choose another `rust` name"));
        }
        let rival = |name: &str| {
            let mut functions = functions_of(member, name).into_iter();
            functions.find_map(|it| self.0.get_key_value(&it))
        };
        let numbered = (2..).map(|number| format!("{}_{number}", wanted.trim_end_matches('_')));
        let name = match rival(&wanted) {
            None => wanted.clone(),
            Some(_) if may_number => { numbered }
                .find(|it| rival(it).is_none())
                .expect("some number is free"),
            Some((function, other)) => {
                let message = format!("there is already a function `{function}`");
                let entry = toml_edit::Value::from(declared.csharp());
                return Err(Problem::new(declared.span, message)
                    .note(format!("it belongs to `{other}`"))
                    .help(format!(
                        "choose a name: {{ member = {entry}, rust = \"{wanted}_2\" }}"
                    )));
            }
        };
        for function in functions_of(member, &name) {
            self.0.insert(function, member.declared.csharp());
        }
        member.rust = name;
        Ok(())
    }
}
