//! The rows that time the main thread's queue.

use std::hint::black_box;

use il2cpp_delegates::main_thread;
use il2cpp_delegates_fixtures::awaited::{Posted, Task_int};
use il2cpp_delegates_fixtures::handlers;
use il2cpp_delegates_fixtures::player::{self, Player};
use il2cpp_delegates_game::{self as game, Word, word};

use crate::timing::{Measured, ROUNDS, median, now, time};

const BURST: usize = 1_000;
const BURSTS: usize = 1_000;

/// Compares posting and running one job of a burst with making a delegate of the same closure and giving
/// it to the compiled `Post`. The frame that runs those delegates is not timed.
pub fn post_burst() -> Measured {
    let player = Player::start();
    main_thread::init().unwrap();
    let context = word(&player.context);
    let method = game::method(game::peek(context), "Post", 2);
    let post: extern "C-unwind" fn(Word, Word, Word, Word) = game::peek(method);
    let job = |state: usize| {
        black_box(state);
        handlers::tick();
    };

    let delegates = || {
        let start = now();
        for state in 0..BURST {
            let delegate = Posted::new(move |_| job(state)).unwrap();
            post(context, word(&delegate), 0, method);
        }
        let spent = now() - start;
        player.frame();
        spent
    };
    let jobs = || {
        (0..BURST).for_each(|state| main_thread::post(move || job(state)).unwrap());
        player.frame();
    };
    median(ROUNDS, || {
        let baseline = (0..BURSTS).map(|_| delegates()).sum::<f64>() / BURSTS as f64;
        Measured::new(baseline / BURST as f64, time(BURSTS, &jobs) / BURST as f64)
    })
}

/// Compares a frame in which a thousand futures are waiting with a frame of a context that the library
/// has never seen.
pub fn idle_frame() -> Measured {
    let unused = Player::start();
    let used = Player::start();
    main_thread::init().unwrap();
    for _ in 0..BURST {
        let waiting = player::new_task::<Task_int>().into_future();
        main_thread::spawn(waiting).unwrap().detach();
    }
    let frames = |player: &Player| {
        player::set_context(word(&player.context));
        time(100_000, &|| player.frame())
    };
    median(8 * ROUNDS, || Measured::new(frames(&unused), frames(&used)))
}
