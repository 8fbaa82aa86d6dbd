//! A stress test, in which eight threads perform random operations on shared delegates, roots,
//! subscriptions and members while the incremental collector and its finalizers run.
//!
//! `IL2CPP_STRESS_OPERATIONS` sets the length of the run, and `IL2CPP_STRESS_SEED` its seed.

use std::rc::Rc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::SeqCst};
use std::sync::{LazyLock, Mutex};
use std::thread;

use fastrand::Rng;
use il2cpp_delegates::{
    Array, ErrorKind, Local, Object, Result, SafePtr, StaticPtr, Str, Subscription, WeakPtr,
    reclaim, stats,
};
use il2cpp_delegates_fixtures::allocator::{Counting, live_bytes};
use il2cpp_delegates_fixtures::delegates::{Action, Notify, tick, tick_on};
use il2cpp_delegates_fixtures::members::{AppDomain, ArgumentException, Exception, Interlocked};
use il2cpp_delegates_fixtures::{finalizer, stand_ins};
use il2cpp_delegates_game::{self as game, api};
use il2cpp_delegates_host::{collect, start};

#[global_allocator]
static ALLOCATOR: Counting = Counting;

const THREADS: usize = 8;
/// How many delegates, strings and weak pointers the threads share.
const SHELF: usize = 512;
/// More calls than it takes to bias a closure's call counter towards the calling thread.
const HOT: usize = 300;

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().expect(name))
}

static OPERATIONS: LazyLock<usize> = LazyLock::new(|| setting("IL2CPP_STRESS_OPERATIONS", 200_000));

/// The state of each closure ever made: the number of its calls in progress, plus the bit
/// [`DROPPED`].
static STATES: LazyLock<Vec<AtomicU8>> =
    LazyLock::new(|| (0..*OPERATIONS).map(|_| AtomicU8::new(0)).collect());
const DROPPED: u8 = 0x80;
static MADE: AtomicUsize = AtomicUsize::new(0);
static DESTROYED: AtomicUsize = AtomicUsize::new(0);
static FINALIZED: AtomicUsize = AtomicUsize::new(0);
static TOO_LATE: AtomicUsize = AtomicUsize::new(0);

/// Aborts the process unless `holds` is true. An `assert!` would not do, because the library
/// catches a panic in a callback or a destructor.
fn require(holds: bool, what: &str) {
    if !holds {
        eprintln!("violation: {what}");
        std::process::abort();
    }
}

/// Makes a string of the form `7=7`. If the collector frees it too early and its memory is reused,
/// [`check_label`] is likely to notice.
fn labelled(number: usize) -> Result<SafePtr<Str>> {
    Str::new(&format!("{number}={number}"))
}

fn check_label(label: Option<Local<'_, Str>>) {
    let label = label.map(|label| label.to_string()).unwrap_or_default();
    require(
        label
            .split_once('=')
            .is_some_and(|(a, b)| a == b && !a.is_empty()),
        "an object was lost",
    );
}

/// The value that every heap closure captures. It detects a call after the drop, a drop during a
/// call, and a second drop.
struct Canary {
    number: Box<usize>,
    label: SafePtr<Str>,
}

impl Canary {
    fn new() -> Result<Self> {
        let number = MADE.fetch_add(1, SeqCst);
        Ok(Self {
            number: Box::new(number),
            label: labelled(number)?,
        })
    }

    fn run(&self) {
        let state = &STATES[*self.number];
        require(
            state.fetch_add(1, SeqCst) & DROPPED == 0,
            "a dropped closure ran",
        );
        if self.number.is_multiple_of(64) {
            thread::yield_now();
        }
        check_label(self.label.get());
        state.fetch_sub(1, SeqCst);
    }
}

impl Drop for Canary {
    fn drop(&mut self) {
        require(
            STATES[*self.number].swap(DROPPED, SeqCst) == 0,
            "a closure was dropped twice, or while it ran",
        );
        check_label(self.label.get());
        DESTROYED.fetch_add(1, SeqCst);
    }
}

/// The values that the threads share.
struct Shared {
    delegates: Vec<Mutex<Action>>,
    labels: Vec<StaticPtr<Str>>,
    weak: Vec<Mutex<WeakPtr<Str>>>,
    subscriptions: Vec<Mutex<Option<Subscription>>>,
    /// Objects whose fields hold a label, and an inner exception that does too.
    holders: Vec<SafePtr<Exception>>,
    array: SafePtr<Array<Str>>,
    publisher: SafePtr<AppDomain>,
    event: game::Word,
}

fn pick<'a, T>(rng: &mut Rng, items: &'a [T]) -> &'a T {
    &items[rng.usize(..items.len())]
}

