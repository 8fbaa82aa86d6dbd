//! The error for a field or method that the game does not have as it is declared. It shows the game's
//! members of that name, or else those with a similar name.

use il2cpp_delegates_abi::description::MemberKind;

use super::member::DeclaredMember;
use super::similar::is_similar;
use crate::runtime::{Error, ErrorKind, Result, TypeRef};

/// The most members with a similar name that an error shows.
const MOST_SIMILAR: usize = 8;

/// The game's members that an error could show, each on a line of its own.
#[derive(Default)]
struct Candidates {
    same_name: String,
    has_ordinary_namesake: bool,
    similar: String,
    similar_count: usize,
}

impl Candidates {
    /// Returns the text to which the game's member `name` should be added, if any. The line for it
    /// has been started.
    fn start_line(&mut self, wanted: &str, name: &str, is_generic: bool) -> Option<&mut String> {
        if name == wanted {
            self.has_ordinary_namesake |= !is_generic;
            self.same_name += "\n  the game: ";
            return Some(&mut self.same_name);
        }
        if self.similar_count == MOST_SIMILAR || !is_similar(wanted, name) {
            return None;
        }
        self.similar_count += 1;
        self.similar += "\n   similar: ";
        Some(&mut self.similar)
    }
}

impl DeclaredMember<'_> {
    #[cold]
    pub(crate) fn absent(&self) -> Error {
        let candidates = match self.candidates() {
            Ok(candidates) => candidates,
            Err(error) => return error,
        };
        let (kind, fault, lines) = if candidates.same_name.is_empty() {
            let fault = "is not in the game: it is misspelt or was stripped";
            (ErrorKind::NotFound, fault, &candidates.similar)
        } else if candidates.has_ordinary_namesake {
            let fault = "differs from the game's";
            (ErrorKind::Mismatch, fault, &candidates.same_name)
        } else {
            let fault = "is a generic method, which cannot be called";
            (ErrorKind::Unsupported, fault, &candidates.same_name)
        };
        let owner = self.sides.description.name().as_str();
        let name = self.head().name;
        let declared = self.declaration();
        let message = format_args!("`{owner}.{name}` {fault}\n  declared: {declared}{lines}");
        Error::of(kind, message)
    }

    fn candidates(&self) -> Result<Candidates> {
        let vm = self.sides.vm;
        let wanted = self.head().name;
        let type_name = |ty: TypeRef| ty.full_name(vm);
        let mut candidates = Candidates::default();
        for class in self.sources()? {
            for field in class.fields(vm)? {
                if let Some(text) = candidates.start_line(wanted, field.name(), false) {
                    write_head(
                        text,
                        field.is_static(),
                        &type_name(field.ty()),
                        field.name(),
                    );
                }
            }
            for method in class.methods(vm)? {
                let is_generic = method.is_generic()?;
                if let Some(text) = candidates.start_line(wanted, method.name(), is_generic) {
                    let result = type_name(method.return_type());
                    write_head(text, method.is_static(), &result, method.name());
                    *text += if is_generic { "<..>" } else { "" };
                    write_parameters(text, &mut method.parameters().map(type_name));
                }
            }
        }
        Ok(candidates)
    }

    /// Returns the declaration in the form in which the game's members are shown.
    fn declaration(&self) -> String {
        let head = self.head();
        let signature = &self.member.signature;
        let mut text = String::new();
        let result = signature.result().ty.as_str();
        write_head(&mut text, head.is_static, result, head.name);
        if head.kind == MemberKind::Method {
            let mut parameters = signature.parameters().map(|passed| passed.to_string());
            write_parameters(&mut text, &mut parameters);
        }
        text
    }
}

fn write_head(text: &mut String, is_static: bool, ty: &str, name: &str) {
    let modifier = if is_static { "static " } else { "" };
    text.extend([modifier, ty, " ", name]);
}

fn write_parameters(text: &mut String, types: &mut dyn Iterator<Item = String>) {
    *text += "(";
    for (index, ty) in types.enumerate() {
        text.extend([if index == 0 { "" } else { ", " }, &ty]);
    }
    *text += ")";
}
