//! Which threads are attached, and until when.

use std::cell::RefCell;
use std::ffi::c_void;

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
        // A call with no guard attaches the thread for that call alone.
        kept.iter().try_for_each(Action::invoke)?;
        assert!(!is_attached());
        Ok(())
    })?;
    assert_eq!(journal(), ["true"; 3]);
    Ok(())
}

/// Each job is dropped after its guard, and some jobs' destructors need the runtime.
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
    // The guard is taken inside the other mod's call.
    on_fresh_thread(|| {
        drop(attach()?);
        init()?;
        let inside = FuncBool::new(|| (drop(attach()), is_attached()).1);
        assert!(inside.unwrap().invoke().unwrap());
        Ok(())
    })?;
    // The guard is taken first, and ends inside that call.
    on_fresh_thread(|| {
        let guard = RefCell::new(Some(attach()?));
        let inside = FuncBool::new_local(move || (drop(guard.take()), is_attached()).1);
        assert!(inside.unwrap().invoke().unwrap());
        assert!(!is_attached());
        Ok(())
    })
}

/// The thread has taken no guard when the library attaches it, so it stays attached to its end.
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

/// Other code detaches the thread under a guard. That guard has no say in the next attachment.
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

/// The runtime's thread destructor uses the `Thread` after it has let go of it.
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

/// On Android a thread-local's destructor is a pthread key's, and runs after the runtime's own.
fn the_library_works_after_the_runtime_has_detached_an_ending_thread() -> Outcome {
    extern "C" fn farewell(guard: *mut c_void) {
        note(is_attached());
        // SAFETY: the key holds a box that is made below.
        drop(unsafe { Box::from_raw(guard.cast::<Attachment>()) });
        first().unwrap().invoke().unwrap();
    }
    let mut key = 0;
    // SAFETY: `key` is a place for the key, and the destructor has the right signature.
    let status = unsafe { libc::pthread_key_create(&mut key, Some(farewell)) };
    assert_eq!(status, 0);
    for takes_the_guard_first in [true, false].repeat(10) {
        on_fresh_thread(move || {
            if !takes_the_guard_first {
                init()?;
            }
            let guard = Box::into_raw(Box::new(attach()?));
            // SAFETY: the key exists.
            unsafe { libc::pthread_setspecific(key, guard.cast()) };
            Ok(())
        })?;
        // A thread that ended while attached would hang or crash this.
        collect();
        assert_eq!(journal(), ["false", "first"]);
    }
    Ok(())
}
