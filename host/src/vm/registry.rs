//! Finds images and classes by name.
//!
//! Looking up an unknown name creates an *open* class, of which only the name is known. A
//! description or a test can give that class its contents later.

use std::collections::HashMap;
use std::ffi::CStr;
use std::ptr;
use std::sync::LazyLock;

use il2cpp_delegates_abi::description::{Named, Shape as NameShape, TypeName, split_arity};
use parking_lot::Mutex;

use super::class::{Class, Cls, Image, code};
use super::{c_string, leak, lock};

/// Returns a built-in class. Each use of the macro caches its result.
macro_rules! known {
    ($name:literal) => {{
        static CLASS: std::sync::OnceLock<$crate::vm::class::Cls> = std::sync::OnceLock::new();
        // `get_or_init` could deadlock, because it would hold its lock while waiting for `vm::lock`.
        CLASS.get().copied().unwrap_or_else(|| {
            let class = $crate::vm::registry::named($name);
            let _ = CLASS.set(class);
            class
        })
    }};
}
pub(crate) use known;

#[derive(Default)]
struct Tables {
    /// Every list of images so far. The old lists are kept because callers may still hold them.
    image_lists: Vec<&'static [&'static Image]>,
    /// The definitions with each full name and arity. Two assemblies may define the same name.
    definitions: HashMap<(String, usize), Vec<Cls>>,
    /// The generic instances, by their definition and their arguments.
    instances: HashMap<(Cls, Vec<Cls>), Cls>,
    /// The arrays, by their element and their rank. A pointer has rank 0.
    derived: HashMap<(Cls, usize), Cls>,
}

/// Runs `access` on the tables, once no other thread is defining a class. `access` must not call
/// back into this module.
fn with_tables<R>(access: impl FnOnce(&mut Tables) -> R) -> R {
    static TABLES: LazyLock<Mutex<Tables>> = LazyLock::new(Default::default);
    let _lock = lock();
    access(&mut TABLES.lock())
}

pub fn images() -> &'static [&'static Image] {
    with_tables(|tables| tables.image_lists.last().copied().unwrap_or_default())
}

/// Returns the image of an assembly, and creates the image if it is new.
pub fn image(assembly: &str) -> &'static Image {
    let _lock = lock();
    let file_name = c_string(&format!("{assembly}.dll"));
    if let Some(image) = images().iter().find(|image| image.file_name == file_name) {
        return image;
    }
    let image = leak(Image { file_name });
    let list = [images(), &[image]].concat().leak();
    with_tables(|tables| tables.image_lists.push(list));
    image
}

/// Finds a top-level class or generic definition by its name in metadata, such as ``List`1``.
/// Unlike the other lookups, this one never creates a class.
pub fn find(image: &Image, namespace: &CStr, name: &CStr) -> Option<Cls> {
    let (segment, arity) = split_arity(name.to_str().ok()?);
    let path = match namespace.to_str().ok()? {
        "" => segment.to_owned(),
        namespace => format!("{namespace}.{segment}"),
    };
    first_definition(&path, arity, |class| {
        ptr::eq(class.image, image) && *class.namespace == *namespace && *class.name == *name
    })
}

/// Returns the class whose name is spelt as in a description, such as
/// `A.B@Assembly<System.Int32>[]`.
pub fn named(name: &str) -> Cls {
    resolve(parse(name))
}

fn parse(name: &str) -> TypeName<'_> {
    TypeName::parse(name).unwrap_or_else(|_| panic!("`{name}` is not the name of a type"))
}

fn resolve(name: TypeName<'_>) -> Cls {
    resolve_with(name, &mut resolve)
}

/// Returns the class with this name. `inner` supplies the classes that the name is built from: a
/// pointee, an array's element or the generic arguments.
pub fn resolve_with<'a>(name: TypeName<'a>, inner: &mut dyn FnMut(TypeName<'a>) -> Cls) -> Cls {
    match name.shape() {
        NameShape::Pointer(pointee) => pointer_to(inner(pointee)),
        NameShape::Array { element, rank } => array_of(inner(element), rank),
        NameShape::Named(name) => {
            let arguments: Vec<_> = name.arguments.clone().map(inner).collect();
            let definition = find_or_create(&name, arguments.len());
            if arguments.is_empty() {
                definition
            } else {
                instantiate(definition, &arguments)
            }
        }
    }
}

/// Returns the definition with `arity` type parameters whose name is `path` or `path@Assembly`.
pub fn definition(name: &str, arity: usize) -> Cls {
    match parse(name).shape() {
        NameShape::Named(name) => find_or_create(&name, arity),
        _ => panic!("`{name}` is a pointer or an array, which has no definition"),
    }
}

