//! The library can be used from any thread, including one that is new to the runtime or is ending.

use std::cell::RefCell;
use std::sync::Barrier;
use std::thread;

use crate::support::*;

cases! {
    threads_race_to_the_first_use,
    a_fresh_thread_allocates_through_collections,
    a_callback_raises_on_a_fresh_thread,
    the_library_works_while_a_thread_ends,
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
    let explosive = explode()?;
    let invoke = game::method(game::class_of::<Action>(), "Invoke", 0);
    on_fresh_thread(move || {
        assert!(!is_attached());
        assert!(
            game::describe(game::invoke(invoke, word(&explosive), &[]).unwrap_err())
                .contains("boom")
        );
        Ok(())
    })
}

/// Two thread-local destructors use the library. One runs before the library's own thread-local is
/// dropped, and the other runs after.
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
        // If the thread had ended while attached, this collection would hang or crash.
        collect();
    }
    assert_eq!((journal().len(), stats().roots), (40, 1));
    Ok(())
}
