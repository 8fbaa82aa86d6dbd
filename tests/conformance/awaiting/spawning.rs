//! Futures on the main thread.

use std::future::{pending, poll_fn};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::sync::{Arc, mpsc};
use std::task::{Context, Poll, Wake, Waker};

use super::prelude::*;

cases! {
    a_future_runs_at_once_and_then_once_in_each_frame,
    spawn_is_refused_off_the_main_thread,
    a_future_that_wakes_itself_lets_the_frame_end,
    a_future_awaits_another,
    dropping_the_handle_cancels_on_the_main_thread,
    a_failed_future_does_not_stop_the_others,
    a_destructors_panic_is_reported,
    a_wakers_panic_is_reported,
}

fn a_future_runs_at_once_and_then_once_in_each_frame() -> Outcome {
    let player = start()?;
    let not_send = Rc::new("step");
    let handle = spawn(async move {
        for step in 0..3 {
            note(format!("{not_send} {step}"));
            next_frame().await;
        }
        Ok(not_send)
    })?;
    for step in 0..3 {
        assert_eq!(journal(), [format!("step {step}")]);
        assert!(!handle.is_finished());
        player.frame();
    }
    assert_eq!(*now(handle)?, "step");
    assert_eq!(player.posted(), 0);
    Ok(())
}

fn spawn_is_refused_off_the_main_thread() -> Outcome {
    let player = start()?;
    let spawned = in_background(&player, || {
        spawn(async {
            note("ran");
            Ok(())
        })
    });
    assert_fails(spawned, ErrorKind::WrongThread, &["`main_thread::post`"]);
    assert!(journal().is_empty());
    Ok(())
}

fn a_future_that_wakes_itself_lets_the_frame_end() -> Outcome {
    let player = start()?;
    let _handle = spawn(poll_fn(|context| {
        note("polled");
        context.waker().wake_by_ref();
        context.waker().wake_by_ref();
        Poll::<Result<()>>::Pending
    }))?;
    for _ in 0..3 {
        assert_eq!(journal(), ["polled"]);
        player.frame();
    }
    Ok(())
}

fn a_future_awaits_another() -> Outcome {
    let player = start()?;
    let outer = spawn(async {
        let inner = spawn(async {
            next_frame().await;
            Ok(20)
        })?;
        Ok(inner.await? + main_thread::run(|| Ok(22))?.await?)
    })?;
    assert_eq!(outcome(&player, outer)?, 42);
    Ok(())
}

fn dropping_the_handle_cancels_on_the_main_thread() -> Outcome {
    struct NotesItsThread;
    impl Drop for NotesItsThread {
        fn drop(&mut self) {
            note(format!("dropped {}", main_thread::is_current()));
        }
    }
    let player = start()?;
    let (sender, wakers) = mpsc::channel();
    let held = NotesItsThread;
    let handle = spawn(poll_fn(move |context| {
        let _held = &held;
        sender.send(context.waker().clone()).unwrap();
        Poll::<Result<()>>::Pending
    }))?;
    let waker = wakers.recv().unwrap();
    in_background(&player, || drop((handle, waker.wake())));
    player.frame();
    assert_eq!(journal(), ["dropped true"]);
    Ok(())
}

fn a_failed_future_does_not_stop_the_others() -> Outcome {
    let player = start()?;
    let later = |then: fn() -> Result<()>| {
        spawn(async move {
            next_frame().await;
            then()
        })
    };
    let at_once = spawn::<()>(async { panic!("early") })?;
    let (failed, panicked) = (later(no)?, later(|| panic!("late"))?);
    later(|| {
        note("ran");
        Ok(())
    })?
    .detach();
    player.frame();
    assert_eq!(journal(), ["ran"]);
    assert_fails(now(at_once), ErrorKind::Panic, &["early"]);
    assert_fails(now(failed), ErrorKind::Other, &["no"]);
    assert_fails(now(panicked), ErrorKind::Panic, &["late"]);
    let expected = [
        "Panic: a spawned future panicked: early",
        "Other: no",
        "Panic: a spawned future panicked: late",
    ];
    assert_eq!(heard(), expected);
    Ok(())
}

fn a_destructors_panic_is_reported() -> Outcome {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("boom");
        }
    }
    let player = start()?;
    drop(spawn(async {
        let _held = Bomb;
        pending::<Result<()>>().await
    })?);
    spawn(async { Ok(Bomb) })?.detach();
    let bomb = Bomb;
    drop(main_thread::run(move || Ok(bomb))?);
    player.frame();
    let message = "Panic: the destructor of a future or of its result panicked: boom";
    assert_eq!(heard(), [message; 3]);
    Ok(())
}

fn a_wakers_panic_is_reported() -> Outcome {
    struct Bomb;
    impl Wake for Bomb {
        fn wake(self: Arc<Self>) {
            panic!("boom");
        }
    }
    let player = start()?;
    let waker = Waker::from(Arc::new(Bomb));
    let mut context = Context::from_waker(&waker);
    let mut handle = main_thread::run(|| Ok(1))?;
    assert!(Pin::new(&mut handle).poll(&mut context).is_pending());
    assert!(pin!(next_frame()).poll(&mut context).is_pending());
    player.frame();
    assert_eq!(heard(), ["Panic: a waker panicked: boom"; 2]);
    assert_eq!(now(handle)?, 1);
    Ok(())
}
