//! Subscribing delegates to C# events and to `UnityEvent`s.

mod csharp;
mod handlers;
mod member;
mod unity;

use std::fmt;

use self::member::Member;
use crate::object::required;
use crate::runtime::{RawClass, Vm};
use crate::signature::Declaration;
use crate::{AsLocal, Class, Delegate, Local, Result};

impl<D: Declaration> Delegate<D> {
    /// C#'s `publisher.event += self`, undone when the guard is dropped.
    ///
    /// It uses the event's `add_` and `remove_` accessors or, where the game has stripped them,
    /// updates its field atomically. `event` may also name a field or property that holds a
    /// `UnityEvent`, such as a button's `onClick`.
    ///
    /// Fails if the publisher is null, has no such event, or the event has another delegate type.
    pub fn subscribe(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription> {
        let publisher = publisher.as_local().map(Local::upcast);
        let class = required(publisher.map(Local::raw), "the publisher of an event")?.class();
        self.subscribe_to(class, publisher, event)
    }

    /// Like [`subscribe`](Self::subscribe), for a static event of the class `T`.
    pub fn subscribe_static<T: Class>(&self, event: &str) -> Result<Subscription> {
        self.subscribe_to(T::class()?, None, event)
    }

    /// `unity_event.AddListener(self)`, undone when the guard is dropped. It works also where the
    /// game has stripped `AddListener` or `RemoveListener`.
    ///
    /// Fails if `unity_event` is null, or is not the `UnityEvent` of this `UnityAction`.
    pub fn listen(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        let event = required(unity_event.as_local().map(Local::raw), "the `UnityEvent`")?;
        // SAFETY: `unity_event` keeps it alive.
        let listener = unity::Listener::add(self, unsafe { Local::new(event) })?;
        Ok(Subscription(Some(Undo::Unity(listener))))
    }

    fn subscribe_to(
        &self,
        class: RawClass,
        publisher: Option<Local<'_>>,
        name: &str,
    ) -> Result<Subscription> {
        let vm = Vm::resume();
        let ty = Self::ty().resolve(&vm)?;
        match member::find(&vm, class, publisher, name, ty.class)? {
            Member::Event(event) => {
                let added = csharp::Added::new(&vm, event, publisher, ty, self.local())?;
                Ok(Subscription(Some(Undo::CSharp(added))))
            }
            Member::UnityEvent(event) => self.listen(event),
        }
    }
}

/// Unsubscribes a delegate when it is dropped.
///
/// It keeps neither the publisher nor the delegate alive, so the subscribed closure may own it. If
/// the publisher has been collected there is nothing to undo, and dropping it does nothing.
///
/// A C# event's `remove` accessor runs on whichever thread drops the guard. The compiler's own
/// accessors are thread-safe; one that the game wrote by hand may not be. A `UnityEvent` is changed
/// only by the thread that subscribed: from any other, the listener is silenced and left in its list.
#[must_use = "dropping this unsubscribes; call `detach` to stay subscribed"]
pub struct Subscription(Option<Undo>);

enum Undo {
    CSharp(csharp::Added),
    Unity(unity::Listener),
}

impl Subscription {
    /// Stays subscribed for as long as the publisher lives.
    pub fn detach(mut self) {
        self.0 = None;
    }

    /// Unsubscribes as dropping does, but reports an exception that the event's accessor throws.
    pub fn unsubscribe(mut self) -> Result<()> {
        self.undo()
    }

    fn undo(&mut self) -> Result<()> {
        match self.0.take() {
            Some(Undo::CSharp(added)) => added.remove(&Vm::resume()),
            Some(Undo::Unity(listener)) => listener.remove(&Vm::resume()),
            None => Ok(()),
        }
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let _ = self.undo();
    }
}

impl fmt::Debug for Subscription {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Subscription").finish_non_exhaustive()
    }
}
