//! Gives a delegate type its `.ctor`, `Invoke`, `BeginInvoke` and `EndInvoke`.
//!
//! If native/callers.cpp has compiled the signature, `Invoke` calls the code pointer in the
//! delegate's `MethodInfo`, which for a callback is its trampoline. Any other signature is treated
//! as fully shared: `Invoke` has no code of its own, and calls the invoker in the `MethodInfo`.

use std::ffi::{CString, c_char};
use std::{ptr, thread};

use super::csharp::{generic, signature, spelt};
use super::delegate::{self, Delegate, invoke_method, is_delegate};
use crate::settings::{Era, era, has_entity_ids};
use crate::vm::builtin::NewMethod;
use crate::vm::call::{Args, Invoker};
use crate::vm::class::{Cls, Type, code};
use crate::vm::method::{Code, Method, STATIC, VIRTUAL};
use crate::vm::object::{self, Obj, Object, Reference};
use crate::vm::registry::{self, known};
use crate::vm::{self, crash, exception, lifecycle};

/// An entry in the table of compiled signatures in native/callers.cpp.
#[repr(C)]
struct Compiled {
    key: *const c_char,
    invoke: Code,
    invoker: Invoker,
}

unsafe extern "C" {
    fn il2cpp_host_compiled(key: *const c_char) -> Option<&'static Compiled>;
}

#[repr(C)]
struct AsyncResult {
    object: Object,
    result: Reference,
    exception: Reference,
}

/// Returns the `Invoke` that native/callers.cpp has for this signature, if it has one.
fn compiled(result: Type, parameters: &[Type]) -> Option<&'static Compiled> {
    let letter = |kind: &Type| {
        let shape = kind.class().shape();
        let underlying = shape.element.filter(|_| shape.is_enum);
        match underlying.map_or(shape, |class| class.shape()).code {
            _ if !kind.is_value() => b'p',
            code::VOID => b'v',
            code::BOOLEAN => b'b',
            code::I4 => b'i',
            code::R4 => b'f',
            _ if kind.class() == known!("UnityEngine.Vector3") => b'V',
            _ if has_entity_ids()
                && kind.class() == known!("UnityEngine.SceneManagement.Scene") =>
            {
                b'S'
            }
            _ => b'?',
        }
    };
    let key: Vec<_> = [result].iter().chain(parameters).map(letter).collect();
    let key = CString::new(key).expect("letters are not NUL");
    // SAFETY: the key is a C string.
    unsafe { il2cpp_host_compiled(key.as_ptr()) }
}

/// Defines a delegate type such as `"void System.Action()"`.
pub fn delegate_type(text: &str) -> Cls {
    let (head, parameters) = signature(text);
    let class = registry::named(head[1]);
    declare(class, spelt(head[0]).into(), &parameters);
    class
}

/// Defines a generic delegate type. The generic definition gets the signature of the instance whose
/// type arguments are all `object`.
pub fn generic_delegate(name: &str, arity: usize, template: fn(Cls)) {
    let definition = generic(name, arity, template);
    let instance = registry::instantiate(definition, &vec![spelt("object"); arity]);
    declare_definition(definition, invoke_method(instance));
}

/// The template of a delegate type that takes its type arguments and returns nothing.
pub fn action(class: Cls) {
    instantiate(class, spelt("void"), &class.arguments);
}

/// Fills in an instance of a built-in generic delegate type. Before Unity 2022, an instance with a
/// value type among its arguments has code only if the game compiled that instance.
pub fn instantiate(class: Cls, result: Cls, parameters: &[Cls]) {
    let parameters: Vec<_> = parameters.iter().copied().map(Type::from).collect();
    let has_code = era() >= Era::Unity2022
        || compiled(result.into(), &parameters).is_some()
        || class
            .arguments
            .iter()
            .all(|argument| argument.is_reference());
    fill(class, result.into(), &parameters, has_code);
}

