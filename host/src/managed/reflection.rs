//! `System.Type` and `System.Reflection`.

use std::cell::Cell;
use std::collections::HashMap;
use std::hash::Hash;
use std::sync::LazyLock;

use parking_lot::Mutex;

use super::csharp::class;
use crate::settings::{Era, era};
use crate::vm::class::{Cls, Type};
use crate::vm::exception::{self, Exception, non_null, throw};
use crate::vm::gc;
use crate::vm::method::{Code, Method};
use crate::vm::object::{self, Array, Obj, Object, Reference, Str};
use crate::vm::registry::{self, known};

/// A reflection object, which wraps a piece of metadata.
#[repr(C)]
pub struct Reflected<T> {
    object: Object,
    metadata: Cell<Option<T>>,
}

pub type TypeObject = Reflected<Type>;
pub type MethodObject = Reflected<Method>;
type ParameterObject = Reflected<Type>;

/// The reflection object for each piece of metadata. There is only ever one, and it is never
/// collected.
type Cache<T> = LazyLock<Mutex<HashMap<T, Obj>>>;

impl<T: Copy + Eq + Hash + 'static> Reflected<T> {
    pub fn get(&self) -> T {
        non_null(self.metadata.get())
    }

    fn wrap(object: Obj, metadata: T) -> Obj {
        // SAFETY: each class of reflection objects has one word after its header.
        unsafe { object.cast::<Self>() }
            .metadata
            .set(Some(metadata));
        object
    }

    fn cached(cache: &Cache<T>, class: Cls, metadata: T) -> Obj {
        let make = || Self::wrap(Object::new_fixed(class), metadata);
        cache.lock().entry(metadata).or_insert_with(make)
    }
}

pub fn define() {
    class("System.Type", "object", &["nint _impl"]).method(
        "virtual System.Type MakeGenericType(System.Type[])",
        not_supported as Code,
    );
    class("System.RuntimeType", "System.Type", &[])
        .method(
            "virtual System.Type MakeGenericType(System.Type[])",
            make_generic_type as Code,
        )
        .method(
            "virtual System.Type MakePointerType()",
            make_pointer_type as Code,
        );

    class("System.Reflection.MemberInfo", "object", &["nint mhandle"])
        .method("virtual string get_Name()", name as Code);
    class(
        "System.Reflection.MethodBase",
        "System.Reflection.MemberInfo",
        &[],
    )
    .method("bool get_IsStatic()", is_static as Code)
    .method(
        "virtual System.Reflection.ParameterInfo[] GetParameters()",
        parameters as Code,
    )
    .method("object Invoke(object, System.Object[])", invoke as Code);
    class(
        "System.Reflection.MethodInfo",
        "System.Reflection.MethodBase",
        &[],
    );
    class(
        "System.Reflection.RuntimeMethodInfo",
        "System.Reflection.MethodInfo",
        &[],
    );
    class(
        "System.Reflection.ParameterInfo",
        "object",
        &["nint type_handle"],
    )
    .method(
        "virtual System.Type get_ParameterType()",
        parameter_type as Code,
    );

    class("System.IAsyncResult", "object", &[]);
    class(
        "System.Runtime.Remoting.Messaging.AsyncResult",
        "System.IAsyncResult",
        &["object result exception"],
    );
}

pub fn type_object(metadata: Type) -> Obj {
    static CACHE: Cache<Type> = LazyLock::new(Default::default);
    Reflected::cached(&CACHE, known!("System.RuntimeType"), metadata)
}

pub fn method_object(method: Method) -> Obj {
    static CACHE: Cache<Method> = LazyLock::new(Default::default);
    method.require_identity();
    Reflected::cached(
        &CACHE,
        known!("System.Reflection.RuntimeMethodInfo"),
        method,
    )
}

extern "C-unwind" fn not_supported() {
    throw(
        "System.NotSupportedException",
        "Derived classes must provide an implementation.",
    );
}

