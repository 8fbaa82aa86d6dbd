//! The `UnityEngine.Events` namespace, without the methods that games usually strip. Only the
//! `UnityEvent` with one type argument keeps its own `RemoveListener`. Those with two or more also
//! lack `AddListener`.

use std::ptr;

use super::csharp::{class, generic, nothing, spelt};
use super::delegate::{self, Delegate};
use super::invoke::{action, delegate_type, generic_delegate};
use super::reflection::MethodObject;
use super::{events, unity};
use crate::settings::{self, Quirk};
use crate::vm::builtin::NewMethod;
use crate::vm::call::Args;
use crate::vm::class::{Cls, Field, Type};
use crate::vm::crash;
use crate::vm::exception::non_null;
use crate::vm::method::{Code, Method, STATIC, VIRTUAL};
use crate::vm::object::{Array, Obj, Object, Reference};
use crate::vm::registry::{self, known};

#[repr(C)]
struct UnityEvent {
    object: Object,
    /// The listeners. A change replaces the whole array, so it does not affect a raise in progress.
    calls: Reference<Array<InvokableCall>>,
}

#[repr(C)]
struct InvokableCall {
    object: Object,
    delegate: Reference<Delegate>,
}

pub fn define() {
    delegate_type("void UnityEngine.Events.UnityAction()");
    class("UnityEngine.Events.BaseInvokableCall", "object", &[]);
    class(
        "UnityEngine.Events.InvokableCall",
        "UnityEngine.Events.BaseInvokableCall",
        &["System.Delegate Delegate"],
    );
    let base = class("UnityEngine.Events.UnityEventBase", "object", &["object m_Calls"])
        .method("void AddCall(UnityEngine.Events.BaseInvokableCall)", add_call as Code)
        .method("virtual UnityEngine.Events.BaseInvokableCall GetDelegate(object, System.Reflection.MethodInfo)", ptr::null());
    if !settings::has(&Quirk::NoRemoveListener) {
        base.method(
            "void RemoveListener(object, System.Reflection.MethodInfo)",
            remove_method as Code,
        );
    }
    fill(registry::named("UnityEngine.Events.UnityEvent"));
    for arity in 1..=4 {
        generic_delegate("UnityEngine.Events.UnityAction", arity, action);
        generic("UnityEngine.Events.UnityEvent", arity, fill);
    }
}

/// The type of the listeners of the event class `event`.
pub fn listener_of(event: Cls) -> Cls {
    match event.arguments.len() {
        0 => known!("UnityEngine.Events.UnityAction"),
        arity => registry::instantiate(
            registry::definition("UnityEngine.Events.UnityAction", arity),
            &event.arguments,
        ),
    }
}

/// The event class whose listeners have the type `listener`, if that is a `UnityAction`.
pub fn class_for(listener: Cls) -> Option<Cls> {
    let origin = listener.definition.unwrap_or(listener);
    let event = || registry::definition("UnityEngine.Events.UnityEvent", origin.arity);
    match origin.arity {
        _ if origin.full_name != "UnityEngine.Events.UnityAction" => None,
        0 => Some(event()),
        1..=4 => Some(registry::instantiate(event(), &listener.arguments)),
        _ => None,
    }
}

pub fn is_event(class: Cls) -> bool {
    known!("UnityEngine.Events.UnityEventBase").is_assignable_from(class)
}

/// Returns the listeners that raising `event` would call, combined into one delegate.
pub fn listeners(event: Obj) -> Option<&'static Delegate> {
    let audience = UnityEvent::from_object(event).audience();
    audience.fold(None, |all, listener| delegate::combine(all, Some(listener)))
}

/// Returns the `UnityEvent` in a field of `publisher`, or in a static field. The event is created at
/// first use, because the host runs no constructor for the publisher.
pub fn in_field(field: &'static Field, publisher: Option<Obj>) -> Obj {
    let reference = events::reference_in(field, publisher);
    reference.get().unwrap_or_else(|| {
        let event = Object::new(field.class);
        reference
            .compare_exchange(Some(event), None)
            .unwrap_or(event)
    })
}

/// Adds the getter `get_NAME` to the class that declares `field`.
pub fn add_getter(field: &'static Field, name: &str) {
    extern "C-unwind" fn get(this: Obj, method: Method) -> Obj {
        in_field(method.field(), Some(this))
    }

    extern "C-unwind" fn get_static(method: Method) -> Obj {
        in_field(method.field(), None)
    }

    let (flags, code) = match field.is_static {
        true => (STATIC, get_static as Code),
        false => (0, get as Code),
    };
    field.owner.add_method(NewMethod {
        flags,
        field: Some(field),
        ..NewMethod::new(field.class, &format!("get_{name}"), &[], code)
    });
}

