//! Code that is generic over delegate types, through `AnyDelegate`.

use crate::support::*;

cases! {
    one_function_subscribes_to_events_of_any_type,
    one_function_makes_one_shot_subscriptions_of_any_type,
    one_function_wraps_delegates_of_any_type,
    a_tuple_carries_by_reference_parameters,
    a_bound_closure_gets_its_captures_and_a_tuple,
}

fn tracer<D: AnyDelegate<Return = ()>>(label: &'static str) -> Result<D> {
    D::from_fn(move |_| note(label))
}

fn one_function_subscribes_to_events_of_any_type() -> Outcome {
    fn trace<D: AnyDelegate<Return = ()>>(
        publisher: &SafePtr,
        event: &'static str,
    ) -> Result<Subscription> {
        tracer::<D>(event)?.subscribe(publisher, event)
    }
    fn trace_unity<D: AnyDelegate<Return = ()>>(event: &SafePtr) -> Result<Subscription> {
        tracer::<D>("fired")?.listen(event)
    }

    let domain = publisher();
    let event = unity_event("UnityEvent", &[]);
    let guards = [
        trace::<Notify>(&domain, "ProcessExit")?,
        trace::<Unhandled>(&domain, "UnhandledException")?,
        trace_unity::<Click>(&event)?,
    ];
    for _ in 0..2 {
        assert_eq!(raise(&domain, "ProcessExit"), ["ProcessExit"]);
        assert_eq!(raise(&domain, "UnhandledException"), ["UnhandledException"]);
        assert_eq!(fire(&event, &[]), ["fired"]);
    }
    drop(guards);
    assert_eq!(raise(&domain, "ProcessExit"), [""; 0]);
    assert_eq!(fire(&event, &[]), [""; 0]);

    let wrong = trace::<Click>(&domain, "ProcessExit");
    assert_fails(wrong, ErrorKind::Mismatch, &["System.EventHandler"]);
    Ok(())
}

fn one_function_makes_one_shot_subscriptions_of_any_type() -> Outcome {
    let domain = publisher();
    let event = unity_event("UnityEvent", &[]);
    let _guards = [
        AnyDelegate::subscribe_once(&tracer::<Notify>("raised")?, &domain, "ProcessExit")?,
        AnyDelegate::listen_once(&tracer::<Click>("fired")?, &event)?,
    ];
    assert_eq!(raise(&domain, "ProcessExit"), ["raised"]);
    assert_eq!(raise(&domain, "ProcessExit"), [""; 0]);
    assert_eq!(fire(&event, &[]), ["fired"]);
    assert_eq!(fire(&event, &[]), [""; 0]);
    Ok(())
}

fn one_function_wraps_delegates_of_any_type() -> Outcome {
    /// Calls `delegate` as one of two subscribers, and then with the other one removed.
    fn call_twice<'a, D: AnyDelegate>(
        delegate: &D,
        other: &D,
        inputs: D::Inputs<'a>,
    ) -> Result<[D::Output; 2]>
    where
        D::Inputs<'a>: Copy,
    {
        let both = D::from_object(other.combine(delegate)?)?;
        let alone = both.remove(other)?.unwrap();
        assert_eq!(alone, *delegate);
        assert_ne!(both.as_ptr(), delegate.as_ptr());
        Ok([both.invoke_with(inputs)?, alone.invoke_with(inputs)?])
    }

    call_twice(&first()?, &second()?, ())?;
    assert_eq!(journal(), ["second", "first", "first"]);

    let is_null = Test::from_fn(|(object,)| object.is_none())?;
    let never = Test::from_fn(|_| false)?;
    assert_eq!(call_twice(&is_null, &never, (None,))?, [true; 2]);
    assert_eq!(call_twice(&is_null, &never, (object().get(),))?, [false; 2]);

    let failed = call_twice(&Test::from_fn(|_| no::<bool>())?, &never, (None,));
    assert_fails(failed, ErrorKind::Exception, &["no"]);
    Ok(())
}

fn a_tuple_carries_by_reference_parameters() -> Outcome {
    need::<MatchNumber>()?;
    let inner = MatchNumber::from_fn(|(_, digits, result)| {
        result.set(result.get() + digits);
        true
    })?;
    let outer = MatchNumber::from_fn(move |(text, digits, result)| {
        let mut number = 100;
        let found = inner.invoke_with((text, digits, &mut number))?;
        result.set(number);
        Ok(found)
    })?;
    let mut text = [0_i64; 8];
    let mut digits = 3_i32;
    let mut result = 0_i32;
    let arguments = [
        text.as_mut_ptr() as Word,
        &raw mut digits as Word,
        &raw mut result as Word,
    ];
    game::call(word(&outer), "Invoke", &arguments);
    assert_eq!(result, 103);
    Ok(())
}

fn a_bound_closure_gets_its_captures_and_a_tuple() -> Outcome {
    let captured = object();
    let is_captured = Test::from_bound_fn(&captured, |captured, (object,)| {
        object.is_some_and(|object| object == captured)
    })?;
    assert!(is_captured.invoke_with((captured.get(),))?);
    assert!(!is_captured.invoke_with((object().get(),))?);
    Ok(())
}
