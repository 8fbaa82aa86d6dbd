//! Making, calling and combining delegates.

use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;

use il2cpp_delegates::{AsLocal, Delegate, ErrorKind, Local, Result, SafePtr, Str, common};
use il2cpp_delegates_host as host;
use released_969dc58::engine::*;
use released_969dc58::handlers::{note, notes};

use crate::{error_kind, object, start_engine};

#[test]
fn static_handlers_are_called() -> Result<()> {
    start_engine();
    let make: fn() -> Result<Score> = log_score;
    make()?.invoke(115, 2.5)?;
    first()?.invoke()?;
    second()?.invoke()?;
    pause()?.invoke()?;
    assert_eq!(notes(), ["115 x2.5", "first", "second"]);
    let described: SafePtr<Str> = describe()?.invoke(object("song").get())?;
    assert_eq!(described.get().unwrap(), "<song>");
    Ok(())
}

#[test]
fn an_instance_handler_gets_its_object() -> Result<()> {
    start_engine();
    let hello: SafePtr<Str> = Str::new("hello")?;
    let name = object("you");
    greet(&hello)?.invoke(name.get())?;
    greet(hello.get())?.invoke(name.get())?;
    greet(hello.get().unwrap())?.invoke(name.get())?;
    greet(hello)?.invoke(name.get())?;
    assert_eq!(notes(), ["hello you"; 4]);
    assert_eq!(error_kind(greet(SafePtr::null())), ErrorKind::Null);
    Ok(())
}

#[test]
fn an_instance_handler_changes_its_boxed_value() -> Result<()> {
    start_engine();
    let both = step(Vector3::default())?.combine(&count(10)?)?;
    both.invoke()?;
    both.invoke()?;
    assert_eq!(notes(), ["1", "11", "2", "12"]);
    Ok(())
}

#[test]
fn closures_of_each_kind_are_called() -> Result<()> {
    start_engine();
    let song = String::from("Escape");
    Score::new(move |score, _| note(format!("{song} {score}")))?.invoke(1, 0.0)?;
    Score::bind(Str::new("bound")?, |label, score, _| {
        note(format!("{label} {score}"))
    })?
    .invoke(2, 0.0)?;
    let owned = String::from("once");
    Score::once(move |_, _| note(owned))?.invoke(3, 0.0)?;
    assert_eq!(notes(), ["Escape 1", "bound 2", "once"]);

    let total = Rc::new(Cell::new(0));
    let shared = total.clone();
    Score::new_local(move |score, _| shared.set(score))?.invoke(4, 0.0)?;
    assert_eq!(total.get(), 4);
    Ok(())
}

#[test]
fn constructors_take_a_turbofish_and_plain_functions() -> Result<()> {
    start_engine();
    let plain: fn(i32, f32) = released_969dc58::handlers::log_score;
    Score::new::<fn(i32, f32), ()>(plain)?.invoke(1, 1.0)?;
    Score::once::<_, ()>(plain)?.invoke(2, 1.0)?;
    Score::new_local::<_, Result<()>>(|_, _| Ok(()))?.invoke(3, 1.0)?;
    Score::bind::<(), _, ()>((), |(), score: i32, _: f32| note(score))?.invoke(4, 1.0)?;
    let boxed: Box<dyn Fn(i32, f32) + Send + Sync> = Box::new(plain);
    Score::invoke(&Score::new(boxed)?, 5, 1.0)?;
    assert_eq!(notes(), ["1 x1", "2 x1", "4", "5 x1"]);
    Ok(())
}

#[test]
fn bind_captures_up_to_eight_objects() -> Result<()> {
    start_engine();
    let a = Str::new("a")?;
    let b = Str::new("b")?;
    Action::bind((&a,), |(a,): (Local<Str>,)| note(a))?.invoke()?;
    Action::bind((a.get(), b.clone()), |(a, b)| note(format!("{a}{b}")))?.invoke()?;
    Action::bind((&a, &a, &a, &a, &a, &a, &a, &b), |all| note(all.7))?.invoke()?;
    Action::bind(first()?, |inner| Action::from_object(inner)?.invoke())?.invoke()?;
    assert_eq!(notes(), ["a", "ab", "b", "first"]);
    assert_eq!(
        error_kind(Action::bind(SafePtr::<Str>::null(), |_| ())),
        ErrorKind::Null
    );
    Ok(())
}

