//! A callback's failure reaches the game as an exception, and the game's exception reaches Rust as
//! an error.

use crate::support::*;

cases! {
    a_panic_becomes_an_exception,
    an_error_becomes_an_exception,
    an_exception_is_passed_on_as_the_same_object,
    catch_stops_an_exception_and_not_a_panic,
    an_exception_runs_the_destructors_under_catch,
    an_exception_survives_a_collection_while_it_unwinds,
    an_exception_ends_a_multicast,
}

fn thrown_by(delegate: &Action) -> String {
    game::describe(game::try_call(word(delegate), "Invoke", &[]).unwrap_err())
}

fn a_panic_becomes_an_exception() -> Outcome {
    struct Spiteful;
    impl Drop for Spiteful {
        fn drop(&mut self) {
            panic!("in the payload's destructor");
        }
    }
    let prefix = "System.Exception: a Rust callback panicked:";
    assert_eq!(thrown_by(&explode()?), format!("{prefix} boom 42"));
    assert_eq!(
        thrown_by(&Action::new(|| panic!("a\0b ü"))?),
        format!("{prefix} a\u{FFFD}b ü")
    );
    assert_eq!(
        thrown_by(&Action::new(|| std::panic::panic_any(Spiteful))?),
        format!("{prefix} (no message)")
    );
    assert_fails(explode()?.invoke(), ErrorKind::Exception, &["boom 42"]);
    assert!(!std::thread::panicking());
    Ok(())
}

fn an_error_becomes_an_exception() -> Outcome {
    let positive = Test::new(|object| {
        Ok(object
            .ok_or_else(|| Error::new("no object"))?
            .cast::<Str>()?
            == "yes")
    })?;
    assert!(positive.invoke(string("yes").get())?);
    assert_fails(
        positive.invoke(None),
        ErrorKind::Exception,
        &["InvalidOperationException", "no object"],
    );
    assert_fails(
        positive.invoke(object().get()),
        ErrorKind::Exception,
        &["not a `System.String`"],
    );
    assert_eq!(stats().roots, 1);
    Ok(())
}

fn an_exception_is_passed_on_as_the_same_object() -> Outcome {
    let exception: SafePtr = game::new("System.ArgumentException");
    let inner = Action::bind(&exception, |exception| {
        catch(|| api::raise_exception(word(exception)))
    })?;
    let outer = Action::new(move || inner.invoke())?;
    assert_eq!(
        game::try_call(word(&outer), "Invoke", &[]),
        Err(word(&exception))
    );
    assert_eq!(outer.invoke().unwrap_err().exception(), exception.get());
    Ok(())
}

fn catch_stops_an_exception_and_not_a_panic() -> Outcome {
    assert_eq!(catch(|| 115)?, 115);
    let explosive = explode()?;
    let delegate = word(&explosive);
    let caught = catch(|| game::call_compiled(delegate, &[]));
    assert_fails(caught, ErrorKind::Exception, &["boom 42"]);
    let payload = std::panic::catch_unwind(|| catch(|| panic!("through"))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&"through"));
    Ok(())
}

/// Skips a case that runs a destructor inside `catch`. The documentation of `catch` forbids that
/// when the game and the mod have different unwinders.
fn need_one_unwinder() -> Outcome {
    match std::env::var_os("IL2CPP_TWO_UNWINDERS") {
        Some(_) => skip("the game and this program have different unwinders"),
        None => Ok(()),
    }
}

fn an_exception_runs_the_destructors_under_catch() -> Outcome {
    need_one_unwinder()?;
    let explosive = explode()?;
    let drops = Drops::default();
    let caught = catch(|| {
        let _token = drops.token();
        game::call_compiled(word(&explosive), &[])
    });
    assert_fails(caught, ErrorKind::Exception, &["boom 42"]);
    assert_eq!(drops.count(), 1);
    Ok(())
}

fn an_exception_survives_a_collection_while_it_unwinds() -> Outcome {
    struct Collects;
    impl Drop for Collects {
        fn drop(&mut self) {
            churn();
        }
    }
    need_one_unwinder()?;
    let explosive = explode()?;
    for _ in 0..5 {
        let caught = catch(|| {
            let _collects = Collects;
            game::call_compiled(word(&explosive), &[])
        });
        assert_fails(caught, ErrorKind::Exception, &["boom 42"]);
    }
    Ok(())
}

fn an_exception_ends_a_multicast() -> Outcome {
    let all = first()?.combine(&explode()?)?.combine(&second()?)?;
    let error = elsewhere(|| all.invoke()).unwrap_err();
    churn();
    assert!(game::describe(word(error.exception())).contains("boom 42"));
    assert_eq!(journal(), ["first"]);
    Ok(())
}
