//! Names a member from its description.

use il2cpp_delegates_abi::description::{CONSTRUCTOR, Member, MemberKind, Passed, TypeName};

/// The most characters of a name. Each of a member's symbols gets a copy of it.
const MOST_CHARACTERS: usize = 1000;

pub struct MemberName {
    /// The name of the member's row, such as `method Game.Saber.Swing(System.Single)`.
    pub readable: String,
    /// The names that the generator gives the class and the member, unless the author chose others.
    pub likely: Spelling,
}

/// The names of a class and of its member, without the differences between C#'s style and Rust's.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spelling([String; 2]);

impl Spelling {
    pub fn new(class: &str, member: &str) -> Self {
        Self([class, member].map(|name| name.replace('_', "").to_uppercase()))
    }
}

impl MemberName {
    pub fn of(member: &Member<'_>) -> Self {
        let head = member.head;
        let class = member.owner.name().as_str();
        let modifier = if head.is_static { "static " } else { "" };
        let mut readable = match head.name {
            CONSTRUCTOR => format!("constructor {class}"),
            name => format!("{modifier}{} {class}.{name}", head.kind.keyword()),
        };
        // The parameters tell overloads apart.
        if head.kind == MemberKind::Method {
            let parameters: Vec<_> = member.signature.parameters().map(parameter).collect();
            readable += &format!("({})", parameters.join(", "));
        }
        let function = match head.name {
            CONSTRUCTOR => "new",
            name => name.strip_prefix("get_").unwrap_or(name),
        };
        Self {
            readable: readable.chars().take(MOST_CHARACTERS).collect(),
            likely: Spelling::new(class.rsplit('.').next().unwrap_or(class), function),
        }
    }
}

fn parameter(passed: Passed<TypeName<'_>>) -> String {
    let mark = if passed.by_reference { "&" } else { "" };
    format!("{}{mark}", passed.ty.as_str())
}
