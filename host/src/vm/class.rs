//! Classes, their fields, and types.

use std::ffi::CString;
use std::ptr::{self, NonNull};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, Ordering};

use super::method::Method;
use super::{c_string, gc, leak, lock};

/// The size of an object's header. As in IL2CPP, field offsets include it even in a value type.
pub const HEADER: usize = 16;
/// The bytes that are reserved for the events that tests add: in a class's static data, and in each
/// object of an open class.
pub const EVENT_ROOM: usize = 512;
/// The size of an object of an open class, before any declared fields. The host's own fields of such a
/// class, which `Task` has for one, lie beyond the room for events.
pub const ROOM: usize = EVENT_ROOM + 32;
/// The size of a class's static data.
pub const STATIC_ROOM: usize = 8 << 10;
/// The flag in [`Shape::flags`] that marks a public class.
pub const PUBLIC: u32 = 0x01;

pub type Cls = &'static Class;

/// The element types of ECMA-335, II.23.1.16, that the host tells apart.
pub mod code {
    pub const VOID: u8 = 0x01;
    pub const BOOLEAN: u8 = 0x02;
    pub const I4: u8 = 0x08;
    pub const R4: u8 = 0x0c;
    pub const STRING: u8 = 0x0e;
    pub const POINTER: u8 = 0x0f;
    pub const VALUE_TYPE: u8 = 0x11;
    pub const CLASS: u8 = 0x12;
    pub const ARRAY: u8 = 0x14;
    pub const GENERIC_INSTANCE: u8 = 0x15;
    pub const OBJECT: u8 = 0x1c;
    pub const VECTOR: u8 = 0x1d;
}

/// An assembly. The host uses the same struct for the assembly's one image.
pub struct Image {
    pub file_name: CString,
}

/// A class. These fields identify it and never change; its contents are in its [`Shape`].
pub struct Class {
    pub name: CString,
    pub namespace: CString,
    /// The name as `il2cpp_type_get_name` prints it, but without a generic definition's parameters.
    pub full_name: String,
    pub image: &'static Image,
    /// The number of type parameters of a generic definition.
    pub arity: usize,
    pub definition: Option<Cls>,
    pub arguments: Vec<Cls>,
    /// The one-dimensional array of this class.
    pub vector: OnceLock<Cls>,
    /// Where the declared fields of its objects end. It is set when the first object is made.
    pub fixed_end: OnceLock<usize>,
    shape: AtomicPtr<Shape>,
    statics: OnceLock<usize>,
}

/// The contents of a class. An edit publishes a new copy, so readers take no lock.
#[derive(Clone, Default)]
pub struct Shape {
    pub code: u8,
    pub flags: u32,
    pub parent: Option<Cls>,
    /// The bases other than its parent. The host does not otherwise tell an interface from a class.
    pub interfaces: Vec<Cls>,
    /// The element type of an array, the pointee of a pointer, the underlying type of an enum, or
    /// the `T` of a `Nullable<T>`.
    pub element: Option<Cls>,
    pub rank: usize,
    /// The alignment of a value type; `None` in any other class.
    pub value_align: Option<usize>,
    pub instance_size: usize,
    pub holds_references: bool,
    pub is_enum: bool,
    /// Whether the class is *open*, which means that only its name is known so far. Its objects
    /// take [`ROOM`] bytes, so that fields can be added later.
    pub is_open: bool,
    pub fields: Vec<&'static Field>,
    pub methods: Vec<Method>,
    pub nested: Vec<Cls>,
    pub finalizer: Option<Method>,
    pub static_constructor_throws: bool,
    /// Fills in an instance of this generic definition.
    pub template: Option<fn(Cls)>,
    /// The shape that this one replaced. Readers may still hold it, so it is never freed, and this
    /// link keeps a leak checker from reporting it.
    pub previous: Option<&'static Shape>,
}

pub struct Field {
    pub name: CString,
    pub class: Cls,
    pub owner: Cls,
    pub offset: usize,
    pub is_static: bool,
    pub kind: FieldKind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    Ordinary,
    ReadOnly,
    Const,
    ThreadStatic,
}