fn fill(class: Cls) {
    let void = spelt("void");
    let arity = class.arguments.len();
    class
        .make_class(known!("UnityEngine.Events.UnityEventBase"), &[])
        .method("void .ctor()", nothing as Code);
    let by_method = [
        spelt("object").into(),
        spelt("System.Reflection.MethodInfo").into(),
    ];
    class.add_method(NewMethod {
        flags: VIRTUAL,
        ..NewMethod::new(
            known!("UnityEngine.Events.BaseInvokableCall"),
            "GetDelegate",
            &by_method,
            get_delegate as Code,
        )
    });
    let values: Vec<_> = class.arguments.iter().copied().map(Type::from).collect();
    class.add_method(NewMethod::shared(void, "Invoke", &values, raise));
    let listener = [listener_of(class).into()];
    if arity <= 1 {
        class.add_method(NewMethod::new(
            void,
            "AddListener",
            &listener,
            add_listener as Code,
        ));
    }
    if arity == 1 && !settings::has(&Quirk::NoRemoveListener) {
        class.add_method(NewMethod::new(
            void,
            "RemoveListener",
            &listener,
            remove_listener as Code,
        ));
    }
}

impl InvokableCall {
    fn new(delegate: &Delegate) -> &'static Self {
        // SAFETY: `define` gives this class the fields of `InvokableCall`.
        let call: &Self = unsafe { Object::new(known!("UnityEngine.Events.InvokableCall")).cast() };
        call.delegate.set(Some(delegate));
        call
    }
}

impl UnityEvent {
    fn from_object(object: Obj) -> &'static Self {
        if !is_event(object.class) {
            crash(&format!("a {} is not a UnityEvent", object.class.full_name));
        }
        // SAFETY: the class derives from `UnityEventBase`, which has this layout.
        unsafe { object.cast() }
    }

    /// Returns the listeners that Unity would call. Unity skips a listener whose target is a
    /// destroyed Unity object.
    fn audience(&self) -> impl Iterator<Item = &'static Delegate> + Clone {
        let listeners = items(self.calls.get()).filter_map(|call| call.delegate.get());
        listeners.filter(|listener| !listener.target.get().is_some_and(unity::is_destroyed))
    }

    fn remove(&self, target: Option<Obj>, method: Method) {
        let stays = |call: &&InvokableCall| {
            !call
                .delegate
                .get()
                .is_some_and(|it| it.calls(target, method))
        };
        self.calls.update(|calls| list(items(calls).filter(stays)));
    }
}

fn items(
    calls: Option<&'static Array<InvokableCall>>,
) -> impl Iterator<Item = &'static InvokableCall> + Clone {
    calls
        .into_iter()
        .flat_map(Array::elements)
        .filter_map(Reference::get)
}

fn list(
    calls: impl Iterator<Item = &'static InvokableCall> + Clone,
) -> Option<&'static Array<InvokableCall>> {
    Some(Array::of(
        known!("UnityEngine.Events.BaseInvokableCall"),
        calls,
    ))
}

extern "C-unwind" fn get_delegate(
    _: Obj,
    target: Option<Obj>,
    method: Option<&MethodObject>,
    own: Method,
) -> &'static InvokableCall {
    InvokableCall::new(delegate::create(
        listener_of(own.class()),
        target,
        non_null(method).get(),
    ))
}

extern "C-unwind" fn add_call(this: &UnityEvent, call: Option<&'static InvokableCall>) {
    this.calls.update(|calls| list(items(calls).chain(call)));
}

extern "C-unwind" fn add_listener(this: &UnityEvent, listener: Option<&Delegate>) {
    add_call(this, listener.map(InvokableCall::new));
}

extern "C-unwind" fn remove_method(
    this: &UnityEvent,
    target: Option<Obj>,
    method: Option<&MethodObject>,
) {
    this.remove(target, non_null(method).get());
}

extern "C-unwind" fn remove_listener(this: &UnityEvent, listener: Option<&'static Delegate>) {
    let listener = non_null(listener);
    this.remove(listener.target.get(), listener.method());
}

unsafe extern "C-unwind" fn raise(_: Code, _: Method, this: Option<Obj>, args: Args, _: *mut u8) {
    let this = this.unwrap_or_else(|| crash("a null UnityEvent was raised"));
    for listener in UnityEvent::from_object(this).audience() {
        let invoke = delegate::invoke_method(listener.object.class);
        // SAFETY: the arguments match the event's signature, which its listeners share.
        unsafe { invoke.call(Some(&listener.object), args, ptr::null_mut()) };
    }
}
