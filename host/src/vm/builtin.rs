//! Builds a `MethodInfo` for each of the host's own methods, and has the invokers that most of them
//! share.

use std::mem::{offset_of, transmute};
use std::ptr::{self, NonNull};
use std::sync::atomic::{AtomicUsize, Ordering};

use super::call::{Args, Invoker, box_result};
use super::class::{Class, Field, Type};
use super::method::{AT, Code, IS_GENERIC, IS_INFLATED, Method, NO_VTABLE_INDEX, VIRTUAL};
use super::object::Obj;
use super::{c_string, crash, exception};
use crate::settings::{Era, era, invokers_box};

const PUBLIC: u16 = 0x06;

/// One of the host's own methods. It starts with the `MethodInfo`, so a [`Method`] points to both.
#[repr(C)]
struct HostMethod {
    info: [usize; 12],
    invoker: Invoker,
    field: Option<&'static Field>,
}

/// A method to add to a class.
pub struct NewMethod<'a> {
    pub name: &'a str,
    pub flags: u16,
    pub return_type: Type,
    pub parameters: &'a [Type],
    pub code: Code,
    pub invoker: Invoker,
    /// The field behind an accessor of an event or a property.
    pub field: Option<&'static Field>,
    /// Whether the method has type parameters of its own.
    pub is_generic: bool,
}

impl<'a> NewMethod<'a> {
    /// An instance method whose `code` takes and returns nothing but integers and pointers.
    pub fn new(
        return_type: impl Into<Type>,
        name: &'a str,
        parameters: &'a [Type],
        code: Code,
    ) -> Self {
        Self {
            name,
            flags: 0,
            return_type: return_type.into(),
            parameters,
            code,
            invoker: invoke_with_words,
            field: None,
            is_generic: false,
        }
    }

    /// An instance method that can be called only through its invoker.
    pub fn shared(
        return_type: impl Into<Type>,
        name: &'a str,
        parameters: &'a [Type],
        invoker: Invoker,
    ) -> Self {
        Self {
            invoker,
            ..Self::new(return_type, name, parameters, ptr::null())
        }
    }
}

impl Class {
    pub fn add_method(&'static self, new: NewMethod<'_>) -> Method {
        let NewMethod {
            flags,
            invoker,
            field,
            ..
        } = new;
        let method = Method(
            NonNull::from(Box::leak(Box::new(HostMethod {
                info: [0; 12],
                invoker,
                field,
            })))
            .cast(),
        );
        let name = c_string(new.name).into_raw();
        let types = new.parameters.iter().copied().map(Some);
        let parameters: Vec<_> = match era() {
            Era::Unity2019 => types.flat_map(|it| [None, None, it]).collect(),
            _ => types.collect(),
        };
        let invoker = match invokers_box() {
            true => invoke_and_box as Code,
            false => invoker as Code,
        };
        method.write(0, new.code);
        method.write(AT.virtual_code, new.code);
        method.write(AT.invoker, invoker);
        method.write(AT.name, name);
        method.write(AT.class, self);
        method.write(AT.return_type, new.return_type);
        if !parameters.is_empty() {
            method.write(AT.parameters, parameters.leak().as_ptr());
        }
        // In IL2CPP, a method of a generic instance has no metadata handle. Any other method needs
        // a non-null one, which the host never dereferences.
        if self.definition.is_none() {
            method.write(AT.handle, name);
        }
        method.write(AT.token, 0x0600_0001 + self.shape().methods.len() as u32);
        method.write(AT.flags, flags | PUBLIC);
        method.write(
            AT.vtable_index,
            if flags & VIRTUAL == 0 {
                NO_VTABLE_INDEX
            } else {
                next_vtable_index()
            },
        );
        method.write(AT.count, new.parameters.len() as u8);
        let generic = if new.is_generic { IS_GENERIC } else { 0 };
        let inflated = self.definition.map_or(0, |_| IS_INFLATED);
        method.write(AT.count + 1, generic | inflated);
        self.edit(|shape| shape.methods.push(method));
        method
    }
}

/// Returns an index that identifies a virtual method within its class. The host has no vtables, and
/// finds an override by its signature.
fn next_vtable_index() -> u16 {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    (COUNT.fetch_add(1, Ordering::Relaxed) % usize::from(NO_VTABLE_INDEX)) as u16
}

impl Method {
    fn write<T>(self, offset: usize, value: T) {
        // SAFETY: only `add_method` calls this, with an offset inside a `MethodInfo` that it has
        // not yet published.
        unsafe { self.0.add(offset).cast().write(value) }
    }

    /// Returns the field behind one of the host's event accessors.
    pub fn field(self) -> &'static Field {
        self.required(offset_of!(HostMethod, field), "field")
    }

    /// Returns the field behind one of the host's methods, if it has one.
    pub fn backing_field(self) -> Option<&'static Field> {
        self.read(offset_of!(HostMethod, field))
    }

    /// Returns the invoker that one of the host's methods was added with.
    pub fn host_invoker(self) -> Invoker {
        self.required(offset_of!(HostMethod, invoker), "invoker")
    }
}

/// The invoker in the `MethodInfo` of a host method, when invokers box their results. It calls the
/// method's own invoker and boxes what that writes.
unsafe extern "C-unwind" fn invoke_and_box(
    code: Code,
    method: Method,
    this: Option<Obj>,
    args: Args,
) -> Option<Obj> {
    let invoker = method.host_invoker();
    // SAFETY: the caller's arguments match the method's signature, and `invoker` is that method's.
    unsafe {
        box_result(method.return_type(), |result| {
            invoker(code, method, this, args, result)
        })
    }
}

/// An invoker for code that takes `this`, up to three integers or pointers, and then its
/// `MethodInfo`.
unsafe extern "C-unwind" fn invoke_with_words(
    code: Code,
    method: Method,
    this: Option<Obj>,
    args: Args,
    result: *mut u8,
) {
    type Words = unsafe extern "C-unwind" fn(usize, usize, usize, usize, usize) -> usize;

    if code.is_null() {
        let message = "No ahead of time (AOT) code was generated for this method.";
        exception::throw("System.ExecutionEngineException", message);
    }
    let mut words = [0; 5];
    let first = usize::from(!method.is_static());
    if !method.is_static() {
        let this = this.unwrap_or_else(|| crash("an instance method was called on null"));
        words[0] = this.address().expose_provenance();
    }
    words[first + method.count()] = method.0.as_ptr().expose_provenance();
    // SAFETY: `args` matches the parameters, none of which is wider than a word. A C function
    // ignores the argument registers that it has no parameter for, and a result narrower than a
    // word is in the low bytes of the returned word.
    unsafe {
        for (index, parameter) in method.parameters().enumerate() {
            let arg = *args.add(index);
            let word = &mut words[first + index];
            if parameter.is_value() {
                arg.copy_to(ptr::from_mut(word).cast(), parameter.class().size());
            } else {
                *word = arg.expose_provenance();
            }
        }
        let [a, b, c, d, e] = words;
        let returned = transmute::<Code, Words>(code)(a, b, c, d, e).to_le_bytes();
        if !method.return_type().is_void() {
            result.copy_from(returned.as_ptr(), method.return_type().class().size());
        }
    }
}
