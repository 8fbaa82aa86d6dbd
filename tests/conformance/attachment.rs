//! When the library attaches a thread to the runtime, and when it detaches the thread again.
//!
//! A guard, in this file, is the `Attachment` that `attach` returns.

use std::cell::RefCell;

use crate::support::*;

cases! {
    a_guard_attaches_for_its_scope,
    a_worker_is_detached_between_its_jobs,
    a_guard_does_not_detach_under_a_call,
    a_guard_does_not_detach_under_another_mods_call,
    a_guard_does_not_detach_under_a_raw_call,
    the_last_guard_of_any_mod_detaches,
    a_guard_may_outlive_its_attachment,
    an_ending_threads_object_is_kept_for_a_while,
    the_library_works_after_the_runtime_has_detached_an_ending_thread,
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
            kept.push(Action::new(|| note(is_attached()))?);
        }
        // Once a thread has used a guard, a call without one attaches it only during that call.
        kept.iter().try_for_each(Action::invoke)?;
        assert!(!is_attached());
        Ok(())
    })?;
    assert_eq!(journal(), ["true"; 3]);
    Ok(())
}

/// The worker drops each job after it has dropped its guard. Some of the jobs' destructors need the
/// runtime, and must not leave the thread attached.
fn a_worker_is_detached_between_its_jobs() -> Outcome {
    let event = unity_event("UnityEvent", &[]);
    let domain = publisher();
    let jobs: [Box<dyn Send>; _] = [
        Box::new(click()?.listen(&event)?),
        Box::new(notify()?.subscribe(&domain, "ProcessExit")?),
        Box::new(domain.downgrade()),
        Box::new(explode()?.invoke()),
    ];
    on_fresh_thread(|| {
        for job in jobs {
            drop(attach()?);
            drop(job);
            assert!(!is_attached());
        }
        assert!(explode()?.invoke().is_err());
        assert!(!is_attached());
        Ok(())
    })
}

fn a_guard_does_not_detach_under_a_call() -> Outcome {
    on_fresh_thread(|| {
        let guard = RefCell::new(Some(attach()?));
        Action::new_local(move || {
            guard.take();
            note(is_attached());
        })?
        .invoke()?;
        note(is_attached());
        let guard = attach()?;
        catch(move || drop(guard))?;
        note(is_attached());
        Ok(())
    })?;
    assert_eq!(journal(), ["true", "false", "false"]);
    Ok(())
}

fn a_guard_does_not_detach_under_another_mods_call() -> Outcome {
    use second_copy::common::FuncBool;
    second_copy::init().unwrap();
    // Here the guard is both taken and dropped inside the other mod's call.
    on_fresh_thread(|| {
        drop(attach()?);
        init()?;
        let inside = FuncBool::new(|| {
            drop(attach());
            is_attached()
        });
        assert!(inside.unwrap().invoke().unwrap());
        Ok(())
    })?;
    // Here the guard is taken before the other mod's call, and dropped inside it.
    on_fresh_thread(|| {
        let guard = RefCell::new(Some(attach()?));
        let inside = FuncBool::new_local(move || {
            drop(guard.take());
            is_attached()
        });
        assert!(inside.unwrap().invoke().unwrap());
        assert!(!is_attached());
        Ok(())
    })
}

/// The game calls the delegate directly, so the library cannot tell that a call is in progress. The
/// thread had no guard when the library first attached it, so it stays attached until it ends.
fn a_guard_does_not_detach_under_a_raw_call() -> Outcome {
    on_fresh_thread(|| {
        let callback = Action::new(|| {
            drop(attach());
            note(is_attached());
        })?;
        game::call_compiled(word(&callback), &[]);
        Ok(())
    })?;
    assert_eq!(journal(), ["true"]);
    Ok(())
}

fn the_last_guard_of_any_mod_detaches() -> Outcome {
    second_copy::init().unwrap();
    on_fresh_thread(|| {
        let ours = attach()?;
        let theirs = second_copy::attach().unwrap();
        drop(ours);
        churn();
        assert!(is_attached());
        drop(theirs);
        assert!(!is_attached());
        Ok(())
    })
}

/// Other code detaches the thread while a guard exists. Dropping that stale guard must not end the
/// thread's next attachment.
fn a_guard_may_outlive_its_attachment() -> Outcome {
    on_fresh_thread(|| {
        let stale = attach()?;
        api::thread_detach(api::thread_current());
        elsewhere(churn);
        let current = attach()?;
        drop(stale);
        assert!(is_attached());
        drop(current);
        assert!(!is_attached());
        Ok(())
    })
}

/// The runtime's thread destructor uses the managed `Thread` after it has freed its own handle to
/// it. So the library roots the objects of the threads that ended most recently, but not of all
/// threads.
fn an_ending_threads_object_is_kept_for_a_while() -> Outcome {
    let current = |keeps_a_guard| {
        if keeps_a_guard {
            std::mem::forget(attach()?);
        }
        init()?;
        Ok(game::root::<Object>(api::thread_current()).downgrade())
    };
    let run = |index| {
        std::thread::spawn(move || current(index % 2 == 0))
            .join()
            .unwrap()
    };
    init()?;
    let threads = (0..200).map(run).collect::<Result<Vec<_>>>()?;
    churn();
    let alive = |threads: &[WeakPtr<Object>]| threads.iter().flat_map(WeakPtr::upgrade).count();
    assert_eq!(alive(&threads[190..]), 10);
    assert!(alive(&threads[..100]) < 20);
    Ok(())
}

/// Rust drops thread-locals that late on Android, and some versions of it do on Windows.
fn the_library_works_after_the_runtime_has_detached_an_ending_thread() -> Outcome {
    for takes_the_guard_first in [true, false].repeat(10) {
        on_fresh_thread(move || {
            if !takes_the_guard_first {
                init()?;
            }
            let guard = attach()?;
            game::system::after_the_runtime_detaches(|| {
                note(is_attached());
                drop(guard);
                first().unwrap().invoke().unwrap();
            });
            Ok(())
        })?;
        // If the thread had ended while attached, this collection would hang or crash.
        collect();
        assert_eq!(journal(), ["false", "first"]);
    }
    Ok(())
}
