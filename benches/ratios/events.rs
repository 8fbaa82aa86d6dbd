//! The rows that time an event.

use std::hint::black_box;

use il2cpp_delegates::{SafePtr, Subscription};
use il2cpp_delegates_fixtures::delegates::{Click, Notify, Unhandled};
use il2cpp_delegates_fixtures::members::AppDomain;
use il2cpp_delegates_fixtures::{handlers, publishers};
use il2cpp_delegates_game::{self as game, Word, api, word};

use crate::timing::{Measured, compare, compare_calls, compare_small};

/// Compares calling the delegate that a `UnityEvent` holds for a listener with calling the listener's
/// own delegate.
pub fn call_listener() -> Measured {
    let event = publishers::unity_event("UnityEvent", &[]);
    let closure = Click::new(handlers::tick).unwrap();
    let _subscription = closure.listen(&event).unwrap();
    let held = game::read_field(publishers::listeners(&event)[0], "Delegate");
    compare_calls(word(&closure), held)
}

/// Compares calling the delegate that a C# event holds for a subscriber with calling the subscriber's
/// own delegate.
pub fn call_subscriber() -> Measured {
    let publisher = publishers::publisher();
    let event = "ProcessExit";
    let closure = Notify::new(|_, _| handlers::tick()).unwrap();
    let _subscription = closure.subscribe(&publisher, event).unwrap();
    let direct = word(&closure);
    let held = publishers::subscribers(&publisher, event);

    let method = game::method(game::peek(direct), "Invoke", 2);
    let invoke: extern "C-unwind" fn(Word, Word, Word, Word) = game::peek(method);
    compare_small(
        move || invoke(direct, 0, 0, method),
        move || invoke(held, 0, 0, method),
    )
}

pub fn subscribe_by_name() -> Measured {
    compare_with_accessors(|publisher, delegate| {
        (delegate.subscribe(publisher, black_box("UnhandledException"))).unwrap()
    })
}

pub fn subscribe_typed() -> Measured {
    compare_with_accessors(|publisher, delegate| {
        publisher.unhandled_exception().add(delegate).unwrap()
    })
}

/// Times only the runtime calls that any subscription with a gate needs: a delegate with a target of its
/// own, a weak handle through which the guard finds them, and the accessors.
pub fn subscribe_floor() -> Measured {
    let accessors = Accessors::new();
    let class = game::peek(word(&accessors.delegate));
    let record = game::record_of(word(&accessors.delegate));
    let constructor = game::method(class, ".ctor", 2);
    let construct: extern "C" fn(Word, Word, Word, Word) = game::peek(constructor);
    let targets = api::array_class_get(game::class("System.Object"), 1);
    let (object_new, array_new) = (api::object_new::get(), api::array_new_specific::get());
    let (weak_new, free) = (api::gchandle_new_weakref::get(), api::gchandle_free::get());
    let read = api::gchandle_get_target::get();
    let delegate = word(&accessors.delegate);
    compare(
        || accessors.add_and_remove(delegate),
        || {
            let (target, gate) = (array_new(targets, 3), object_new(class));
            construct(gate, target, record, constructor);
            let handle = weak_new(target, false);
            accessors.add_and_remove(gate);
            read(handle);
            free(handle);
        },
    )
}

/// Compares making and dropping a subscription with calling the machine code of the event's two
/// accessors. The event has no other subscriber, so the accessors allocate nothing.
fn compare_with_accessors(
    subscribe: impl Fn(&SafePtr<AppDomain>, &Unhandled) -> Subscription,
) -> Measured {
    let accessors = Accessors::new();
    let delegate = word(&accessors.delegate);
    compare(
        || accessors.add_and_remove(delegate),
        || subscribe(&accessors.publisher, &accessors.delegate),
    )
}

/// An event, a delegate for it, and the machine code and `MethodInfo` of its accessors.
struct Accessors {
    publisher: SafePtr<AppDomain>,
    delegate: Unhandled,
    this: Word,
    both: [(extern "C-unwind" fn(Word, Word, Word), Word); 2],
}

impl Accessors {
    fn new() -> Self {
        let publisher: SafePtr<AppDomain> = game::new("System.AppDomain");
        let this = word(&publisher);
        let both = ["add_UnhandledException", "remove_UnhandledException"].map(|name| {
            let method = game::method(game::peek(this), name, 1);
            (game::peek(method), method)
        });
        Self {
            publisher,
            delegate: Unhandled::new(|_, _| handlers::tick()).unwrap(),
            this,
            both,
        }
    }

    #[inline]
    fn add_and_remove(&self, delegate: Word) {
        for (code, method) in self.both {
            code(self.this, delegate, method);
        }
    }
}
