//! Listening to a `UnityEvent`.
//!
//! A `UnityEvent` is not thread-safe. A guard that is dropped on another thread than the one that
//! subscribed only shuts its gate. The gate is removed by the next thread that is known to have the
//! event to itself: one that raises it or adds a listener, or the subscriber's in `reclaim`.

use std::sync::Mutex;

use super::Subscription;
use super::gate::{Gate, Gates, Latch, Removal, WeakGate};
use crate::error::bail;
use crate::runtime::{RawClass, RawObject, Vm, thread};
use crate::sync::lock;
use crate::{Local, Result, failure};

const EVENT: &str = "UnityEngine.Events.UnityEvent";
const ACTION: &str = "UnityEngine.Events.UnityAction";

/// The class directly below `UnityEventBase`, such as `UnityEvent<int>`, and that base.
fn event_classes(vm: &Vm, class: RawClass) -> Option<(RawClass, RawClass)> {
    let lineage = || vm.lineage(class);
    lineage()
        .zip(lineage().skip(1))
        .find(|&(_, base)| (vm.api.class_get_name)(base).as_str() == "UnityEventBase")
}

pub(super) fn is_event(vm: &Vm, class: Option<RawClass>) -> bool {
    class.is_some_and(|class| event_classes(vm, class).is_some())
}

/// Does what `AddListener` does, with the methods that Unity's own code keeps from stripping.
///
/// # Safety
///
/// `delegate` is of the type `action`, and `gates` makes gates of that type.
pub(super) unsafe fn listen(
    vm: &Vm,
    event: Local<'_>,
    action: RawClass,
    gates: Gates,
    delegate: Local<'_>,
) -> Result<Subscription> {
    let Some((class, base)) = event_classes(vm, event.raw().class()) else {
        bail!(
            InvalidCast,
            "an object of class `{}` is not a `UnityEvent`",
            vm.class_name(event.raw().class())
        );
    };
    let (event_name, action_name) = (vm.class_name(class), vm.class_name(action));
    let arguments = event_name.strip_prefix(EVENT);
    if arguments.is_none() || arguments != action_name.strip_prefix(ACTION) {
        bail!(Mismatch, "a `{event_name}` does not take a `{action_name}`");
    }
    let get_method = vm.needed_method(vm.core_class(c"System", c"Delegate")?, c"get_Method", 0)?;
    let get_delegate = vm.needed_method(class, c"GetDelegate", 2)?;
    let add_call = vm.needed_method(base, c"AddCall", 1)?;
    let removal = Removal::Unity(vm.method(base, c"RemoveListener", 2)?);

    remove_leftovers(|leftover| leftover.event == event.as_ptr().addr());
    // SAFETY: the caller's contract. Each method is called on an object of its class, with the
    // arguments that it has in every version: `(object, MethodInfo)`, then the call.
    unsafe {
        let (gate, own) = gates.make(vm, delegate, Some(event), removal)?;
        let subscription = Subscription(vec![Latch::new(gate, Some(thread::id()))]);
        let method = vm.call(get_method, Some(own), &mut [])?;
        gate.set_key(RawObject::from_ptr(method));
        let by_method = &mut [gate.target().as_ptr(), method];
        let call = vm.call(get_delegate, Some(event.raw()), by_method)?;
        vm.call(add_call, Some(event.raw()), &mut [call])?;
        gate.added()?;
        Ok(subscription)
    }
}

/// A gate that is shut, and may still be in its event.
struct Leftover {
    gate: WeakGate,
    /// The event's address. While the gate is in the event, it keeps that from being reused.
    event: usize,
    /// The thread that subscribed.
    thread: u64,
}

static LEFTOVERS: Mutex<Vec<Leftover>> = Mutex::new(Vec::new());

/// Remembers a shut gate that this thread may not remove. `weak` is that gate.
pub(super) fn remove_later(gate: Gate<'_>, weak: WeakGate, thread: u64) {
    let Some(event) = gate.publisher() else {
        return;
    };
    let mut leftovers = lock(&LEFTOVERS);
    // Before the list grows, it loses the gates that have been collected.
    if leftovers.len() == leftovers.capacity() {
        leftovers.retain(|leftover| !leftover.gate.is_collected());
        let length = leftovers.len();
        leftovers.reserve(length);
    }
    leftovers.push(Leftover {
        gate: weak,
        event: event.as_ptr().addr(),
        thread,
    });
}

/// Removes the gates that this thread added, and whose guards were dropped on another.
pub(crate) fn remove_own_leftovers() {
    let this_thread = thread::id();
    remove_leftovers(|leftover| leftover.thread == this_thread);
}

fn remove_leftovers(is_due: impl Fn(&Leftover) -> bool) {
    let due: Vec<_> = lock(&LEFTOVERS)
        .extract_if(.., |leftover| is_due(leftover))
        .collect();
    if due.is_empty() {
        return;
    }
    let vm = Vm::resume();
    for leftover in due {
        if let Some(Err(error)) = leftover.gate.upgrade(&vm).map(Gate::remove) {
            failure::report(&error);
        }
    }
}
