//! The short cuts that make repeated use fast, and the cases in which they must not be taken.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use il2cpp_delegates_fixtures::members::Exception;
use il2cpp_delegates_fixtures::{allocator, stand_ins};

use crate::support::*;

cases! {
    a_value_is_returned_without_a_box,
    a_small_heap_closure_needs_no_allocation,
    a_hot_closure_is_not_swept_while_it_runs,
    a_static_handlers_delegate_outlives_its_clones,
    a_remembered_event_is_only_used_for_the_same_request,
    subscribing_again_allocates_nothing_native,
    reserving_leaves_nothing_behind,
}

/// More calls than it takes to bias a closure's call counter.
const HOT: usize = 1_000;

/// Returns the bytes by which the managed heap grows while `work` runs `count` times.
fn managed_growth(count: usize, work: impl Fn() -> Result<()>) -> Result<i64> {
    work()?;
    api::gc_disable();
    let before = api::gc_get_used_size();
    (0..count).try_for_each(|_| work())?;
    let growth = api::gc_get_used_size() - before;
    api::gc_enable();
    Ok(growth)
}

/// Returns the number of native allocations that `work` makes when it runs a second time.
fn allocations(work: impl Fn()) -> usize {
    work();
    let before = allocator::allocations();
    work();
    allocator::allocations() - before
}

fn a_value_is_returned_without_a_box() -> Outcome {
    const CALLS: usize = 20_000;
    stand_ins::declare();
    need::<Compare>()?;
    let compare = Compare::new(|left, right| left - right)?;
    let object = Exception::new("text")?;
    object.set_code(-7)?;
    let growth = managed_growth(CALLS, || {
        assert_eq!((compare.invoke(9, 4)?, object.code()?), (5, -7));
        Ok(())
    })?;
    // The heap is measured in whole blocks, and a box takes at least 16 bytes.
    let makes_boxes = growth > CALLS as i64;
    assert_eq!(makes_boxes, harness::era() < 2021, "{growth} bytes");
    Ok(())
}

fn a_small_heap_closure_needs_no_allocation() -> Outcome {
    let drops = Drops::default();
    let small = || {
        let captures = (drops.token(), [1_u64; 3]);
        Action::new(move || assert_eq!(std::convert::identity(&captures).1, [1; 3]))
    };
    let large = || {
        let captures = (drops.token(), [1_u64; 4]);
        Action::new(move || assert_eq!(std::convert::identity(&captures).1, [1; 4]))
    };
    // The host allocates too, so only the difference between the two says anything there.
    let count =
        |make: &dyn Fn() -> Result<Action>| allocations(|| make().unwrap().invoke().unwrap());
    assert_eq!(count(&large), count(&small) + 1);
    Ok(())
}

/// A finalizer revives a delegate whose cell the sweep regards as dead. The closure's counter is biased
/// towards this thread, and both this thread and another sweep in the middle of a call.
fn a_hot_closure_is_not_swept_while_it_runs() -> Outcome {
    static REVIVED: Mutex<Vec<Action>> = Mutex::new(Vec::new());
    static SWEEPS: AtomicBool = AtomicBool::new(false);
    set_automatic_sweep(false);
    finalizer::install(|delegate| {
        let delegate = Action::from_object(game::root::<Object>(delegate));
        REVIVED.lock().unwrap().push(delegate.unwrap());
    });
    elsewhere(|| {
        for _ in 0..20 {
            let drops = Drops::default();
            let token = drops.token();
            let closure = move || {
                token.touch();
                if SWEEPS.swap(false, SeqCst) {
                    let drops = drops.clone();
                    reclaim();
                    elsewhere(reclaim);
                    note(drops.count());
                }
            };
            finalizer::abandon(Action::new(closure).unwrap());
        }
    });
    collect();
    wait_until(|| REVIVED.lock().unwrap().len() >= 10);
    let revived = std::mem::take(&mut *REVIVED.lock().unwrap());
    for delegate in &revived {
        (0..HOT).try_for_each(|_| delegate.invoke())?;
    }

    SWEEPS.store(true, SeqCst);
    revived[0].invoke()?;
    assert_eq!(journal(), ["0"], "the running closure was dropped");
    assert_eq!(elsewhere(reclaim), 1, "it was left for this sweep");

    // New closures take over the counters, and bias them towards this thread again.
    for _ in 0..20 {
        let other = Action::new(Drops::default().closure())?;
        (0..HOT).try_for_each(|_| other.invoke())?;
    }
    for delegate in &revived {
        let words = ["ObjectDisposedException"];
        assert_fails(delegate.invoke(), ErrorKind::Exception, &words);
    }
    Ok(())
}

fn a_static_handlers_delegate_outlives_its_clones() -> Outcome {
    let weak = elsewhere(|| {
        let delegate = first().unwrap();
        drop([delegate.clone(), delegate.clone(), first().unwrap()]);
        SafePtr::new(&delegate).downgrade()
    });
    churn();
    assert_eq!(stats().roots, 1);
    assert_eq!(word(weak.upgrade().unwrap()), word(first()?));
    first()?.invoke()?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

fn a_remembered_event_is_only_used_for_the_same_request() -> Outcome {
    let domain = publisher();
    let handler = notify()?;
    handler.subscribe(&domain, "ProcessExit")?.unsubscribe()?;
    let (mismatch, absent) = (ErrorKind::Mismatch, ErrorKind::NotFound);
    assert_fails(first()?.subscribe(&domain, "ProcessExit"), mismatch, &[]);
    assert_fails(handler.subscribe(object(), "ProcessExit"), absent, &[]);
    assert_fails(handler.subscribe(&domain, "ProcessExiT"), absent, &[]);
    type AppDomain = il2cpp_delegates_fixtures::members::AppDomain;
    let as_static = handler.subscribe_static::<AppDomain>("ProcessExit");
    assert_fails(as_static, absent, &[]);

    let other = publisher();
    let _subscription = handler.subscribe(&other, "ProcessExit")?;
    assert_eq!(raise(&domain, "ProcessExit"), [""; 0]);
    assert_eq!(raise(&other, "ProcessExit"), ["notify"]);

    let event = unity_event("UnityEvent", &[]);
    click()?.listen(&event)?.unsubscribe()?;
    assert_fails(first()?.listen(&event), mismatch, &[]);
    assert_fails(click()?.listen(&domain), ErrorKind::InvalidCast, &[]);
    Ok(())
}

fn subscribing_again_allocates_nothing_native() -> Outcome {
    let domain = publisher();
    let handler = Unhandled::new(|_, _| ())?;
    let subscribe = || drop(handler.subscribe(&domain, "UnhandledException").unwrap());
    // The host's accessors allocate, and a game's do not.
    let accessors = ["add_UnhandledException", "remove_UnhandledException"]
        .map(|name| game::method(game::class("System.AppDomain"), name, 1));
    let call_accessors = || {
        for accessor in accessors {
            game::invoke(accessor, word(&domain), &[word(&handler)]).unwrap();
        }
    };
    assert_eq!(allocations(subscribe), allocations(call_accessors));
    Ok(())
}

fn reserving_leaves_nothing_behind() -> Outcome {
    let kept = object();
    let weak = kept.downgrade();
    let before = stats();
    reserve(0)?;
    reserve(20_000)?;
    churn();
    assert_eq!((stats(), weak.upgrade()), (before, Some(kept)));
    assert_fails(reserve(usize::MAX), ErrorKind::OutOfRange, &["4194304"]);
    Ok(())
}
