//! The gates that are shut, but could not be removed from their `UnityEvent` yet.
//!
//! A `UnityEvent` is not thread-safe. So if a subscription ends on another thread than the one that
//! made it, its gate is only shut. The gate is removed later, by the next thread that is known to
//! have the event to itself. That is a thread that raises the event or adds a listener to it, or the
//! subscribing thread when it calls `reclaim`.

use super::gate::{Gate, WeakGate};
use crate::failure;
use crate::object::Local;
use crate::runtime::{Vm, thread};
use crate::sync::Lock;

/// A gate that is shut, and may still be in its event.
struct Leftover {
    gate: WeakGate,
    /// The event's address. While the gate is in the event it keeps the event alive, so no other
    /// object can get this address.
    event: usize,
    /// The thread that subscribed.
    thread: u64,
}

static LEFTOVERS: Lock<Vec<Leftover>> = Lock::new(Vec::new());

/// Remembers a shut gate that this thread may not remove. `thread` is the thread that subscribed.
pub(super) fn add(gate: Gate<'_>, thread: u64) {
    let Some(event) = gate.publisher() else {
        return;
    };
    let gate = gate.downgrade();
    let mut leftovers = LEFTOVERS.lock();
    // Before the list grows, forget the gates that have been collected.
    if leftovers.len() == leftovers.capacity() {
        leftovers.retain(|leftover| !leftover.gate.is_collected());
        let length = leftovers.len();
        leftovers.reserve(length);
    }
    leftovers.push(Leftover {
        gate,
        event: event.as_ptr().addr(),
        thread,
    });
}

/// Removes the leftovers of `event`, to which this thread is about to add a listener.
pub(super) fn remove_from(event: Local<'_>) {
    remove(|leftover| leftover.event == event.as_ptr().addr());
}

/// Removes the leftovers of the subscriptions that this thread made.
pub(crate) fn remove_own_leftovers() {
    let this_thread = thread::id();
    remove(|leftover| leftover.thread == this_thread);
}

/// Takes the leftovers that are due from the list one at a time, because removing a gate runs managed
/// code, during which the lock must be free.
///
/// The search runs from the end of the list. A leftover only ever moves towards the start, so none is
/// missed if another thread changes the list meanwhile.
fn remove(is_due: impl Fn(&Leftover) -> bool) {
    let mut unseen = usize::MAX;
    let mut take_next = || {
        let mut leftovers = LEFTOVERS.lock();
        unseen = leftovers.iter().take(unseen).rposition(&is_due)?;
        Some(leftovers.swap_remove(unseen))
    };
    while let Some(leftover) = take_next() {
        if let Some(Err(error)) = leftover.gate.upgrade(&Vm::resume()).map(Gate::remove) {
            failure::report(&error);
        }
    }
}
