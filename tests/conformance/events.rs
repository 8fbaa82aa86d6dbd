//! Subscribing to C# events and to `UnityEvent`s.

use std::sync::{Arc, Mutex};

use game::peek;

use crate::support::*;

cases! {
    through_accessors,
    on_a_field_whose_accessors_were_stripped,
    a_static_event,
    a_static_event_through_accessors,
    a_field_is_updated_atomically,
    the_event_is_checked,
    a_detached_subscription_stays,
    a_subscription_keeps_nothing_alive,
    a_multicast_and_equal_delegates_unsubscribe,
    a_closure_unsubscribes_itself,
    a_unity_event,
    a_unity_event_without_listener_methods,
    a_unity_event_without_remove_listener: Setup::Quirk("no-remove-listener"),
    a_unity_event_skips_destroyed_listeners,
    a_unity_event_is_checked,
}

fn through_accessors() -> Outcome {
    let domain = publisher();
    let one = Unhandled::new(|_, _| note("one"))?.subscribe(&domain, "UnhandledException")?;
    let two = Unhandled::new(|_, _| note("two"))?.subscribe(&domain, "UnhandledException")?;
    churn();
    assert_eq!(raise(&domain, "UnhandledException"), ["one", "two"]);
    drop(one);
    assert_eq!(raise(&domain, "UnhandledException"), ["two"]);
    two.unsubscribe()?;
    assert!(raise(&domain, "UnhandledException").is_empty());
    Ok(())
}

fn on_a_field_whose_accessors_were_stripped() -> Outcome {
    let domain = publisher();
    assert!(!game::has_method(peek(word(&domain)), "add_ProcessExit", 1));
    let plain = notify()?.subscribe(&domain, "ProcessExit")?;
    let _method = elsewhere(|| observe(object())?.subscribe(&domain, "ProcessExit"))?;
    churn();
    assert_eq!(raise(&domain, "ProcessExit"), ["notify", "observe"]);
    drop(plain);
    assert_eq!(raise(&domain, "ProcessExit"), ["observe"]);
    Ok(())
}

fn a_static_event() -> Outcome {
    let guard = low_memory()?.subscribe_static::<Application>("lowMemory")?;
    let field = game::field(game::class_of::<Application>(), 0, "lowMemory");
    let closure = elsewhere(|| {
        LowMemory::new(|| note("closure"))?.subscribe_static::<Application>("lowMemory")
    })?;
    churn();
    game::call_compiled(peek(field), &[]);
    assert_eq!(journal(), ["first", "closure"]);
    drop((guard, closure));
    assert_eq!(peek::<Word>(field), 0);
    Ok(())
}

fn a_static_event_through_accessors() -> Outcome {
    let class = game::class_of::<Application>();
    let has_accessor = |event: &str| game::has_method(class, &format!("add_{event}"), 1);
    let (guard, field) = if has_accessor("logMessageReceived") && !harness::is_real() {
        (
            Log::new(|_, _, _| ())?.subscribe_static::<Application>("logMessageReceived")?,
            "s_LogCallbackHandler",
        )
    } else if has_accessor("quitting") {
        (
            first()?.subscribe_static::<Application>("quitting")?,
            "quitting",
        )
    } else if has_accessor("focusChanged") {
        (
            common::ActionBool::new(|_| ())?.subscribe_static::<Application>("focusChanged")?,
            "focusChanged",
        )
    } else {
        return skip("the game has stripped the accessors of `Application`'s events");
    };
    let field = game::field(class, 0, field);
    assert_ne!(peek::<Word>(field), 0);
    guard.unsubscribe()?;
    assert_eq!(peek::<Word>(field), 0);
    Ok(())
}

