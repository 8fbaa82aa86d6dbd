//! The part of the .NET and Unity class libraries that a mod's delegates meet, under its real names.
//!
//! A method is a C function that takes its target, its arguments and its record, as in a game.

pub mod delegate;
pub mod events;
pub mod invoke;
pub mod reflection;
mod system;
pub mod unity;
pub mod unity_event;

use crate::vm::class::{Class, Cls, Type};
use crate::vm::method::{Code, Declaration, STATIC, VIRTUAL};
use crate::vm::registry::{self, named};

pub fn define_all() {
    system::define_types();
    reflection::define();
    delegate::define();
    system::define_delegates();
    unity::define();
    unity_event::define();
    registry::image("Assembly-CSharp");
}

/// A class by its canonical name or its C# keyword.
fn spelt(name: &str) -> Cls {
    named(match name {
        "void" => "System.Void",
        "bool" => "System.Boolean",
        "byte" => "System.Byte",
        "short" => "System.Int16",
        "int" => "System.Int32",
        "long" => "System.Int64",
        "ulong" => "System.UInt64",
        "float" => "System.Single",
        "nint" => "System.IntPtr",
        "object" => "System.Object",
        "string" => "System.String",
        other => other,
    })
}

/// The fields of declarations such as `"float x y z"`.
fn fields<'a>(declarations: &[&'a str]) -> Vec<(Cls, &'a str)> {
    let fields = declarations.iter().flat_map(|declaration| {
        let (class, names) = declaration.split_once(' ').expect("a type, then names");
        names.split(' ').map(|name| (spelt(class), name))
    });
    fields.collect()
}

fn class(name: &str, parent: &str, declarations: &[&str]) -> Cls {
    named(name).make_class(spelt(parent), &fields(declarations))
}

fn structure(name: &str, declarations: &[&str]) -> Cls {
    named(name).make_struct(&fields(declarations))
}

/// The words of a signature such as `"static bool Equals(object, object)"` before its parameters,
/// and the parameters.
fn signature(text: &str) -> (Vec<&str>, Vec<Type>) {
    let (head, list) = text
        .trim_end_matches(')')
        .split_once('(')
        .expect("a parameter list");
    let parameters = list.split_terminator(", ");
    let parameters = parameters.map(|name| registry::type_named(name, &mut spelt));
    (head.split(' ').collect(), parameters.collect())
}

/// Defines a delegate type such as `"void System.Action()"`.
fn delegate_type(text: &str) -> Cls {
    let (head, parameters) = signature(text);
    let class = named(head[1]);
    invoke::declare(class, spelt(head[0]).into(), &parameters);
    class
}

/// Defines a generic type, whose instances `template` fills in.
fn generic(name: &str, arity: usize, template: fn(Cls)) -> Cls {
    let definition = registry::definition(name, arity).make_class(spelt("object"), &[]);
    definition.edit(|shape| shape.template = Some(template))
}

/// Defines a generic delegate type. The definition has the signature of the instance over `object`.
fn generic_delegate(name: &str, arity: usize, template: fn(Cls)) {
    let definition = generic(name, arity, template);
    let instance = registry::instantiate(definition, &vec![spelt("object"); arity]);
    invoke::declare_definition(definition, invoke::method_of(instance));
}

/// The template of a delegate type that takes its type arguments and returns nothing.
fn action(class: Cls) {
    invoke::instantiate(class, spelt("void"), &class.arguments);
}

impl Class {
    /// Adds a method with a C# signature such as `"virtual bool Equals(object)"`.
    fn method(&'static self, text: &str, code: Code) -> Cls {
        let (head, parameters) = signature(text);
        let (flags, result, name) = match head[..] {
            ["static", result, name] => (STATIC, result, name),
            ["virtual", result, name] => (VIRTUAL, result, name),
            [result, name] => (0, result, name),
            _ => panic!("`{text}` is not a signature"),
        };
        self.add_method(Declaration {
            flags,
            ..Declaration::new(spelt(result), name, &parameters, code)
        });
        self
    }
}

/// A constructor or a finalizer with nothing to do.
extern "C" fn nothing() {}