fn first_definition(path: &str, arity: usize, is_wanted: impl Fn(Cls) -> bool) -> Option<Cls> {
    with_tables(|tables| {
        let candidates = tables.definitions.get(&(path.to_owned(), arity))?;
        candidates.iter().copied().find(|class| is_wanted(class))
    })
}

fn existing(path: &str, arity: usize, image: Option<&Image>) -> Option<Cls> {
    first_definition(path, arity, |class| {
        image.is_none_or(|image| ptr::eq(class.image, image))
    })
}

/// Returns a class or a generic definition, and creates it as an open class if it is new.
///
/// A path does not say which of its segments are namespaces. If the path without its last segment
/// names a class, the new class is nested in that class. Otherwise that prefix is the namespace.
fn find_or_create(name: &Named<'_>, arity: usize) -> Cls {
    let _lock = lock();
    let path = name.path;
    let assembly = name.assembly.map(image);
    if let Some(class) = existing(path, arity, assembly) {
        return class;
    }
    let mut segments: Vec<_> = name.segments().collect();
    let last = segments.pop().expect("a path has a segment");
    let prefix = segments.join(".");
    let outer = existing(&prefix, 0, assembly);
    let home = assembly
        .or(outer.map(|it| it.image))
        .unwrap_or_else(|| usual_image(path));
    let namespace = if outer.is_some() { "" } else { &prefix };
    let metadata_name = match arity {
        0 => last.to_owned(),
        _ => format!("{last}`{arity}"),
    };
    let mut class = Class::new(home, namespace, &metadata_name, path.to_owned());
    class.arity = arity;
    let class = leak(class).make_open(existing("System.Object", 0, None));
    let key = (path.to_owned(), arity);
    with_tables(|tables| tables.definitions.entry(key).or_default().push(class));
    if let Some(outer) = outer {
        outer.edit(|shape| shape.nested.push(class));
    }
    class
}

/// Guesses the assembly of a class from its namespace.
fn usual_image(path: &str) -> &'static Image {
    image(match path.split_once('.') {
        Some(("System", _)) => "mscorlib",
        Some(("UnityEngine", _)) => "UnityEngine.CoreModule",
        _ => "Assembly-CSharp",
    })
}

/// Starts a generic instance, an array or a pointer. It has the image and the namespace of `origin`,
/// and the names of `origin` with these suffixes.
fn variant(origin: Cls, suffix: &str, full_suffix: &str) -> Class {
    let name = format!("{}{suffix}", origin.name.to_string_lossy());
    let full_name = format!("{}{full_suffix}", origin.full_name);
    Class::new(
        origin.image,
        &origin.namespace.to_string_lossy(),
        &name,
        full_name,
    )
}

pub fn instantiate(definition: Cls, arguments: &[Cls]) -> Cls {
    let _lock = lock();
    let key = (definition, arguments.to_vec());
    if let Some(class) = with_tables(|tables| tables.instances.get(&key).copied()) {
        return class;
    }
    let names: Vec<_> = arguments.iter().map(|it| it.full_name.as_str()).collect();
    let mut class = variant(definition, "", &format!("<{}>", names.join(",")));
    class.definition = Some(definition);
    class.arguments = arguments.to_vec();
    let class = leak(class).make_open(Some(known!("System.Object")));
    with_tables(|tables| tables.instances.insert(key, class));
    if let Some(template) = definition.shape().template {
        template(class);
    }
    class
}

pub fn pointer_to(pointee: Cls) -> Cls {
    derive(pointee, 0)
}

pub fn array_of(element: Cls, rank: usize) -> Cls {
    match element.vector.get() {
        _ if rank > 1 => derive(element, rank),
        Some(vector) => vector,
        None => {
            let vector = derive(element, 1);
            element.vector.get_or_init(|| vector)
        }
    }
}

/// Returns the array of `element` with this rank, or the pointer to `element` if the rank is 0.
fn derive(element: Cls, rank: usize) -> Cls {
    let _lock = lock();
    let key = (element, rank);
    if let Some(class) = with_tables(|tables| tables.derived.get(&key).copied()) {
        return class;
    }
    let (code, suffix) = match rank {
        0 => (code::POINTER, "*".to_owned()),
        1 => (code::VECTOR, "[]".to_owned()),
        _ => (code::ARRAY, format!("[{}]", ",".repeat(rank - 1))),
    };
    let class = leak(variant(element, &suffix, &suffix)).edit(|shape| {
        shape.code = code;
        shape.parent = (rank > 0).then(|| known!("System.Array"));
        shape.element = Some(element);
        shape.rank = rank;
    });
    with_tables(|tables| tables.derived.insert(key, class));
    class
}