fn a_field_is_updated_atomically() -> Outcome {
    let domain = publisher();
    let subscribe = || {
        Notify::new(|_, _| note(""))
            .unwrap()
            .subscribe(&domain, "ProcessExit")
            .unwrap()
    };
    let work = || {
        (0..100)
            .map(|_| {
                let kept = subscribe();
                drop(subscribe());
                kept
            })
            .collect::<Vec<_>>()
    };
    let guards: Vec<_> = std::thread::scope(|scope| {
        [(); 4]
            .map(|()| scope.spawn(work))
            .map(|it| it.join().unwrap())
    })
    .into();
    assert_eq!(raise(&domain, "ProcessExit").len(), 400);
    drop(guards);
    assert!(raise(&domain, "ProcessExit").is_empty());
    Ok(())
}

fn the_event_is_checked() -> Outcome {
    let domain = publisher();
    let handler = notify()?;
    let types = [
        "System.UnhandledExceptionEventHandler",
        "System.EventHandler",
    ];
    assert_fails(
        handler.subscribe(&domain, "UnhandledException"),
        ErrorKind::Mismatch,
        &types,
    );
    assert_fails(
        first()?.subscribe(&domain, "ProcessExit"),
        ErrorKind::Mismatch,
        &["System.Action"],
    );
    for name in ["Misspelt", "", "ProcessExit\0"] {
        assert_fails(
            handler.subscribe(&domain, name),
            ErrorKind::NotFound,
            &["System.AppDomain", name],
        );
    }
    assert_fails(
        handler.subscribe(SafePtr::<Object>::null(), "ProcessExit"),
        ErrorKind::Null,
        &["publisher"],
    );
    let application: SafePtr = game::new("UnityEngine.Application");
    assert_fails(
        low_memory()?.subscribe(application, "lowMemory"),
        ErrorKind::NotFound,
        &["no instance event"],
    );
    assert!(raise(&domain, "ProcessExit").is_empty());
    Ok(())
}

fn a_detached_subscription_stays() -> Outcome {
    let domain = publisher();
    let owned = String::from("detached");
    elsewhere(|| Notify::new(move |_, _| note(&owned))?.subscribe(&domain, "ProcessExit"))?
        .detach();
    churn();
    assert_eq!(reclaim(), 0);
    assert_eq!(raise(&domain, "ProcessExit"), ["detached"]);
    Ok(())
}

fn a_subscription_keeps_nothing_alive() -> Outcome {
    let drops = Drops::default();
    let subscribe = |_| {
        let domain = publisher();
        let token = drops.token();
        let event = unity_event("UnityEvent", &[]);
        [
            Notify::bind(&domain, move |_, _, _| token.touch())
                .unwrap()
                .subscribe(&domain, "ProcessExit")
                .unwrap(),
            Click::new(drops.closure()).unwrap().listen(event).unwrap(),
        ]
    };
    let guards: Vec<_> = elsewhere(|| (0..200).flat_map(subscribe).collect());
    collect();
    reclaim();
    assert!(drops.count() >= 390, "{}", drops.count());
    Ok(guards.into_iter().try_for_each(Subscription::unsubscribe)?)
}

/// An event stores the parts of a multicast rather than the multicast itself, and does not tell
/// equal delegates apart. Each subscription must still remove exactly what it added.
fn a_multicast_and_equal_delegates_unsubscribe() -> Outcome {
    let domain = publisher();
    let owner = object();
    let subscribe = |_| {
        notify()?
            .combine(&observe(&owner)?)?
            .subscribe(&domain, "ProcessExit")
    };
    let mut guards = elsewhere(|| (0..20).map(subscribe).collect::<Result<Vec<_>>>())?;
    while !guards.is_empty() {
        churn();
        assert_eq!(raise(&domain, "ProcessExit").len(), 2 * guards.len());
        elsewhere(|| drop(guards.drain(..5)));
    }
    assert!(raise(&domain, "ProcessExit").is_empty());
    Ok(())
}

