//! Subscribing delegates to C# events and to `UnityEvent`s.

mod csharp;
mod delegate_fields;
mod forward;
mod found;
mod gate;
mod leftovers;
mod named;
mod route;
mod subscription;
mod suggest;
mod unity;

#[cfg(feature = "async")]
pub(crate) use delegate_fields::DelegateFields;
pub(crate) use found::FoundEvent;
pub(crate) use gate::Gates;
pub(crate) use leftovers::remove_own_leftovers;
pub use subscription::Subscription;

use crate::delegate::Delegate;
use crate::object::{AsLocal, Class, Local, required};
use crate::runtime::{ClassRef, Member, Result, Vm};
use crate::signature::Declaration;

/// # Events
impl<D: Declaration> Delegate<D> {
    /// Subscribes this delegate to an event, as C#'s `publisher.event += self` does. Dropping the
    /// returned guard unsubscribes it.
    ///
    /// This calls the event's `add_` and `remove_` accessors. If the game has stripped them, it
    /// updates the event's field atomically instead. `event` may also name a field or property that
    /// holds a `UnityEvent`, such as a button's `onClick`.
    ///
    /// Fails if the publisher is null, has no such event, or the event has another delegate type. To
    /// have the compiler check the name and the type, declare the event as a
    /// [member](crate::members).
    pub fn subscribe(&self, publisher: impl AsLocal, event: &str) -> Result<Subscription> {
        self.subscribe_at(Source::instance(&publisher, event)?, false)
    }

    /// Like [`subscribe`](Self::subscribe), for a static event of the class `T`.
    pub fn subscribe_static<T: Class>(&self, event: &str) -> Result<Subscription> {
        self.subscribe_at(Source::of_static(T::class()?, event), false)
    }

    /// Adds this delegate to a `UnityEvent`, as `unity_event.AddListener(self)` does. Dropping the
    /// returned guard removes it. This also works if the game has stripped `AddListener` or
    /// `RemoveListener`.
    ///
    /// Fails if `unity_event` is null, or is not a `UnityEvent` that takes this type of
    /// `UnityAction`.
    pub fn listen(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        self.subscribe_at(Source::unity_event(&unity_event)?, false)
    }

    /// Like [`subscribe`](Self::subscribe), but the subscription ends by itself at the first raise.
    ///
    /// Use this for a closure made by `once`, which would fail on every later raise. The delegate
    /// is called at most once, even if several threads raise the event at the same time.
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
        self.subscribe_at(Source::of_static(T::class()?, event), true)
    }

    /// Like [`listen`](Self::listen), but the subscription ends by itself at the first raise.
    pub fn listen_once(&self, unity_event: impl AsLocal) -> Result<Subscription> {
        self.subscribe_at(Source::unity_event(&unity_event)?, true)
    }

    fn subscribe_at(&self, source: Source<'_>, is_once: bool) -> Result<Subscription> {
        let vm = Vm::resume();
        let class = Self::ty().resolve(&vm)?.class;
        let gates = &Gates::of::<D>(is_once)?;
        // SAFETY: the class, the gates and the delegate all have this delegate type.
        unsafe { source.subscribe(&vm, class, gates, self.local()) }
    }
}

/// The event that the author has asked for.
enum Source<'a> {
    /// A member of a class, and the publisher if that member is not static.
    Member(Member<'a>, Option<Local<'a>>),
    /// An object that should be a `UnityEvent`.
    UnityEvent(Local<'a>),
}

impl<'a> Source<'a> {
    fn instance(publisher: &'a impl AsLocal, name: &'a str) -> Result<Self> {
        let publisher = publisher.as_local().map(Local::upcast);
        let member = Member {
            class: required(publisher.map(Local::raw), "the publisher of an event")?.class(),
            name,
            is_static: false,
        };
        Ok(Self::Member(member, publisher))
    }

    fn of_static(class: ClassRef, name: &'a str) -> Self {
        let member = Member {
            class,
            name,
            is_static: true,
        };
        Self::Member(member, None)
    }

    fn unity_event(event: &'a impl AsLocal) -> Result<Self> {
        let raw = required(event.as_local().map(Local::raw), "the `UnityEvent`")?;
        // SAFETY: `event` keeps it alive.
        Ok(Self::UnityEvent(unsafe { Local::new(raw) }))
    }

    /// # Safety
    ///
    /// `delegate` is of the type `class`, and `gates` makes gates of that type.
    #[cfg_attr(not(for_size), inline)]
    unsafe fn subscribe(
        self,
        vm: &Vm,
        class: ClassRef,
        gates: &Gates,
        delegate: Local<'_>,
    ) -> Result<Subscription> {
        // SAFETY: the caller's contract. A member is paired with a publisher of its own class, or
        // with none if it is static, and each kind of event has its type compared with `class`.
        unsafe {
            match self {
                Self::UnityEvent(event) => named::listeners(vm, event.raw().class(), class)?
                    .add(vm, event, gates, delegate),
                Self::Member(member, publisher) => {
                    named::event(vm, member, class)?.subscribe(vm, publisher, gates, delegate)
                }
            }
        }
    }
}
