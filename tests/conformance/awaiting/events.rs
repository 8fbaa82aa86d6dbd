//! An event's raises as a future and as a stream.

use il2cpp_delegates_fixtures::members::{Application, PlayerEditorConnectionEvents};
use il2cpp_delegates_fixtures::{publishers, stand_ins};

use super::prelude::*;

cases! {
    the_next_raise_gives_owned_arguments,
    a_static_event_and_a_unity_event_are_awaited,
    a_stream_gives_every_raise_in_order,
    a_full_stream_says_how_many_it_missed,
    dropping_either_unsubscribes,
    a_collected_publisher_ends_the_wait,
    misuse_is_an_error,
}

fn sender<A>(raise: Result<(SafePtr, A)>) -> String {
    crate::support::text(raise.unwrap().0.get())
}

fn the_next_raise_gives_owned_arguments() -> Outcome {
    let player = start()?;
    let domain = domain();
    let handle = spawn(domain.process_exit().next())?;
    churn();
    elsewhere(|| ["first", "second"].map(|text| raise(&domain, text)));
    assert!(!has_subscribers(&domain, "ProcessExit"));
    churn();
    player.frame();
    assert_eq!(sender(now(handle)), "first");
    Ok(())
}

fn a_static_event_and_a_unity_event_are_awaited() -> Outcome {
    stand_ins::declare();
    let focus = Application::focus_changed().next();
    Application::invoke_focus_changed(true)?;
    assert_eq!(now(focus)?, (true,));

    let events = PlayerEditorConnectionEvents::new()?;
    let mut connections = events.connection_event().stream(2)?;
    let event: SafePtr = game::root(game::read_field(word(&events), "connectionEvent"));
    publishers::fire(&event, &[game::address(&7_i32)]);
    assert_eq!(now(connections.next()).unwrap()?, (7,));
    Ok(())
}

fn a_stream_gives_every_raise_in_order() -> Outcome {
    let player = start()?;
    let domain = domain();
    let mut raises = domain.process_exit().stream(8)?;
    let _reader = spawn(async move {
        while let Some(raise) = raises.next().await {
            note(sender(raise));
        }
        Ok(())
    })?;
    for burst in [&["a", "b", "c"][..], &[], &["d"]] {
        burst.iter().for_each(|text| raise(&domain, text));
        churn();
        player.frame();
        assert_eq!(journal(), burst);
    }
    Ok(())
}

fn a_full_stream_says_how_many_it_missed() -> Outcome {
    start()?;
    let domain = domain();
    let mut raises = domain.process_exit().stream(2)?;
    (1..=5).for_each(|number| raise(&domain, &number.to_string()));
    let mut next = || now(raises.next()).unwrap();
    assert_fails(next(), ErrorKind::Lagged, &["ProcessExit", "missed 3"]);
    assert_eq!([sender(next()), sender(next())], ["4", "5"]);
    assert!(poll_once(&mut raises.next()).is_pending());
    Ok(())
}

fn dropping_either_unsubscribes() -> Outcome {
    let player = start()?;
    let domain = domain();
    let next = domain.process_exit().next();
    let raises = domain.unhandled_exception().stream(1)?;
    let subscribed =
        || ["ProcessExit", "UnhandledException"].map(|it| has_subscribers(&domain, it));
    assert_eq!(subscribed(), [true, true]);
    drop(next);
    assert_eq!(subscribed(), [false, true]);
    in_background(&player, || drop(raises));
    assert_eq!(subscribed(), [false, false]);
    Ok(())
}

/// Nothing here sweeps, and nothing makes a delegate after the collection.
fn a_collected_publisher_ends_the_wait() -> Outcome {
    let player = start()?;
    let wait = || {
        let domain = domain();
        let raises = domain.process_exit().stream(4).unwrap();
        raise(&domain, "last");
        (domain.unhandled_exception().next(), raises)
    };
    // The collector is conservative, so a few of these publishers may linger.
    let mut handles = Vec::new();
    for (next, mut raises) in elsewhere(|| [(); 20].map(|()| wait())) {
        handles.push(spawn(async move {
            let words = ["can no longer be raised"];
            assert_fails(next.await, ErrorKind::Collected, &words);
            assert_eq!(sender(raises.next().await.unwrap()), "last");
            assert_fails(raises.next().await.unwrap(), ErrorKind::Collected, &words);
            assert!(raises.next().await.is_none());
            Ok(())
        })?);
    }
    collect();
    frames_until(&player, || {
        handles.iter().filter(|it| it.is_finished()).count() >= 15
    });
    assert_eq!(heard(), [""; 0]);
    Ok(())
}

fn misuse_is_an_error() -> Outcome {
    start()?;
    let words = ["ProcessExit", "at least 1"];
    assert_fails(
        domain().process_exit().stream(0),
        ErrorKind::OutOfRange,
        &words,
    );
    let null = SafePtr::<AppDomain>::empty();
    assert_fails(null.process_exit().stream(1), ErrorKind::Null, &[]);
    assert_fails(now(null.process_exit().next()), ErrorKind::Null, &[]);
    Ok(())
}
