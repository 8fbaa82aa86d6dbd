//! Awaiting a `Task` and a `Task<T>`.

use il2cpp_delegates::{reclaim, stats};

use super::prelude::*;

cases! {
    a_finished_task_gives_its_result_at_once,
    a_running_task_wakes_each_future_on_the_main_thread,
    a_task_without_a_result,
    a_fully_shared_task_gives_a_struct,
    a_fault_holds_the_games_exception,
    cancellation_has_its_own_kind,
    a_null_task_is_an_error,
    a_task_needs_no_main_thread,
    the_wait_and_the_result_survive_collections,
    a_dropped_wait_leaves_nothing_in_the_task,
    a_timer_of_the_game_completes,
}

fn a_finished_task_gives_its_result_at_once() -> Outcome {
    start()?;
    let task = player::new_task::<Task_int>();
    player::complete(&task, 115);
    assert_eq!((now(&task)?, now(task)?), (115, 115));
    Ok(())
}

fn a_running_task_wakes_each_future_on_the_main_thread() -> Outcome {
    let player = start()?;
    let task = player::new_task::<Task_int>();
    let wait = || {
        let task = task.clone();
        spawn(async { Ok((task.await?, main_thread::is_current())) })
    };
    let handles = [wait()?, wait()?, wait()?];
    player.frame();
    assert!(!handles.iter().any(JoinHandle::is_finished));
    elsewhere(|| player::complete(&task, 7));
    for handle in handles {
        assert_eq!(outcome(&player, handle)?, (7, true));
    }
    Ok(())
}

fn a_task_without_a_result() -> Outcome {
    let player = start()?;
    let task = player::new_task::<Task_int>();
    let handle = spawn(task.cast::<Task>()?.into_future())?;
    assert!(!handle.is_finished());
    player::complete(&task, 1);
    Ok(outcome(&player, handle)?)
}

fn a_fully_shared_task_gives_a_struct() -> Outcome {
    let player = start()?;
    if harness::is_real() && harness::era() < 2022 {
        return skip("the game has no code for `Task<Ray>`");
    }
    let task = player::new_task::<Task_Ray>();
    let handle = spawn((&task).into_future())?;
    let mut ray = Ray::default();
    (ray.origin.x, ray.direction.z) = (1.5, -2.0);
    player::complete(&task, ray);
    assert_eq!(outcome(&player, handle)?, ray);
    Ok(())
}

fn a_fault_holds_the_games_exception() -> Outcome {
    let player = start()?;
    let task = player::new_task::<Task_string>();
    let handle = spawn((&task).into_future())?;
    player::fault(&task);
    for result in [outcome(&player, handle), now(&task)] {
        churn();
        let error = result.as_ref().unwrap_err();
        let class = game::class_name(game::peek(word(error.exception().unwrap())));
        assert_eq!(class, "InvalidOperationException");
        assert_fails(result, ErrorKind::Exception, &["it broke"]);
    }
    assert_eq!(heard().len(), 1);
    Ok(())
}

fn cancellation_has_its_own_kind() -> Outcome {
    let player = start()?;
    let task = player::new_task::<Task_int>();
    let handle = spawn((&task).into_future())?;
    player::cancel(&task);
    assert_fails(outcome(&player, handle), ErrorKind::Cancelled, &["task"]);
    assert_fails(now(&task), ErrorKind::Cancelled, &["task"]);

    // C# catches this class to tell a cancellation from a fault.
    let thrown = crate::support::Action::new(move || now(&task).map(drop))?.invoke();
    assert_fails(
        thrown,
        ErrorKind::Exception,
        &["OperationCanceledException"],
    );
    Ok(())
}

fn a_null_task_is_an_error() -> Outcome {
    start()?;
    let task = SafePtr::<Task_int>::empty();
    assert_fails(now(task), ErrorKind::Null, &["`Task`"]);
    let operation = SafePtr::<AsyncOperation>::empty();
    assert_fails(now(operation), ErrorKind::Null, &["`AsyncOperation`"]);
    Ok(())
}

fn a_task_needs_no_main_thread() -> Outcome {
    player::declare();
    let task = player::new_task::<Task_int>();
    let mut future = (&task).into_future();
    assert!(poll_once(&mut future).is_pending());
    elsewhere(|| player::complete(&task, 3));
    assert_eq!(block_on(future)?, 3);
    Ok(())
}

fn the_wait_and_the_result_survive_collections() -> Outcome {
    let player = start()?;
    let (weak, future) = elsewhere(|| {
        let task = player::new_task::<Task_string>();
        (task.downgrade(), task.into_future())
    });
    let handle = spawn(future)?;
    churn();
    reclaim();
    elsewhere(|| player::complete(&weak.upgrade().unwrap(), Str::new("done").unwrap().get()));
    churn();
    let result = outcome(&player, handle)?;
    churn();
    assert_eq!(result.get().unwrap().to_string(), "done");
    Ok(())
}

fn a_dropped_wait_leaves_nothing_in_the_task() -> Outcome {
    start()?;
    let task = player::new_task::<Task_int>();
    drop((&task).into_future());
    let before = stats();
    elsewhere(|| drop(Vec::from_iter((0..500).map(|_| (&task).into_future()))));
    collect();
    reclaim();
    assert!(stats().closures < before.closures + 10, "{:?}", stats());
    assert_eq!(stats().roots, before.roots);
    player::complete(&task, 1);
    assert!(heard().is_empty());
    Ok(())
}

fn a_timer_of_the_game_completes() -> Outcome {
    let player = start()?;
    if !harness::is_real() {
        return skip("the host has no timers");
    }
    let (milliseconds, no_token) = (50_i32, 0_usize);
    let arguments = [game::address(&milliseconds), game::address(&no_token)];
    let delay = player::call_static("System.Threading.Tasks.Task", "Delay", &arguments);
    let handle = spawn(game::root::<Task>(delay).into_future())?;
    Ok(outcome(&player, handle)?)
}