impl Class {
    pub fn new(image: &'static Image, namespace: &str, name: &str, full_name: String) -> Self {
        Self {
            name: c_string(name),
            namespace: c_string(namespace),
            full_name,
            image,
            arity: 0,
            definition: None,
            arguments: Vec::new(),
            vector: OnceLock::new(),
            fixed_end: OnceLock::new(),
            shape: AtomicPtr::new(Box::into_raw(Box::default())),
            statics: OnceLock::new(),
        }
    }

    pub fn shape(&self) -> &'static Shape {
        // SAFETY: a published shape is never changed or freed.
        unsafe { &*self.shape.load(Ordering::Acquire) }
    }

    pub fn edit(&'static self, change: impl FnOnce(&mut Shape)) -> Cls {
        let _lock = lock();
        let mut shape = self.shape().clone();
        shape.previous = Some(self.shape());
        change(&mut shape);
        let shape = Box::into_raw(Box::new(shape));
        self.shape.store(shape, Ordering::Release);
        self
    }

    /// Makes this an [open](Shape::is_open) class.
    pub fn make_open(&'static self, parent: Option<Cls>) -> Cls {
        self.edit(|shape| {
            shape.code = code::CLASS;
            shape.flags = PUBLIC;
            shape.parent = parent;
            shape.instance_size = ROOM;
            shape.holds_references = true;
            shape.is_open = true;
        })
    }

    pub fn is_value_type(&self) -> bool {
        self.shape().value_align.is_some()
    }

    pub fn is_reference(&self) -> bool {
        !self.is_value_type() && self.shape().code != code::POINTER
    }

    /// The type that a `Nullable` wraps.
    pub fn nullable_value(&self) -> Option<Cls> {
        let shape = self.shape();
        shape
            .element
            .filter(|_| self.is_value_type() && !shape.is_enum)
    }

    /// The bytes that a field or an array element of this class takes.
    pub fn size(&self) -> usize {
        match self.shape() {
            shape if shape.value_align.is_some() => shape.instance_size - HEADER,
            _ => size_of::<usize>(),
        }
    }

    pub fn align(&self) -> usize {
        self.shape().value_align.unwrap_or(align_of::<usize>())
    }

    /// Whether the collector must look into a field or an array element of this class.
    pub fn is_traced(&self) -> bool {
        self.is_reference() || self.shape().holds_references
    }

    /// Iterates over this class and then its ancestors.
    pub fn lineage(&'static self) -> impl Iterator<Item = Cls> {
        std::iter::successors(Some(self), |class| class.shape().parent)
    }

    /// Returns the nearest class in the lineage that is not open.
    pub fn built_in_ancestor(&'static self) -> Cls {
        self.lineage()
            .find(|it| !it.shape().is_open)
            .unwrap_or(self)
    }

    /// Returns this class, its ancestors, and then the interfaces of all those.
    pub fn supertypes(&'static self) -> Vec<Cls> {
        let mut all: Vec<_> = self.lineage().collect();
        let mut index = 0;
        while let Some(class) = all.get(index) {
            for other in class.shape().interfaces.iter().flat_map(|it| it.lineage()) {
                if !all.contains(&other) {
                    all.push(other);
                }
            }
            index += 1;
        }
        all
    }

    /// Whether a value of the class `other` can be assigned to this class.
    ///
    /// The test is as permissive as IL2CPP's. An array of an enum or a `Nullable` counts as an
    /// array of the type inside it, and a pointer counts as an `object`.
    pub fn is_assignable_from(&'static self, other: Cls) -> bool {
        let ours = self.shape();
        let theirs = other.shape();
        match (ours.element, theirs.element) {
            _ if self == other || ours.code == code::OBJECT => true,
            (Some(ours_element), Some(element)) if ours.rank > 0 && ours.rank == theirs.rank => {
                match element.is_value_type() {
                    true => ours_element.unwrapped() == element.unwrapped(),
                    false => ours_element.is_assignable_from(element),
                }
            }
            _ => {
                self.nullable_value() == Some(other)
                    || other.lineage().any(|it| it == self)
                    || (other.lineage().flat_map(|it| &it.shape().interfaces))
                        .any(|it| self.is_assignable_from(it))
                    || self.is_variant_of(other)
            }
        }
    }

    /// The type inside an enum or a `Nullable`, or else this one.
    fn unwrapped(&'static self) -> Cls {
        let inner = self.shape().element.filter(|_| self.is_value_type());
        inner.unwrap_or(self)
    }

    /// Whether `other` converts to this class through generic variance. The host implements
    /// variance only for `Action<in T>` and `Func<out T>`.
    fn is_variant_of(&self, other: Cls) -> bool {
        let Some(definition) = self.definition.filter(|&it| Some(it) == other.definition) else {
            return false;
        };
        let (to, from) = match (&*definition.full_name, &*self.arguments, &*other.arguments) {
            ("System.Func", [ours], [theirs]) => (ours, theirs),
            ("System.Action", [ours], [theirs]) => (theirs, ours),
            _ => return false,
        };
        from.is_reference() && to.is_assignable_from(from)
    }

    pub fn find_field(&'static self, name: &[u8]) -> Option<&'static Field> {
        let mut fields = self.lineage().flat_map(|class| &class.shape().fields);
        fields.find(|field| field.name.to_bytes() == name).copied()
    }

    pub fn find_method(&'static self, name: &[u8], count: Option<usize>) -> Option<Method> {
        let methods = self.lineage().flat_map(|class| &class.shape().methods);
        methods.copied().find(|method| {
            method.name().to_bytes() == name && count.is_none_or(|it| it == method.count())
        })
    }

    /// Finds the method of this class itself that has the name and the signature of `method`.
    pub fn find_like(&self, method: Method) -> Option<Method> {
        self.shape().methods.iter().copied().find(|other| {
            other.name() == method.name()
                && other.is_static() == method.is_static()
                && other.return_type() == method.return_type()
                && other.parameters().eq(method.parameters())
        })
    }

    /// The static data, which exists once the class has been initialised.
    pub fn statics(&self) -> Option<*mut u8> {
        self.statics
            .get()
            .copied()
            .map(ptr::with_exposed_provenance_mut)
    }

    pub fn initialize(&self) -> *mut u8 {
        let allocate = || gc::allocate_fixed(STATIC_ROOM).as_ptr().expose_provenance();
        ptr::with_exposed_provenance_mut(*self.statics.get_or_init(allocate))
    }

    pub fn add_field(
        &'static self,
        class: Cls,
        name: &str,
        offset: usize,
        is_static: bool,
    ) -> &'static Field {
        self.add_field_of_kind(FieldKind::Ordinary, class, name, offset, is_static)
    }

    pub fn add_field_of_kind(
        &'static self,
        kind: FieldKind,
        class: Cls,
        name: &str,
        offset: usize,
        is_static: bool,
    ) -> &'static Field {
        let field = leak(Field {
            name: c_string(name),
            class,
            owner: self,
            offset,
            is_static,
            kind,
        });
        self.edit(|shape| shape.fields.push(field));
        field
    }
}

