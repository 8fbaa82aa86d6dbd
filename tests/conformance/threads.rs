//! Any entry point on any thread.

use std::cell::RefCell;
use std::sync::Barrier;
use std::thread;

use crate::support::*;

cases! {
    threads_race_to_the_first_use,
    a_fresh_thread_allocates_through_collections,
    a_callback_raises_on_a_fresh_thread,
    a_guard_attaches_for_its_scope,
    a_guard_does_not_detach_under_a_call,
    the_library_works_while_a_thread_ends,
}

fn is_attached() -> bool {
    game::api("thread_current", &[]) != 0
}

/// Runs `work` on a thread that the runtime has never seen.
fn on_fresh_thread(work: impl FnOnce() -> Result<()> + Send + 'static) -> Outcome {
    init()?;
    Ok(thread::spawn(work).join().unwrap()?)
}

fn threads_race_to_the_first_use() -> Outcome {
    let start = Barrier::new(8);
    let race = || {
        il2cpp_delegates_host::start();
        start.wait();
        let plain = first().unwrap();
        let all = plain
            .combine(&Action::new(|| note("first")).unwrap())
            .unwrap();
        all.invoke().unwrap();
        word(plain)
    };
    let addresses = thread::scope(|scope| {
        [(); 8]
            .map(|()| scope.spawn(race))
            .map(|it| it.join().unwrap())
    });
    assert_eq!(addresses, [word(first()?); 8]);
    assert_eq!(
        (journal().len(), stats().records, stats().roots),
        (16, 2, 1)
    );
    Ok(())
}

fn a_fresh_thread_allocates_through_collections() -> Outcome {
    let garbage: Vec<_> = elsewhere(|| (0..100).map(|_| object().downgrade()).collect());
    on_fresh_thread(move || {
        let kept = Str::new("kept")?;
        while garbage.iter().filter_map(WeakPtr::upgrade).count() > 50 {
            (0..10_000).try_for_each(|_| Action::bind(&kept, |_| ()).map(drop))?;
        }
        assert_eq!(kept.get().unwrap(), "kept");
        Ok(())
    })
}

fn a_callback_raises_on_a_fresh_thread() -> Outcome {
    let (explosive, invoke) = (
        explode()?,
        game::method(game::class_of::<Action>(), "Invoke", 0),
    );
    on_fresh_thread(move || {
        assert!(!is_attached());
        assert!(
            game::describe(game::invoke(invoke, word(&explosive), &[]).unwrap_err())
                .contains("boom")
        );
        Ok(())
    })
}

fn a_guard_attaches_for_its_scope() -> Outcome {
    drop(attach()?);
    assert!(is_attached(), "the game's own thread was detached");
    on_fresh_thread(|| {
        let mut kept = Vec::new();
        for _ in 0..3 {
            assert!(!is_attached());
            let _outer = attach()?;
            drop(attach()?);
            assert!(is_attached());
            kept.push(Action::new(|| note("kept"))?);
        }
        // A call with no guard attaches the thread, until the next guard ends.
        kept.iter().try_for_each(Action::invoke)?;
        assert!(is_attached());
        drop(attach()?);
        assert!(!is_attached());
        Ok(())
    })?;
    assert_eq!(journal().len(), 3);
    Ok(())
}

fn a_guard_does_not_detach_under_a_call() -> Outcome {
    on_fresh_thread(|| {
        let guard = RefCell::new(Some(attach()?));
        Action::new_local(move || {
            guard.take();
            note(is_attached());
        })?
        .invoke()
    })?;
    assert_eq!(journal(), ["true"]);
    Ok(())
}

/// One destructor runs before the library's own, and one after.
fn the_library_works_while_a_thread_ends() -> Outcome {
    struct Farewell(RefCell<SafePtr>);
    impl Drop for Farewell {
        fn drop(&mut self) {
            let owned = String::from("farewell");
            Action::bind(self.0.take(), move |_| note(&owned))
                .unwrap()
                .invoke()
                .unwrap();
            assert!(explode().unwrap().invoke().is_err());
        }
    }
    thread_local! {
        static EARLY: Farewell = const { Farewell(RefCell::new(SafePtr::empty())) };
        static LATE: Farewell = const { Farewell(RefCell::new(SafePtr::empty())) };
    }
    for _ in 0..20 {
        on_fresh_thread(|| {
            for key in [&EARLY, &LATE] {
                key.with(|farewell| farewell.0.replace(string("")));
            }
            Ok(())
        })?;
        // A thread that ended while attached would hang or crash this.
        collect();
    }
    assert_eq!((journal().len(), stats().roots), (40, 1));
    Ok(())
}
