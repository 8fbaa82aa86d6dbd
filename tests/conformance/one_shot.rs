//! Subscriptions that end when their event is first raised.

use std::sync::{Barrier, OnceLock};

use game::{Function, apply};

use crate::support::*;

cases! {
    it_leaves_its_event_and_silences_nobody,
    it_leaves_a_static_event,
    it_leaves_a_unity_event,
    it_leaves_though_its_callback_fails,
    it_ends_unused_with_its_guard,
    it_calls_every_part_of_a_multicast,
    its_callback_may_raise_the_event_again,
    an_accessor_may_call_it_at_once,
    racing_raises_call_it_once,
}

const EVENT: &str = "ProcessExit";

fn once(line: &str) -> Result<Notify> {
    let line = line.to_owned();
    Notify::once(move |_, _| note(line))
}

fn it_leaves_its_event_and_silences_nobody() -> Outcome {
    let domain = publisher();
    elsewhere(|| once("once")?.subscribe_once(&domain, EVENT))?.detach();
    let later = notify()?.subscribe(&domain, EVENT)?;
    churn();
    assert_eq!(raise(&domain, EVENT), ["once", "notify"]);
    assert_eq!(raise(&domain, EVENT), ["notify"]);
    drop(later);
    assert_eq!(subscribers(&domain, EVENT), 0);
    Ok(())
}

fn it_leaves_a_static_event() -> Outcome {
    let _guard = low_memory()?.subscribe_static_once::<Application>("lowMemory")?;
    let field = game::field(game::class_of::<Application>(), 0, "lowMemory");
    game::call_compiled(game::peek(field), &[]);
    assert_eq!(journal(), ["first"]);
    assert_eq!(game::peek::<Word>(field), 0);
    Ok(())
}

fn it_leaves_a_unity_event() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    Click::once(|| note("once"))?.listen_once(&event)?.detach();
    let _later = click()?.listen(&event)?;
    assert_eq!(fire(&event, &[]), ["once", "first"]);
    assert_eq!(listener_count(&event), 1);
    assert_eq!(fire(&event, &[]), ["first"]);
    Ok(())
}

fn it_leaves_though_its_callback_fails() -> Outcome {
    let domain = publisher();
    let _guard = Notify::once(|_, _| no::<()>())?.subscribe_once(&domain, EVENT)?;
    assert!(game::try_call(subscribers(&domain, EVENT), "Invoke", &[0, 0]).is_err());
    assert_eq!(subscribers(&domain, EVENT), 0);
    Ok(())
}

fn it_ends_unused_with_its_guard() -> Outcome {
    let domain = publisher();
    drop(once("once")?.subscribe_once(&domain, EVENT)?);
    assert_eq!(subscribers(&domain, EVENT), 0);
    assert!(journal().is_empty());
    Ok(())
}

fn it_calls_every_part_of_a_multicast() -> Outcome {
    let domain = publisher();
    let both = once("one")?.combine(&once("two")?)?;
    let _guard = both.subscribe_once(&domain, EVENT)?;
    assert_eq!(raise(&domain, EVENT), ["one", "two"]);
    assert_eq!(subscribers(&domain, EVENT), 0);
    Ok(())
}

fn its_callback_may_raise_the_event_again() -> Outcome {
    let domain = publisher();
    let publisher = domain.clone();
    let again = Notify::once(move |_, _| note(format!("{:?}", raise(&publisher, EVENT))))?;
    let _guards = [
        again.subscribe_once(&domain, EVENT)?,
        notify()?.subscribe(&domain, EVENT)?,
    ];
    assert_eq!(raise(&domain, EVENT), ["[\"notify\"]", "notify"]);
    Ok(())
}

/// An `add` accessor may call the delegate before it returns. `AsyncOperation.completed` does so
/// when the operation has already finished.
fn an_accessor_may_call_it_at_once() -> Outcome {
    static ADD: OnceLock<Function> = OnceLock::new();
    extern "C-unwind" fn call_and_add(this: Word, value: Word, method: Word) {
        game::call_compiled(value, &[0, 0]);
        apply(*ADD.get().unwrap(), &[this, value, method]);
    }
    ADD.get_or_init(|| patch_accessor("add", call_and_add));
    let domain = publisher();
    let handler = Unhandled::once(|_, _| note("once"))?;
    let _guard = handler.subscribe_once(&domain, "UnhandledException")?;
    assert_eq!(journal(), ["once"]);
    assert_eq!(subscribers(&domain, "UnhandledException"), 0);
    Ok(())
}

fn racing_raises_call_it_once() -> Outcome {
    const THREADS: usize = 4;
    let domain = publisher();
    let barrier = Barrier::new(THREADS);
    for _ in 0..50 {
        once("once")?.subscribe_once(&domain, EVENT)?.detach();
        let copy: SafePtr = game::root(subscribers(&domain, EVENT));
        let race = || {
            let _attached = attach().unwrap();
            barrier.wait();
            game::call(word(&copy), "Invoke", &[0, 0]);
        };
        std::thread::scope(|scope| drop([(); THREADS].map(|()| scope.spawn(race))));
        assert_eq!(journal(), ["once"]);
        assert_eq!(subscribers(&domain, EVENT), 0);
    }
    Ok(())
}
