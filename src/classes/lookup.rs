//! Finding a class by the name that a description gives it.

use il2cpp_delegates_abi::description::{Named, Shape, TypeName, Words, split_arity};

use crate::runtime::{ClassRef, ImageRef, Result, Vm, bail, c_string};

/// Finds the class called `name`. This makes the class of an array or a generic instantiation if the
/// game has not used it yet.
pub(super) fn class(vm: &Vm, name: TypeName<'_>) -> Result<ClassRef> {
    let text = name.as_str();
    match name.shape() {
        Shape::Pointer(_) => bail!(Unsupported, "the pointer type `{text}` cannot be looked up"),
        Shape::Array { element, rank } => class(vm, element)?.array(vm, rank),
        Shape::Named(named) => {
            let definition = definition(vm, name)?;
            let mut arguments = Vec::new();
            for argument in named.arguments {
                arguments.push(class(vm, argument)?);
            }
            if arguments.is_empty() {
                return Ok(definition);
            }
            definition.instantiate(vm, &arguments, text)
        }
    }
}

/// Finds the class called `name`, without applying its generic arguments.
pub(super) fn definition(vm: &Vm, name: TypeName<'_>) -> Result<ClassRef> {
    let Shape::Named(named) = name.shape() else {
        return class(vm, name);
    };
    let mut search = Search {
        vm,
        found: Vec::new(),
    };
    // The core library is searched first for a `System` type. That is quicker, and it settles a
    // name that another assembly also has.
    if named.assembly.is_none() && named.path.starts_with("System.") {
        search.image(vm.corlib, &named)?;
    }
    if search.found.is_empty() {
        for image in ImageRef::all(vm) {
            if named
                .assembly
                .is_none_or(|wanted| wanted == image.assembly_name())
            {
                search.image(image, &named)?;
            }
        }
    }
    let name = name.as_str();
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
                assemblies.push_str(image.assembly_name());
            }
            bail!(
                Ambiguous,
                "the game has several types `{name}`: set its `assembly` to one of:{assemblies}"
            )
        }
    }
}

/// A search for every class that a dotted path can name.
///
/// A path such as `A.B.C` does not say where its namespace ends and its outer classes begin. Nor
/// does it say how many of the generic arguments belong to each class. So every reading is tried.
struct Search<'a> {
    vm: &'a Vm,
    found: Vec<(ClassRef, ImageRef)>,
}

impl Search<'_> {
    /// Searches one assembly. Each segment of the path takes a turn as the outermost class.
    fn image(&mut self, image: ImageRef, named: &Named<'_>) -> Result<()> {
        let arity = named.arguments.clone().count();
        let mut segments = named.segments();
        let mut namespace = "";
        while let Some(outer) = segments.next() {
            for outer_arity in 0..=arity {
                let name = match outer_arity {
                    0 => c_string(outer),
                    _ => c_string(&format!("{outer}`{outer_arity}")),
                };
                if let Some(class) = image.class(self.vm, &c_string(namespace), &name)? {
                    self.nested(image, class, segments.clone(), arity - outer_arity)?;
                }
            }
            let end = namespace.len() + usize::from(!namespace.is_empty()) + outer.len();
            namespace = named.path.get(..end).unwrap_or_default();
        }
        Ok(())
    }

    /// Follows the remaining `segments` into the nested classes of `class`. Together those classes
    /// must have `arity` generic parameters.
    fn nested(
        &mut self,
        image: ImageRef,
        class: ClassRef,
        mut segments: Words<'_>,
        arity: usize,
    ) -> Result<()> {
        let Some(wanted) = segments.next() else {
            // A type that one assembly forwards to another is found through both.
            if arity == 0 && self.found.iter().all(|&(other, _)| other != class) {
                self.found.push((class, image));
            }
            return Ok(());
        };
        for inner in class.nested_classes(self.vm)? {
            let (name, inner_arity) = split_arity(inner.name());
            if name == wanted
                && let Some(left) = arity.checked_sub(inner_arity)
            {
                self.nested(image, inner, segments.clone(), left)?;
            }
        }
        Ok(())
    }
}
