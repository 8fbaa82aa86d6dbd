//! Managed threads, and the `SynchronizationContext` through which work reaches Unity's main thread.

use std::sync::atomic::{AtomicI32, Ordering};

use parking_lot::Mutex;

use super::csharp::{class, open_class, own_fields, spelt};
use super::delegate::Delegate;
use super::invoke::delegate_type;
use crate::vm::method::Code;
use crate::vm::object::{Array, Obj, Object, Reference};
use crate::vm::registry::{array_of, known};
use crate::vm::{crash, exception, lifecycle};

#[repr(C)]
struct Thread {
    object: Object,
    _internal_thread: Reference,
    _start_argument: Reference,
    context: Reference,
    /// This is 0 until something asks for it.
    id: AtomicI32,
}

#[repr(C)]
struct UnityContext {
    queue: Reference<Queue>,
    main_thread_id: AtomicI32,
}

/// A `List<object>`. Each item is an array that holds a callback and its argument.
#[repr(C)]
struct Queue {
    object: Object,
    items: Reference<Array<Array>>,
    size: AtomicI32,
}

/// Guards every context's queue.
static QUEUES: Mutex<()> = Mutex::new(());

pub fn define() {
    let base = "System.Threading.SynchronizationContext";
    class(
        "System.Threading.Thread",
        "object",
        &[
            "object internal_thread m_ThreadStartArg",
            &format!("{base} m_SynchronizationContext"),
            "int m_ManagedThreadId",
        ],
    )
    .method(
        "static System.Threading.Thread get_CurrentThread()",
        current_thread as Code,
    )
    .method("int get_ManagedThreadId()", thread_id as Code);

    delegate_type("void System.Threading.SendOrPostCallback(object)");
    spelt(base)
        .method(&format!("static {base} get_Current()"), current as Code)
        .method(
            &format!("static void SetSynchronizationContext({base})"),
            set_current as Code,
        );
    open_class(
        "UnityEngine.UnitySynchronizationContext",
        &[
            "System.Collections.Generic.List<System.Object> m_AsyncWorkQueue",
            "int m_MainThreadID",
        ],
    )
    .edit(|shape| shape.parent = Some(spelt(base)))
    .method(
        "virtual void Post(System.Threading.SendOrPostCallback, object)",
        post as Code,
    )
    .method(
        "static void InitializeSynchronizationContext()",
        initialize as Code,
    )
    .method("static void ExecuteTasks()", execute_tasks as Code);
}

extern "C" fn current_thread() -> &'static Thread {
    let thread = lifecycle::current_thread();
    let thread =
        thread.unwrap_or_else(|| crash("managed code ran on a thread that is not attached"));
    // SAFETY: the object is a `System.Threading.Thread`.
    unsafe { thread.cast() }
}

extern "C" fn thread_id(this: &Thread) -> i32 {
    static NEXT: AtomicI32 = AtomicI32::new(1);
    let new = NEXT.fetch_add(1, Ordering::Relaxed);
    let old = (this.id).compare_exchange(0, new, Ordering::Relaxed, Ordering::Relaxed);
    old.err().unwrap_or(new)
}

extern "C" fn current() -> Option<Obj> {
    current_thread().context.get()
}

pub extern "C" fn set_current(context: Option<Obj>) {
    current_thread().context.set(context);
}

fn as_unity_context(object: Obj) -> Option<&'static UnityContext> {
    let class = known!("UnityEngine.UnitySynchronizationContext");
    // SAFETY: the struct has the fields of that class.
    (class.is_assignable_from(object.class)).then(|| unsafe { own_fields(object) })
}

/// Makes this thread the main thread, with a new context.
pub extern "C" fn initialize() {
    let object = Object::new(known!("UnityEngine.UnitySynchronizationContext"));
    let context = as_unity_context(object).expect("it was made as one");
    let list = Object::new(known!("System.Collections.Generic.List<System.Object>"));
    // SAFETY: the struct has the fields of that class.
    context.queue.set(Some(unsafe { list.cast() }));
    let id = thread_id(current_thread());
    context.main_thread_id.store(id, Ordering::Relaxed);
    set_current(Some(object));
}

extern "C-unwind" fn post(this: Obj, callback: Option<Obj>, argument: Option<Obj>) {
    let queue = as_unity_context(this).and_then(|it| it.queue.get());
    let queue = exception::non_null(queue);
    let request = Array::new(array_of(known!("System.Object"), 1), &[2], None);
    request.elements()[0].set(Some(exception::non_null(callback)));
    request.elements()[1].set(argument);

    let _lock = QUEUES.lock();
    let size = queue.size.fetch_add(1, Ordering::Relaxed) as usize;
    queue.items.put(size, request);
}

/// Runs the callbacks that have been posted to this thread's context. Those that they post wait for the
/// next call.
pub extern "C-unwind" fn execute_tasks() {
    let context = current().and_then(as_unity_context);
    let Some(queue) = context.and_then(|it| it.queue.get()) else {
        return;
    };
    let lock = QUEUES.lock();
    let requests = queue.items.slots();
    queue.items.set(None);
    queue.size.store(0, Ordering::Relaxed);
    drop(lock);
    for request in requests.iter().map_while(Reference::get) {
        let [callback, argument] = [0, 1].map(|index| request.elements()[index].get());
        if let Some(callback) = callback.and_then(Delegate::from_object) {
            // SAFETY: a `SendOrPostCallback` takes an object.
            unsafe { callback.call(&[argument]) };
        }
    }
}
