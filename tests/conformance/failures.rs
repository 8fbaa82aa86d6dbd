//! The error handler receives every failure of a callback, and chooses what the caller gets.

use std::panic::panic_any;
use std::sync::Mutex;

use crate::support::ErrorKind::{Exception, Other, Panic, Refused};
use crate::support::*;

cases! {
    the_error_handler_hears_of_every_kind_of_failure,
    raising_is_the_same_as_having_no_error_handler,
    the_default_is_zero_or_null,
    the_default_lets_an_event_go_on,
    a_subscribers_failure_is_reported_once,
    a_destructors_panic_is_reported,
    an_accessors_exception_is_reported_unless_it_is_returned,
    an_error_handler_that_fails_gives_the_default,
    an_error_handler_that_fails_on_an_ending_thread_gives_the_default,
    an_error_handler_may_replace_itself,
    another_librarys_error_is_passed_on,
}

static HEARD: Mutex<Vec<(ErrorKind, String)>> = Mutex::new(Vec::new());

/// Installs an error handler that adds each failure to [`HEARD`], and returns `recovery`.
fn answer(recovery: Recovery) {
    set_error_handler(move |error| {
        HEARD
            .lock()
            .unwrap()
            .push((error.kind(), error.to_string()));
        recovery
    });
}

/// Asserts that the error handler has received exactly one failure since the last call of this
/// function, and that the failure has this kind and contains `words`.
#[track_caller]
fn assert_heard(kind: ErrorKind, words: &str) {
    let heard = std::mem::take(&mut *HEARD.lock().unwrap());
    let fits = matches!(&heard[..], [(its, text)] if *its == kind && text.contains(words));
    assert!(fits, "{heard:?}");
}

/// Returns a delegate for each way to fail, with the kind of its error and a part of the message.
fn failing() -> Result<Vec<(SafePtr, ErrorKind, &'static str)>> {
    let spent = Action::once(|| ())?;
    spent.invoke()?;
    let stranger = object();
    let misaimed = |like: Action| {
        let class = game::class_of::<Action>();
        game::root(game::construct(
            class,
            word(&stranger),
            game::record_of(word(&like)),
        ))
    };
    let keep = |delegate: Action| game::root(word(delegate));
    let exception = game::new::<crate::support::Exception>("System.ArgumentException");
    Ok(vec![
        (keep(explode()?), Panic, "boom 42"),
        (keep(Action::new(|| panic_any(7))?), Panic, "(no message)"),
        (keep(Action::new(no::<()>)?), Other, "no"),
        (
            keep(Action::new(|| {
                catch(|| game::throw("System.ArgumentException"))
            })?),
            Exception,
            "ArgumentException",
        ),
        (keep(spent), Refused, "`once`"),
        (
            elsewhere(|| Action::new_local(|| ()).map(keep))?,
            Refused,
            "`new_local`",
        ),
        (misaimed(Action::new(|| ())?), Refused, "not its own"),
        (misaimed(complain(&exception)?), Refused, "not its own"),
    ])
}

fn the_error_handler_hears_of_every_kind_of_failure() -> Outcome {
    answer(Recovery::ReturnDefault);
    for (delegate, kind, words) in failing()? {
        game::call_compiled(word(&delegate), &[]);
        assert_heard(kind, words);
        assert!(game::try_call(word(&delegate), "Invoke", &[]).is_ok());
        assert_heard(kind, words);
    }
    assert!(!std::thread::panicking());
    Ok(())
}

fn raising_is_the_same_as_having_no_error_handler() -> Outcome {
    let failing = failing()?;
    let thrown = |delegate: &SafePtr| {
        game::describe(game::try_call(word(delegate), "Invoke", &[]).unwrap_err())
    };
    let unhandled: Vec<_> = failing.iter().map(|case| thrown(&case.0)).collect();
    answer(Recovery::Raise);
    for ((delegate, kind, words), unhandled) in failing.iter().zip(unhandled) {
        assert_eq!(thrown(delegate), unhandled);
        assert_heard(*kind, words);
    }
    Ok(())
}

fn the_default_is_zero_or_null() -> Outcome {
    answer(Recovery::ReturnDefault);
    assert!(!Test::new(|_| no::<bool>())?.invoke(None)?);
    let object = Map::new(|_| no::<SafePtr>())?.invoke(None)?;
    assert_eq!(object.get(), None);
    need::<Turn>()?;
    let rotation = Turn::new(|_| no::<Quaternion>())?.invoke(Vector3::default())?;
    assert_eq!(rotation, Quaternion::default());
    need::<Maybe>()?;
    assert_eq!(
        Maybe::new(|_| no::<Option<i64>>())?.invoke(Some(1).into())?,
        None
    );
    Ok(())
}

fn the_default_lets_an_event_go_on() -> Outcome {
    answer(Recovery::ReturnDefault);
    let all = first()?.combine(&explode()?)?.combine(&second()?)?;
    all.invoke()?;
    assert_eq!(journal(), ["first", "second"]);
    assert_heard(Panic, "boom 42");
    Ok(())
}

