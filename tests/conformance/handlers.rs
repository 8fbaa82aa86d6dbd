//! Delegates made from handlers, which are the plain functions that `delegates.toml` lists.

use std::sync::atomic::Ordering::Relaxed;

use il2cpp_delegates_fixtures::allocator::allocations;
use il2cpp_delegates_fixtures::handlers::TICKS;

use crate::support::*;

cases! {
    a_static_handler_is_called_and_reused,
    an_instance_handler_gets_its_instance,
    an_instance_may_be_of_a_subclass,
    a_null_instance_is_an_error,
    a_struct_instance_is_boxed,
    a_handler_made_again_is_equal_and_removes,
    a_multicast_calls_in_order,
    the_ready_made_delegates_work,
    a_delegate_of_the_game_is_wrapped_with_a_check,
    a_million_delegates_leave_the_native_heap_alone,
    a_call_allocates_nothing_native,
}

fn a_static_handler_is_called_and_reused() -> Outcome {
    let address = word(work()?);
    churn();
    assert_eq!(word(work()?), address);
    work()?.invoke(string("by Rust").get())?;
    game::call_compiled(address, &[word(string("by the game"))]);
    work()?.invoke(None)?;
    assert_eq!(journal(), ["work by Rust", "work by the game", "work null"]);
    assert_eq!(stats().records, 1);
    Ok(())
}

fn an_instance_handler_gets_its_instance() -> Outcome {
    let hello = elsewhere(|| greet(Str::new("hello")?))?;
    churn();
    hello.invoke(string("Rust").get())?;
    game::call_compiled(word(&hello), &[word(string("game"))]);
    assert_eq!(journal(), ["hello Rust", "hello game"]);
    assert_eq!(
        text(game::root::<Object>(game::call(word(&hello), "get_Target", &[])).get()),
        "hello"
    );
    Ok(())
}

fn an_instance_may_be_of_a_subclass() -> Outcome {
    let classes = [
        "ArgumentException",
        "Exception",
        "InvalidOperationException",
        "Exception",
    ];
    for class in classes {
        complain(game::new(&format!("System.{class}")))?.invoke()?;
    }
    assert_eq!(journal(), classes);
    Ok(())
}

fn a_null_instance_is_an_error() -> Outcome {
    assert_fails(greet(SafePtr::null()), ErrorKind::Null, &["instance"]);
    assert_fails(greet(SafePtr::empty()), ErrorKind::Null, &["instance"]);
    assert_fails(
        Action::bind((object(), SafePtr::<Str>::null()), |_| ()),
        ErrorKind::Null,
        &["bind"],
    );
    Ok(())
}

fn a_struct_instance_is_boxed() -> Outcome {
    let start = Vector3 {
        x: 5.0,
        y: 0.0,
        z: 0.0,
    };
    let one = step(start)?;
    let other = step(start)?;
    churn();
    one.invoke()?;
    game::call_compiled(word(&one), &[]);
    other.invoke()?;
    assert_eq!(journal(), ["5", "6", "5"]);
    assert_ne!(one, other);
    Ok(())
}

fn a_handler_made_again_is_equal_and_removes() -> Outcome {
    let hello = Str::new("hello")?;
    let bye = Str::new("bye")?;
    assert_eq!(greet(&hello)?, greet(&hello)?);
    assert_ne!(greet(&hello)?, greet(&bye)?);
    assert_ne!(first()?, second()?);

    let all = greet(&hello)?.combine(&work()?)?.combine(&greet(&bye)?)?;
    let rest = all
        .remove(&greet(&hello)?)?
        .unwrap()
        .remove(&work()?)?
        .unwrap();
    rest.invoke(None)?;
    assert_eq!(journal(), ["bye null"]);
    assert_eq!(rest.remove(&greet(&hello)?)?, Some(rest.clone()));
    assert_eq!(rest.remove(&greet(&bye)?)?, None);
    Ok(())
}

fn a_multicast_calls_in_order() -> Outcome {
    let closure = Action::new(|| note("closure"))?;
    let all = first()?
        .combine(&closure)?
        .combine(&second()?)?
        .combine(&first()?)?;
    game::call_compiled(word(&all), &[]);
    assert_eq!(journal(), ["first", "closure", "second", "first"]);
    all.remove(&first()?)?.unwrap().invoke()?;
    assert_eq!(journal(), ["first", "closure", "second"]);
    Ok(())
}

fn the_ready_made_delegates_work() -> Outcome {
    common::Action::new(|| note("action"))?.invoke()?;
    common::UnityAction::new(|| note("unity"))?.invoke()?;
    common::ActionBool::new(note)?.invoke(true)?;
    common::ActionString::new(|text| note(text.unwrap()))?.invoke(Str::new("text")?.get())?;
    assert!(common::FuncBool::new(|| true)?.invoke()?);
    assert_eq!(journal(), ["action", "unity", "true", "text"]);
    Ok(())
}

fn a_delegate_of_the_game_is_wrapped_with_a_check() -> Outcome {
    let target = object();
    let equals = game::method(game::class("System.Object"), "Equals", 1);
    let theirs: SafePtr = game::root(game::construct(
        game::class_of::<Test>(),
        word(&target),
        equals,
    ));
    let is_target = Test::from_object(&theirs)?;
    assert!(is_target.invoke(target.get())?);
    assert!(!is_target.invoke(object().get())?);
    assert_fails(
        Work::from_object(&theirs),
        ErrorKind::InvalidCast,
        &["Predicate", "WaitCallback"],
    );
    assert_fails(
        Test::from_object(SafePtr::<Object>::null()),
        ErrorKind::Null,
        &[],
    );
    Ok(())
}

fn a_million_delegates_leave_the_native_heap_alone() -> Outcome {
    let instance = object();
    let make = |count| (0..count).try_for_each(|_| tick().and(tick_on(&instance)).map(drop));
    make(1_000)?;
    let before = (allocations(), stats());
    make(1_000_000)?;
    assert_eq!((allocations(), stats()), before);
    Ok(())
}

fn a_call_allocates_nothing_native() -> Outcome {
    let token = Drops::default().token();
    let count = il2cpp_delegates_fixtures::handlers::tick;
    let all = (tick()?.combine(&tick_on(object())?)?)
        .combine(&Action::new(count)?)?
        .combine(&Action::bind(object(), move |_| count())?)?
        .combine(&Action::new(move || {
            token.touch();
            count();
        })?)?;
    all.invoke()?;
    let before = allocations();
    (0..1_000).try_for_each(|_| all.invoke())?;
    assert_eq!(allocations(), before);
    assert_eq!(TICKS.load(Relaxed), 5 * 1_001);
    Ok(())
}
