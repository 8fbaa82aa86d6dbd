//! Declarations, and their text in `delegates.toml`.

use std::collections::BTreeMap;

/// A delegate type and the value types that it reaches.
#[derive(Clone)]
pub struct Declaration {
    pub name: String,
    pub result: String,
    /// The parameters' types. A by-reference parameter's type ends in `&`.
    pub parameters: Vec<String>,
    pub types: BTreeMap<String, Kind>,
}

#[derive(Clone)]
pub enum Kind {
    Class,
    Opaque,
    Enum(String),
    Struct(Struct),
}

#[derive(Clone)]
pub struct Struct {
    pub fields: Vec<Field>,
    pub size: Option<usize>,
    pub pack: Option<usize>,
}

#[derive(Clone)]
pub struct Field {
    pub ty: String,
    pub name: String,
    /// The field's offset, if the struct has an explicit layout.
    pub offset: Option<usize>,
}

/// Returns a `delegates.toml` that holds all of `declarations`, under the keys `D0`, `D1` and so
/// on.
pub fn to_toml(declarations: &[Declaration]) -> String {
    let mut text = String::from("[delegates]\n");
    for (index, declaration) in declarations.iter().enumerate() {
        let Declaration { name, result, .. } = declaration;
        let signature = format!("{result} ({})", declaration.parameters.join(", "));
        text += &format!("D{index} = {{ type = {name:?}, signature = {signature:?} }}\n");
    }
    text += "\n[types]\n";
    let types: BTreeMap<_, _> = declarations.iter().flat_map(|it| &it.types).collect();
    for (name, kind) in types {
        let keys = match kind {
            Kind::Class => "class = true".to_owned(),
            Kind::Opaque => "opaque = true".to_owned(),
            Kind::Enum(underlying) => format!("enum = {underlying:?}"),
            Kind::Struct(structure) => structure.keys(),
        };
        text += &format!("{name:?} = {{ {keys} }}\n");
    }
    text
}

impl Struct {
    fn keys(&self) -> String {
        let field = |Field { ty, name, offset }: &Field| match offset {
            Some(offset) => format!("{ty} {name} @ {offset}"),
            None => format!("{ty} {name}"),
        };
        let fields: Vec<_> = self.fields.iter().map(field).collect();
        let mut text = format!("struct = {fields:?}");
        for (key, value) in [("size", self.size), ("pack", self.pack)] {
            text.extend(value.map(|value| format!(", {key} = {value}")));
        }
        text
    }
}
