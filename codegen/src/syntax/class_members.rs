//! Parses and prints a class's member, as C# declares it or as a dump shows it.

use il2cpp_delegates_abi::description::CONSTRUCTOR;

use super::cursor::Cursor;
use super::members::{end_of_member, parameter_list};
use super::{
    Mode, Parameter, Parsed, Signature, Spelling, Text, Type, lookalike, spell_parameters,
};
use crate::diagnostics::{Problem, Span};
use crate::primitive;

const ACCESS: &[&str] = &["public", "private", "protected", "internal"];

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "abstract", "async", "const", "event", "extern", "new", "override", "readonly", "sealed",
    "static", "unsafe", "virtual", "volatile",
];

#[derive(Clone, Debug)]
pub(crate) struct Member {
    /// The name in the game's metadata. A generic method's name lacks its type parameters.
    pub name: String,
    pub is_static: bool,
    pub form: Form,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) enum Form {
    /// Only the name is given, perhaps after the keyword `event`. A dump supplies the rest.
    Name {
        is_event: bool,
    },
    Field {
        ty: Type,
        is_read_only: bool,
    },
    /// A property, or an indexer if it has `indices`.
    Property {
        ty: Type,
        indices: Vec<Parameter>,
        has_getter: bool,
        has_setter: bool,
    },
    /// A method or a constructor.
    Method(Signature),
    Event(Type),
    /// A method that has type parameters of its own.
    Generic,
}

/// Reads a member. The attributes, modifiers, body and comment of a pasted line are skipped.
pub(crate) fn member(text: Text<'_>) -> Parsed<Member> {
    let mut cursor = Cursor::new(text)?;
    cursor.attributes()?;
    let start = cursor.start();
    let mut modifiers = Vec::new();
    while let Some(word) = cursor.keyword(ACCESS).or_else(|| cursor.keyword(MODIFIERS)) {
        modifiers.push(word);
    }
    let has = |modifier| modifiers.contains(&modifier);
    let (name, form) = match cursor.lone_name() {
        Some(name) => match without_type_parameters(name) {
            Some(name) => (name, Form::Generic),
            None => (
                name,
                Form::Name {
                    is_event: has("event"),
                },
            ),
        },
        None => {
            let ty = cursor.member_type(start)?;
            let name = cursor.member_name()?;
            match has("event") {
                true => (name, cursor.event(ty)?),
                false => cursor.after_name(ty, name, has("readonly") || has("const"))?,
            }
        }
    };
    let span = cursor.since(start);
    if let Form::Method(_) | Form::Generic = form
        && cursor.eat("{")
    {
        cursor.expect("}", "`}`")?;
    }
    end_of_member(&mut cursor)?;
    if name.contains(char::is_whitespace) {
        return Err(Problem::new(span, "a member's name cannot hold a space"));
    }
    Ok(Member {
        name: name.to_owned(),
        is_static: has("static") || has("const"),
        form,
        span,
    })
}

/// Reads a whole text as the name of a member.
pub(crate) fn member_name(text: Text<'_>) -> Parsed<String> {
    match member(text)? {
        Member { name, .. } if name == text.value => Ok(name),
        _ => Err(Problem::new(text.span, "expected a name and nothing else")),
    }
}

/// Returns the `Find` of `Find<T>`, or `None` if the name has no type parameters.
fn without_type_parameters(name: &str) -> Option<&str> {
    let (name, _) = name.strip_suffix('>')?.rsplit_once('<')?;
    Some(name).filter(|name| !name.is_empty())
}

impl<'a> Cursor<'a> {
    /// Reads a member's name. An obfuscator or a compiler can put almost any character in one, and
    /// that of an explicit implementation starts with its interface, as `IList<T>.get_Item` does.
    fn member_name(&mut self) -> Parsed<&'a str> {
        self.eat("@");
        self.start();
        let mut depth = 0_usize;
        let end = self.rest.find(|c: char| {
            depth = (depth + usize::from(c == '<')).saturating_sub(usize::from(c == '>'));
            let ends_name = c.is_whitespace() || "()[]{},/*?\"".contains(c);
            c == ';' || c.is_control() || lookalike(c).is_some() || depth == 0 && ends_name
        });
        let (name, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        if name.is_empty() {
            let problem = self.unexpected("the member's name");
            return Err(match self.peek() {
                Some('(') => problem.help("a constructor looks like `.ctor(string name)`"),
                _ => problem,
            });
        }
        self.rest = rest;
        Ok(name)
    }

