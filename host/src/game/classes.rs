//! Lets a test give the game's classes their parents and their events.

use std::fmt;

use il2cpp_delegates::Class;
use parking_lot::Mutex;

use super::class_for;
use super::events::DelegateType;
use crate::managed::{events, unity_event};
use crate::vm;
use crate::vm::class::{Cls, EVENT_ROOM, Field};
use crate::vm::registry::known;

const WORD: usize = size_of::<usize>();

/// The instance fields that tests have added, to any class.
static MEMBERS: Mutex<Vec<&Field>> = Mutex::new(Vec::new());

/// Returns a builder that gives one of the game's classes a parent and events, beyond the `base`
/// and the `members` that `delegates.toml` gives it.
///
/// # Panics
///
/// Panics if `T` has not been [declared](crate::declare).
#[track_caller]
pub fn class<T: Class>() -> GameClass {
    GameClass(class_for::<T>())
}

/// A builder for one of the game's classes. Get one from [`class`]. Its changes apply to every test
/// in the process.
///
/// Repeating a call changes nothing, and objects that already exist gain the new events. Each
/// method panics if it contradicts an earlier call, or if it would change the instance layout of
/// one of the host's built-in classes.
#[derive(Clone, Copy)]
pub struct GameClass(Cls);

impl GameClass {
    /// Makes this class a `UnityEngine.Object`, as a `MonoBehaviour` is, so that
    /// [`destroy`](crate::destroy) accepts its objects.
    #[track_caller]
    pub fn unity_object(self) -> Self {
        let _lock = vm::lock();
        let eldest = self.0.lineage().take_while(|it| it.shape().is_open).last();
        Self(eldest.unwrap_or(self.0)).derive_from(known!("UnityEngine.Object"));
        self
    }

    /// Makes this a subclass of `Parent`, whose events it inherits.
    #[track_caller]
    pub fn extends<Parent: Class>(self) -> Self {
        self.derive_from(class_for::<Parent>());
        self
    }

    /// Adds C#'s `event D name`.
    #[track_caller]
    pub fn event<D: DelegateType>(self, name: &str) -> Self {
        self.add(class_for::<D>(), name, false, events::add_accessors)
    }

    /// Adds C#'s `static event D name`. Tests that run in parallel share its subscribers.
    #[track_caller]
    pub fn static_event<D: DelegateType>(self, name: &str) -> Self {
        self.add(class_for::<D>(), name, true, events::add_accessors)
    }

    /// Adds a `UnityEvent` property, such as a button's `onClick`. `D` is the `UnityAction` type of
    /// its listeners.
    #[track_caller]
    pub fn unity_event<D: DelegateType>(self, name: &str) -> Self {
        let listener = class_for::<D>();
        let Some(event) = unity_event::class_for(listener) else {
            panic!(
                "`{name}` cannot be a UnityEvent of `{}`, which is not a UnityAction",
                listener.full_name
            );
        };
        self.add(event, name, false, unity_event::add_getter)
    }

    #[track_caller]
    fn require_open(self) {
        assert!(
            self.0.shape().is_open,
            "`{}` is not a class that a test can change",
            self.0.full_name
        );
    }

    #[track_caller]
    fn derive_from(self, parent: Cls) {
        let _lock = vm::lock();
        let class = self.0;
        let name = &class.full_name;
        let parent_name = &parent.full_name;
        if class != parent && parent.is_assignable_from(class) {
            return;
        }
        self.require_open();
        assert!(
            parent.shape().is_open || known!("UnityEngine.Object").is_assignable_from(parent),
            "`{name}` cannot extend `{parent_name}`, which is neither the game's class nor a Unity object"
        );
        assert!(
            !class.is_assignable_from(parent),
            "`{name}` cannot extend `{parent_name}`, which is a `{name}`"
        );
        if let Some(old) = class
            .shape()
            .parent
            .filter(|old| !old.is_assignable_from(parent))
        {
            panic!(
                "`{name}` cannot extend `{parent_name}`: it extends `{}`",
                old.full_name
            );
        }
        assert!(
            class.with_smaller_objects(parent.declared_end()).is_none(),
            "make `{name}` extend `{parent_name}` before making its objects, or declare its `base`"
        );
        let members = MEMBERS.lock();
        let mut own = members
            .iter()
            .filter(|it| class.is_assignable_from(it.owner));
        let inherited = || {
            members
                .iter()
                .filter(|it| it.owner.is_assignable_from(parent))
        };
        assert!(
            !own.any(|own| inherited().any(|it| it.offset == own.offset)),
            "make `{name}` extend `{parent_name}` before adding its events"
        );
        class.edit(|shape| shape.parent = Some(parent));
    }

    #[track_caller]
    fn add(
        self,
        class: Cls,
        name: &str,
        is_static: bool,
        add_methods: fn(&'static Field, &str),
    ) -> Self {
        let _lock = vm::lock();
        let owner = &self.0.full_name;
        if let Some(field) = self.0.find_field(name.as_bytes()) {
            assert!(
                field.class == class && field.is_static == is_static,
                "`{owner}.{name}` is already {} `{}`",
                if field.is_static {
                    "a static"
                } else {
                    "an instance"
                },
                field.class.full_name
            );
            return self;
        }
        // Every class has spare room for static fields, but only an open class has it in its
        // objects.
        if !is_static {
            self.require_open();
        }
        let Some(offset) = self.free_offset(is_static) else {
            panic!(
                "`{owner}` has no room for `{name}`: a class holds about 60 events of each kind"
            );
        };
        let field = self.0.add_field(class, name, offset, is_static);
        if !is_static {
            MEMBERS.lock().push(field);
        }
        add_methods(field, name);
        self
    }

    /// Returns an offset for a new field, or `None` if the class is full.
    ///
    /// The search for an instance field starts one word later for each field that any class has
    /// gained. Unrelated classes therefore rarely use the same offset, and one of them can still be
    /// made to extend the other afterwards.
    fn free_offset(self, is_static: bool) -> Option<usize> {
        if is_static {
            let statics = self
                .0
                .shape()
                .fields
                .iter()
                .filter(|it| it.is_static && it.offset < EVENT_ROOM);
            return Some(statics.count() * WORD).filter(|&offset| offset < EVENT_ROOM);
        }
        let members = MEMBERS.lock();
        let is_kin =
            |other: Cls| other.is_assignable_from(self.0) || self.0.is_assignable_from(other);
        let is_free = |offset: &usize| {
            !members
                .iter()
                .any(|it| it.offset == *offset && is_kin(it.owner))
        };
        let built_in = [known!("UnityEngine.Object"), self.0.built_in_ancestor()];
        let start = built_in
            .map(|it| it.shape().instance_size)
            .into_iter()
            .fold(0, usize::max);
        let offsets = (start.next_multiple_of(WORD)..EVENT_ROOM).step_by(WORD);
        let count = offsets.len();
        offsets
            .cycle()
            .skip(members.len())
            .take(count)
            .find(is_free)
    }
}

impl fmt::Debug for GameClass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("GameClass").field(&self.0.full_name).finish()
    }
}
