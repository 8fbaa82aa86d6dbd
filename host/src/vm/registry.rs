//! Every image and class, by name. A name that is new becomes an open class.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ffi::{CStr, CString};
use std::sync::LazyLock;

use parking_lot::{ReentrantMutex, ReentrantMutexGuard};

use super::class::{Class, Cls, Type, code};
use super::{c_string, leak};

/// A built-in class, looked up once for each place that asks.
macro_rules! known {
    ($name:literal) => {{
        static CLASS: std::sync::OnceLock<$crate::vm::class::Cls> = std::sync::OnceLock::new();
        // Not `get_or_init`, which would wait for the registry's lock while it holds its own.
        CLASS.get().copied().unwrap_or_else(|| {
            let class = $crate::vm::registry::named($name);
            let _ = CLASS.set(class);
            class
        })
    }};
}
pub(crate) use known;

/// An assembly and its one image.
pub struct Image {
    pub file_name: CString,
}

#[derive(Default)]
pub struct Tables {
    /// Every list of images so far, since callers keep the ones that they were given.
    image_lists: Vec<&'static [&'static Image]>,
    /// By full name and arity; several if assemblies share a name.
    definitions: HashMap<(String, usize), Vec<Cls>>,
    instances: HashMap<(Cls, Vec<Cls>), Cls>,
    /// Arrays by element and rank, and pointers as rank 0.
    derived: HashMap<(Cls, usize), Cls>,
}

/// Holding this keeps other threads from finding a class that is half defined.
pub fn lock() -> ReentrantMutexGuard<'static, RefCell<Tables>> {
    static TABLES: LazyLock<ReentrantMutex<RefCell<Tables>>> = LazyLock::new(Default::default);
    TABLES.lock()
}

pub fn images() -> &'static [&'static Image] {
    lock()
        .borrow()
        .image_lists
        .last()
        .copied()
        .unwrap_or_default()
}

pub fn image(assembly: &str) -> &'static Image {
    let tables = lock();
    let file_name = c_string(&format!("{assembly}.dll"));
    if let Some(image) = images().iter().find(|image| image.file_name == file_name) {
        return image;
    }
    let image = leak(Image { file_name });
    let list = [images(), &[image]].concat().leak();
    tables.borrow_mut().image_lists.push(list);
    image
}

/// A top-level definition, by its name in metadata.
pub fn find(image: &Image, namespace: &CStr, name: &CStr) -> Option<Cls> {
    let text = name.to_str().ok()?;
    let (bare, arity) = text.split_once('`').unwrap_or((text, "0"));
    let path = match namespace.to_str().ok()? {
        "" => bare.to_owned(),
        namespace => format!("{namespace}.{bare}"),
    };
    let tables = lock();
    let tables = tables.borrow();
    let candidates = tables.definitions.get(&(path, arity.parse().ok()?))?;
    candidates.iter().copied().find(|class| {
        std::ptr::eq(class.image, image) && *class.namespace == *namespace && *class.name == *name
    })
}

/// The class with a canonical name such as `A.B@Assembly<System.Int32>[]`.
pub fn named(name: &str) -> Cls {
    named_with(name, &mut named)
}

/// The same, with `inner` finding its element or its arguments.
pub fn named_with(name: &str, inner: &mut dyn FnMut(&str) -> Cls) -> Cls {
    if let Some(target) = name.strip_suffix('*') {
        return pointer_to(inner(target));
    }
    if let Some((element, commas)) = name.strip_suffix(']').and_then(|it| it.rsplit_once('[')) {
        return array_of(inner(element), commas.len() + 1);
    }
    let opens_arguments = |&at: &usize| at > 0 && !name[..at].ends_with('.');
    match outermost(name, '<').find(opens_arguments) {
        Some(at) if name.ends_with('>') => {
            let list = &name[at + 1..name.len() - 1];
            let (mut arguments, mut start) = (Vec::new(), 0);
            for end in outermost(list, ',').chain([list.len()]) {
                arguments.push(inner(&list[start..end]));
                start = end + 1;
            }
            instantiate(definition(&name[..at], arguments.len()), &arguments)
        }
        _ => definition(name, 0),
    }
}

