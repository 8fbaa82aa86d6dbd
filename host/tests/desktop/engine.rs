//! Playing the engine, and finishing tasks and operations.

use il2cpp_delegates::main_thread::{self, JoinHandle};
use il2cpp_delegates::{ErrorKind, Result, SafePtr, Str};
use il2cpp_delegates_host as host;

use crate::game::assert_panics;
use crate::jukebox::*;

/// The mod under test: it shows the title of the song that a radio is tuned to.
fn show_title(radio: SafePtr<Radio>) -> Result<JoinHandle<()>> {
    main_thread::spawn(async move { radio.set_display(radio.tune_async()?.await?) })
}

#[test]
fn shows_the_title_once_it_is_known() -> Result<()> {
    host::declare("members.toml");
    let engine = host::engine();
    main_thread::init()?;

    let radio = host::new_object::<Radio>();
    let task = host::new_object::<Task_string>();
    let returned = task.clone();
    host::method(Radio::TUNE_ASYNC).does(move |_| returned.clone());
    let _showing = show_title(radio.clone())?;

    let title = Str::new("Escape")?;
    host::complete(&task, title.get());
    engine.frame();
    assert_eq!(radio.display()?, title);
    Ok(())
}

#[test]
fn each_engine_starts_afresh() {
    for quits in [false, true, false] {
        let test = move || -> Result<()> {
            let engine = host::engine();
            assert_eq!(
                main_thread::post(|| ()).unwrap_err().kind(),
                ErrorKind::NotReady
            );
            main_thread::init()?;
            let done = main_thread::run(|| Ok(()))?;
            assert!(engine.frames_until(|| done.is_finished()));

            let pending = main_thread::spawn(std::future::pending::<Result<()>>())?;
            if quits {
                engine.quit();
            }
            assert_eq!(pending.is_finished(), quits);
            drop(engine);
            assert!(pending.is_finished() && !main_thread::is_current());
            Ok(())
        };
        std::thread::spawn(test).join().unwrap().unwrap();
    }
}

/// The event has accessors and a field of its own then, beside the built-in `m_completeCallback`.
#[test]
fn an_operation_raises_an_event_that_a_test_added() -> Result<()> {
    host::declare("members.toml");
    host::class::<Download>().event::<Downloaded>("completed");
    let download = host::new_object::<Download>();
    let (sender, calls) = std::sync::mpsc::channel();
    let callback = Downloaded::new(move |_| sender.send(()).unwrap())?;
    let _subscription = callback.subscribe(&download, "completed")?;
    host::complete(&download, ());
    assert_eq!(calls.try_iter().count(), 1);
    Ok(())
}

#[test]
fn misuse_panics() {
    host::declare("members.toml");
    let task = host::new_object::<Task_string>();
    host::cancel(&task);
    assert_panics("has finished already", || host::complete(&task, None));
    assert_panics("has finished already", || host::fault(&task, "late"));

    let download = host::new_object::<Download>();
    assert_panics("can only complete", || host::cancel(&download));
    host::complete(&download, ());
    assert_panics("has finished already", || host::complete(&download, ()));

    let _engine = host::engine();
    assert_panics("holds an engine already", host::engine);
}
