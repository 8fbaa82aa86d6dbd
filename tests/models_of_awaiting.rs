//! The main thread's queue and the mailbox, checked by loom on the library's own source.

#[allow(dead_code, reason = "the models use part of it")]
#[path = "../src/future/mailbox.rs"]
mod mailbox;
#[allow(dead_code, reason = "the models use part of it")]
#[path = "../src/main_thread/queue.rs"]
mod queue;

/// What the two modules above import.
mod sync {
    use std::sync::{Mutex, OnceLock};

    /// Loom's mutex, with the `const` constructor that the library's has.
    pub struct Lock<T>(Mutex<Option<T>>, OnceLock<loom::sync::Mutex<T>>);

    impl<T> Lock<T> {
        pub const fn new(value: T) -> Self {
            Self(Mutex::new(Some(value)), OnceLock::new())
        }

        pub fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
            let make = || loom::sync::Mutex::new(self.0.lock().unwrap().take().unwrap());
            self.1.get_or_init(make).lock().unwrap()
        }
    }
}

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use loom::future::block_on;
use loom::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use loom::thread;

use crate::mailbox::{Close, Received};

/// Unity's context, and the main thread's side of it.
#[derive(Default)]
struct Engine {
    posted: AtomicUsize,
    has_quit: AtomicBool,
    ran: Mutex<Vec<u32>>,
}

impl queue::Context for Arc<Engine> {
    type Error = ();

    fn post(&self) -> Result<(), ()> {
        assert!(!self.has_quit.load(SeqCst), "a post came after `close`");
        assert_eq!(self.posted.fetch_add(1, SeqCst), 0, "two posts are pending");
        Ok(())
    }
}

type Queue = queue::Queue<u32, Arc<Engine>>;

impl Engine {
    fn start() -> (Arc<Self>, Arc<Queue>) {
        let (engine, queue) = (Arc::<Self>::default(), Arc::new(Queue::new()));
        queue.open(engine.clone());
        (engine, queue)
    }

    /// Runs the queue only if it has posted, so that a lost post leaves work behind.
    fn frame(&self, queue: &Queue) {
        if self.posted.swap(0, SeqCst) > 0 {
            let run = |work| self.ran.lock().unwrap().push(work);
            queue.run_frame(Waker::wake, run).unwrap();
        }
    }
}

#[test]
fn each_job_runs_once_and_in_order() {
    loom::model(|| {
        let (engine, queue) = Engine::start();
        let posters = [10, 20].map(|base| {
            let queue = queue.clone();
            thread::spawn(move || assert!(queue.push(base).is_ok() && queue.keep(base + 1).is_ok()))
        });
        engine.frame(&queue);
        engine.frame(&queue);
        posters.into_iter().for_each(|it| it.join().unwrap());
        engine.frame(&queue);

        let mut ran = engine.ran.lock().unwrap().clone();
        ran.sort_by_key(|job| job / 10);
        assert_eq!(ran, [10, 11, 20, 21]);
        assert_eq!(engine.posted.load(SeqCst), 0);
    });
}

#[test]
fn a_job_is_run_or_refused_or_left_for_close() {
    loom::model(|| {
        let (engine, queue) = Engine::start();
        let poster = thread::spawn({
            let queue = queue.clone();
            move || Vec::from_iter([1, 2].into_iter().filter(|&job| queue.push(job).is_err()))
        });
        engine.frame(&queue);
        queue.close();
        engine.has_quit.store(true, SeqCst);
        let (left, _) = queue.take_pending();
        let refused = poster.join().unwrap();
        engine.frame(&queue);

        let ran = engine.ran.lock().unwrap().clone();
        assert_eq!([ran, left, refused].concat(), [1, 2]);
    });
}

/// Loom reports a lost wake-up as a deadlock, or as a loop that does not end.
#[test]
fn a_sleeper_is_woken_by_a_frame_that_began_after_it_slept() {
    loom::model(|| {
        let (engine, queue) = Engine::start();
        assert!(queue.push(1).is_ok());
        let is_awake = Arc::new(AtomicBool::new(false));
        let sleeper = thread::spawn({
            let (queue, is_awake) = (queue.clone(), is_awake.clone());
            move || {
                let mut start = None;
                block_on(poll_fn(|context| {
                    match queue.has_frame_begun(&mut start, context.waker()) {
                        Ok(true) => Poll::Ready(()),
                        _ => Poll::Pending,
                    }
                }));
                is_awake.store(true, SeqCst);
            }
        });
        while !is_awake.load(SeqCst) {
            engine.frame(&queue);
            thread::yield_now();
        }
        sleeper.join().unwrap();
    });
}

/// Receives until the mailbox closes. Returns the items, and how many were missed.
fn receive_all(mut receiver: mailbox::Receiver<u32>) -> (Vec<u32>, usize) {
    let (mut items, mut missed) = (Vec::new(), 0);
    loop {
        match block_on(poll_fn(|context| receiver.poll(context.waker()))) {
            Received::Item(item) => items.push(item),
            Received::Missed(count) => missed += count as usize,
            Received::Closed => return (items, missed),
        }
    }
}

/// All interleavings take a minute, so this takes those with up to four preemptions.
#[test]
fn each_raise_is_received_or_counted_as_missed() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(4);
    model.check(|| {
        let (sender, receiver) = mailbox::new(2);
        assert!(!receiver.mailbox().is_closed());
        let game = thread::spawn(move || (1..=3).for_each(|item| sender.send(item)));
        let (items, missed) = receive_all(receiver);
        game.join().unwrap();
        assert_eq!(items, [1, 2, 3][missed..]);
    });
}

#[test]
fn the_watcher_ends_a_wait_whose_sender_lingers() {
    loom::model(|| {
        let (sender, receiver) = mailbox::new(1);
        let watched = receiver.mailbox();
        assert!(!watched.is_closed());
        let watcher = thread::spawn(move || Close::close(&*watched));
        let game = thread::spawn(move || {
            sender.send(1);
            sender
        });
        let (items, missed) = receive_all(receiver);
        assert!(missed == 0 && items.len() <= 1);
        watcher.join().unwrap();
        game.join().unwrap();
    });
}
