//! `System.Delegate`: making, combining and comparing delegates.

use std::cell::Cell;

use super::csharp::class;
use super::reflection::{self, MethodObject, TypeObject};
use crate::settings::{self, Era, Quirk, era};
use crate::vm::class::{Cls, Type};
use crate::vm::crash;
use crate::vm::exception::{non_null, throw};
use crate::vm::method::{Code, Method, NO_VTABLE_INDEX};
use crate::vm::object::{Array, Obj, Object, Reference};
use crate::vm::registry::known;

/// A delegate object. native/callers.cpp declares the same layout.
#[repr(C)]
pub struct Delegate {
    pub object: Object,
    method_ptr: Cell<Code>,
    invoke_impl: Cell<Code>,
    pub target: Reference,
    method: Cell<Option<Method>>,
    /// The object that an instance method receives as `this`. It is the target, except under
    /// [`Quirk::PassesDelegate`].
    pub receiver: Reference,
    /// The members of a multicast delegate, of which there are at least two. It is null in a single
    /// delegate.
    delegates: Reference<Array<Delegate>>,
    is_static: Cell<bool>,
    /// Whether a multicast delegate fails to call this member. In the 2019 era that happens to an
    /// instance method whose `MethodInfo` has a vtable index.
    pub skipped_in_multicast: Cell<bool>,
}

type Ref = &'static Delegate;

pub fn define() {
    let fields = [
        "nint method_ptr invoke_impl",
        "object m_target",
        "nint method",
        "object method_code",
    ];
    class("System.Delegate", "object", &fields)
        .method("static System.Delegate Combine(System.Delegate, System.Delegate)", combine as Code)
        .method("static System.Delegate Remove(System.Delegate, System.Delegate)", remove as Code)
        .method("static System.Delegate CreateDelegate(System.Type, object, System.Reflection.MethodInfo)", create_delegate as Code)
        .method("virtual bool Equals(object)", equals as Code)
        .method("virtual int GetHashCode()", hash_code as Code)
        .method("virtual System.Delegate[] GetInvocationList()", invocation_list as Code)
        .method("System.Reflection.MethodInfo get_Method()", get_method as Code)
        .method("object get_Target()", get_target as Code);
    let fields = [
        "System.Delegate[] delegates",
        "bool is_static skipped_in_multicast",
    ];
    class("System.MulticastDelegate", "System.Delegate", &fields);
}

pub fn is_delegate(class: Cls) -> bool {
    class.shape().parent == Some(known!("System.MulticastDelegate"))
}

/// Returns a delegate type's `Invoke` method.
pub fn invoke_method(class: Cls) -> Method {
    match class.shape().methods.get(1) {
        Some(&invoke) if is_delegate(class) => invoke,
        _ => crash(&format!("{} is not a delegate type", class.full_name)),
    }
}

impl Delegate {
    pub fn from_object(object: Obj) -> Option<Ref> {
        let is_delegate = known!("System.MulticastDelegate").is_assignable_from(object.class);
        // SAFETY: the class is a delegate type.
        is_delegate.then(|| unsafe { object.cast() })
    }

    fn allocate(class: Cls) -> Ref {
        Self::from_object(Object::new(class)).unwrap_or_else(|| {
            throw(
                "System.ArgumentException",
                "Type must derive from Delegate.",
            )
        })
    }

    /// Returns the method of a single delegate, or that of a multicast delegate's last member.
    pub fn method(&'static self) -> Method {
        let last = self.members().last().and_then(|last| last.method.get());
        last.unwrap_or_else(|| crash("a delegate was used before its constructor had run"))
    }

    pub fn is_multicast(&self) -> bool {
        self.delegates.get().is_some()
    }

    /// The single delegates that a call reaches, in order.
    pub fn members(&'static self) -> impl Iterator<Item = Ref> + Clone {
        let list = self.delegates.get().map_or(&[][..], Array::elements);
        let alone = list.is_empty().then_some(self);
        list.iter().filter_map(Reference::get).chain(alone)
    }

    /// Calls the delegate as the game does. An exception unwinds into the caller.
    ///
    /// # Safety
    ///
    /// The delegate's parameters must be references, to which `arguments` can be assigned.
    pub unsafe fn call(&'static self, arguments: &[Option<Obj>]) {
        let args = arguments.as_ptr().cast_mut().cast();
        // SAFETY: an invoker takes a reference as it is, and only reads `args`.
        unsafe { invoke_method(self.object.class).call_boxed(Some(&self.object), args) };
    }

    fn from_members(class: Cls, members: impl Iterator<Item = Ref> + Clone) -> Option<Ref> {
        if members.clone().nth(1).is_none() {
            return members.last();
        }
        let multicast = Self::allocate(class);
        multicast
            .delegates
            .set(Some(Array::of(known!("System.Delegate"), members)));
        Some(multicast)
    }