    /// Reads a name, if nothing follows it.
    fn lone_name(&mut self) -> Option<&'a str> {
        let mut ahead = *self;
        let name = ahead.member_name().ok()?;
        ahead.peek().is_none().then(|| *self = ahead)?;
        Some(name)
    }

    /// Reads what comes before the member's name. A constructor need not have its `void`.
    fn member_type(&mut self, start: usize) -> Parsed<Type> {
        let mut ahead = *self;
        ahead.keyword(&["void"]);
        if ahead.peek() == Some('.') {
            *self = ahead;
            return Ok(Type::rooted(primitive::VOID, Vec::new(), self.since(start)));
        }
        let by_ref = self.keyword(&["ref"]).is_some();
        self.keyword(&["readonly"]);
        let ty = self.ty(0)?;
        if by_ref || self.eat("&") {
            let message = "a member that returns by reference is not supported";
            return Err(Problem::new(self.since(start), message));
        }
        Ok(ty)
    }

    fn event(&mut self, ty: Type) -> Parsed<Form> {
        if self.eat("{") {
            self.skip_to(&['}']);
            self.expect("}", "`}`")?;
        }
        Ok(Form::Event(ty))
    }

    /// Reads the rest of a method, a property or a field.
    fn after_name(
        &mut self,
        ty: Type,
        name: &'a str,
        is_read_only: bool,
    ) -> Parsed<(&'a str, Form)> {
        if self.eat("(") {
            let parameters = parameter_list(self, ")", "a method")?;
            return Ok(match without_type_parameters(name) {
                Some(name) => (name, Form::Generic),
                None => {
                    let span = ty.span();
                    (
                        name,
                        Form::Method(Signature {
                            result: ty,
                            parameters,
                            span,
                        }),
                    )
                }
            });
        }
        if self.eat("[") {
            let indices = parameter_list(self, "]", "an indexer")?;
            let name = if name == "this" { "Item" } else { name };
            return Ok((name, self.property(ty, indices)?));
        }
        if self.peek() == Some('{') {
            return Ok((name, self.property(ty, Vec::new())?));
        }
        if self.eat("=") {
            self.rest = "";
        }
        Ok((name, Form::Field { ty, is_read_only }))
    }

    /// Reads `{ get; set; }`.
    fn property(&mut self, ty: Type, indices: Vec<Parameter>) -> Parsed<Form> {
        self.expect("{", "`{ get; }` or `{ get; set; }`")?;
        let mut has_getter = false;
        let mut has_setter = false;
        while !((has_getter || has_setter) && self.eat("}")) {
            while self.keyword(ACCESS).is_some() {}
            if self.eat("get") {
                has_getter = true;
            } else if self.eat("set") || self.eat("init") {
                has_setter = true;
            } else {
                return Err(self.unexpected("`get` or `set`"));
            }
            self.eat(";");
        }
        Ok(Form::Property {
            ty,
            indices,
            has_getter,
            has_setter,
        })
    }
}

impl Member {
    pub fn is_constructor(&self) -> bool {
        self.name == CONSTRUCTOR
    }

    /// Returns the member's own type or its result, and then its parameters or indices.
    pub fn types(&self) -> Vec<(Mode, &Type)> {
        let (ty, parameters) = match &self.form {
            Form::Name { .. } | Form::Generic => return Vec::new(),
            Form::Field { ty, .. } | Form::Event(ty) => (ty, &[][..]),
            Form::Property { ty, indices, .. } => (ty, &indices[..]),
            Form::Method(signature) => (&signature.result, &signature.parameters[..]),
        };
        let parameters = parameters.iter().map(|it| (it.mode, &it.ty));
        [(Mode::Value, ty)].into_iter().chain(parameters).collect()
    }

    /// Returns a copy of the member in which `change` has replaced each of its types.
    pub fn map_types(&self, mut change: impl FnMut(&Type) -> Parsed<Type>) -> Parsed<Self> {
        let mut copy = self.clone();
        let (ty, parameters) = match &mut copy.form {
            Form::Name { .. } | Form::Generic => return Ok(copy),
            Form::Field { ty, .. } | Form::Event(ty) => (ty, &mut [][..]),
            Form::Property { ty, indices, .. } => (ty, &mut indices[..]),
            Form::Method(signature) => (&mut signature.result, &mut signature.parameters[..]),
        };
        for ty in [ty]
            .into_iter()
            .chain(parameters.iter_mut().map(|it| &mut it.ty))
        {
            *ty = change(ty)?;
        }
        Ok(copy)
    }

    /// Returns the name of a property's accessor, whose `prefix` is `get_` or `set_`. In an explicit
    /// implementation the prefix comes after the interface.
    pub fn accessor_name(&self, prefix: &str) -> String {
        let (interface, own) = self
            .name
            .split_at(self.name.rfind('.').map_or(0, |dot| dot + 1));
        format!("{interface}{prefix}{own}")
    }

    /// Prints the member as [`member`] reads it.
    pub fn spell(&self, spelling: Spelling<'_>) -> String {
        let name = &self.name;
        let text = match &self.form {
            Form::Name { .. } => name.clone(),
            Form::Generic => format!("{name}<..>"),
            Form::Field { ty, is_read_only } => {
                let modifier = if *is_read_only { "readonly " } else { "" };
                format!("{modifier}{} {name}", ty.spell(spelling))
            }
            Form::Property {
                ty,
                indices,
                has_getter,
                has_setter,
            } => {
                let indices = match indices.is_empty() {
                    true => String::new(),
                    false => format!("[{}]", spell_parameters(indices, spelling)),
                };
                let get = if *has_getter { "get; " } else { "" };
                let set = if *has_setter { "set; " } else { "" };
                format!("{} {name}{indices} {{ {get}{set}}}", ty.spell(spelling))
            }
            Form::Method(signature) => {
                let call = format!(
                    "{name}({})",
                    spell_parameters(&signature.parameters, spelling)
                );
                match self.is_constructor() {
                    true => call,
                    false => format!("{} {call}", signature.result.spell(spelling)),
                }
            }
            Form::Event(ty) => format!("event {} {name}", ty.spell(spelling)),
        };
        let modifier = if self.is_static { "static " } else { "" };
        format!("{modifier}{text}")
    }

    pub fn csharp(&self) -> String {
        self.spell(Spelling::CSharp)
    }
}
