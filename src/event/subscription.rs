//! The guard that ends a subscription.

use std::fmt;
use std::num::NonZeroU64;

use super::gate::{Gate, Latch, WeakGate};
use super::leftovers;
use crate::failure;
use crate::runtime::{Result, Vm, thread};

/// A guard that unsubscribes a delegate when it is dropped.
///
/// After that the event starts no new call of the delegate, even in a raise that is already under
/// way, and even if the game has kept a copy of the event's subscribers. This works because the
/// event does not hold your delegate, but one of the library's that forwards to it. For the same
/// reason, the game's own `-=` with your delegate does not end the subscription.
///
/// The guard keeps neither the publisher nor the delegate alive, so the subscribed closure may own
/// it. Dropping it does nothing if the subscription has been collected, or the game has shut down.
///
/// # Threads
///
/// A C# event's `remove` accessor runs on whichever thread drops the guard. The accessors that the
/// C# compiler writes are thread-safe, but one that the game's authors wrote by hand may not be.
///
/// A `UnityEvent` is not thread-safe. So if the guard is dropped on another thread than the one that
/// subscribed, the listener is only silenced. It is removed from the event when the event is next
/// raised or listened to, or when the subscribing thread calls [`reclaim`](crate::reclaim).
#[must_use = "dropping this unsubscribes; call `detach` to stay subscribed"]
pub struct Subscription(Option<Held>);

/// One gate of a subscription.
struct Held {
    latch: Latch,
    gate: WeakGate,
    /// The only thread that may remove the gate, if the event is not thread-safe.
    thread: Option<NonZeroU64>,
    /// The gate that was added before this one. Most subscriptions have only one.
    earlier: Option<Box<Self>>,
}

impl Subscription {
    /// Gives up the guard without unsubscribing. The delegate stays subscribed for as long as the
    /// publisher lives.
    pub fn detach(mut self) {
        while self.pop().is_some() {}
    }

    /// Unsubscribes, as dropping the guard does. If the event's `remove` accessor throws, this
    /// returns the exception, where dropping would pass it to the
    /// [error handler](crate::set_error_handler).
    pub fn unsubscribe(mut self) -> Result<()> {
        self.end()
    }

    /// Makes a subscription with no gates yet.
    pub(super) fn new() -> Self {
        Self(None)
    }

    /// Adds a gate to the subscription. If `thread` is given, no other thread may remove the gate
    /// from its event.
    #[cfg_attr(not(for_size), inline)]
    pub(super) fn hold(&mut self, gate: Gate<'_>, thread: Option<u64>) {
        self.0 = Some(Held {
            latch: gate.latch(),
            gate: gate.downgrade(),
            thread: thread.and_then(NonZeroU64::new),
            earlier: self.0.take().map(Box::new),
        });
    }

    /// Takes the gate that was added last.
    #[cfg_attr(not(for_size), inline)]
    fn pop(&mut self) -> Option<(Latch, WeakGate, Option<NonZeroU64>)> {
        let last = self.0.take()?;
        if let Some(earlier) = last.earlier {
            self.0 = Some(*earlier);
        }
        Some((last.latch, last.gate, last.thread))
    }

    /// Shuts and removes every gate, and returns the first failure to remove one.
    fn end(&mut self) -> Result<()> {
        if self.0.is_none() {
            return Ok(());
        }
        let vm = Vm::resume_if_running();
        let mut result = Ok(());
        while let Some((latch, gate, thread)) = self.pop() {
            if let Some(vm) = &vm {
                // SAFETY: there is a `Vm` only if the runtime is running.
                result = result.and(unsafe { end(vm, &latch, gate, thread) });
            }
        }
        result
    }
}

/// Shuts a gate, and removes it from its event now or at the next chance.
///
/// # Safety
///
/// The runtime has not shut down.
#[cfg_attr(not(for_size), inline)]
unsafe fn end(vm: &Vm, latch: &Latch, gate: WeakGate, thread: Option<NonZeroU64>) -> Result<()> {
    // SAFETY: the same contract.
    let gate = unsafe { gate.into_gate(vm) };
    let other_thread = thread.filter(|owner| owner.get() != thread::id());
    if let (Some(gate), None) = (gate, other_thread) {
        return gate.remove();
    }
    latch.shut();
    if let (Some(gate), Some(owner)) = (gate, other_thread) {
        gate.release();
        leftovers::add(gate, owner.get());
    }
    Ok(())
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Err(error) = self.end() {
            failure::report(&error);
        }
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}