fn swap<T>(place: &Mutex<T>, new: T) -> T {
    std::mem::replace(&mut place.lock().unwrap(), new)
}

fn heap_closure() -> Result<Action> {
    let canary = Canary::new()?;
    Action::new(move || canary.run())
}

/// Performs one random operation.
fn operate(rng: &mut Rng, shared: &Shared) -> Result<()> {
    let place = pick(rng, &shared.delegates);
    let label = pick(rng, &shared.labels);
    let shelved = || place.lock().unwrap().clone();
    let number = rng.usize(..);
    match rng.u32(..1200) {
        1000.. => use_a_member(rng, shared)?,
        0..150 => drop(swap(place, heap_closure()?)),
        150..220 => drop(swap(
            place,
            Action::new({
                let twice = [number; 2];
                move || require(twice[0] == twice[1], "an inline closure was overwritten")
            })?,
        )),
        220..300 => {
            let canary = Canary::new()?;
            let run = move |label: Local<'_, Str>| {
                canary.run();
                check_label(Some(label));
            };
            swap(place, Action::bind(labelled(number)?, run)?);
        }
        300..340 => drop(swap(
            place,
            tick_on(labelled(number)?.upcast())?.combine(&tick()?)?,
        )),
        340..598 => shelved().invoke()?,
        598..600 => {
            let delegate = shelved();
            (0..HOT).try_for_each(|_| delegate.invoke())?;
        }
        600..640 => {
            let added = heap_closure()?;
            let before = shelved();
            let both = before.combine(&added)?;
            both.invoke()?;
            require(
                both.remove(&added)? == Some(before),
                "`remove` did not undo `combine`",
            );
        }
        640..670 => {
            let canary = Canary::new()?;
            let once = Action::once(move || canary.run())?;
            once.invoke()?;
            if number.is_multiple_of(16) {
                require(once.invoke().is_err(), "`once` ran twice");
            }
        }
        670..690 => {
            let canary = Rc::new(Canary::new()?);
            Action::new_local(move || canary.run())?.invoke()?;
        }
        690..770 => label.set(labelled(number)?),
        770..860 => {
            let held = label.get().unwrap_or_default();
            check_label(SafePtr::new(&held.clone()).get());
        }
        860..900 => {
            let old = swap(
                pick(rng, &shared.weak),
                label.get().unwrap_or_default().downgrade(),
            );
            if let Some(survivor) = old.upgrade() {
                check_label(survivor.get());
            }
        }
        900..930 => {
            let canary = Canary::new()?;
            let guard = Notify::new(move |_, _| canary.run())?
                .subscribe(&shared.publisher, "ProcessExit")?;
            swap(pick(rng, &shared.subscriptions), Some(guard));
        }
        930..950 => match game::peek(shared.event) {
            0 => {}
            subscribers => _ = game::call_compiled(subscribers, &[0, 0]),
        },
        950..980 => finalizer::abandon(heap_closure()?),
        980..990 => {
            let failing =
                Action::new(|| -> Result<()> { Err(il2cpp_delegates::Error::new("expected")) })?;
            let error = Action::new(move || failing.invoke())?.invoke().unwrap_err();
            require(
                error.kind() == ErrorKind::Exception && error.to_string().ends_with("expected"),
                "an exception was lost",
            );
        }
        990..998 => _ = api::gc_collect_a_little(),
        _ if number.is_multiple_of(8) => _ = reclaim(),
        _ if number.is_multiple_of(3) => {
            let delegate = shelved();
            let canary = Canary::new()?;
            let visit = move || {
                delegate
                    .combine(&Action::new_local(move || canary.run())?)?
                    .invoke()
            };
            thread::spawn(visit).join().unwrap()?;
        }
        _ => drop(swap(place, tick()?)),
    }
    Ok(())
}

/// Makes an exception whose message is a label. Its class varies, so that calls on it are dispatched.
fn holder(number: usize) -> Result<SafePtr<Exception>> {
    match number % 2 {
        0 => Exception::new(labelled(number)?),
        _ => {
            let made = ArgumentException::new("replaced", "")?;
            made.set_message_field(labelled(number)?)?;
            made.upcast_to()
        }
    }
}