    /// Whether this single delegate has that target and that method. The real class library
    /// compares methods through reflection, so this crashes on a `MethodInfo` that reflection
    /// cannot read.
    pub fn calls(&'static self, target: Option<Obj>, method: Method) -> bool {
        self.method().require_identity();
        method.require_identity();
        self.target.get() == target && self.method() == method
    }

    fn is_like(&'static self, other: Ref) -> bool {
        self.calls(other.target.get(), other.method())
    }
}

/// Implements the constructor of every delegate type.
pub extern "C-unwind" fn construct(this: Ref, target: Option<Obj>, method: Method) {
    if !method.is_static() && target.is_none() && era() >= Era::Unity2022 {
        throw(
            "System.ArgumentException",
            "Delegate to an instance method cannot have null 'this'.",
        );
    }
    this.method_ptr.set(method.virtual_code());
    this.invoke_impl.set(method.virtual_code());
    this.method.set(Some(method));
    this.is_static.set(method.is_static());
    let looks_virtual = !method.is_static() && method.vtable_index() != NO_VTABLE_INDEX;
    this.skipped_in_multicast
        .set(looks_virtual && era() == Era::Unity2019);
    this.target.set(target);
    let passes_delegate = settings::has(&Quirk::PassesDelegate);
    this.receiver.set(if passes_delegate {
        Some(&this.object)
    } else {
        target
    });
}

/// Creates a delegate as `Delegate.CreateDelegate` does. It checks the method's signature and the
/// class of a non-null target, and leaves a null target to the constructor.
pub fn create(class: Cls, target: Option<Obj>, method: Method) -> Ref {
    let delegate = Delegate::allocate(class);
    let invoke = invoke_method(class);
    let accepts = |to: Type, from: Type| {
        let by_value = !to.is_by_reference() && !from.is_by_reference();
        to == from
            || by_value
                && from.class().is_reference()
                && to.class().is_assignable_from(from.class())
    };
    let fits = method.count() == invoke.count()
        && accepts(invoke.return_type(), method.return_type())
        && method
            .parameters()
            .zip(invoke.parameters())
            .all(|(to, from)| accepts(to, from))
        && target
            .is_none_or(|it| !method.is_static() && method.class().is_assignable_from(it.class));
    if !fits {
        throw(
            "System.ArgumentException",
            "method arguments are incompatible",
        );
    }
    construct(delegate, target, method);
    delegate
}

extern "C-unwind" fn create_delegate(
    class: Option<&TypeObject>,
    target: Option<Obj>,
    method: Option<&MethodObject>,
) -> Ref {
    create(
        non_null(class).get().class(),
        target,
        non_null(method).get(),
    )
}

fn require_same_type(first: Ref, second: Ref) {
    if first.object.class != second.object.class {
        throw("System.ArgumentException", "Incompatible Delegate Types.");
    }
}

pub extern "C-unwind" fn combine(first: Option<Ref>, second: Option<Ref>) -> Option<Ref> {
    let (Some(first), Some(second)) = (first, second) else {
        return first.or(second);
    };
    require_same_type(first, second);
    Delegate::from_members(first.object.class, first.members().chain(second.members()))
}

/// Implements `Delegate.Remove`, which removes the last occurrence of `value`'s list of members
/// from `source`'s list.
pub extern "C-unwind" fn remove(source: Option<Ref>, value: Option<Ref>) -> Option<Ref> {
    let (Some(source), Some(value)) = (source, value) else {
        return source;
    };
    require_same_type(source, value);
    // The collector does not scan these vectors. The members stay alive because `source` and
    // `value` are both used again below.
    let all: Vec<_> = source.members().collect();
    let run: Vec<_> = value.members().collect();
    let is_run = |window: &[Ref]| window.iter().zip(&run).all(|(a, b)| a.is_like(b));
    let found = all.windows(run.len()).rposition(is_run);
    std::hint::black_box(value);
    let Some(start) = found else {
        return Some(source);
    };
    let rest = source
        .members()
        .take(start)
        .chain(source.members().skip(start + run.len()));
    Delegate::from_members(source.object.class, rest)
}

extern "C" fn equals(this: Ref, other: Option<Obj>) -> bool {
    other.and_then(Delegate::from_object).is_some_and(|other| {
        this.members().count() == other.members().count()
            && this
                .members()
                .zip(other.members())
                .all(|(a, b)| a.is_like(b))
    })
}

extern "C" fn hash_code(this: Ref) -> i32 {
    this.method().require_identity();
    (this.method().address() >> 3) as i32
}

extern "C" fn invocation_list(this: Ref) -> &'static Array<Delegate> {
    Array::of(known!("System.Delegate"), this.members())
}

extern "C" fn get_method(this: Ref) -> Obj {
    reflection::method_object(this.method())
}

extern "C" fn get_target(this: Ref) -> Option<Obj> {
    this.target.get()
}
