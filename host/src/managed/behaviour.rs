//! What a method that `delegates.toml` declares does when it is called.
//!
//! It runs the closure that a test has given it or the method that it overrides. Without one, a
//! property reads or writes its backing field, a constructor does nothing, and any other method throws.

use std::collections::HashMap;
use std::ptr;
use std::sync::{Arc, LazyLock};
use std::thread::{self, ThreadId};

use il2cpp_delegates_abi::description::CONSTRUCTOR;
use parking_lot::Mutex;

use super::unity;
use crate::vm::call::{Args, Invoker};
use crate::vm::exception::{self, throw};
use crate::vm::method::{Code, Method};
use crate::vm::object::Obj;

/// A test's closure. It takes an invoker's `this`, arguments and room for the result, and its error is
/// the exception to throw.
pub type Body = Arc<dyn Fn(Option<Obj>, Args, *mut u8) -> Result<(), Obj> + Send + Sync>;

/// The closures of each method, from the oldest to the newest, with the thread that gave each.
type Bodies = HashMap<Method, Vec<(ThreadId, Body)>>;

static BODIES: LazyLock<Mutex<Bodies>> = LazyLock::new(Default::default);

/// Gives `method` a closure, in place of the one that this thread gave it earlier.
pub fn set(method: Method, body: Body) {
    let this_thread = thread::current().id();
    let mut all = BODIES.lock();
    let bodies = all.entry(method).or_default();
    let replaced: Vec<_> = bodies.extract_if(.., |it| it.0 == this_thread).collect();
    bodies.push((this_thread, body));
    // A closure's destructor may call a method.
    drop(all);
    drop(replaced);
}

/// Returns the closure that this thread gave `method`, or else the newest that any thread did. So tests
/// that run in parallel can give one method different closures.
fn body_of(method: Method) -> Option<Body> {
    let all = BODIES.lock();
    let bodies = all.get(&method)?;
    let own = bodies.iter().find(|it| it.0 == thread::current().id());
    own.or(bodies.last()).map(|(_, body)| body.clone())
}

/// Whether `method` comes from a declaration, rather than being built into the host.
pub fn is_declared(method: Method) -> bool {
    ptr::fn_addr_eq(method.host_invoker(), invoke as Invoker)
}

/// The invoker of every declared method.
pub unsafe extern "C-unwind" fn invoke(
    _: Code,
    method: Method,
    this: Option<Obj>,
    args: Args,
    result: *mut u8,
) {
    let name = method.name().to_string_lossy();
    let is_constructor = name == CONSTRUCTOR;
    if let Some(native) = this
        .filter(|_| is_constructor)
        .and_then(unity::native_object)
    {
        native.create();
    }
    let mut overridden = method.class().supertypes();
    overridden.truncate(if is_constructor { 1 } else { usize::MAX });
    let overridden: Vec<_> = overridden
        .iter()
        .filter_map(|it| it.find_like(method))
        .collect();

    if let Some(body) = overridden.iter().find_map(|&it| body_of(it)) {
        return body(this, args, result).unwrap_or_else(|thrown| exception::raise(thrown));
    }
    // SAFETY: the caller's `this`, `args` and `result` match this method's signature. An overridden
    // method has the same, and a backing field has the type of the accessor's value.
    unsafe {
        if let Some(field) = method.backing_field() {
            let place = field.place(this.map(|it| (it.address(), it.class)));
            match method.parameters().next() {
                Some(value) if value.is_value() => field.write(place, *args),
                Some(_) => field.write(place, args.cast()),
                None => result.copy_from(place, field.class.size()),
            }
        } else if let Some(built_in) = overridden.iter().find(|&&it| !is_declared(it)) {
            built_in.call(this, args, result);
        } else if !is_constructor {
            let class = &method.class().full_name;
            let message = format!("`{class}.{name}` does nothing on the host: use `host::method`");
            throw("System.NotImplementedException", &message);
        }
    }
}
