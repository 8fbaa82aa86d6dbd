//! Typed event handles.

use std::cell::Cell;
use std::rc::Rc;

use super::prelude::*;
use crate::support::{fire, listener_count, raise, subscribers};

cases! {
    an_event_with_accessors_is_subscribed_to_and_left,
    an_event_without_accessors_takes_a_handler_from_another_file,
    a_static_event_passes_its_arguments,
    an_event_is_found_behind_a_field_of_another_name,
    a_unity_event_has_the_same_handle,
    once_ends_the_subscription,
    a_bound_publisher_is_not_kept_alive,
    a_mutable_closure_keeps_its_state,
    a_mutable_closure_is_not_entered_twice,
    a_field_of_a_delegate_type_holds_that_delegate,
    a_misspelt_string_gets_the_near_names,
}

fn domain() -> SafePtr<AppDomain> {
    declare();
    game::new("System.AppDomain")
}

/// Its finalizer calls the engine, so it is never freed.
fn operation() -> &'static SafePtr<AsyncOperation> {
    declare();
    Box::leak(Box::new(game::new("UnityEngine.AsyncOperation")))
}

fn an_event_with_accessors_is_subscribed_to_and_left() -> Outcome {
    let domain = domain();
    let any = domain.clone().upcast();
    let subscription = domain
        .unhandled_exception()
        .subscribe(|_, _| note("raised"))?;
    assert_eq!(raise(&any, "UnhandledException"), ["raised"]);
    drop(subscription);
    assert_eq!(subscribers(&any, "UnhandledException"), 0);
    Ok(())
}

fn an_event_without_accessors_takes_a_handler_from_another_file() -> Outcome {
    let domain = domain();
    let any = domain.clone().upcast();
    let subscription = domain.process_exit().add(&crate::support::notify()?)?;
    assert_eq!(raise(&any, "ProcessExit"), ["notify"]);
    subscription.unsubscribe()?;
    assert_eq!(subscribers(&any, "ProcessExit"), 0);
    Ok(())
}

fn a_static_event_passes_its_arguments() -> Outcome {
    declare();
    let subscription = Application::focus_changed().subscribe(|focus| note(format!("{focus}")))?;
    Application::invoke_focus_changed(true)?;
    Application::invoke_focus_changed(false)?;
    drop(subscription);
    Application::invoke_focus_changed(true)?;
    assert_eq!(journal(), ["true", "false"]);
    Ok(())
}

fn an_event_is_found_behind_a_field_of_another_name() -> Outcome {
    let operation = operation();
    // Where the game keeps `add_completed`, that asks the engine whether the operation is done.
    if harness::is_real() && game::has_method(game::peek(word(operation)), "add_completed", 1) {
        let subscribed = operation.completed().subscribe(|_| {});
        assert_fails(subscribed, ErrorKind::Exception, &["get_isDone"]);
        return skip("this game has the accessors of `completed`, and they need the engine");
    }
    let address = word(operation);
    let left = operation.completed().subscribe(|_| note("left"))?;
    let _stayed =
        (operation.completed()).subscribe(move |it| note(format!("{}", word(it) == address)))?;
    drop(left);
    operation.invoke_completion_event()?;
    assert_eq!(journal(), ["true"]);
    Ok(())
}

fn a_unity_event_has_the_same_handle() -> Outcome {
    declare();
    let events = PlayerEditorConnectionEvents::new()?;
    let subscription = events
        .connection_event()
        .subscribe(|id| note(format!("{id}")))?;
    let event: SafePtr = game::root(game::read_field(word(&events), "connectionEvent"));
    assert_eq!(fire(&event, &[game::address(&41_i32)]), ["41"]);
    drop(subscription);
    assert_eq!(fire(&event, &[game::address(&42_i32)]), [""; 0]);
    assert_eq!(listener_count(&event), 0);
    Ok(())
}

fn once_ends_the_subscription() -> Outcome {
    let domain = domain();
    let any = domain.clone().upcast();
    let drops = Drops::default();
    let token = drops.token();
    let _subscription = domain.process_exit().once(move |_, _| drop(token))?;
    raise(&any, "ProcessExit");
    assert_eq!(drops.count(), 1);
    assert_eq!(subscribers(&any, "ProcessExit"), 0);
    Ok(())
}

fn a_bound_publisher_is_not_kept_alive() -> Outcome {
    const COUNT: usize = 50;
    declare();
    let weak = elsewhere(|| {
        let subscribe = |_| {
            let domain = domain();
            let event = domain.process_exit();
            event.bind(&domain, |_, _, _| note("bound"))?.detach();
            assert_eq!(raise(&domain.clone().upcast(), "ProcessExit"), ["bound"]);
            Ok(domain.downgrade())
        };
        (0..COUNT).map(subscribe).collect::<Result<Vec<_>>>()
    })?;
    collect();
    // The collector is conservative, so a stale word may keep a few.
    let alive = weak.iter().filter(|it| it.upgrade().is_some()).count();
    assert!(alive < COUNT / 5, "{alive} are alive");
    Ok(())
}

fn a_mutable_closure_keeps_its_state() -> Outcome {
    declare();
    let mut count = 0;
    let _subscription = Application::focus_changed().subscribe_local_mut(move |_| {
        count += 1;
        note(format!("{count}"));
    })?;
    Application::invoke_focus_changed(true)?;
    Application::invoke_focus_changed(true)?;
    assert_eq!(journal(), ["1", "2"]);
    Ok(())
}

fn a_mutable_closure_is_not_entered_twice() -> Outcome {
    declare();
    let entered = Rc::new(Cell::new(0));
    let counter = entered.clone();
    let _subscription = Application::focus_changed().subscribe_local_mut(move |focus| {
        counter.set(counter.get() + 1);
        match focus {
            true => Application::invoke_focus_changed(false),
            false => Ok(()),
        }
    })?;
    let outer = Application::invoke_focus_changed(true);
    assert_fails(outer, ErrorKind::Exception, &["while it was running"]);
    assert_eq!(entered.get(), 1);
    Application::invoke_focus_changed(false)?;
    assert_eq!(entered.get(), 2);
    Ok(())
}

fn a_field_of_a_delegate_type_holds_that_delegate() -> Outcome {
    let operation = operation();
    assert!(operation.callback()?.is_none());
    elsewhere(|| operation.set_callback(Action_AsyncOperation::new(|_| note("called"))?))?;
    churn();
    operation.callback()?.unwrap().invoke(None)?;
    operation.invoke_completion_event()?;
    assert_eq!(journal(), ["called", "called"]);
    Ok(())
}

fn a_misspelt_string_gets_the_near_names() -> Outcome {
    let domain = domain();
    let delegate = EventHandler::new(|_, _| {})?;
    for (wrong, right) in [
        ("processExit", "ProcessExit"),
        ("UnhandledExeption", "UnhandledException"),
    ] {
        assert_fails(
            delegate.subscribe(&domain, wrong),
            ErrorKind::NotFound,
            &[right],
        );
    }
    Ok(())
}
