//! Finding a class by its name.

use super::description::{Shape, Words};
use crate::Result;
use crate::error::bail;
use crate::runtime::{RawClass, RawImage, RawObject, Vm, c_string};

pub(super) fn class(vm: &Vm, name: &str) -> Result<RawClass> {
    match Shape::of(name) {
        Shape::Pointer(_) => bail!(Unsupported, "the pointer type `{name}` cannot be looked up"),
        Shape::Array { element, rank } => vm.array_class(class(vm, element)?, rank),
        Shape::Named { arguments: "", .. } => definition(vm, name),
        Shape::Named { arguments, .. } => instantiate(vm, definition(vm, name)?, name, arguments),
    }
}

/// The class called `name`, before its generic arguments are applied.
pub(super) fn definition(vm: &Vm, name: &str) -> Result<RawClass> {
    let Shape::Named {
        path,
        assembly,
        arguments,
    } = Shape::of(name)
    else {
        return class(vm, name);
    };
    let mut search = Search {
        vm,
        found: Vec::new(),
    };
    let arity = Words::new(arguments, b',').count();
    if assembly.is_empty() && path.starts_with("System.") {
        search.image(vm.corlib, path, arity)?;
    }
    if search.found.is_empty() {
        for image in vm.images() {
            if assembly.is_empty() || assembly == assembly_name(vm, image) {
                search.image(image, path, arity)?;
            }
        }
    }
    match search.found[..] {
        [(class, _)] => Ok(class),
        [] => bail!(
            NotFound,
            "the game has no type `{name}`: it was stripped, or its name, namespace or number of \
             generic arguments is wrong"
        ),
        ref candidates => {
            let mut assemblies = String::new();
            for &(_, image) in candidates {
                assemblies.push(' ');
                assemblies.push_str(assembly_name(vm, image));
            }
            bail!(
                Ambiguous,
                "the game has several types `{name}`: set its `assembly` to one of:{assemblies}"
            )
        }
    }
}

fn assembly_name(vm: &Vm, image: RawImage) -> &'static str {
    let file = (vm.api.image_get_name)(image).as_str();
    file.strip_suffix(".dll").unwrap_or(file)
}

/// A dotted path says neither where its namespace ends nor which of its classes the generic
/// arguments belong to, so every reading is tried.
struct Search<'a> {
    vm: &'a Vm,
    found: Vec<(RawClass, RawImage)>,
}

impl Search<'_> {
    fn image(&mut self, image: RawImage, path: &str, arity: usize) -> Result<()> {
        let mut segments = Words::new(path, b'.');
        let mut namespace = "";
        while let Some(outer) = segments.next() {
            for own in 0..=arity {
                let name = match own {
                    0 => c_string(outer),
                    _ => c_string(&format!("{outer}`{own}")),
                };
                if let Some(class) = self.vm.class_in(image, &c_string(namespace), &name)? {
                    self.nested(image, class, segments.clone(), arity - own)?;
                }
            }
            let end = namespace.len() + usize::from(!namespace.is_empty()) + outer.len();
            namespace = path.get(..end).unwrap_or_default();
        }
        Ok(())
    }

    fn nested(
        &mut self,
        image: RawImage,
        class: RawClass,
        mut rest: Words<'_>,
        arity: usize,
    ) -> Result<()> {
        let Some(wanted) = rest.next() else {
            // A forwarded type is found through several images.
            if arity == 0 && self.found.iter().all(|&(other, _)| other != class) {
                self.found.push((class, image));
            }
            return Ok(());
        };
        for inner in self.vm.nested_classes(class)? {
            let mut name = Words::new((self.vm.api.class_get_name)(inner).as_str(), b'`');
            if name.word() == wanted
                && let Some(left) = arity.checked_sub(name.rest().parse().unwrap_or(0))
            {
                self.nested(image, inner, rest.clone(), left)?;
            }
        }
        Ok(())
    }
}

/// Goes through `Type.MakeGenericType`: a hand-built `Il2CppType` would make a duplicate class.
fn instantiate(vm: &Vm, definition: RawClass, name: &str, arguments: &str) -> Result<RawClass> {
    let type_class = vm.core_class(c"System", c"Type")?;
    let make = vm.needed_method(type_class, c"MakeGenericType", 1)?;
    let arguments = Words::new(arguments, b',');
    let array_class = vm.array_class(type_class, 1)?;
    // SAFETY: the class is an array class.
    let types = unsafe { (vm.api.array_new_specific)(array_class, arguments.clone().count()) };
    for (index, argument) in arguments.enumerate() {
        let argument = vm.reflect(class(vm, argument)?)?;
        // SAFETY: the array has a `Type` slot for each argument.
        unsafe { vm.store_element(types, index, argument) };
    }
    // SAFETY: `MakeGenericType` is called on a `Type`, and takes a `Type[]`.
    let made = unsafe { vm.call_virtual(make, vm.reflect(definition)?, &mut [types.as_ptr()]) };
    match made.map(RawObject::from_ptr) {
        // SAFETY: it returns a `Type`.
        Ok(Some(made)) => unsafe { vm.reflected_class(made) },
        Ok(None) => bail!(NotFound, "the game cannot make the type `{name}`"),
        Err(error) => bail!(NotFound, "the game cannot make the type `{name}`: {error}"),
    }
}
