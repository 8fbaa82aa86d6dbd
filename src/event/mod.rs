//! Subscribing delegates to C# events and to `UnityEvent`s.

mod csharp;
mod gate;
mod handlers;
mod member;
mod unity;

use std::fmt;

pub(crate) use unity::remove_own_leftovers;

use self::gate::{Gates, Latch};
use self::member::Member;
use crate::object::required;
use crate::runtime::{RawClass, Vm};
use crate::signature::Declaration;
use crate::{AsLocal, Class, Delegate, Local, Result, failure};

impl<D: Declaration> Delegate<D> {
    /// C#'s `publisher.event += self`, undone when the guard is dropped.
    ///
    /// It uses the event's `add_` and `remove_` accessors or, where the game has stripped them,
    /// updates its field atomically. `event` may also name a field or property that holds a
    /// `UnityEvent`, such as a button's `onClick`.
    ///
    /// Fails if the publisher is null, has no such event, or the event has another delegate type.
    pub fn subscribe(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription> {
        self.subscribe_at(Source::instance(&publisher, event)?, false)
    }

    /// Like [`subscribe`](Self::subscribe), for a static event of the class `T`.
    pub fn subscribe_static<T: Class>(&self, event: &str) -> Result<Subscription> {
        self.subscribe_at(Source::Member(T::class()?, None, event), false)
    }

    /// `unity_event.AddListener(self)`, undone when the guard is dropped. It works also where the
    /// game has stripped `AddListener` or `RemoveListener`.
    ///
    /// Fails if `unity_event` is null, or is not the `UnityEvent` of this `UnityAction`.
    pub fn listen(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        self.subscribe_at(Source::unity_event(&unity_event)?, false)
    }

    /// Like [`subscribe`](Self::subscribe), but the subscription ends by itself at the first raise.
    ///
    /// This is the way to subscribe a closure made by `once`, which would refuse every later raise.
    /// The delegate is called at most once, even if several threads raise the event together.
    ///
    /// ```
    /// # use il2cpp_delegates::{Local, Result, common::Action};
    /// fn report_when_done(level: Local<'_>, report: String) -> Result<()> {
    ///     let print = Action::once(move || println!("{report}"))?;
    ///     print.subscribe_once(level, "levelEnded")?.detach();
    ///     Ok(())
    /// }
    /// ```
    pub fn subscribe_once(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription> {
        self.subscribe_at(Source::instance(&publisher, event)?, true)
    }

    /// Like [`subscribe_once`](Self::subscribe_once), for a static event of the class `T`.
    pub fn subscribe_static_once<T: Class>(&self, event: &str) -> Result<Subscription> {
        self.subscribe_at(Source::Member(T::class()?, None, event), true)
    }

    /// Like [`listen`](Self::listen), but the subscription ends by itself at the first raise.
    pub fn listen_once(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        self.subscribe_at(Source::unity_event(&unity_event)?, true)
    }

    fn subscribe_at(&self, source: Source<'_>, is_once: bool) -> Result<Subscription> {
        let vm = Vm::resume();
        let (class, gates) = (
            Self::ty().resolve(&vm)?.class,
            Gates::of::<D>(&vm, is_once)?,
        );
        // SAFETY: all three are of this delegate type.
        unsafe { source.subscribe(&vm, class, gates, self.local()) }
    }
}

/// Where an event is.
enum Source<'a> {
    /// A class, the publisher unless the event is static, and the event's name.
    Member(RawClass, Option<Local<'a>>, &'a str),
    UnityEvent(Local<'a>),
}

impl<'a> Source<'a> {
    fn instance(publisher: &'a impl AsLocal, name: &'a str) -> Result<Self> {
        let publisher = publisher.as_local().map(Local::upcast);
        let class = required(publisher.map(Local::raw), "the publisher of an event")?.class();
        Ok(Self::Member(class, publisher, name))
    }

    fn unity_event(event: &'a impl AsLocal) -> Result<Self> {
        let raw = required(event.as_local().map(Local::raw), "the `UnityEvent`")?;
        // SAFETY: `event` keeps it alive.
        Ok(Self::UnityEvent(unsafe { Local::new(raw) }))
    }

    /// # Safety
    ///
    /// `delegate` is of the type `class`, and `gates` makes gates of that type.
    unsafe fn subscribe(
        self,
        vm: &Vm,
        class: RawClass,
        gates: Gates,
        delegate: Local<'_>,
    ) -> Result<Subscription> {
        // SAFETY: the caller's contract, and `find` checks a C# event against `class`.
        unsafe {
            match self {
                Self::UnityEvent(event) => unity::listen(vm, event, class, gates, delegate),
                Self::Member(owner, publisher, name) => {
                    match member::find(vm, owner, publisher, name, class)? {
                        Member::Event(event) => event.subscribe(vm, publisher, gates, delegate),
                        Member::UnityEvent(event) => {
                            Source::unity_event(&event)?.subscribe(vm, class, gates, delegate)
                        }
                    }
                }
            }
        }
    }
}

/// Unsubscribes a delegate when it is dropped.
///
/// From then on the event starts no call of the delegate, even in a raise that is under way, and
/// even if the game keeps what it was given. That is because the event holds a delegate of the
/// library's, which forwards to yours. So the game's own `-=` with your delegate does not remove it.
///
/// The guard keeps neither the publisher nor the delegate alive, so the subscribed closure may own
/// it. Dropping it does nothing if the game has let go of the subscription, or has shut down.
///
/// A C# event's `remove` accessor runs on whichever thread drops the guard. The compiler's own
/// accessors are thread-safe; one that the game wrote by hand may not be. A `UnityEvent` is not
/// thread-safe, so a guard that is dropped on another thread than the one that subscribed only
/// silences its listener. That leaves the event's list when the event is next raised or listened to,
/// or when the subscribing thread calls [`reclaim`](crate::reclaim).
#[must_use = "dropping this unsubscribes; call `detach` to stay subscribed"]
pub struct Subscription(Vec<Latch>);

impl Subscription {
    /// Stays subscribed for as long as the publisher lives.
    pub fn detach(mut self) {
        self.0.clear();
    }

    /// Unsubscribes as dropping does, but returns an exception that the event's accessor throws,
    /// which would otherwise go to the [error handler](crate::set_error_handler).
    pub fn unsubscribe(mut self) -> Result<()> {
        self.end()
    }

    /// Shuts every gate, and returns the first failure to remove one.
    fn end(&mut self) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let Some(vm) = Vm::resume_if_running() else {
            return Ok(());
        };
        let latches = self.0.drain(..).rev();
        latches
            .map(|latch| latch.shut(&vm))
            .fold(Ok(()), Result::and)
    }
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
