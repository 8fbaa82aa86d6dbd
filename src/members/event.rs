//! The typed handle of an event.

use std::ffi::CStr;
use std::marker::PhantomData;

use super::argument::as_declared;
use super::site::{Cache, Invariant, Owner, Site, handle};
use crate::arity::for_each_arity;
use crate::closure::Captures;
use crate::delegate::Delegate;
use crate::event::{FoundEvent, Gates, Subscription};
use crate::object::{Local, Named, Receiver};
use crate::runtime::{ClassRef, Result, Vm};
use crate::signature::Declaration;
use crate::value::{Param, Returns, Type};

/// A C# event or a `UnityEvent` of one publisher, whose subscribers have the delegate type `D`. The
/// function of a declared event returns it.
///
/// | function | takes | as in |
/// |---|---|---|
/// | [`subscribe`](#method.subscribe) | `Fn + Send + Sync` | [`Delegate::new`](Delegate#making-delegates) |
/// | [`bind`](#method.bind) | managed objects, and `Fn + Send + Sync` | `Delegate::bind` |
/// | [`once`](#method.once) | `FnOnce + Send`, which the first raise unsubscribes | `Delegate::once` |
/// | [`subscribe_local`](#method.subscribe_local) | `Fn` | `Delegate::new_local` |
/// | [`subscribe_local_mut`](#method.subscribe_local_mut) | `FnMut` | `Delegate::new_local_mut` |
/// | [`add`](Self::add), [`add_once`](Self::add_once) | a delegate, such as a handler's | |
///
/// Each returns a [`Subscription`], and dropping that unsubscribes. Each fails if the publisher is
/// null, or the game does not have the event as it is declared.
///
/// The generator also makes a constant of this type, such as `ScoreController::SCORE_CHANGED`. It
/// has no publisher, and serves to [`check`](Self::check) the event.
pub struct Event<'a, D> {
    site: Site<FoundEvent>,
    /// The publisher, or `None` if the event is static.
    publisher: Option<Receiver>,
    _types: PhantomData<(&'a (), Invariant<D>)>,
}

handle!([D] Event<'_, D>);

impl<D> Event<'static, D> {
    /// # Safety
    ///
    /// `description` describes an event of the delegate type `D`, and `cache` serves no other member.
    #[doc(hidden)]
    pub const unsafe fn __new(cache: &'static Cache, description: &'static CStr) -> Self {
        let is_static = matches!(
            description.to_bytes(),
            [b's', b't', b'a', b't', b'i', b'c', ..]
        );
        Self {
            // SAFETY: the caller's contract.
            site: unsafe { Site::new(cache, description) },
            publisher: if is_static {
                None
            } else {
                Some(Receiver::NULL)
            },
            _types: PhantomData,
        }
    }

    /// Returns the event of `owner`. Its class is checked when the event is used.
    #[doc(hidden)]
    #[inline(always)]
    pub fn __of<O: Owner>(self, owner: &O) -> Event<'_, D> {
        Event {
            site: self.site,
            publisher: self.publisher.map(|_| O::receiver(owner)),
            _types: PhantomData,
        }
    }
}

impl<'a, D: Declaration> Event<'a, Delegate<D>> {
    /// Subscribes a delegate, as C#'s `+=` or `AddListener` does. It may come from any declaration of
    /// the event's C# delegate type.
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    #[allow(clippy::should_implement_trait, reason = "named after C#'s accessor")]
    pub fn add<E: Declaration>(self, delegate: &Delegate<E>) -> Result<Subscription> {
        self.subscribe_at(as_declared(delegate)?, false)
    }

    /// Like [`add`](Self::add), but the subscription ends by itself at the first raise.
    #[cfg_attr(for_size, inline(never))]
    #[cfg_attr(not(for_size), inline)]
    pub fn add_once<E: Declaration>(self, delegate: &Delegate<E>) -> Result<Subscription> {
        self.subscribe_at(as_declared(delegate)?, true)
    }

    /// Checks the declaration against the game, as the first subscription would. A mod can call it at
    /// its start to learn whether the game has the event.
    pub fn check(self) -> Result<()> {
        let class = Delegate::<D>::class()?;
        self.site
            .check(|vm, declared| FoundEvent::declared(vm, declared, class))
    }

    #[cfg(feature = "async")]
    pub(crate) fn described(self) -> crate::classes::Described {
        self.site.described
    }

