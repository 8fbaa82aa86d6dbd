//! Subscriptions, with the test host playing the game's part.

use std::panic::catch_unwind;
use std::sync::{Arc, Mutex};

use il2cpp_delegates::{Class, ErrorKind, Result, SafePtr, Subscription};
use il2cpp_delegates_host::{self as host, DelegateType, GameClass};
use released_969dc58::game::*;
use released_969dc58::handlers::{note, notes};

use crate::{error_kind, start_game};

const SCORE: &str = "scoreDidChangeEvent";

fn with_event<T: Class, D: DelegateType>(name: &str) -> GameClass {
    host::class::<T>().event::<D>(name)
}

fn start() {
    start_game();
    let controller: GameClass = with_event::<ScoreController, ScoreChanged>(SCORE);
    controller.unity_object().static_event::<Click>("didLoad");
    host::class::<PracticeController>().extends::<ScoreController>();
    host::class::<Button>()
        .unity_event::<Click>("onClick")
        .unity_event::<Toggle>("onToggle");
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_subscription_lasts_as_long_as_its_guard() -> Result<()> {
    start();
    let controller = host::new_object::<PracticeController>();
    let panel: SafePtr<ScorePanel> = host::new_object();
    let handler: Subscription = show_score(&panel)?.subscribe(&controller, SCORE)?;
    let closure =
        ScoreChanged::subscribe(&ScoreChanged::new(|_, x| note(x))?, controller.get(), SCORE)?;
    assert_eq!(host::subscribers(&controller, SCORE), 2);
    host::collect();
    host::event::<ScoreChanged>(&controller, SCORE).invoke(115, 2.0)?;
    assert_eq!(notes(), [format!("{panel:p} 115"), "2".to_owned()]);

    drop(handler);
    Subscription::unsubscribe(closure)?;
    assert_eq!(host::subscribers(&controller, SCORE), 0);
    let nobody: ScoreChanged = host::event(&controller, SCORE);
    nobody.invoke(0, 0.0)?;
    assert!(notes().is_empty());
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_static_event_takes_subscriptions() -> Result<()> {
    start();
    let guard = Click::new(|| note("loaded"))?.subscribe_static::<ScoreController>("didLoad")?;
    host::static_event::<ScoreController, Click>("didLoad").invoke()?;
    drop(guard);
    host::static_event::<ScoreController, Click>("didLoad").invoke()?;
    assert_eq!(notes(), ["loaded"]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_unity_event_takes_listeners_by_name_or_as_an_object() -> Result<()> {
    start();
    let button = host::new_object::<Button>();
    let on_toggle: SafePtr = host::unity_event(&button, "onToggle");
    let by_object = Toggle::new(note)?.listen(&on_toggle)?;
    Click::new(|| note("click"))?
        .subscribe(&button, "onClick")
        .map(Subscription::detach)?;
    host::event::<Click>(&button, "onClick").invoke()?;
    host::event::<Toggle>(&button, "onToggle").invoke(true)?;
    assert_eq!(notes(), ["click", "true"]);
    drop(by_object);
    assert_eq!(host::subscribers(&button, "onToggle"), 0);
    assert_eq!(host::subscribers(&button, "onClick"), 1);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_closure_may_own_its_subscription() -> Result<()> {
    start();
    let controller = host::new_object::<ScoreController>();
    let guard = Arc::new(Mutex::new(None::<Subscription>));
    let own = guard.clone();
    let only_first = ScoreChanged::new(move |score, _| {
        note(score);
        own.lock().unwrap().take();
    })?;
    *guard.lock().unwrap() = Some(only_first.subscribe(&controller, SCORE)?);
    for score in [1, 2] {
        host::event::<ScoreChanged>(&controller, SCORE).invoke(score, 1.0)?;
    }
    assert_eq!(notes(), ["1"]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_bound_closure_is_freed_with_its_publisher() -> Result<()> {
    start();
    let state = Arc::new(());
    let mut guards = Vec::new();
    for _ in 0..100 {
        let controller = host::new_object::<ScoreController>();
        let state = state.clone();
        let cycle =
            ScoreChanged::bind(&controller, move |_, _, _| note(Arc::strong_count(&state)))?;
        guards.push(cycle.subscribe(&controller, SCORE)?);
    }
    assert!(host::collect_until(|| Arc::strong_count(&state) < 10));
    assert!(!host::collect_until(|| false));
    guards.into_iter().try_for_each(Subscription::unsubscribe)
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_wrong_subscription_is_an_error() -> Result<()> {
    start();
    let controller = host::new_object::<ScoreController>();
    let button = host::new_object::<Button>();
    let click = Click::new(|| ())?;
    assert_eq!(
        error_kind(click.subscribe(&controller, "misspelt")),
        ErrorKind::NotFound
    );
    assert_eq!(
        error_kind(click.subscribe(&controller, SCORE)),
        ErrorKind::Mismatch
    );
    assert_eq!(
        error_kind(click.listen(host::unity_event(&button, "onToggle"))),
        ErrorKind::Mismatch
    );
    assert_eq!(
        error_kind(click.subscribe(SafePtr::<Button>::null(), "onClick")),
        ErrorKind::Null
    );
    assert!(catch_unwind(|| host::subscribers(&controller, "misspelt")).is_err());
    Ok(())
}
