//! The rows that time an event.

use std::hint::black_box;

use il2cpp_delegates::{SafePtr, Subscription};
use il2cpp_delegates_fixtures::delegates::{Click, Notify, Unhandled};
use il2cpp_delegates_fixtures::members::AppDomain;
use il2cpp_delegates_fixtures::{handlers, publishers};
use il2cpp_delegates_game::{self as game, Word, word};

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

/// Compares making and dropping a subscription with calling the machine code of the event's two
/// accessors. The event has no other subscriber, so the accessors allocate nothing.
fn compare_with_accessors(
    subscribe: impl Fn(&SafePtr<AppDomain>, &Unhandled) -> Subscription,
) -> Measured {
    type Accessor = extern "C-unwind" fn(Word, Word, Word);

    let publisher: SafePtr<AppDomain> = game::new("System.AppDomain");
    let delegate = Unhandled::new(|_, _| handlers::tick()).unwrap();
    let (this, value) = (word(&publisher), word(&delegate));
    let [(add, add_info), (remove, remove_info)] = ["add", "remove"].map(|name| {
        let method = game::method(game::peek(this), &format!("{name}_UnhandledException"), 1);
        (game::peek::<Accessor>(method), method)
    });
    compare(
        || {
            add(this, value, add_info);
            remove(this, value, remove_info);
        },
        || subscribe(&publisher, &delegate),
    )
}