/// Makes `class` a delegate type that the game has code for. If `class` is already a delegate type,
/// it keeps its signature.
pub fn declare(class: Cls, result: Type, parameters: &[Type]) {
    if class.shape().is_open && !class.is_value_type() {
        fill(class, result, parameters, true);
        if let Some(definition) = class.definition.filter(|it| it.shape().is_open) {
            declare_definition(definition, invoke_method(class));
        }
    } else if let Some(invoke) = class
        .find_method(b"Invoke", None)
        .filter(|_| is_delegate(class))
    {
        // The methods may be out of date. The type may have been instantiated without code, or
        // before one of its type arguments was known to be a value type.
        let result = invoke.return_type();
        let parameters = Vec::from_iter(invoke.parameters());
        let code = compiled(result, &parameters).map_or(ptr::null(), |it| it.invoke);
        if class.shape().methods[0].code().is_null() || invoke.code() != code {
            fill(class, result, &parameters, true);
        }
    }
}

/// Gives a generic definition methods like those of one of its instances, but no code.
pub fn declare_definition(definition: Cls, invoke: Method) {
    fill(
        definition,
        invoke.return_type(),
        &Vec::from_iter(invoke.parameters()),
        false,
    );
}

/// Creates a delegate of `class` that does nothing, and returns zero or null.
pub fn idle_delegate(class: Cls) -> &'static Delegate {
    /// Serves every compiled signature that does not return a `Vector3`. All of those return
    /// nothing, or a value in one integer register.
    extern "C" fn direct() -> usize {
        0
    }

    #[repr(C)]
    struct Vector3([f32; 3]);

    extern "C" fn direct_vector() -> Vector3 {
        Vector3([0.0; 3])
    }

    unsafe extern "C-unwind" fn invoker(
        _: Code,
        method: Method,
        _: Option<Obj>,
        _: Args,
        result: *mut u8,
    ) {
        if !method.return_type().is_void() {
            // SAFETY: an invoker's caller provides room for the return type at `result`.
            unsafe { result.write_bytes(0, method.return_type().class().size()) };
        }
    }

    let invoke = invoke_method(class);
    let name = format!("{}@{class:p}", class.full_name);
    let lock = vm::lock();
    let owner = known!("<Idle>");
    let method = owner.find_method(name.as_bytes(), None).unwrap_or_else(|| {
        let parameters = Vec::from_iter(invoke.parameters());
        owner.add_method(NewMethod {
            flags: STATIC,
            code: match invoke.return_type().class() == known!("UnityEngine.Vector3") {
                true => direct_vector as Code,
                false => direct as Code,
            },
            ..NewMethod::shared(invoke.return_type(), &name, &parameters, invoker)
        })
    });
    drop(lock);
    delegate::create(class, None, method)
}

/// Makes `class` a delegate type with this signature, and replaces any methods that it had. Without
/// `has_code`, its constructor and its `Invoke` have null code pointers.
fn fill(class: Cls, result: Type, parameters: &[Type], has_code: bool) {
    let void = known!("System.Void");
    let object = known!("System.Object");
    let stale = class.shape().methods.len();
    if !is_delegate(class) {
        class.make_class(known!("System.MulticastDelegate"), &[]);
    }

    let constructor = if has_code {
        delegate::construct as Code
    } else {
        ptr::null()
    };
    let arguments = [object.into(), known!("System.IntPtr").into()];
    class.add_method(NewMethod::new(void, ".ctor", &arguments, constructor));
    let compiled = compiled(result, parameters).filter(|_| has_code);
    class.add_method(NewMethod {
        flags: VIRTUAL,
        code: compiled.map_or(ptr::null(), |it| it.invoke),
        ..NewMethod::shared(
            result,
            "Invoke",
            parameters,
            compiled.map_or(invoke_shared, |it| it.invoker),
        )
    });
    if class.definition.is_none() && class.arity == 0 {
        let callback = known!("System.AsyncCallback");
        let pending = known!("System.IAsyncResult");
        let arguments = [parameters, &[callback.into(), object.into()]].concat();
        class.add_method(NewMethod::shared(
            pending,
            "BeginInvoke",
            &arguments,
            begin_invoke,
        ));
        let by_reference = parameters.iter().copied().filter(|it| it.is_by_reference());
        let arguments: Vec<_> = by_reference.chain([pending.into()]).collect();
        class.add_method(NewMethod::shared(
            result,
            "EndInvoke",
            &arguments,
            end_invoke,
        ));
    }
    // The old methods are removed last, so that other threads never see the class without methods.
    class.edit(|shape| drop(shape.methods.drain(..stale)));
}