impl PartialEq for Class {
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }
}

impl Eq for Class {}

impl std::hash::Hash for Class {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        ptr::hash(self, state);
    }
}

/// The host's `Il2CppType`: a class that is passed by value or by reference.
///
/// It is the class's address with a tag in the low bits. The tag is never zero, so code that
/// confuses a type with a class does not work by accident.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Type(NonNull<Class>);

// SAFETY: a `Type` is a tagged `&'static Class`, and classes are shared between threads.
unsafe impl Send for Type {}

impl Type {
    const BY_VALUE: usize = 2;
    const BY_REFERENCE: usize = 4;

    pub fn new(class: Cls, by_reference: bool) -> Self {
        let tag = if by_reference {
            Self::BY_REFERENCE
        } else {
            Self::BY_VALUE
        };
        Self(NonNull::from(class).map_addr(|address| address | tag))
    }

    pub fn class(self) -> Cls {
        let tags = Self::BY_VALUE | Self::BY_REFERENCE;
        // SAFETY: without its tag, this is the reference that `new` was given.
        unsafe { &*self.0.as_ptr().map_addr(|address| address & !tags) }
    }

    pub fn is_by_reference(self) -> bool {
        self.0.addr().get() & Self::BY_REFERENCE != 0
    }

    /// Whether this is a value type that is passed by value. An invoker's `args` holds a pointer to
    /// such an argument, instead of the argument itself.
    pub fn is_value(self) -> bool {
        !self.is_by_reference() && self.class().is_value_type()
    }

    pub fn is_void(self) -> bool {
        self.class().shape().code == code::VOID
    }
}

impl From<Cls> for Type {
    fn from(class: Cls) -> Self {
        Self::new(class, false)
    }
}
