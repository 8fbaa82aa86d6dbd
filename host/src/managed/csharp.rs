//! Helpers that define a built-in class from text that looks like C#.

use crate::vm::builtin::NewMethod;
use crate::vm::class::{Class, Cls, EVENT_ROOM, ROOM, Type};
use crate::vm::method::{Code, STATIC, VIRTUAL};
use crate::vm::object::Obj;
use crate::vm::registry::{self, named};

/// Returns the class with this full name or C# keyword.
pub fn spelt(name: &str) -> Cls {
    named(match name {
        "void" => "System.Void",
        "bool" => "System.Boolean",
        "byte" => "System.Byte",
        "short" => "System.Int16",
        "int" => "System.Int32",
        "uint" => "System.UInt32",
        "long" => "System.Int64",
        "ulong" => "System.UInt64",
        "float" => "System.Single",
        "nint" => "System.IntPtr",
        "object" => "System.Object",
        "string" => "System.String",
        other => other,
    })
}

/// Parses declarations such as `"float x y z"` into a class and a name for each field.
fn fields<'a>(declarations: &[&'a str]) -> Vec<(Cls, &'a str)> {
    let fields = declarations.iter().flat_map(|declaration| {
        let (class, names) = declaration.split_once(' ').expect("a type, then names");
        names.split(' ').map(|name| (spelt(class), name))
    });
    fields.collect()
}

pub fn class(name: &str, parent: &str, declarations: &[&str]) -> Cls {
    named(name).make_class(spelt(parent), &fields(declarations))
}

/// Gives a class fields and leaves it open, so that a test can still add events and subclasses.
/// [`own_fields`] finds them in an object.
pub fn open_class(name: &str, declarations: &[&str]) -> Cls {
    let class = named(name);
    let offsets = (EVENT_ROOM..ROOM).step_by(size_of::<usize>());
    let fields = fields(declarations);
    assert!(
        fields.len() <= offsets.len(),
        "`{name}` has too many fields"
    );
    for ((field_class, field), offset) in fields.into_iter().zip(offsets) {
        class.add_field(field_class, field, offset, false);
    }
    class
}

/// Returns the fields that [`open_class`] gave an object's class.
///
/// # Safety
///
/// `T` must have those fields, with a word for each.
pub unsafe fn own_fields<T>(object: Obj) -> &'static T {
    // SAFETY: the caller guarantees the layout.
    unsafe { &*object.address().add(EVENT_ROOM).cast() }
}

pub fn structure(name: &str, declarations: &[&str]) -> Cls {
    named(name).make_struct(&fields(declarations))
}

/// Parses a signature such as `"static bool Equals(object, object)"`. Returns the words before the
/// parenthesis, and the types of the parameters.
pub fn signature(text: &str) -> (Vec<&str>, Vec<Type>) {
    let (head, list) = text
        .trim_end_matches(')')
        .split_once('(')
        .expect("a parameter list");
    let parameters = list.split_terminator(", ");
    let parameters = parameters.map(|name| match name.strip_suffix('&') {
        Some(name) => Type::new(spelt(name), true),
        None => spelt(name).into(),
    });
    (head.split(' ').collect(), parameters.collect())
}

/// Defines a generic type, whose instances `template` fills in.
pub fn generic(name: &str, arity: usize, template: fn(Cls)) -> Cls {
    let definition = registry::definition(name, arity).make_class(spelt("object"), &[]);
    definition.edit(|shape| shape.template = Some(template))
}

impl Class {
    /// Adds a method with a C# signature such as `"virtual bool Equals(object)"`.
    pub(super) fn method(&'static self, text: &str, code: Code) -> Cls {
        let (head, parameters) = signature(text);
        let (flags, result, name) = match head[..] {
            ["static", result, name] => (STATIC, result, name),
            ["virtual", result, name] => (VIRTUAL, result, name),
            [result, name] => (0, result, name),
            _ => panic!("`{text}` is not a signature"),
        };
        self.add_method(NewMethod {
            flags,
            ..NewMethod::new(spelt(result), name, &parameters, code)
        });
        self
    }
}

/// A constructor or a finalizer with nothing to do.
pub extern "C" fn nothing() {}
