//! `Task` and `Task<T>`, which finish only when a test says so. The result of a `Task<T>` is a declared
//! field, since its type is one of the mod's.

use std::cell::Cell;

use parking_lot::Mutex;

use super::csharp::{generic, open_class, own_fields};
use super::delegate::Delegate;
use crate::vm::crash;
use crate::vm::exception::Exception;
use crate::vm::method::Code;
use crate::vm::object::{Array, Obj, Reference};
use crate::vm::registry::known;

/// How a task ends.
pub enum Outcome {
    Completed,
    Faulted(Obj),
    Cancelled,
}

const RUNNING: i32 = 0;
const ENDED: i32 = 1;
const CANCELLED: i32 = 2;

#[repr(C)]
struct Task {
    /// A list in the order of adding, with any empty slots at its end. As in a real task, it is changed
    /// in place.
    continuations: Reference<Array<Delegate>>,
    exception: Reference,
    state: Cell<i32>,
}

pub fn define() {
    open_class(
        "System.Threading.Tasks.Task",
        &[
            "object m_continuationObject",
            "System.AggregateException m_exception",
            "int m_stateFlags",
        ],
    )
    .method("bool get_IsCompleted()", is_completed as Code)
    .method("bool get_IsCanceled()", is_canceled as Code)
    .method(
        "System.AggregateException get_Exception()",
        exception as Code,
    )
    .method("bool AddTaskContinuation(object, bool)", add as Code)
    .method("void RemoveContinuation(object)", remove as Code);
    generic("System.Threading.Tasks.Task", 1, |class| {
        class.edit(|shape| shape.parent = Some(known!("System.Threading.Tasks.Task")));
    });
}

/// Gives `access` the fields of `task`, under the lock that all tasks share.
fn locked<R>(task: Obj, access: impl FnOnce(&Task) -> R) -> R {
    static TASKS: Mutex<()> = Mutex::new(());
    if !known!("System.Threading.Tasks.Task").is_assignable_from(task.class) {
        crash(&format!("a {} is not a Task", task.class.full_name));
    }
    let _lock = TASKS.lock();
    // SAFETY: the struct has the fields of that class.
    access(unsafe { own_fields(task) })
}

/// Ends a task after `store_result` has run, and then runs its continuations on this thread. Returns
/// false, and does nothing, if the task has ended already.
pub fn finish(task: Obj, outcome: Outcome, store_result: impl FnOnce()) -> bool {
    let exception = match outcome {
        Outcome::Faulted(inner) => {
            let class = known!("System.AggregateException");
            let aggregate = Exception::new(class, "One or more errors occurred.");
            aggregate.inner.set(Some(inner));
            Some(&aggregate.object)
        }
        _ => None,
    };
    let continuations = locked(task, |task| {
        (task.state.get() == RUNNING).then(|| {
            store_result();
            task.exception.set(exception);
            task.state.set(match outcome {
                Outcome::Cancelled => CANCELLED,
                _ => ENDED,
            });
            let continuations = task.continuations.slots();
            task.continuations.set(None);
            continuations
        })
    });
    for action in continuations
        .into_iter()
        .flatten()
        .filter_map(Reference::get)
    {
        // SAFETY: `add` accepts only an `Action`, which takes no arguments.
        unsafe { action.call(&[]) };
    }
    continuations.is_some()
}

extern "C" fn is_completed(this: Obj) -> bool {
    locked(this, |task| task.state.get() != RUNNING)
}

extern "C" fn is_canceled(this: Obj) -> bool {
    locked(this, |task| task.state.get() == CANCELLED)
}

extern "C" fn exception(this: Obj) -> Option<Obj> {
    locked(this, |task| task.exception.get())
}

fn as_action(continuation: Option<Obj>) -> &'static Delegate {
    continuation
        .filter(|it| it.class == known!("System.Action"))
        .and_then(Delegate::from_object)
        .unwrap_or_else(|| crash("on the host, a task's continuation must be an Action"))
}

extern "C" fn add(this: Obj, continuation: Option<Obj>) -> bool {
    locked(this, |task| {
        let is_running = task.state.get() == RUNNING;
        if is_running {
            let slots = task.continuations.slots();
            let end = slots.iter().map_while(Reference::get).count();
            task.continuations.put(end, as_action(continuation));
        }
        is_running
    })
}

extern "C" fn remove(this: Obj, continuation: Option<Obj>) {
    let action = as_action(continuation);
    locked(this, |task| {
        let slots = task.continuations.slots();
        let mut actions = slots.iter().map_while(Reference::get);
        if let Some(found) = actions.position(|it| it.object == action.object) {
            // Each later continuation moves up by one slot.
            for (index, slot) in slots.iter().enumerate().skip(found) {
                slot.set(slots.get(index + 1).and_then(Reference::get));
            }
        }
    });
}
