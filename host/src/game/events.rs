//! Lets a test raise the game's events.

use std::ffi::c_void;

use il2cpp_delegates::__private::Declaration;
use il2cpp_delegates::{AnyDelegate, AsLocal, Class, Result, SafePtr, members};

use super::{class_for, declared, object_for, root};
use crate::managed::delegate::{Delegate, is_delegate};
use crate::managed::{events, invoke, unity_event};
use crate::vm::class::{Cls, Field};
use crate::vm::object::Obj;

/// A generated or `common` delegate type. Nothing else can implement this.
pub trait DelegateType: Class + Sized {
    /// # Safety
    ///
    /// The caller must meet the requirements of `Delegate::from_raw`.
    #[doc(hidden)]
    unsafe fn wrap(pointer: *mut c_void) -> Result<Self>;
}

impl<D: Declaration> DelegateType for il2cpp_delegates::Delegate<D> {
    unsafe fn wrap(pointer: *mut c_void) -> Result<Self> {
        // SAFETY: `wrap` has the same requirements as `from_raw`.
        unsafe { Self::from_raw(pointer) }
    }
}

/// Raises a declared C# event or `UnityEvent` with a tuple of arguments, and returns what its last
/// subscriber returned. If a subscriber fails, that is the error.
///
/// ```text
/// host::raise(controller.score_changed(), (115, 2.0))?;
/// ```
///
/// # Panics
///
/// Panics if the event has not been [declared](crate::declare), or its publisher is null.
#[track_caller]
pub fn raise<D: Declaration>(
    event: members::Event<'_, il2cpp_delegates::Delegate<D>>,
    arguments: <il2cpp_delegates::Delegate<D> as AnyDelegate>::Inputs<'_>,
) -> Result<<il2cpp_delegates::Delegate<D> as AnyDelegate>::Output> {
    super::start_host();
    let declared = declared(event.__description(), event.check());
    let head = declared.head;
    let publisher = (!head.is_static).then(|| object_for(&event.__publisher()));
    let class = publisher.map_or(declared.owner, |it| it.class);
    let event = match declared.field().filter(|_| head.field.is_some()) {
        Some(field) => Event { field, publisher },
        None => Event::find(class, publisher, head.name),
    };
    event
        .delegate::<il2cpp_delegates::Delegate<D>>()
        .invoke_with(arguments)
}

/// Returns the current subscribers of a C# event or a `UnityEvent`, combined into one delegate.
/// Call `invoke` on that delegate to raise the event.
///
/// If the event has no subscribers, the delegate does nothing and returns zero or null. The
/// delegate keeps its subscribers alive and does not see later changes to the event, so call this
/// function again for each raise.
///
/// # Panics
///
/// Panics if `publisher` is null or has no such event, or the event's delegate type is not `D`.
#[must_use = "`invoke` the delegate to raise the event"]
#[track_caller]
pub fn event<D: DelegateType>(publisher: impl AsLocal, name: &str) -> D {
    let object = object_for(&publisher);
    Event::find(object.class, Some(object), name).delegate()
}

/// Like [`event`], for a static event of the class `T`.
///
/// # Panics
///
/// Panics if `T` has no such event, or the event's delegate type is not `D`.
#[must_use = "`invoke` the delegate to raise the event"]
#[track_caller]
pub fn static_event<T: Class, D: DelegateType>(name: &str) -> D {
    Event::find(class_for::<T>(), None, name).delegate()
}

/// Returns the number of subscribers of a C# event or a `UnityEvent`.
///
/// # Panics
///
/// Panics if `publisher` is null or has no such event.
#[track_caller]
pub fn subscribers(publisher: impl AsLocal, name: &str) -> usize {
    let object = object_for(&publisher);
    let all = Event::find(object.class, Some(object), name).subscribers();
    all.map_or(0, |all| all.members().count())
}

/// Returns the `UnityEvent` object itself, for a mod that calls `listen` on it.
///
/// # Panics
///
/// Panics if `publisher` is null or has no such `UnityEvent`.
#[track_caller]
pub fn unity_event(publisher: impl AsLocal, name: &str) -> SafePtr {
    let object = object_for(&publisher);
    let field = Event::find(object.class, Some(object), name).field;
    assert!(
        !is_delegate(field.class),
        "`{}.{name}` is a C# event, not a UnityEvent",
        object.class.full_name
    );
    root(unity_event::in_field(field, Some(object)))
}

struct Event {
    field: &'static Field,
    publisher: Option<Obj>,
}

impl Event {
    #[track_caller]
    fn find(class: Cls, publisher: Option<Obj>, name: &str) -> Self {
        let adder = format!("add_{name}");
        let field = class.supertypes().into_iter().find_map(|class| {
            let adder = class.find_method(adder.as_bytes(), Some(1));
            let field = adder.and_then(|it| it.backing_field());
            field.or_else(|| class.find_field(name.as_bytes()))
        });
        let is_event = |class| is_delegate(class) || unity_event::is_event(class);
        match field.filter(|it| it.is_static == publisher.is_none() && is_event(it.class)) {
            Some(field) => Self { field, publisher },
            None => panic!(
                "`{}` has no {} event `{name}`\nhelp: add it with `class::<T>()`",
                class.full_name,
                if publisher.is_some() {
                    "instance"
                } else {
                    "static"
                }
            ),
        }
    }

    fn subscribers(&self) -> Option<&'static Delegate> {
        match unity_event::is_event(self.field.class) {
            true => unity_event::listeners(unity_event::in_field(self.field, self.publisher)),
            false => events::reference_in(self.field, self.publisher).get(),
        }
    }

    #[track_caller]
    fn delegate<D: DelegateType>(&self) -> D {
        let wanted = class_for::<D>();
        let field = self.field;
        let class = match unity_event::is_event(field.class) {
            true => unity_event::listener_of(field.class),
            false => field.class,
        };
        assert!(
            class == wanted,
            "`{}.{}` takes a `{}`, not a `{}`",
            field.owner.full_name,
            field.name.to_string_lossy(),
            class.full_name,
            wanted.full_name
        );
        let delegate = self
            .subscribers()
            .unwrap_or_else(|| invoke::idle_delegate(class));
        // SAFETY: a reference on this attached thread's stack keeps the delegate alive.
        unsafe { D::wrap(delegate.object.address().cast()) }.expect("its class was just checked")
    }
}