/// The exception also unwinds through the subscription's gate. The gate is not a callback, so it
/// must not report the failure a second time.
fn a_subscribers_failure_is_reported_once() -> Outcome {
    let domain = publisher();
    let event = unity_event("UnityEvent", &[]);
    let _guards = [
        Notify::new(|_, _| no::<()>())?.subscribe(&domain, "ProcessExit")?,
        notify()?.subscribe(&domain, "ProcessExit")?,
        Click::new(no::<()>)?.listen(&event)?,
        click()?.listen(&event)?,
    ];
    answer(Recovery::ReturnDefault);
    assert_eq!(raise(&domain, "ProcessExit"), ["notify"]);
    assert_heard(Other, "no");
    assert_eq!(fire(&event, &[]), ["first"]);
    assert_heard(Other, "no");

    answer(Recovery::Raise);
    let thrown = game::try_call(subscribers(&domain, "ProcessExit"), "Invoke", &[0, 0]);
    assert_eq!(
        game::describe(thrown.unwrap_err()),
        "System.InvalidOperationException: no"
    );
    assert_heard(Other, "no");
    assert!(journal().is_empty());
    Ok(())
}

fn a_destructors_panic_is_reported() -> Outcome {
    struct Spiteful;
    impl Drop for Spiteful {
        fn drop(&mut self) {
            panic!("out of spite");
        }
    }
    let make = |_| {
        let spiteful = Spiteful;
        Action::new(move || _ = &spiteful).map(drop)
    };
    answer(Recovery::Raise);
    set_automatic_sweep(false);
    elsewhere(|| (0..20).try_for_each(make))?;
    collect();
    let destroyed = reclaim();
    assert!(destroyed >= 15);
    let heard = (
        Panic,
        "a closure's destructor panicked: out of spite".into(),
    );
    assert_eq!(*HEARD.lock().unwrap(), vec![heard; destroyed]);
    Ok(())
}

fn an_accessors_exception_is_reported_unless_it_is_returned() -> Outcome {
    extern "C-unwind" fn throw(_: Word, _: Word, _: Word) {
        game::throw("System.ArgumentException");
    }
    answer(Recovery::Raise);
    let domain = publisher();
    let subscribe = || Unhandled::new(|_, _| ())?.subscribe(&domain, "UnhandledException");
    let dropped = subscribe()?;
    let unsubscribed = subscribe()?;
    patch_accessor("remove", throw);
    drop(dropped);
    assert_fails(unsubscribed.unsubscribe(), Exception, &["Argument"]);
    assert_heard(Exception, "ArgumentException");
    Ok(())
}

fn an_error_handler_that_fails_gives_the_default() -> Outcome {
    set_error_handler(|_| panic!("in the handler"));
    explode()?.invoke()?;
    set_error_handler(|_| {
        note(explode().unwrap().invoke().is_ok());
        Recovery::Raise
    });
    assert_fails(explode()?.invoke(), Exception, &["boom 42"]);
    assert_eq!(journal(), ["true"]);
    Ok(())
}

/// The callback fails after the library's thread-local state has been dropped.
fn an_error_handler_that_fails_on_an_ending_thread_gives_the_default() -> Outcome {
    set_error_handler(|_| {
        note(explode().unwrap().invoke().is_ok());
        Recovery::ReturnDefault
    });
    on_fresh_thread(|| {
        game::system::after_the_runtime_detaches(|| note(explode().unwrap().invoke().is_ok()));
        init()
    })?;
    assert_eq!(journal(), ["true", "true"]);
    Ok(())
}

fn an_error_handler_may_replace_itself() -> Outcome {
    let drops = Drops::default();
    let token = drops.token();
    set_error_handler(move |_| {
        answer(Recovery::Raise);
        token.touch();
        Recovery::ReturnDefault
    });
    explode()?.invoke()?;
    assert_eq!(drops.count(), 1);
    assert_fails(explode()?.invoke(), Exception, &["boom 42"]);
    Ok(())
}

fn another_librarys_error_is_passed_on() -> Outcome {
    type Boxed = Box<dyn std::error::Error>;
    let io = Action::new(|| Ok(Err(std::io::Error::other("disk full"))?))?;
    assert_fails(io.invoke(), Exception, &["disk full"]);
    let parse = || -> Result<u8, Boxed> { Ok("300".parse()?) };
    let boxed = Action::new(move || Ok(parse().map(drop)?))?;
    assert_fails(boxed.invoke(), Exception, &["too large"]);
    let any = Action::new(|| "x".parse::<u8>().map(drop).map_err(Error::new))?;
    assert_fails(any.invoke(), Exception, &["invalid digit"]);

    // A managed exception is still the same object after a round trip through `Box<dyn Error>`.
    let thrown = explode()?.invoke().unwrap_err();
    let exception = word(thrown.exception());
    assert_eq!(
        word(Error::from(Boxed::from(thrown)).exception()),
        exception
    );
    Ok(())
}