#[unsafe(no_mangle)]
extern "C" fn il2cpp_host_omits_null_targets() -> bool {
    era() == Era::Unity2019
}

fn as_delegate(this: Option<Obj>) -> &'static Delegate {
    let delegate = this.and_then(Delegate::from_object);
    delegate.unwrap_or_else(|| crash("Invoke was not called on a delegate"))
}

/// The invoker of a fully shared `Invoke`. It calls the invoker of each member's method.
unsafe extern "C-unwind" fn invoke_shared(
    _: Code,
    invoke: Method,
    this: Option<Obj>,
    args: Args,
    result: *mut u8,
) {
    // SAFETY: `args` and `result` match the signature of `Invoke`, which every member's method
    // shares.
    unsafe {
        // If the result is `void`, IL2CPP passes the last argument again in place of `result`.
        let result = match invoke.count().checked_sub(1) {
            Some(last) if invoke.return_type().is_void() => *args.add(last),
            _ => result,
        };
        let delegate = as_delegate(this);
        for member in delegate.members() {
            if !(delegate.is_multicast() && member.skipped_in_multicast.get()) {
                member.method().call(member.receiver.get(), args, result);
            }
        }
    }
}

/// Implements `BeginInvoke`. Like the thread pool, it calls the method's invoker on another thread.
/// Unlike the thread pool, it waits for that call to end.
unsafe extern "C-unwind" fn begin_invoke(
    _: Code,
    begin: Method,
    this: Option<Obj>,
    args: Args,
    result: *mut u8,
) {
    let delegate = as_delegate(this);
    let method = delegate.method();
    let receiver = delegate.receiver.get();
    method.require_identity();
    method.require_metadata();
    if is_delegate(method.class()) {
        crash("BeginInvoke met a MethodInfo whose klass is a delegate type");
    }
    // SAFETY: `reflection::define` gives this class the fields of `AsyncResult`.
    let pending: &AsyncResult =
        unsafe { Object::new(known!("System.Runtime.Remoting.Messaging.AsyncResult")).cast() };
    let args = args.expose_provenance();
    let callback_index = begin.count() - 2;
    // SAFETY: `args` holds the method's arguments and then the `AsyncCallback`. It outlives the
    // thread, which is joined below.
    let work = || unsafe {
        let args: Args = ptr::with_exposed_provenance_mut(args);
        let thread = lifecycle::attach();
        match exception::catch(|| method.call_boxed(receiver, args)) {
            Ok(value) => pending.result.set(value),
            Err(exception) => pending.exception.set(Some(exception)),
        }
        if let Some(callback) = args.add(callback_index).cast::<Option<Obj>>().read() {
            let mut args = [pending.object.address()];
            // An exception from the `AsyncCallback` is dropped, because it has no caller to go to.
            let _ = exception::catch(|| {
                invoke_method(callback.class).call_boxed(Some(callback), args.as_mut_ptr())
            });
        }
        lifecycle::detach(thread);
    };
    thread::scope(|scope| drop(scope.spawn(work)));
    // SAFETY: `BeginInvoke` returns a reference, so `result` has room for one.
    unsafe { result.cast::<Obj>().write(&pending.object) };
}

unsafe extern "C-unwind" fn end_invoke(
    _: Code,
    end: Method,
    _: Option<Obj>,
    args: Args,
    result: *mut u8,
) {
    // SAFETY: the last argument is what `BeginInvoke` returned, and `result` fits the return type.
    unsafe {
        let pending = exception::non_null(
            args.add(end.count() - 1)
                .cast::<Option<&AsyncResult>>()
                .read(),
        );
        if let Some(exception) = pending.exception.get() {
            exception::raise(exception);
        }
        if !end.return_type().is_void() {
            object::unbox(end.return_type().class(), pending.result.get(), result);
        }
    }
}
