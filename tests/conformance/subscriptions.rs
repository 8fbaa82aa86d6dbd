//! How subscriptions end, even when the game's event does not cooperate.

use std::sync::{Mutex, OnceLock};

use game::{Function, apply};

use crate::support::*;

cases! {
    a_forwarded_subscription_ends,
    a_callback_stops_though_the_accessor_keeps_it,
    a_callback_stops_though_the_game_has_a_copy,
    a_callback_stops_though_a_finalizer_raises_the_event,
    subscribing_runs_no_destructors,
    the_next_listen_removes_what_another_thread_left,
    the_next_raise_removes_what_another_thread_left,
    reclaim_removes_what_another_thread_left,
}

const EVENT: &str = "UnhandledException";

fn noting(line: &'static str) -> Result<Unhandled> {
    Unhandled::new(move |_, _| note(line))
}

/// The publisher is a facade whose accessors forward to another object, as in
/// `add => inner.Event += value`. The mod keeps no reference to the facade.
fn a_forwarded_subscription_ends() -> Outcome {
    static INNER: OnceLock<(SafePtr, [Function; 2])> = OnceLock::new();
    extern "C-unwind" fn forward<const ACCESSOR: usize>(_: Word, value: Word, method: Word) {
        let (inner, originals) = INNER.get().unwrap();
        apply(originals[ACCESSOR], &[word(inner), value, method]);
    }
    let originals = [
        patch_accessor("add", forward::<0>),
        patch_accessor("remove", forward::<1>),
    ];
    let (inner, _) = INNER.get_or_init(|| (publisher(), originals));

    let subscribe = |_| noting("")?.subscribe(publisher(), EVENT);
    let guards = elsewhere(|| (0..100).map(subscribe).collect::<Result<Vec<_>>>())?;
    churn();
    assert_eq!(raise(inner, EVENT).len(), 100);
    guards.into_iter().try_for_each(Subscription::unsubscribe)?;
    assert_eq!(subscribers(inner, EVENT), 0);
    Ok(())
}

fn a_callback_stops_though_the_accessor_keeps_it() -> Outcome {
    extern "C-unwind" fn ignore(_: Word, _: Word, _: Word) {}
    extern "C-unwind" fn throw(_: Word, _: Word, _: Word) {
        game::throw("System.ArgumentException");
    }
    let domain = publisher();
    let drops = Drops::default();
    let subscribe = |_| {
        let token = drops.token();
        Unhandled::new(move |_, _| {
            token.touch();
            note("");
        })?
        .subscribe(&domain, EVENT)
    };
    let mut guards = elsewhere(|| (0..100).map(subscribe).collect::<Result<Vec<_>>>())?;
    patch_accessor("remove", throw);
    let failure = guards.pop().unwrap().unsubscribe();
    assert_fails(failure, ErrorKind::Exception, &["ArgumentException"]);
    patch_accessor("remove", ignore);
    elsewhere(|| drop(guards));
    assert!(raise(&domain, EVENT).is_empty());
    collect();
    assert!(reclaim() >= 95);
    Ok(())
}

/// A raise that is in progress works through such a copy of the event's delegate.
fn a_callback_stops_though_the_game_has_a_copy() -> Outcome {
    let domain = publisher();
    let guard = noting("dropped")?.subscribe(&domain, EVENT)?;
    let _kept = noting("kept")?.subscribe(&domain, EVENT)?;
    let copy: SafePtr = game::root(subscribers(&domain, EVENT));
    drop(guard);
    game::call_compiled(word(&copy), &[0, 0]);
    assert_eq!(journal(), ["kept"]);
    Ok(())
}

/// By the time a finalizer runs, the collector has cleared the weak handles to every object that
/// only the finalizer can reach, including the subscription's handle to its publisher.
fn a_callback_stops_though_a_finalizer_raises_the_event() -> Outcome {
    static REVIVED: Mutex<Vec<SafePtr>> = Mutex::new(Vec::new());
    finalizer::install(|domain| REVIVED.lock().unwrap().push(game::root(domain)));
    let subscribe = |_| {
        let domain = publisher();
        finalizer::abandon(&domain);
        noting("")?.subscribe(&domain, EVENT)
    };
    let guards = elsewhere(|| (0..100).map(subscribe).collect::<Result<Vec<_>>>())?;
    wait_until(|| {
        collect();
        REVIVED.lock().unwrap().len() >= 90
    });
    let revived = std::mem::take(&mut *REVIVED.lock().unwrap());
    let calls = || revived.iter().flat_map(|it| raise(it, EVENT)).count();
    assert_eq!(calls(), revived.len());
    drop(guards);
    assert_eq!(calls(), 0);
    Ok(())
}

/// Subscribing must not sweep, because the caller may hold a lock that a closure's destructor
/// takes.
fn subscribing_runs_no_destructors() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    let domain = publisher();
    let drops = Drops::default();
    let click = click()?;
    let notify = notify()?;
    set_automatic_sweep(false);
    elsewhere(|| (0..100).try_for_each(|_| Action::new(drops.closure()).map(drop)))?;
    set_automatic_sweep(true);
    collect();
    for _ in 0..200 {
        drop((
            click.listen(&event)?,
            notify.subscribe(&domain, "ProcessExit")?,
        ));
    }
    assert_eq!(drops.count(), 0);
    assert!(reclaim() >= 90);
    Ok(())
}

/// Returns an event with a hundred listeners whose subscriptions were dropped on another thread. A
/// `UnityEvent` is not thread-safe, so that thread left the listeners in place.
fn event_with_leftovers() -> Result<SafePtr> {
    let event = unity_event("UnityEvent", &[]);
    let guards: Result<Vec<_>> = (0..100).map(|_| click()?.listen(&event)).collect();
    elsewhere(|| guards.map(drop))?;
    churn();
    assert_eq!(listener_count(&event), 100);
    Ok(event)
}

fn the_next_listen_removes_what_another_thread_left() -> Outcome {
    let event = event_with_leftovers()?;
    let other = event_with_leftovers()?;
    let _guard = elsewhere(|| click()?.listen(&event))?;
    assert_eq!((listener_count(&event), listener_count(&other)), (1, 100));
    Ok(())
}

fn the_next_raise_removes_what_another_thread_left() -> Outcome {
    let event = event_with_leftovers()?;
    let _guard = click()?.listen(&event)?;
    let left = click()?.listen(&event)?;
    elsewhere(|| drop(left));
    assert_eq!(elsewhere(|| fire(&event, &[])), ["first"]);
    assert_eq!(listener_count(&event), 1);
    Ok(())
}

fn reclaim_removes_what_another_thread_left() -> Outcome {
    let event = event_with_leftovers()?;
    elsewhere(reclaim);
    assert_eq!(listener_count(&event), 100);
    reclaim();
    assert_eq!(listener_count(&event), 0);
    Ok(())
}
