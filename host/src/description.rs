//! Defines the host's classes from the descriptions that the generator writes.
//!
//! The abi crate parses the text. The host then lays out each struct with its own arithmetic, and
//! takes an offset from the description only if the struct has explicit offsets. If the generator
//! computes a wrong layout, the library therefore finds that the host's class disagrees with it.

use std::collections::BTreeMap;

use il2cpp_delegates_abi::description::{
    Description, Fields, Layout, Part, Passed, TypeName, ValueType,
};

use crate::managed::invoke;
use crate::vm::class::{Cls, Type};
use crate::vm::{self, registry};

/// The size that the host gives a struct whose layout is not declared.
const OPAQUE_SIZE: usize = 64;
/// The value of C#'s `Pack` in a struct that does not set it.
const DEFAULT_PACK: usize = 8;

/// The described value types that have not been laid out yet, by name.
struct Pending<'a>(BTreeMap<TypeName<'a>, ValueType<'a>>);

/// Defines every type that the descriptions name. A type that is already defined is not changed.
///
/// # Panics
///
/// Panics if a description has an unknown or malformed part, before anything is defined.
pub fn define(texts: &[&str]) {
    let descriptions: Vec<_> = texts.iter().copied().map(parse).collect();
    let mut pending = Pending(BTreeMap::new());
    for part in descriptions.iter().flat_map(Description::parts) {
        if let Part::Value { name, declared } = part {
            pending.0.insert(name, declared);
        }
    }

    let _lock = vm::lock();
    for description in descriptions {
        let class = pending.class(description.name());
        if let Some(Part::Invoke(signature)) = description.parts().next() {
            let result = pending.passed(signature.result());
            let parameters = signature.parameters().map(|it| pending.passed(it));
            invoke::declare(class, result, &Vec::from_iter(parameters));
        }
    }
    while let Some((&name, _)) = pending.0.first_key_value() {
        pending.class(name);
    }
}

fn parse(text: &str) -> Description<'_> {
    Description::parse(text).unwrap_or_else(|error| panic!("in the description `{text}`, {error}"))
}

impl<'a> Pending<'a> {
    /// Returns the class with this name. A pending value type is laid out first, because a struct
    /// that contains it needs its size.
    fn class(&mut self, name: TypeName<'a>) -> Cls {
        let declared = self.0.remove(&name);
        let class = registry::resolve_with(name, &mut |inner| self.class(inner));
        match declared.filter(|_| class.shape().is_open) {
            None => class,
            Some(ValueType::Struct(layout, fields)) => self.lay_out(class, layout, fields),
            Some(ValueType::Enum(underlying)) => class.make_enum(self.class(underlying)),
            Some(ValueType::Opaque) => {
                // The class stays open, so that a later description can still give its fields.
                class.begin_struct().finish_struct(OPAQUE_SIZE);
                class.edit(|shape| shape.is_open = true)
            }
            // `System.Nullable<T>` is built in, so an instance of it is never open.
            Some(ValueType::Nullable { .. }) => {
                panic!("`{name}` has a `nullable` part, but is not a `System.Nullable`")
            }
        }
    }

    fn passed(&mut self, passed: Passed<TypeName<'a>>) -> Type {
        Type::new(self.class(passed.ty), passed.by_reference)
    }

    fn lay_out(&mut self, class: Cls, layout: Layout, fields: Fields<'a>) -> Cls {
        let pack = layout.pack.unwrap_or(DEFAULT_PACK);
        class.begin_struct();
        for field in fields {
            let field_class = self.class(field.ty);
            if layout.is_explicit {
                class.overlay_field(field_class, field.name, field.offset);
            } else {
                class.append_packed(field_class, field.name, pack);
            }
        }
        class.pack(pack).finish_struct(layout.size)
    }
}

#[cfg(test)]
mod tests {
    use std::panic;

    use il2cpp_delegates_abi::description::vectors::{MALFORMED, VALID};

    use super::*;
    use crate::library::is_real;
    use crate::managed::delegate;
    use crate::vm::class::HEADER;
    use crate::vm::registry::named;

    fn is_skipped() -> bool {
        if is_real() {
            eprintln!("SKIPPED: only the host can define types");
        }
        is_real()
    }

    fn boot_and_define(text: &str) {
        crate::start();
        define(&[text]);
    }

    fn refusal(text: &str) -> String {
        let panic = panic::catch_unwind(|| boot_and_define(text)).expect_err(text);
        *panic.downcast().unwrap()
    }

    /// Checks that the host's class has what one part of a description says.
    fn assert_defined(class: Cls, part: Part<'_>) {
        let class_of = |name: TypeName<'_>| named(name.as_str());
        let (value, declared) = match part {
            Part::Value { name, declared } => (class_of(name), declared),
            Part::Invoke(signature) => {
                let invoke = delegate::invoke_method(class);
                let found = [invoke.return_type()]
                    .into_iter()
                    .chain(invoke.parameters());
                let expected = signature.types();
                assert!(found.eq(expected.map(|it| Type::new(class_of(it.ty), it.by_reference))));
                return;
            }
        };
        let shape = value.shape();
        match declared {
            ValueType::Struct(layout, fields) => {
                assert_eq!(value.size(), layout.size);
                assert_eq!(shape.fields.len(), fields.clone().count());
                for (found, expected) in shape.fields.iter().zip(fields) {
                    assert_eq!(found.name.to_str(), Ok(expected.name));
                    assert_eq!(found.class.full_name, expected.ty.as_str());
                    assert_eq!(found.offset - HEADER, expected.offset);
                }
            }
            ValueType::Enum(underlying) => {
                assert!(shape.is_enum && shape.element == Some(class_of(underlying)));
            }
            ValueType::Nullable {
                value: inner, size, ..
            } => {
                assert!(value.nullable_value() == Some(class_of(inner)));
                assert_eq!(value.size(), size);
            }
            ValueType::Opaque => assert!(value.is_value_type() && shape.fields.is_empty()),
        }
    }

    #[test]
    fn valid_vectors_define_what_they_describe() {
        if is_skipped() {
            return;
        }
        for vector in VALID {
            boot_and_define(vector.text);
            let class = named(vector.name);
            let (name, assembly) = match vector.name.split_once('@') {
                Some((name, assembly)) => (name, Some(assembly)),
                None => (vector.name, None),
            };
            assert_eq!(class.full_name, name);
            if let Some(assembly) = assembly {
                assert_eq!(
                    class.image.file_name.to_str(),
                    Ok(&*format!("{assembly}.dll"))
                );
            }
            for part in parse(vector.text).parts() {
                assert_defined(class, part);
            }
        }
        // The dot within a compiler-made name does not end the namespace.
        let found = registry::find(registry::image("Other"), c"Sample", c"<<.ctor>b__0>d`1");
        assert!(found.is_some());
    }

    #[test]
    fn malformed_vectors_are_refused_with_the_part() {
        if is_skipped() {
            return;
        }
        for vector in MALFORMED {
            let message = refusal(vector.text);
            let expected = format!("the part `{}` is", vector.part);
            assert!(message.contains(&expected), "{message}");
        }
        let message = refusal("Unit.Odd;nullable|Unit.Odd|System.Int32|8");
        assert!(message.contains("not a `System.Nullable`"), "{message}");
    }
}
