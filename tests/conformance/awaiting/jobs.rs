//! Connecting to the main thread, and posting jobs to it.

use std::thread;

use super::prelude::*;

cases! {
    work_is_refused_before_init,
    init_is_refused_before_the_engine_starts,
    init_is_refused_off_the_main_thread,
    init_is_refused_on_a_thread_that_borrows_the_context,
    init_is_refused_with_another_kind_of_context,
    jobs_run_in_order_in_the_next_frame,
    a_burst_takes_one_managed_post,
    an_idle_frame_has_nothing_to_run,
    a_job_that_a_job_posts_waits_for_the_next_frame,
    a_job_may_run_a_frame_itself,
    a_failed_job_does_not_stop_the_others,
    a_queued_job_survives_collections,
    a_worker_awaits_the_result_of_a_job,
    dropping_the_handle_cancels_a_job,
}

fn work_is_refused_before_init() -> Outcome {
    let player = start_engine();
    let words = ["needs `main_thread::init`"];
    assert_fails(post(|| note("ran")), ErrorKind::NotReady, &words);
    assert_fails(main_thread::run(|| Ok(())), ErrorKind::NotReady, &words);
    assert_fails(spawn(async { Ok(()) }), ErrorKind::NotReady, &words);
    let operation = player::new_operation::<AsyncOperation>();
    assert_fails(now(operation), ErrorKind::NotReady, &words);
    assert!(poll_once(&mut Box::pin(next_frame())).is_pending());
    assert!(heard()[0].contains("`main_thread::next_frame` needs"));
    assert!(!main_thread::is_current());

    main_thread::init()?;
    player.frame();
    assert!(main_thread::is_current() && journal().is_empty());
    Ok(())
}

fn init_is_refused_before_the_engine_starts() -> Outcome {
    let words = ["after the engine has started"];
    assert_fails(main_thread::init(), ErrorKind::WrongThread, &words);
    start()?;
    Ok(main_thread::init()?)
}

fn init_is_refused_off_the_main_thread() -> Outcome {
    let refused = || {
        assert_fails(
            main_thread::init(),
            ErrorKind::WrongThread,
            &["main thread"],
        );
        assert!(!main_thread::is_current() && !is_attached());
        Ok(())
    };
    start_engine();
    on_fresh_thread(refused)?;
    main_thread::init()?;
    on_fresh_thread(refused)
}

fn init_is_refused_on_a_thread_that_borrows_the_context() -> Outcome {
    let player = start_engine();
    elsewhere(|| {
        player::set_context(word(&player.context));
        assert_fails(
            main_thread::init(),
            ErrorKind::WrongThread,
            &["main thread"],
        );
    });
    Ok(main_thread::init()?)
}

fn init_is_refused_with_another_kind_of_context() -> Outcome {
    start_engine();
    let plain: SafePtr = game::new("System.Threading.SynchronizationContext");
    player::set_context(word(&plain));
    assert_fails(
        main_thread::init(),
        ErrorKind::Unsupported,
        &["Unity's own"],
    );
    Ok(())
}

fn jobs_run_in_order_in_the_next_frame() -> Outcome {
    let player = start()?;
    post(|| note(1))?;
    on_fresh_thread(|| post(|| note(format!("2 {}", main_thread::is_current()))))?;
    main_thread::run(|| {
        note(3);
        Ok(())
    })?
    .detach();
    post(|| note(4))?;
    assert!(journal().is_empty());
    player.frame();
    assert_eq!(journal(), ["1", "2 true", "3", "4"]);
    player.frame();
    assert!(journal().is_empty());
    Ok(())
}

fn a_burst_takes_one_managed_post() -> Outcome {
    let player = start()?;
    for _ in 0..2 {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| (0..250).for_each(|_| post(|| note("ran")).unwrap()));
            }
        });
        assert_eq!(player.posted(), 1);
        player.frame();
        assert_eq!(journal().len(), 1000);
    }
    Ok(())
}

fn an_idle_frame_has_nothing_to_run() -> Outcome {
    let player = start()?;
    assert_eq!(player.posted(), 0);
    let task = player::new_task::<Task_int>();
    let _waiting = spawn(task.into_future())?;
    post(|| ())?;
    player.frame();
    assert_eq!(player.posted(), 0);
    Ok(())
}

fn a_job_that_a_job_posts_waits_for_the_next_frame() -> Outcome {
    fn again() -> Result<()> {
        note("again");
        post(again)
    }
    let player = start()?;
    post(again)?;
    for _ in 0..3 {
        player.frame();
        assert_eq!(journal(), ["again"]);
    }
    Ok(())
}

/// The engine does this when a job waits for it, as `ExecutePendingTasks` does.
fn a_job_may_run_a_frame_itself() -> Outcome {
    let player = start()?;
    post(|| {
        post(|| note(3))?;
        let class = "UnityEngine.UnitySynchronizationContext";
        player::call_static(class, "ExecuteTasks", &[]);
        note(1);
        Ok(())
    })?;
    post(|| note(2))?;
    player.frame();
    player.frame();
    assert_eq!(journal(), ["1", "2", "3"]);
    assert!(heard().is_empty());
    Ok(())
}

fn a_failed_job_does_not_stop_the_others() -> Outcome {
    let player = start()?;
    post(no::<()>)?;
    post(|| -> () { panic!("boom") })?;
    post(|| crate::support::explode()?.invoke())?;
    post(|| note("ran"))?;
    player.frame();
    assert_eq!(journal(), ["ran"]);
    let heard = heard();
    assert_eq!(
        heard[..2],
        ["Other: no", "Panic: a posted job panicked: boom"]
    );
    assert!(heard[3].starts_with("Exception:"), "{heard:?}");
    Ok(())
}

fn a_queued_job_survives_collections() -> Outcome {
    let player = start()?;
    elsewhere(|| {
        let text = Str::new("kept")?;
        post(move || note(text.get().unwrap()))
    })?;
    churn();
    il2cpp_delegates::reclaim();
    player.frame();
    assert_eq!(journal(), ["kept"]);
    Ok(())
}

fn a_worker_awaits_the_result_of_a_job() -> Outcome {
    let player = start()?;
    in_background(&player, || {
        let run = |job: fn() -> Result<bool>| block_on(main_thread::run(job)?);
        assert!(run(|| Ok(main_thread::is_current())).unwrap());
        assert_fails(run(no), ErrorKind::Other, &["no"]);
        assert_fails(run(|| panic!("boom")), ErrorKind::Panic, &["boom"]);
    });
    assert_eq!(heard().len(), 2);
    Ok(())
}

fn dropping_the_handle_cancels_a_job() -> Outcome {
    let player = start()?;
    let drops = Drops::default();
    let token = drops.token();
    drop(main_thread::run(move || {
        note(format!("{:?}", token.touch()));
        Ok(())
    })?);
    player.frame();
    assert_eq!((drops.count(), journal().len()), (1, 0));
    Ok(())
}
