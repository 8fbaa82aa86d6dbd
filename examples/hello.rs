//! Calls a handler and a closure through their delegates, and shows that the closure is dropped after
//! a collection.

mod delegates {
    include!(concat!(env!("OUT_DIR"), "/delegates.rs"));
}

use std::sync::Mutex;
use std::sync::atomic::{AtomicI32, Ordering};
use std::thread;

use delegates::ScoreChanged;
use il2cpp_delegates::Result;
use il2cpp_delegates_host as host;

static LAST_SCORE: AtomicI32 = AtomicI32::new(0);

fn log_score(score: i32, multiplier: f32) {
    println!("handler: {score} points, times {multiplier}");
    LAST_SCORE.store(score, Ordering::Relaxed);
}

struct History(Vec<i32>);

impl Drop for History {
    fn drop(&mut self) {
        println!("closure: dropped, with {:?}", self.0);
    }
}

fn play() -> Result<()> {
    let handler = delegates::log_score()?;

    let history = Mutex::new(History(Vec::new()));
    let closure = ScoreChanged::new(move |score, _| {
        let History(scores) = &mut *history.lock().unwrap();
        scores.push(score);
        println!("closure: the scores so far are {scores:?}");
    })?;

    let both = handler.combine(&closure)?;
    both.invoke(100, 1.0)?;
    both.invoke(115, 2.0)
}

fn main() -> Result<()> {
    host::start();
    il2cpp_delegates::init()?;

    // The collector scans stacks conservatively, so a stale pointer on this thread's stack could keep
    // the delegates alive. They are therefore made on another thread, which ends before the collection.
    thread::spawn(play).join().unwrap()?;
    assert_eq!(LAST_SCORE.load(Ordering::Relaxed), 115);

    println!("game:    collecting garbage");
    host::collect();
    assert_eq!(il2cpp_delegates::reclaim(), 1);
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
