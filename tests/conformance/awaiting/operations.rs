//! Awaiting an `AsyncOperation`.

use super::prelude::*;

cases! {
    an_operation_gives_itself_when_it_completes,
    a_subclass_is_awaited_as_itself,
    a_finished_operation_is_found_out_by_is_done,
    a_finished_operation_is_found_out_by_the_engine,
    without_either_a_running_operation_still_completes,
    asking_the_engine_names_the_export_that_it_lacks,
    a_dropped_wait_unsubscribes,
    a_worker_awaits_an_operation,
}

const CLASS: &str = "UnityEngine.AsyncOperation";
const FIELD: &str = "m_completeCallback";

fn has_is_done() -> bool {
    game::has_method(game::class(CLASS), "get_isDone", 0)
}

/// Starts a game that has stripped `isDone`.
fn start_stripped() -> Result<Player, crate::support::Stop> {
    if !harness::is_real() {
        harness::strip_method(CLASS, "get_isDone");
    }
    if has_is_done() {
        skip("the game has kept `AsyncOperation.isDone`")?;
    }
    Ok(start()?)
}

fn completes_later<T>(player: &Player) -> Outcome
where
    T: il2cpp_delegates::future::Awaitable<Value = (), Output = SafePtr<T>>,
{
    let operation = player::new_operation::<T>();
    let handle = spawn((&operation).into_future())?;
    churn();
    player.frame();
    assert!(!handle.is_finished());
    player::finish(&operation);
    player.frame();
    assert_eq!(now(handle)?, operation);
    assert!(!has_subscribers(&operation, FIELD));
    Ok(())
}

fn an_operation_gives_itself_when_it_completes() -> Outcome {
    player::register_is_done();
    completes_later::<AsyncOperation>(&start()?)
}

fn a_subclass_is_awaited_as_itself() -> Outcome {
    player::register_is_done();
    completes_later::<ResourceRequest>(&start()?)
}

fn is_found_finished() -> Outcome {
    let operation = player::new_operation::<AsyncOperation>();
    player::finish(&operation);
    assert_eq!(now(&operation)?, operation);
    Ok(())
}

fn a_finished_operation_is_found_out_by_is_done() -> Outcome {
    start()?;
    if !has_is_done() {
        return skip("the game has stripped `AsyncOperation.isDone`");
    }
    if harness::is_real() {
        player::register_is_done();
    }
    is_found_finished()
}

fn a_finished_operation_is_found_out_by_the_engine() -> Outcome {
    let player = start_stripped()?;
    player::register_is_done();
    is_found_finished()?;
    completes_later::<AsyncOperation>(&player)?;

    // The engine's function would crash on this one.
    let unstarted: SafePtr<AsyncOperation> = game::new(CLASS);
    assert_fails(now(unstarted), ErrorKind::Null, &["not started"]);
    Ok(())
}

fn without_either_a_running_operation_still_completes() -> Outcome {
    completes_later::<AsyncOperation>(&start_stripped()?)
}

fn asking_the_engine_names_the_export_that_it_lacks() -> Outcome {
    crate::support::replace_export(c"il2cpp_resolve_icall", 0);
    start_stripped()?;
    let operation = player::new_operation::<AsyncOperation>();
    assert_fails(now(operation), ErrorKind::MissingExport, &["resolve_icall"]);
    Ok(())
}

fn a_dropped_wait_unsubscribes() -> Outcome {
    player::register_is_done();
    let player = start()?;
    let operation = player::new_operation::<AsyncOperation>();
    let future = (&operation).into_future();
    assert!(has_subscribers(&operation, FIELD));
    drop(future);
    assert!(!has_subscribers(&operation, FIELD));

    // Only the main thread touches the operation.
    let future = (&operation).into_future();
    elsewhere(|| drop(future));
    assert!(has_subscribers(&operation, FIELD));
    player.frame();
    assert!(!has_subscribers(&operation, FIELD));
    Ok(())
}

fn a_worker_awaits_an_operation() -> Outcome {
    player::register_is_done();
    let player = start()?;
    let operation = player::new_operation::<AsyncOperation>();
    let finished = in_background(&player, || {
        let future = (&operation).into_future();
        let operation = operation.clone();
        post(move || {
            assert!(has_subscribers(&operation, FIELD));
            player::finish(&operation);
        })?;
        block_on(future)
    })?;
    assert_eq!(finished, operation);
    assert!(heard().is_empty());
    Ok(())
}