fn a_closure_unsubscribes_itself() -> Outcome {
    let domain = publisher();
    for _ in 0..10 {
        let guard = Arc::new(Mutex::new(None));
        let own = guard.clone();
        let owned = String::from("owned");
        let leave = move |capture: Local<'_, Str>,
                          _: Option<Local<'_>>,
                          _: Option<Local<'_, EventArgs>>| {
            let hidden = std::hint::black_box(vec![capture]);
            drop(own.lock().unwrap().take());
            churn();
            reclaim();
            note(format!("{owned} {}", hidden[0]));
        };
        let subscribed = elsewhere(|| {
            Notify::bind(Str::new("traced")?, leave)?.subscribe(&domain, "ProcessExit")
        })?;
        *guard.lock().unwrap() = Some(subscribed);
        assert_eq!(raise(&domain, "ProcessExit"), ["owned traced"]);
        assert!(raise(&domain, "ProcessExit").is_empty());
    }
    Ok(())
}

fn a_unity_event() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    let one = click()?.listen(&event)?;
    let twin = click()?.listen(&event)?;
    let closure = elsewhere(|| Click::new(|| note("closure")))?.listen(&event)?;
    churn();
    assert_eq!(fire(&event, &[]), ["first", "first", "closure"]);
    drop(one);
    assert_eq!(fire(&event, &[]), ["first", "closure"]);
    twin.detach();
    closure.unsubscribe()?;
    assert_eq!(fire(&event, &[]), ["first"]);
    let foreign = Click::new(|| note("foreign"))?.listen(&event)?;
    elsewhere(|| drop(foreign));
    assert_eq!(fire(&event, &[]), ["first"]);
    assert_eq!(listener_count(&event), 1);
    Ok(())
}

fn a_unity_event_without_listener_methods() -> Outcome {
    need::<Drag>()?;
    let event = unity_event("UnityEvent`2", &["System.Object", "System.Object"]);
    assert!(!game::has_method(peek(word(&event)), "AddListener", 1));
    let guard =
        Drag::new(|count, name| note(format!("{} {}", text(count), text(name))))?.listen(&event)?;
    let count = string("4");
    let name = string("sabers");
    let arguments = [word(&count), word(&name)];
    assert_eq!(fire(&event, &arguments), ["4 sabers"]);
    drop(guard);
    assert!(fire(&event, &arguments).is_empty());
    Ok(())
}

fn a_unity_event_without_remove_listener() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    let drops = Drops::default();
    assert!(!game::has_method(peek(word(&event)), "RemoveListener", 2));
    let listen = |_| {
        let token = drops.token();
        Click::new(move || {
            token.touch();
            note("");
        })?
        .listen(&event)
    };
    let guards = elsewhere(|| (0..100).map(listen).collect::<Result<Vec<_>>>())?;
    assert_eq!(elsewhere(|| fire(&event, &[])).len(), 100);
    elsewhere(|| drop(guards));
    assert!(fire(&event, &[]).is_empty());
    collect();
    assert!(reclaim() >= 95);
    Ok(())
}

fn a_unity_event_skips_destroyed_listeners() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    let owner = game_object();
    let _guard = touch(&owner)?.listen(&event)?;
    assert_eq!(fire(&event, &[]), ["touch"]);
    destroy(&owner);
    assert!(fire(&event, &[]).is_empty());
    Ok(())
}

fn a_unity_event_is_checked() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    let names = [
        "UnityEngine.Events.UnityEvent",
        "UnityAction<System.Object>",
    ];
    assert_fails(
        Select::new(|_| ())?.listen(&event),
        ErrorKind::Mismatch,
        &names,
    );
    assert_fails(
        first()?.listen(&event),
        ErrorKind::Mismatch,
        &["System.Action"],
    );
    assert_fails(
        click()?.listen(object()),
        ErrorKind::InvalidCast,
        &["not a `UnityEvent`"],
    );
    assert!(fire(&event, &[]).is_empty());
    Ok(())
}
