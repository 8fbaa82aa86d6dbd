//! Describing classes, making objects and raising events, and the message for each misuse.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, mpsc};
use std::thread;

use il2cpp_delegates::{Array, Result, Str};
use il2cpp_delegates_host as host;

use crate::delegates::*;

fn declare() {
    host::declare("delegates.toml");
}

#[track_caller]
pub fn assert_panics<R>(message: &str, misuse: impl FnOnce() -> R) {
    let Err(payload) = panic::catch_unwind(AssertUnwindSafe(misuse)) else {
        panic!("no panic, where `{message}` was due");
    };
    let literal = payload.downcast_ref::<&str>().copied();
    let text = literal.unwrap_or_else(|| payload.downcast_ref::<String>().unwrap());
    assert!(text.contains(message), "{text}");
}

#[test]
fn an_event_without_subscribers_does_nothing() -> Result<()> {
    declare();
    host::class::<Slider>()
        .event::<IsReady>("compiled")
        .event::<Rate>("shared")
        .unity_event::<ValueChanged>("onValueChanged");
    let slider = host::new_object::<Slider>();
    assert!(!host::event::<IsReady>(&slider, "compiled").invoke()?);
    assert_eq!(
        host::event::<Rate>(&slider, "shared").invoke(None, None)?,
        0.0
    );
    host::event::<ValueChanged>(&slider, "onValueChanged").invoke(1.0)
}

#[test]
fn a_unity_event_takes_listeners_both_ways() -> Result<()> {
    declare();
    host::class::<Slider>().unity_event::<ValueChanged>("onValueChanged");
    let slider = host::new_object::<Slider>();
    let (sender, values) = mpsc::channel();
    let listener = ValueChanged::new(move |value| sender.send(value).unwrap())?;
    let by_name = listener.subscribe(&slider, "onValueChanged")?;
    let _by_object = listener.listen(host::unity_event(&slider, "onValueChanged"))?;

    host::event::<ValueChanged>(&slider, "onValueChanged").invoke(0.5)?;
    drop(by_name);
    host::event::<ValueChanged>(&slider, "onValueChanged").invoke(0.75)?;
    assert_eq!(values.try_iter().collect::<Vec<_>>(), [0.5, 0.5, 0.75]);
    assert_eq!(host::subscribers(&slider, "onValueChanged"), 1);
    Ok(())
}

#[test]
fn a_static_event_reaches_its_subscribers() -> Result<()> {
    declare();
    host::class::<Slider>().static_event::<IsReady>("polled");
    let subscription = IsReady::new(|| true)?.subscribe_static::<Slider>("polled")?;
    assert!(host::static_event::<Slider, IsReady>("polled").invoke()?);
    drop(subscription);
    assert!(!host::static_event::<Slider, IsReady>("polled").invoke()?);
    Ok(())
}

#[test]
fn a_subclass_inherits_events_and_keeps_its_own_apart() -> Result<()> {
    declare();
    host::class::<Derived>().event::<Click>("own");
    host::class::<Derived>().extends::<Base>().unity_object();
    host::class::<Base>().event::<Click>("inherited");
    let derived = host::new_object::<Derived>();
    let _subscription = Click::new(|| ())?.subscribe(&derived, "inherited")?;
    assert_eq!(
        ["inherited", "own"].map(|name| host::subscribers(&derived, name)),
        [1, 0]
    );

    let base = derived.cast::<Base>()?;
    assert!(base.alive().is_some());
    host::destroy(&base);
    assert!(derived.alive().is_none());
    assert!(host::new_object::<Base>().cast::<Derived>().is_err());

    assert_panics("which is a `Base`", || {
        host::class::<Base>().extends::<Derived>()
    });
    assert_panics("it extends `Base`", || {
        host::class::<Derived>().extends::<Slider>()
    });
    Ok(())
}

