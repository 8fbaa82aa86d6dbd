//! `Task` and `Task<T>`, which finish only when a test says so. The result of a `Task<T>` is a declared
//! field, since its type is one of the mod's.

use std::cell::Cell;

use parking_lot::Mutex;

use super::csharp::{generic, open_class, own_fields};
use super::delegate::{self, Delegate};
use crate::vm::crash;
use crate::vm::exception::Exception;
use crate::vm::method::Code;
use crate::vm::object::{Obj, Reference};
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
    continuations: Reference<Delegate>,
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
            let continuations = task.continuations.get();
            task.continuations.set(None);
            continuations
        })
    });
    if let Some(Some(all)) = continuations {
        // SAFETY: an `Action` takes no arguments.
        unsafe { all.call(&[]) };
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

fn as_action(continuation: Option<Obj>) -> Option<&'static Delegate> {
    match continuation.filter(|it| it.class == known!("System.Action")) {
        Some(action) => Delegate::from_object(action),
        None => crash("on the host, a task's continuation must be an Action"),
    }
}

extern "C" fn add(this: Obj, continuation: Option<Obj>) -> bool {
    locked(this, |task| {
        let is_running = task.state.get() == RUNNING;
        if is_running {
            (task.continuations).update(|all| delegate::combine(all, as_action(continuation)));
        }
        is_running
    })
}

extern "C" fn remove(this: Obj, continuation: Option<Obj>) {
    locked(this, |task| {
        (task.continuations).update(|all| delegate::remove(all, as_action(continuation)));
    });
}
