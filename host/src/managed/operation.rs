//! `UnityEngine.AsyncOperation`, which finishes only when a test says so. As in most games, the accessors
//! of `completed` are stripped.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

use super::csharp::{open_class, own_fields, spelt};
use super::delegate::Delegate;
use super::{behaviour, events};
use crate::vm::builtin::NewMethod;
use crate::vm::object::{Obj, Reference};
use crate::vm::registry::known;

#[repr(C)]
struct Operation {
    _native: AtomicUsize,
    callback: Reference<Delegate>,
    is_done: AtomicBool,
}

pub fn define() {
    let class = open_class(
        "UnityEngine.AsyncOperation",
        &[
            "nint m_Ptr",
            "System.Action<UnityEngine.AsyncOperation> m_completeCallback",
            "bool <isDone>k__BackingField",
        ],
    );
    class.add_method(NewMethod {
        field: class.shape().fields.last().copied(),
        ..NewMethod::shared(spelt("bool"), "get_isDone", &[], behaviour::invoke)
    });
}

/// Marks an operation as done, and raises its `completed`. Returns false, and does nothing, if it is
/// done already.
///
/// # Panics
///
/// Panics if `operation` is not an `AsyncOperation`.
pub fn finish(operation: Obj) -> bool {
    assert!(known!("UnityEngine.AsyncOperation").is_assignable_from(operation.class));
    // SAFETY: the struct has the fields of that class.
    let fields: &Operation = unsafe { own_fields(operation) };
    if fields.is_done.swap(true, Ordering::SeqCst) {
        return false;
    }
    // A test may have added the event with `GameClass::event`, which gives it accessors and a field.
    let adder = operation.class.find_method(b"add_completed", Some(1));
    let added = adder.and_then(|it| it.backing_field());
    let added = added.filter(|it| it.class == known!("System.Action<UnityEngine.AsyncOperation>"));
    let added = added.map(|field| events::reference_in(field, Some(operation)));
    for subscribers in added.into_iter().chain([&fields.callback]) {
        if let Some(all) = subscribers.get() {
            // SAFETY: the delegate takes an `AsyncOperation`.
            unsafe { all.call(&[Some(operation)]) };
            subscribers.set(None);
        }
    }
    true
}