#[test]
fn threads_may_describe_a_class_whose_objects_exist() {
    declare();
    let early = host::new_object::<Late>();
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                declare();
                host::class::<Late>()
                    .unity_object()
                    .event::<Click>("event")
                    .unity_event::<Click>("onClick");
                for name in ["event", "onClick"] {
                    Click::new(|| ())
                        .unwrap()
                        .subscribe(&early, name)
                        .unwrap()
                        .detach();
                }
            });
        }
    });
    assert!(early.alive().is_some());
    assert_eq!(
        ["event", "onClick"].map(|name| host::subscribers(&early, name)),
        [8, 8]
    );
}

#[test]
fn a_full_class_says_so() {
    declare();
    let crowded = host::class::<Crowded>();
    for index in 0..61 {
        crowded.event::<Click>(&format!("event{index}"));
    }
    assert_panics("has no room for `extra`", || {
        crowded.event::<Click>("extra")
    });
    host::class::<Slider>().event::<IsReady>("compiled");
    assert_panics("before adding its events", || crowded.extends::<Slider>());
}

#[test]
fn arrays_hold_their_items_through_a_collection() -> Result<()> {
    declare();
    let data = host::new_object::<NoteData>();
    let watch = data.downgrade();
    let cut = NoteCutInfo {
        speed_ok: true,
        cut_point: Vector3::default(),
    };
    let cuts = host::new_array::<NoteCutInfo>(&[Default::default(), cut]);
    let grid = host::new_multidimensional_array::<i32, 2>([2, 3], &[1, 2, 3, 4, 5, 6]);
    let notes = host::new_array::<NoteData>(&[data]);
    let names = host::new_array::<Str>(&[Str::new("left")?]);
    host::collect();

    let cut = cuts.get().unwrap().get(1).unwrap();
    let grid = grid.get().unwrap();
    assert!(cut.speed_ok);
    assert_eq!(notes.get().unwrap().get(0), watch.upgrade());
    assert_eq!((grid.lengths(), grid.get(4)), ([2, 3], Some(5)));
    assert_eq!(names.get().unwrap().get(0).unwrap().get().unwrap(), "left");
    Ok(())
}

#[test]
fn a_leak_is_not_collected() -> Result<()> {
    declare();
    let state = Arc::new(());
    let captured = state.clone();
    let _kept = Click::new(move || drop(captured.clone()))?;
    assert!(!host::collect_until(|| Arc::strong_count(&state) == 1));
    Ok(())
}

#[test]
fn a_panic_in_the_mod_comes_back_as_an_error() -> Result<()> {
    declare();
    host::class::<Slider>().event::<Click>("released");
    let slider = host::new_object::<Slider>();
    let _subscription = Click::new(|| -> Result<()> { panic!("dropped the ball") })?
        .subscribe(&slider, "released")?;
    let error = host::event::<Click>(&slider, "released")
        .invoke()
        .unwrap_err();
    assert!(error.to_string().contains("dropped the ball"), "{error}");
    Ok(())
}

#[test]
fn misuse_names_its_cause() {
    declare();
    let class = host::class::<Slider>().event::<Click>("released");
    let slider = host::new_object::<Slider>();
    assert_panics("missing.toml", || host::declare("missing.toml"));
    assert_panics("no instance event `typo`", || {
        host::event::<Click>(&slider, "typo")
    });
    assert_panics("no static event `released`", || {
        host::static_event::<Slider, Click>("released")
    });
    assert_panics("not a `System.Func<System.Boolean>`", || {
        host::event::<IsReady>(&slider, "released")
    });
    assert_panics("not a UnityEvent", || {
        host::unity_event(&slider, "released")
    });
    assert_panics("is already an instance", || {
        class.static_event::<Click>("released")
    });
    assert_panics("not a UnityAction", || {
        class.unity_event::<IsReady>("onReady")
    });
    assert_panics("neither the game's class nor", || class.extends::<Str>());
    assert_panics("not a class that a test can change", || {
        host::class::<Str>().unity_object()
    });
    assert_panics("is not a Unity object", || host::destroy(&slider));
    assert_panics(
        "cannot make a `System.Int32[]`",
        host::new_object::<Array<i32>>,
    );
    assert_panics("do not fill", || {
        host::new_multidimensional_array::<i32, 2>([2, 2], &[1])
    });
}