#[test]
fn delegates_combine_and_compare_as_in_csharp() -> Result<()> {
    start_engine();
    let both: Action = first()?.combine(&second()?)?;
    both.clone().invoke()?;
    let rest: Option<Action> = both.remove(&first()?)?;
    assert_eq!(rest, Some(second()?));
    assert_eq!(Action::remove(&first()?, &first()?)?, None);
    assert_eq!(Action::combine(&first()?, &second()?)?, both);
    assert_eq!(notes(), ["first", "second"]);

    let hello = Str::new("hello")?;
    assert_eq!(greet(&hello)?, greet(&hello)?);
    assert_ne!(Action::new(|| ())?, Action::new(|| ())?);
    Ok(())
}

#[test]
fn a_delegate_is_an_object() -> Result<()> {
    start_engine();
    let original: Delegate<_> = first()?;
    let spelt_out: &Delegate<_, fn()> = &original;
    assert_eq!(Delegate::as_ptr(spelt_out), original.as_ptr());

    let kept: SafePtr = SafePtr::new(&original);
    Action::from_object(&kept)?.invoke()?;
    // SAFETY: `kept` keeps the delegate alive.
    unsafe { Action::from_raw(kept.as_ptr()) }?.invoke()?;
    // The same C# type, declared in another file.
    common::Action::from_object(&original)?.invoke()?;

    let run = Nested::new(|inner| Action::from_object(inner)?.invoke())?;
    run.invoke(Some(original.as_local().unwrap().cast()?))?;
    assert_eq!(notes(), ["first"; 4]);

    let typed: SafePtr<Action> = kept.cast()?;
    assert_eq!(typed, kept);
    assert_eq!(
        error_kind(Score::from_object(&kept)),
        ErrorKind::InvalidCast
    );
    assert_eq!(
        error_kind(Action::from_object(None::<Local>)),
        ErrorKind::Null
    );
    Ok(())
}

#[test]
fn the_common_delegates_need_no_declarations() -> Result<()> {
    use il2cpp_delegates::common::{
        ActionBool, ActionFloat, ActionInt, ActionObject, ActionString, FuncBool, UnityAction,
        UnityActionBool, UnityActionFloat, UnityActionInt, UnityActionString,
    };

    host::start();
    let text = Str::new("text")?;
    let show = |text: Option<Local<Str>>| note(text.unwrap());
    common::Action::new(|| note("none"))?.invoke()?;
    ActionBool::new(|flag: bool| note(flag))?.invoke(true)?;
    ActionInt::new(|number: i32| note(number))?.invoke(-1)?;
    ActionFloat::new(|number: f32| note(number))?.invoke(0.5)?;
    ActionString::new(show)?.invoke(text.get())?;
    assert_eq!(notes(), ["none", "true", "-1", "0.5", "text"]);

    UnityAction::new(|| note("none"))?.invoke()?;
    UnityActionBool::new(|flag: bool| note(flag))?.invoke(false)?;
    UnityActionInt::new(|number: i32| note(number))?.invoke(7)?;
    UnityActionFloat::new(|number: f32| note(number))?.invoke(1.5)?;
    UnityActionString::new(show)?.invoke(text.get())?;
    assert_eq!(notes(), ["none", "false", "7", "1.5", "text"]);

    ActionObject::new(|object: Option<Local>| note(object.is_none()))?.invoke(None)?;
    assert_eq!(notes(), ["true"]);
    assert!(FuncBool::new(|| true)?.invoke()?);
    Ok(())
}

#[test]
fn a_closure_is_dropped_after_its_delegate_is_collected() -> Result<()> {
    start_engine();
    let state = Arc::new(());
    let make = || {
        let state = state.clone();
        Action::new(move || note(Arc::strong_count(&state)))
    };
    let kept = make()?;
    for _ in 0..100 {
        make()?;
    }
    // The collector is conservative, so a few may survive.
    assert!(host::collect_until(|| Arc::strong_count(&state) < 10));
    kept.invoke()?;
    assert_eq!(notes().len(), 1);
    Ok(())
}
