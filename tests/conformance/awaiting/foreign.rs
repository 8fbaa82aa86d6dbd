//! Threads that the game does not know, such as an executor's. None of them may be left attached.

use std::future::poll_fn;
use std::sync::mpsc;
use std::task::Poll;

use super::prelude::*;

cases! {
    posting_and_waking_leave_a_thread_detached,
    awaiting_leaves_a_thread_detached,
    an_attached_thread_stays_attached,
    the_futures_work_under_tokio,
}

fn posting_and_waking_leave_a_thread_detached() -> Outcome {
    let player = start()?;
    in_background(&player, || post(|| note("job")))?;
    let (sender, wakers) = mpsc::channel();
    let _handle = spawn(poll_fn(move |context| {
        sender.send(context.waker().clone()).unwrap();
        Poll::<Result<()>>::Pending
    }))?;
    player.frame();
    let waker = wakers.recv().unwrap();
    in_background(&player, || waker.wake());
    in_background(&player, || block_on(next_frame()));
    assert_eq!((journal().len(), wakers.try_iter().count()), (1, 1));
    Ok(())
}

fn awaiting_leaves_a_thread_detached() -> Outcome {
    let player = start()?;
    let finishers: [fn(&SafePtr<Task_string>); 3] = [
        |task| player::complete(task, Str::new("text").unwrap().get()),
        player::fault,
        player::cancel,
    ];
    for finish in finishers {
        let task = player::new_task::<Task_string>();
        in_background(&player, || {
            drop((&task).into_future());
            let future = (&task).into_future();
            post(move || finish(&task)).unwrap();
            note(block_on(future).map_or_else(|it| format!("{:?}", it.kind()), |_| "Ok".into()));
        });
    }
    assert_eq!(journal(), ["Ok", "Exception", "Cancelled"]);

    let domain = domain();
    in_background(&player, || {
        let next = domain.process_exit().next();
        let _raises = domain.process_exit().stream(1)?;
        post(move || raise(&domain, "text"))?;
        block_on(next).map(drop)
    })?;
    Ok(())
}

fn an_attached_thread_stays_attached() -> Outcome {
    start()?;
    on_fresh_thread(|| {
        let guard = il2cpp_delegates::attach()?;
        post(|| ())?;
        assert!(is_attached());
        drop(guard);
        assert!(!is_attached());
        Ok(())
    })
}

fn the_futures_work_under_tokio() -> Outcome {
    player::register_is_done();
    let player = start()?;
    let tokio = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(2)
        .on_thread_park(|| assert_detached("parks"))
        .on_thread_stop(|| assert_detached("stops"))
        .build()
        .unwrap();
    fn assert_detached(when: &str) {
        if is_attached() {
            note(format!("a worker is attached when it {when}"));
        }
    }

    let work = |number: i32| {
        let task = player::new_task::<Task_int>();
        let operation = player::new_operation::<AsyncOperation>();
        let domain = domain();
        tokio.spawn(async move {
            let mut raises = domain.process_exit().stream(1)?;
            let (result, done) = ((&task).into_future(), (&operation).into_future());
            next_frame().await;
            let finish = move || {
                player::complete(&task, number);
                player::finish(&operation);
                raise(&domain, "raised");
                Ok(domain)
            };
            let _domain = main_thread::run(finish)?.await?;
            raises.next().await.unwrap()?;
            done.await?;
            result.await
        })
    };
    let handles = Vec::from_iter((0..50).map(work));
    frames_until(&player, || handles.iter().all(|it| it.is_finished()));
    for (number, handle) in (0..).zip(handles) {
        assert_eq!(tokio.block_on(handle).unwrap()?, number);
    }
    drop(tokio);
    assert_eq!((journal(), heard()), (vec![], vec![]));
    Ok(())
}