/// A canonical name that may end in `&`.
pub fn type_named(name: &str, class: &mut dyn FnMut(&str) -> Cls) -> Type {
    Type::new(class(name.trim_end_matches('&')), name.ends_with('&'))
}

/// The positions of `wanted` outside all brackets.
fn outermost(text: &str, wanted: char) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    text.char_indices().filter_map(move |(at, character)| {
        let found = depth == 0 && character == wanted;
        depth += i32::from("<[".contains(character)) - i32::from(">]".contains(character));
        found.then_some(at)
    })
}

fn existing(path: &str, arity: usize, image: Option<&Image>) -> Option<Cls> {
    let tables = lock();
    let tables = tables.borrow();
    let mut candidates = tables
        .definitions
        .get(&(path.to_owned(), arity))?
        .iter()
        .copied();
    candidates.find(|class| image.is_none_or(|image| std::ptr::eq(class.image, image)))
}

/// The class or generic definition `path` or `path@Assembly`. A new one is nested if what precedes
/// its last dot is a class, and is otherwise in that namespace.
pub fn definition(name: &str, arity: usize) -> Cls {
    assert!(!name.is_empty(), "a type's name is empty");
    let tables = lock();
    let (path, assembly) = match name.split_once('@') {
        Some((path, assembly)) => (path, Some(image(assembly))),
        None => (name, None),
    };
    if let Some(class) = existing(path, arity, assembly) {
        return class;
    }
    let (prefix, bare) = match outermost(path, '.').last() {
        Some(dot) => (&path[..dot], &path[dot + 1..]),
        None => ("", path),
    };
    let outer = existing(prefix, 0, assembly);
    let home = assembly
        .or(outer.map(|it| it.image))
        .unwrap_or_else(|| usual_image(path));
    let namespace = if outer.is_some() { "" } else { prefix };
    let name = match arity {
        0 => bare.to_owned(),
        _ => format!("{bare}`{arity}"),
    };
    let mut class = Class::new(home, namespace, &name, path.to_owned());
    class.arity = arity;
    let class = leak(class).make_open(existing("System.Object", 0, None));
    let key = (path.to_owned(), arity);
    tables
        .borrow_mut()
        .definitions
        .entry(key)
        .or_default()
        .push(class);
    if let Some(outer) = outer {
        outer.edit(|shape| shape.nested.push(class));
    }
    class
}

fn usual_image(path: &str) -> &'static Image {
    image(match path.split_once('.') {
        Some(("System", _)) => "mscorlib",
        Some(("UnityEngine", _)) => "UnityEngine.CoreModule",
        _ => "Assembly-CSharp",
    })
}

/// A class that takes its image and namespace from `origin`.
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
    let tables = lock();
    let key = (definition, arguments.to_vec());
    if let Some(class) = tables.borrow().instances.get(&key) {
        return class;
    }
    let names: Vec<_> = arguments.iter().map(|it| it.full_name.as_str()).collect();
    let mut class = variant(definition, "", &format!("<{}>", names.join(",")));
    class.definition = Some(definition);
    class.arguments = arguments.to_vec();
    let class = leak(class).make_open(Some(known!("System.Object")));
    tables.borrow_mut().instances.insert(key, class);
    if let Some(template) = definition.shape().template {
        template(class);
    }
    class
}

pub fn pointer_to(target: Cls) -> Cls {
    derive(target, 0)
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

fn derive(element: Cls, rank: usize) -> Cls {
    let tables = lock();
    if let Some(class) = tables.borrow().derived.get(&(element, rank)) {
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
    tables.borrow_mut().derived.insert((element, rank), class);
    class
}