extern "C-unwind" fn make_generic_type(
    this: &TypeObject,
    arguments: Option<&Array<TypeObject>>,
) -> Obj {
    let definition = this.get().class();
    let arguments = non_null(arguments).elements().iter();
    let arguments: Vec<_> = arguments.map(|it| non_null(it.get()).get()).collect();
    if definition.arity == 0 {
        throw(
            "System.InvalidOperationException",
            "The type is not a generic type definition.",
        );
    }
    let is_fit = |it: &Type| {
        !it.is_by_reference() && !it.is_void() && (it.is_value() || it.class().is_reference())
    };
    if arguments.len() != definition.arity || !arguments.iter().all(is_fit) {
        throw(
            "System.ArgumentException",
            "The generic arguments do not fit the definition.",
        );
    }
    let arguments: Vec<_> = arguments.into_iter().map(Type::class).collect();
    type_object(registry::instantiate(definition, &arguments).into())
}

extern "C-unwind" fn make_pointer_type(this: &TypeObject) -> Obj {
    type_object(registry::pointer_to(this.get().class()).into())
}

extern "C-unwind" fn name(this: &MethodObject) -> &'static Str {
    Str::new(&this.get().name().to_string_lossy())
}

extern "C-unwind" fn is_static(this: &MethodObject) -> bool {
    this.get().is_static()
}

extern "C-unwind" fn parameters(this: &MethodObject) -> &'static Array {
    let class = known!("System.Reflection.ParameterInfo");
    this.get().require_metadata();
    let parameters = this.get().parameters();
    Array::of(
        class,
        parameters.map(|it| ParameterObject::wrap(Object::new(class), it)),
    )
}

extern "C-unwind" fn parameter_type(this: &ParameterObject) -> Obj {
    type_object(this.get())
}

/// Implements `MethodBase.Invoke`. It checks the class of `instance`. From Unity 2022 it also
/// refuses a null `instance` for an instance method.
extern "C-unwind" fn invoke(
    this: &MethodObject,
    instance: Option<Obj>,
    arguments: Option<&Array>,
) -> Option<Obj> {
    let method = this.get();
    let fits = match instance {
        Some(instance) => method.class().is_assignable_from(instance.class),
        None => era() < Era::Unity2022,
    };
    if !method.is_static() && !fits {
        throw(
            "System.Reflection.TargetException",
            "Object does not match target type.",
        );
    }
    let elements = arguments.map_or(&[][..], Array::elements);
    if elements.len() != method.count() {
        throw(
            "System.Reflection.TargetParameterCountException",
            "Parameter count mismatch.",
        );
    }
    // The array is on the stack, so that the collector sees the copies that `argument` allocates.
    let mut args = [std::ptr::null_mut(); u8::MAX as usize];
    for ((arg, element), parameter) in args.iter_mut().zip(elements).zip(method.parameters()) {
        *arg = argument(parameter, element);
    }
    // SAFETY: `instance` and each argument were checked against the method's signature.
    let result = exception::catch(|| unsafe { method.call_boxed(instance, args.as_mut_ptr()) });
    result.unwrap_or_else(|inner| {
        let class = known!("System.Reflection.TargetInvocationException");
        let outer = Exception::new(
            class,
            "Exception has been thrown by the target of an invocation.",
        );
        outer.inner.set(Some(inner));
        exception::raise(&outer.object)
    })
}

/// Converts one element of the `object[]` of arguments to the form that an invoker takes. The
/// result for a by-reference parameter points to the element or into its box, so the caller sees
/// what the method writes.
fn argument(parameter: Type, element: &Reference) -> *mut u8 {
    let class = parameter.class();
    let value = element.get();
    if value.is_some_and(|value| !class.is_assignable_from(value.class)) {
        throw(
            "System.ArgumentException",
            "An argument cannot be converted to its parameter's type.",
        );
    }
    if class.nullable_value().is_some() {
        let copy = Object::new(class);
        // SAFETY: the copy has room for the `Nullable`, and the element keeps its references alive.
        unsafe { object::unbox(class, value, copy.data()) };
        gc::dirty(copy.address());
        copy.data()
    } else if class.is_value_type() {
        let value = value.unwrap_or_else(|| Object::new(class));
        element.set(Some(value));
        value.data()
    } else if parameter.is_by_reference() {
        std::ptr::from_ref(element).cast_mut().cast()
    } else {
        value.map_or(std::ptr::null_mut(), Object::address)
    }
}
