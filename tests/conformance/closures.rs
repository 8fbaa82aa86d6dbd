//! Closures live as long as the game can call them, and no longer.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use il2cpp_delegates_fixtures::{allocator, finalizer};

use crate::support::*;

cases! {
    a_small_closure_lives_in_its_target,
    large_and_overaligned_closures_are_intact,
    dead_closures_are_destroyed_once,
    a_multicast_keeps_its_closures,
    making_delegates_sweeps,
    the_sweep_can_be_switched_off,
    bound_captures_are_traced,
    a_stateless_bound_closure_shares_its_cell,
    cycles_through_bind_are_collected,
    a_cycle_through_a_safe_ptr_is_not,
    once_drops_at_the_call,
    a_local_closure_keeps_to_its_thread,
    local_closures_end_with_their_thread,
    an_argument_in_a_vec_stays_alive,
    calls_may_nest,
    destructors_may_panic_and_make_delegates,
    a_finalizer_calls_a_dead_closure,
    the_periodic_reclaimer_reclaims,
    the_reclaimer_attaches_only_for_a_destructor,
}

/// Makes `count` delegates from heap closures, and leaves them all unreachable.
fn litter(count: usize, drops: &Drops) {
    elsewhere(|| (0..count).for_each(|_| drop(Action::new(drops.closure()).unwrap())));
}

fn a_small_closure_lives_in_its_target() -> Outcome {
    Action::new(|| ())?;
    let before = allocator::allocations();
    let numbers = [1_u64, 2, 3];
    let calls = AtomicUsize::new(0);
    let inline = Action::new(move || note(format!("{numbers:?} {}", calls.fetch_add(1, SeqCst))))?;
    assert_eq!((allocator::allocations(), stats().closures), (before, 0));
    inline.invoke()?;
    churn();
    inline.invoke()?;
    assert_eq!(journal(), ["[1, 2, 3] 0", "[1, 2, 3] 1"]);
    Ok(())
}

fn large_and_overaligned_closures_are_intact() -> Outcome {
    #[repr(align(64))]
    struct Aligned(u8);
    let large = [7_u8; 4096];
    let aligned = Aligned(9);
    Action::new(move || note(large.iter().map(|&byte| usize::from(byte)).sum::<usize>()))?
        .invoke()?;
    Action::new(move || {
        let aligned = std::hint::black_box(&aligned);
        note(format!(
            "{} {}",
            aligned.0,
            std::ptr::from_ref(aligned).addr() % 64
        ));
    })?
    .invoke()?;
    assert_eq!(journal(), ["28672", "9 0"]);
    Ok(())
}

fn dead_closures_are_destroyed_once() -> Outcome {
    const DEAD: usize = 100_000;
    const KEPT: usize = 1_000;
    static DROPS: [AtomicU8; DEAD + KEPT] = [const { AtomicU8::new(0) }; _];
    struct Numbered(usize);
    impl Drop for Numbered {
        fn drop(&mut self) {
            DROPS[self.0].fetch_add(1, SeqCst);
        }
    }
    let make = |index| {
        let number = Numbered(index);
        Action::new(move || note(std::convert::identity(&number).0)).unwrap()
    };
    // The surviving delegates are reachable only through a managed array.
    let kept: SafePtr<Array<Object>> = elsewhere(|| {
        let kept: Vec<_> = (DEAD..DEAD + KEPT).map(make).collect();
        (0..DEAD).map(make).for_each(drop);
        game::root(game::array(
            game::class("System.Object"),
            &kept.iter().map(word).collect::<Vec<_>>(),
        ))
    });
    collect();
    reclaim();
    let count = |range: &[AtomicU8], times| {
        range
            .iter()
            .filter(|drops| drops.load(SeqCst) == times)
            .count()
    };
    let destroyed = count(&DROPS[..DEAD], 1);
    let lingering = count(&DROPS[..DEAD], 0);
    assert!(lingering <= DEAD / 1000, "{lingering} linger");
    assert_eq!(destroyed + lingering, DEAD, "one was destroyed twice");
    assert_eq!(count(&DROPS[DEAD..], 0), KEPT);
    assert_eq!(stats().closures, lingering + KEPT);
    for delegate in kept.get().unwrap().iter() {
        game::call_compiled(word(&delegate), &[]);
    }
    assert!(
        journal()
            .into_iter()
            .eq((DEAD..DEAD + KEPT).map(|index| index.to_string()))
    );
    Ok(())
}