/// Performs one random operation on the fields, methods, events and arrays that the threads share.
fn use_a_member(rng: &mut Rng, shared: &Shared) -> Result<()> {
    let object = pick(rng, &shared.holders);
    let array = shared.array.get().unwrap();
    let number = rng.usize(..);
    match rng.u32(..100) {
        0..15 => object.set_message_field(labelled(number)?)?,
        15..30 => check_label(object.message()?.get()),
        30..40 => object.set_inner_field(holder(number)?)?,
        40..55 => check_label(object.inner_exception()?.message_field()?.get()),
        55..65 => array.set(number % SHELF, labelled(number)?.get())?,
        65..75 => check_label(array.get(number % SHELF).unwrap().get()),
        75..80 => Exception::set_lock(labelled(number)?)?,
        80..85 => check_label(Exception::lock()?.cast::<Str>()?.get()),
        85..90 => {
            let mut place = Object::boxed(number as u64)?;
            let old = Interlocked::exchange_object(&mut place, labelled(number)?)?;
            require(old.unbox::<u64>()? == number as u64, "a box was lost");
            check_label(place.cast::<Str>()?.get());
        }
        90..95 => {
            let copy = Array::from_slice(&[number as u32; 9])?
                .get()
                .unwrap()
                .to_vec();
            require(copy == [number as u32; 9], "an array was overwritten");
        }
        _ => {
            let canary = Canary::new()?;
            let event = shared.publisher.process_exit();
            let guard = event.subscribe(move |_, _| canary.run())?;
            swap(pick(rng, &shared.subscriptions), Some(guard));
        }
    }
    Ok(())
}

/// Calls an unreachable delegate from a finalizer, racing with the sweep that drops its closure.
fn finalize(delegate: game::Word) {
    let is_hot = FINALIZED.load(SeqCst).is_multiple_of(16);
    for _ in 0..if is_hot { 2 * HOT } else { 3 } {
        if let Err(exception) = game::try_call(delegate, "Invoke", &[]) {
            require(
                game::describe(exception).contains("ObjectDisposedException"),
                "a finalizer got the wrong exception",
            );
            TOO_LATE.fetch_add(1, SeqCst);
            break;
        }
    }
    FINALIZED.fetch_add(1, SeqCst);
}

fn run(shared: &Shared, seeds: &mut Rng, operations: usize) {
    thread::scope(|scope| {
        let workers = [(); THREADS].map(|()| {
            let mut rng = seeds.fork();
            scope.spawn(move || {
                (0..operations / THREADS).try_for_each(|_| operate(&mut rng, shared))
            })
        });
        for worker in workers {
            worker.join().unwrap().unwrap();
        }
    });
}

/// Collects and sweeps all garbage, and returns the bytes still in use on the native heap.
fn settle() -> usize {
    for _ in 0..4 {
        collect();
        thread::sleep(std::time::Duration::from_millis(50));
        game::elsewhere(reclaim);
    }
    live_bytes()
}

#[test]
fn mixed_operations_on_eight_threads() -> Result<()> {
    start();
    finalizer::install(finalize);
    stand_ins::declare();
    let publisher: SafePtr<AppDomain> = game::new("System.AppDomain");
    let shared = Shared {
        delegates: (0..SHELF)
            .map(|_| tick().map(Mutex::new))
            .collect::<Result<_>>()?,
        labels: (0..SHELF).map(|_| StaticPtr::new()).collect(),
        weak: (0..SHELF).map(|_| Mutex::default()).collect(),
        subscriptions: (0..8).map(|_| Mutex::default()).collect(),
        holders: (0..SHELF).map(holder).collect::<Result<_>>()?,
        array: Array::new(SHELF)?,
        event: game::field(
            game::class("System.AppDomain"),
            game::word(&publisher),
            "ProcessExit",
        ),
        publisher,
    };
    for index in 0..SHELF {
        shared.labels[index].set(labelled(0)?);
        shared.holders[index].set_inner_field(holder(index)?)?;
        (shared.array.get().unwrap()).set(index, labelled(index)?.get())?;
    }
    Exception::set_lock(labelled(0)?)?;
    let mut seeds = Rng::with_seed(setting("IL2CPP_STRESS_SEED", 1) as u64);

    run(&shared, &mut seeds, *OPERATIONS / 10);
    let early = settle();
    run(&shared, &mut seeds, *OPERATIONS / 10 * 9);
    let late = settle();
    drop(shared);
    settle();

    let [made, destroyed, finalized, too_late] =
        [&MADE, &DESTROYED, &FINALIZED, &TOO_LATE].map(|count| count.load(SeqCst));
    println!(
        "{} operations; {made} closures made, {destroyed} destroyed; {finalized} finalizers, \
         {too_late} too late; native heap {:+} bytes since the first tenth; {:?}",
        *OPERATIONS,
        late as isize - early as isize,
        stats()
    );
    assert!(late.abs_diff(early) <= 1 << 20);
    assert!(made - destroyed <= made / 1000);
    assert!(finalized > *OPERATIONS / 100);
    Ok(())
}