    /// Returns the publisher, by which the host raises the event.
    #[doc(hidden)]
    pub fn __publisher(self) -> Option<Local<'a>> {
        // SAFETY: the publisher is borrowed for `'a`, and anything is an `object`.
        Some(unsafe { Local::new(self.publisher?.object()?) })
    }

    #[inline(never)]
    fn subscribe_at(self, delegate: Local<'_, Delegate<D>>, is_once: bool) -> Result<Subscription> {
        let vm = Vm::resume();
        let class = Delegate::<D>::ty().resolve(&vm)?.class;
        let gates = &Gates::of::<D>(is_once)?;
        // SAFETY: the site, the class, the gates and the delegate all have this delegate type.
        unsafe {
            subscribe(
                &vm,
                self.site,
                self.publisher,
                class,
                gates,
                delegate.upcast(),
            )
        }
    }
}

/// # Safety
///
/// The site's event and `delegate` are of the type `class`, and `gates` makes gates of that type. The
/// publisher stays alive, and is `None` only if the event is static.
unsafe fn subscribe(
    vm: &Vm,
    site: Site<FoundEvent>,
    publisher: Option<Receiver>,
    class: ClassRef,
    gates: &Gates,
    delegate: Local<'_>,
) -> Result<Subscription> {
    let publisher = publisher.map(|it| site.required(it)).transpose()?;
    let event = site.get(publisher, |vm, it| FoundEvent::declared(vm, it, class))?;
    // SAFETY: the caller's contract, and the event was found for the publisher's class.
    unsafe { event.subscribe(vm, publisher.map(|it| Local::new(it)), gates, delegate) }
}

// As for `Delegate`, a macro repeats these functions for every number of parameters, and rustdoc
// shows the block for two.
macro_rules! closures {
    (A1 a1 0, A2 a2 1,) => {
        closures! {
            @impl [
                /// # Subscribing a closure
                ///
                /// These functions are shown for an event with two parameters. They exist in the same
                /// form for any number of parameters from 0 to 16.
            ]
            fn(A1, A2) -> R; A1 A2
        }
        closures!(@impl [#[cfg_attr(doc, doc(hidden))]] unsafe fn(A1, A2) -> R; A1 A2);
    };
    ($($A:ident $a:ident $index:tt,)*) => {
        closures!(@impl [#[cfg_attr(doc, doc(hidden))]] fn($($A),*) -> R; $($A)*);
        closures!(@impl [#[cfg_attr(doc, doc(hidden))]] unsafe fn($($A),*) -> R; $($A)*);
    };
    (@impl [$($attributes:tt)*] $signature:ty; $($A:ident)*) => {
        $($attributes)*
        impl<D, $($A,)* R> Event<'_, Delegate<D, $signature>>
        where
            D: Declaration<Signature = $signature>,
            $($A: Param + 'static,)*
            R: Type + 'static,
        {
            /// Subscribes a closure.
            pub fn subscribe<F, X>(self, closure: F) -> Result<Subscription>
            where
                F: for<'call> Fn($($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                self.add(&Delegate::<D, $signature>::new(closure)?)
            }

            /// Subscribes a closure that receives the managed objects `captures` before its
            /// arguments. Use it for a closure that needs the publisher, which a captured `SafePtr`
            /// would keep alive for good.
            pub fn bind<C, F, X>(self, captures: C, closure: F) -> Result<Subscription>
            where
                C: Captures,
                F: for<'call> Fn(C::Locals<'call>, $($A::Arg<'call>),*) -> X + Send + Sync + 'static,
                X: Returns<R>,
            {
                self.add(&Delegate::<D, $signature>::bind(captures, closure)?)
            }

            /// Subscribes a closure for the next raise alone.
            pub fn once<F, X>(self, closure: F) -> Result<Subscription>
            where
                F: for<'call> FnOnce($($A::Arg<'call>),*) -> X + Send + 'static,
                X: Returns<R>,
            {
                self.add_once(&Delegate::<D, $signature>::once(closure)?)
            }

            /// Subscribes a closure that only this thread may call and drop.
            pub fn subscribe_local<F, X>(self, closure: F) -> Result<Subscription>
            where
                F: for<'call> Fn($($A::Arg<'call>),*) -> X + 'static,
                X: Returns<R>,
            {
                self.add(&Delegate::<D, $signature>::new_local(closure)?)
            }

            /// Like [`subscribe_local`](Self::subscribe_local), for a closure that changes what it
            /// captures. If it raises this event again, the inner call of it is refused.
            pub fn subscribe_local_mut<F, X>(self, closure: F) -> Result<Subscription>
            where
                F: for<'call> FnMut($($A::Arg<'call>),*) -> X + 'static,
                X: Returns<R>,
            {
                self.add(&Delegate::<D, $signature>::new_local_mut(closure)?)
            }
        }
    };
}

for_each_arity!(closures);