fn a_multicast_keeps_its_closures() -> Outcome {
    let drops = Drops::default();
    let add = |all: Action, _| all.combine(&Action::new(drops.closure())?);
    let all = elsewhere(|| (0..100).try_fold(first()?, add))?;
    collect();
    assert_eq!((reclaim(), drops.count()), (0, 0));
    all.invoke()?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

fn making_delegates_sweeps() -> Outcome {
    let makers: [fn() -> Result<Action>; 3] = [
        || Action::new(Drops::default().closure()),
        || Action::new(|| ()),
        || tick_on(Str::new("")?.upcast()),
    ];
    for make in makers {
        // Sweep up the previous round's closures, which the automatic sweep would otherwise visit
        // first.
        collect();
        reclaim();
        let drops = Drops::default();
        litter(1_000, &drops);
        collect();
        (0..10_000).try_for_each(|_| make().map(drop))?;
        assert!(drops.count() >= 990, "{}", drops.count());
    }
    Ok(())
}

fn the_sweep_can_be_switched_off() -> Outcome {
    set_automatic_sweep(false);
    let drops = Drops::default();
    litter(1_000, &drops);
    collect();
    let kept: Result<Vec<_>> = (0..2_000)
        .map(|_| Action::new(Drops::default().closure()))
        .collect();
    assert_eq!(drops.count(), 0);
    assert_eq!(reclaim(), drops.count());
    assert!(drops.count() >= 990);
    Ok(kept.map(drop)?)
}

fn bound_captures_are_traced() -> Outcome {
    let (one, three) = elsewhere(|| {
        let owned = String::from("!");
        let inner = first()?;
        let one = Work::bind(Str::new("one")?, |one, state| {
            note(format!("{one} {}", text(state)))
        })?;
        let three = Action::bind(
            (Str::new("a")?, string("b").get(), &inner),
            move |(a, b, inner)| {
                note(format!("{a} {}{owned}", text(Some(b))));
                Action::from_object(inner)?.invoke()
            },
        )?;
        Ok::<_, Error>((one, three))
    })?;
    churn();
    game::call_compiled(word(&one), &[0]);
    three.invoke()?;
    assert_eq!(journal(), ["one null", "a b!", "first"]);
    Ok(())
}

/// Returns the cell of a bound closure, which is the first element of the delegate's target.
fn cell_of(delegate: &Action) -> SafePtr<Array<u64>> {
    let target = game::target_of(word(delegate));
    game::root(game::peek(game::element(target, 0)))
}

/// A closure that captures nothing in Rust needs only one cell, however often it is bound. Each
/// delegate still has a target of its own, which holds its bound objects.
fn a_stateless_bound_closure_shares_its_cell() -> Outcome {
    let make = |label: &SafePtr<Str>| Action::bind(label, |label| note(label));
    let one = Str::new("one")?;
    let two = Str::new("two")?;
    // The cell must outlive the delegate that it was made for.
    let original = elsewhere(|| make(&one).map(|delegate| cell_of(&delegate).downgrade()))?;
    churn();
    let original = original.upgrade().expect("the shared cell was collected");

    let for_one = make(&one)?;
    let for_two = make(&two)?;
    assert_eq!(cell_of(&for_one), original, "the cell is not shared");
    assert_eq!(cell_of(&for_two), original, "the cell is not shared");
    for_one.combine(&for_two)?.invoke()?;
    assert_eq!(journal(), ["one", "two"]);
    assert_ne!(make(&one)?, make(&one)?);

    let other_closure = Action::bind(&one, |_| note("other"))?;
    assert_ne!(cell_of(&other_closure), original);
    let with_state = |number: u64| Action::bind(&one, move |_| note(number));
    assert_ne!(cell_of(&with_state(1)?), cell_of(&with_state(2)?));
    Ok(())
}

/// Makes `count` reference cycles, and returns how many of their closures were dropped. In each
/// cycle a managed array holds a delegate, which `make` builds from that same array.
fn collected_cycles(count: usize, make: fn(SafePtr, Token) -> Result<Action>) -> usize {
    let drops = Drops::default();
    let class = game::class("System.Object");
    elsewhere(|| {
        for _ in 0..count {
            let owner: SafePtr = game::root(game::array(class, &[0]));
            let delegate = make(owner.clone(), drops.token()).unwrap();
            api::gc_wbarrier_set_field(
                word(&owner),
                game::element(word(&owner), 0),
                word(&delegate),
            );
        }
    });
    collect();
    reclaim();
    drops.count()
}

fn cycles_through_bind_are_collected() -> Outcome {
    let collected = collected_cycles(10_000, |owner, token| {
        Action::bind(owner, move |_| token.touch())
    });
    assert!(collected >= 9_990, "{collected}");
    Ok(())
}

fn a_cycle_through_a_safe_ptr_is_not() -> Outcome {
    let captured = |owner: SafePtr, token: Token| {
        Action::new(move || {
            token.touch();
            note(owner.is_null());
        })
    };
    assert_eq!(collected_cycles(100, captured), 0);
    assert_eq!((stats().closures, stats().roots), (100, 100));
    Ok(())
}

fn once_drops_at_the_call() -> Outcome {
    let drops = Drops::default();
    let token = drops.token();
    let on_heap = Action::once(move || token.touch())?;
    assert_eq!(drops.count(), 0);
    for once in [on_heap, Action::once(|| note("inline"))?] {
        once.invoke()?;
        assert_eq!(drops.count(), 1);
        assert_fails(
            once.invoke(),
            ErrorKind::Exception,
            &["InvalidOperationException", "second time"],
        );
    }
    assert_eq!(journal(), ["inline"]);
    Ok(())
}

fn a_local_closure_keeps_to_its_thread() -> Outcome {
    let calls = Rc::new(RefCell::new(0));
    let make = || {
        let calls = calls.clone();
        Action::new_local(move || *calls.borrow_mut() += 1)
    };
    let local = make()?;
    local.invoke()?;
    assert_fails(
        elsewhere(|| local.invoke()),
        ErrorKind::Exception,
        &["another thread"],
    );
    assert_eq!(*calls.borrow(), 1);

    (0..1_000).try_for_each(|_| make().map(drop))?;
    collect();
    let before = Rc::strong_count(&calls);
    assert_eq!((elsewhere(reclaim), Rc::strong_count(&calls)), (0, before));
    reclaim();
    assert!(Rc::strong_count(&calls) < 20);
    Ok(())
}

fn local_closures_end_with_their_thread() -> Outcome {
    init()?;
    let drops = Drops::default();
    let closure = drops.closure();
    let orphan = std::thread::spawn(|| Action::new_local(closure))
        .join()
        .unwrap()?;
    assert_eq!((drops.count(), stats().closures), (1, 0));
    assert_fails(orphan.invoke(), ErrorKind::Exception, &["another thread"]);
    Ok(())
}

fn an_argument_in_a_vec_stays_alive() -> Outcome {
    let read = Work::new(|state| {
        let hidden = std::hint::black_box(vec![state]);
        churn();
        note(text(hidden[0]));
    })?;
    api::gc_disable();
    let arguments = elsewhere(|| vec![word(string("still here"))]);
    api::gc_enable();
    game::call(word(&read), "Invoke", &arguments);
    assert_eq!(journal(), ["still here"]);
    Ok(())
}

fn calls_may_nest() -> Outcome {
    let depth = Arc::new(AtomicUsize::new(0));
    let seen = depth.clone();
    let again = Work::new(move |this| {
        if depth.fetch_add(1, SeqCst) < 20 {
            let this = Work::from_object(this)?;
            let inner = Action::new(move || this.invoke(this.as_local()))?;
            reclaim();
            inner.invoke()?;
        }
        Ok(())
    })?;
    again.invoke(again.as_local())?;
    assert_eq!(seen.load(SeqCst), 21);
    Ok(())
}

fn destructors_may_panic_and_make_delegates() -> Outcome {
    struct Unruly(Token, Drops);
    impl Drop for Unruly {
        fn drop(&mut self) {
            Action::new(self.1.closure()).unwrap().invoke().unwrap();
            assert_eq!(reclaim(), 0);
            std::panic::resume_unwind(Box::new("in a destructor"));
        }
    }
    let outer = Drops::default();
    let inner = Drops::default();
    elsewhere(|| {
        for _ in 0..1_000 {
            let unruly = Unruly(outer.token(), inner.clone());
            Action::new(move || std::convert::identity(&unruly).0.touch()).unwrap();
        }
    });
    for drops in [outer, inner] {
        collect();
        elsewhere(reclaim);
        assert!(drops.count() >= 980, "{}", drops.count());
    }
    Ok(())
}

/// A finalizer can make a delegate reachable again after the library's weak handle to its cell has
/// been cleared. Calling that delegate must work until the sweep drops the closure, and throw
/// afterwards.
fn a_finalizer_calls_a_dead_closure() -> Outcome {
    static REVIVED: Mutex<Vec<Action>> = Mutex::new(Vec::new());
    set_automatic_sweep(false);
    finalizer::install(|delegate| {
        game::call_compiled(delegate, &[]);
        REVIVED
            .lock()
            .unwrap()
            .push(Action::from_object(game::root::<Object>(delegate)).unwrap());
    });
    let drops = Drops::default();
    let mut targets = Vec::new();
    let target_of =
        |delegate: &Action| game::root::<Object>(game::call(word(delegate), "get_Target", &[]));
    elsewhere(|| {
        for _ in 0..100 {
            let token = drops.token();
            // The closure sweeps while it is running, and that sweep must not drop it.
            let closure = move || {
                token.touch();
                if std::thread::current().name() == Some("main") {
                    note(reclaim() >= 89);
                }
            };
            let delegate = Action::new(closure).unwrap();
            targets.push(target_of(&delegate).downgrade());
            finalizer::abandon(delegate);
        }
    });
    collect();
    wait_until(|| REVIVED.lock().unwrap().len() >= 90);
    std::thread::sleep(std::time::Duration::from_millis(200));
    let revived = std::mem::take(&mut *REVIVED.lock().unwrap());
    assert_eq!(drops.count(), 0);

    let lingering: Vec<_> = targets.iter().filter_map(WeakPtr::upgrade).collect();
    revived
        .iter()
        .find(|it| !lingering.contains(&target_of(it)))
        .unwrap()
        .invoke()?;
    assert_eq!(journal(), ["true"]);
    assert_eq!(reclaim(), 1, "the running closure was left for this sweep");
    // New closures reuse the call counters of the dropped ones.
    let others: Result<Vec<_>> = (0..200)
        .map(|_| Action::new(Drops::default().closure()))
        .collect();
    // The conservative collector kept a few cells alive, so those closures still run.
    let refused: Vec<_> = revived
        .iter()
        .map(Action::invoke)
        .filter(Result::is_err)
        .collect();
    assert_eq!(refused.len(), drops.count());
    for result in refused {
        assert_fails(result, ErrorKind::Exception, &["ObjectDisposedException"]);
    }
    Ok(others.map(drop)?)
}

fn the_periodic_reclaimer_reclaims() -> Outcome {
    let drops = Drops::default();
    set_automatic_sweep(false);
    litter(1_000, &drops);
    let reclaimer = Reclaimer::start(std::time::Duration::from_millis(2))?;
    collect();
    wait_until(|| drops.count() >= 990);
    drop(reclaimer);

    let later = Drops::default();
    litter(100, &later);
    collect();
    std::thread::sleep(std::time::Duration::from_millis(30));
    assert_eq!(later.count(), 0);
    Ok(())
}

/// The reclaimer's thread must stay detached when it can. Attaching aborts the process once the
/// game has begun to shut down, and a thread that stays attached blocks the shutdown.
fn the_reclaimer_attaches_only_for_a_destructor() -> Outcome {
    struct Attaches;
    impl Drop for Attaches {
        fn drop(&mut self) {
            note(api::thread_current() != 0);
            Str::new("needs the runtime").unwrap();
        }
    }
    set_automatic_sweep(false);
    let _reclaimer = Reclaimer::start(std::time::Duration::from_millis(2))?;
    for _ in 0..2 {
        let make = |attaches| Action::new(move || _ = std::hint::black_box(&attaches)).map(drop);
        elsewhere(|| [(); 20].map(|()| Attaches).into_iter().try_for_each(make))?;
        collect();
        let mut was_attached = Vec::new();
        wait_until(|| {
            was_attached.extend(journal());
            was_attached.len() >= 15
        });
        assert_eq!(was_attached[0], "false");
        assert!(was_attached.iter().any(|line| line == "true"));
        std::thread::sleep(std::time::Duration::from_millis(200));
        journal();
    }
    Ok(())
}
