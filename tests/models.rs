//! The two lock-free protocols, checked by loom on the library's own source. `models_of_awaiting.rs` has
//! the other models.

#[path = "../src/closure/call_counter.rs"]
mod call_counter;
#[allow(dead_code, reason = "the models use part of it")]
#[path = "../src/runtime/roots/pool.rs"]
mod pool;

/// What the two modules above import.
mod sync {
    pub use loom::sync::atomic::{AtomicPtr, AtomicU64, AtomicUsize, Ordering};

    /// The system promises that a light and a heavy fence together act as two full ones.
    pub fn light_fence() {
        loom::sync::atomic::fence(Ordering::SeqCst);
    }
}

mod runtime {
    pub mod os {
        use std::sync::atomic::{AtomicUsize, Ordering};

        thread_local! {
            /// Loom runs all the threads of a model on the test's own thread, so they share this.
            pub static FENCE_FAILS: std::cell::Cell<bool> = const { std::cell::Cell::new(false) };
        }

        pub fn thread_key() -> usize {
            static LAST: AtomicUsize = AtomicUsize::new(0);
            loom::thread_local!(static KEY: usize = LAST.fetch_add(1, Ordering::Relaxed) + 1);
            KEY.with(|key| *key)
        }

        pub fn can_heavy_fence() -> bool {
            true
        }

        pub fn heavy_fence() -> bool {
            crate::sync::light_fence();
            !FENCE_FAILS.get()
        }
    }
}

use std::ffi::c_void;
use std::ptr::{self, NonNull};
use std::sync::atomic::AtomicUsize;

use loom::cell::UnsafeCell;
use loom::sync::{Arc, Mutex};
use loom::thread;

use crate::call_counter::{CallCounter, Generation};
use crate::sync::{AtomicPtr, Ordering};

/// Stands for a closure or an object. Loom reports any access to it that races with a write.
struct Watched(UnsafeCell<u32>);

// SAFETY: loom checks every access, and fails the model before a racing one happens.
unsafe impl Sync for Watched {}

impl Watched {
    fn new(value: u32) -> Arc<Self> {
        Arc::new(Self(UnsafeCell::new(value)))
    }

    fn read(&self) -> u32 {
        // SAFETY: see above.
        self.0.with(|value| unsafe { *value })
    }

    fn replace(&self, new: u32) -> u32 {
        // SAFETY: see above.
        self.0.with_mut(|value| unsafe { value.replace(new) })
    }
}

const FIRST: u32 = 1;
const SECOND: u32 = 2;

#[test]
fn a_call_never_meets_a_destroyed_or_a_later_closure() {
    race_with_the_sweep::<1>(None);
}

/// All interleavings take minutes, so this takes those with up to two preemptions.
#[test]
fn two_calls_never_meet_a_destroyed_or_a_later_closure() {
    race_with_the_sweep::<2>(Some(2));
}

fn race_with_the_sweep<const CALLERS: usize>(preemptions: Option<usize>) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = preemptions;
    model.check(|| {
        let counter = Arc::new(CallCounter::default());
        let closure = Watched::new(FIRST);
        let generation = counter.generation();
        let callers = [(); CALLERS].map(|()| {
            let counter = counter.clone();
            let closure = closure.clone();
            thread::spawn(move || {
                if let Some(_call) = counter.enter(generation, false) {
                    assert_eq!(closure.read(), FIRST);
                }
            })
        });
        // The sweep destroys the closure, and a new closure takes over the counter at once.
        let is_swept = counter.retire();
        if is_swept {
            assert_eq!(closure.replace(SECOND), FIRST);
            assert!(counter.enter(counter.generation(), false).is_some());
        }
        for caller in callers {
            caller.join().unwrap();
        }
        assert_eq!(counter.enter(generation, false).is_none(), is_swept);
        assert!(counter.retire(), "a finished call is still counted");
    });
}

/// Calls a hot closure as the library does, and returns whether the call took the biased path.
fn call_hot(counter: &CallCounter, generation: Generation, closure: &Watched, value: u32) -> bool {
    let biased = counter.enter_biased(generation);
    let is_biased = biased.is_some();
    if let Some(_call) = biased.or_else(|| counter.enter(generation, true)) {
        assert_eq!(closure.read(), value);
    }
    is_biased
}

/// One thread biases the counter and goes on calling, while another sweeps. The sweeping thread then
/// gives the counter to a new closure, and tries to bias it towards itself.
#[test]
fn a_biased_call_never_meets_a_destroyed_or_a_later_closure() {
    static BIASED_CALLS: AtomicUsize = AtomicUsize::new(0);
    static REVOCATIONS: AtomicUsize = AtomicUsize::new(0);
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(4);
    model.check(|| {
        let counter = Arc::new(CallCounter::default());
        let closure = Watched::new(FIRST);
        let generation = counter.generation();
        let caller = thread::spawn({
            let (counter, closure) = (counter.clone(), closure.clone());
            move || [(); 2].map(|()| call_hot(&counter, generation, &closure, FIRST))
        });
        let is_swept = counter.retire();
        if is_swept {
            assert_eq!(closure.replace(SECOND), FIRST);
            for _ in 0..2 {
                call_hot(&counter, counter.generation(), &closure, SECOND);
            }
        }
        let [_, was_biased] = caller.join().unwrap();
        BIASED_CALLS.fetch_add(was_biased.into(), Ordering::Relaxed);
        REVOCATIONS.fetch_add((was_biased && is_swept).into(), Ordering::Relaxed);
        assert_eq!(counter.enter(generation, false).is_none(), is_swept);
        assert!(counter.retire(), "a finished call is still counted");
    });
    assert!(BIASED_CALLS.load(Ordering::Relaxed) > REVOCATIONS.load(Ordering::Relaxed));
    assert!(REVOCATIONS.load(Ordering::Relaxed) > 0);
}

/// A `Reclaimer` has swept the last closure, so the calling thread still has its role. It biases the next
/// generation and nests two calls, while the `Reclaimer` sweeps again.
#[test]
fn a_thread_keeps_its_role_while_another_sweeps() {
    loom::model(|| {
        let counter = Arc::new(CallCounter::default());
        let closure = Watched::new(FIRST);
        let sweep = || {
            let (counter, closure) = (counter.clone(), closure.clone());
            thread::spawn(move || counter.retire().then(|| closure.replace(SECOND)))
        };
        let old = counter.generation();
        call_hot(&counter, old, &closure, FIRST);
        assert_eq!(sweep().join().unwrap(), Some(FIRST));

        let new = counter.generation();
        let sweeper = sweep();
        assert!(counter.enter_biased(old).is_none());
        call_hot(&counter, new, &closure, SECOND);
        if let Some(_outer) = counter.enter_biased(new) {
            call_hot(&counter, new, &closure, SECOND);
            closure.read();
        }
        let is_swept = sweeper.join().unwrap().is_some();
        assert_eq!(counter.enter(new, false).is_none(), is_swept);
    });
}

#[test]
fn without_a_heavy_fence_only_the_biased_thread_retires() {
    runtime::os::FENCE_FAILS.set(true);
    loom::model(|| {
        let counter = Arc::new(CallCounter::default());
        let generation = counter.generation();
        drop(counter.enter(generation, true));
        let other = counter.clone();
        assert!(!thread::spawn(move || other.retire()).join().unwrap());
        assert!(counter.enter(generation, false).is_some());
        assert!(counter.retire());
    });
    runtime::os::FENCE_FAILS.set(false);
}

/// The biased thread sweeps, and so gives up its role, while another thread calls the old closure and
/// competes for the new one.
#[test]
fn the_bias_passes_from_thread_to_thread() {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(3);
    model.check(|| {
        let counter = Arc::new(CallCounter::default());
        let closure = Watched::new(FIRST);
        let old = counter.generation();
        call_hot(&counter, old, &closure, FIRST);
        let running = counter.enter_biased(old).expect("the counter is biased");
        assert!(
            !counter.retire(),
            "a sweep from within the closure retired it"
        );
        drop(running);

        let published = Arc::new(Mutex::new((old, FIRST)));
        let call_twice = {
            let (counter, closure) = (counter.clone(), closure.clone());
            let published = published.clone();
            move || {
                let (generation, value) = *published.lock().unwrap();
                for _ in 0..2 {
                    call_hot(&counter, generation, &closure, value);
                }
            }
        };
        let other = thread::spawn(call_twice.clone());
        if counter.retire() {
            closure.replace(SECOND);
            *published.lock().unwrap() = (counter.generation(), SECOND);
        }
        call_twice();
        other.join().unwrap();
        assert!(counter.retire(), "a finished call is still counted");
    });
}

type Elements = Box<[AtomicPtr<c_void>]>;

#[derive(Clone, Copy)]
struct Owner(NonNull<pool::Slot>);

// SAFETY: as for the library's `Root`.
unsafe impl Send for Owner {}

impl Owner {
    fn slot(&self) -> &pool::Slot {
        // SAFETY: the models never free a page.
        unsafe { self.0.as_ref() }
    }

    fn claim(pool: &Mutex<pool::Pool<Elements>>, object: usize) -> Self {
        let owner = Self(pool.lock().unwrap().take().unwrap());
        let object = ptr::without_provenance_mut(object);
        owner.slot().claim(object).store(object, Ordering::Relaxed);
        owner
    }

    fn object(&self) -> usize {
        let object = self.slot().object().load(Ordering::Relaxed);
        assert_eq!(self.slot().element().load(Ordering::Relaxed), object);
        object.addr()
    }

    /// Releases the root, and returns whether it was the last. In that case `object` is
    /// overwritten, as the collector could do.
    fn release(self, pool: &Mutex<pool::Pool<Elements>>, object: &Watched) -> bool {
        // SAFETY: each owner is released once, and only the last puts the slot back.
        unsafe {
            let is_last = pool::Slot::remove_owner(self.0);
            if is_last {
                assert!(self.slot().element().load(Ordering::Relaxed).is_null());
                object.replace(0);
                pool.lock().unwrap().put(self.0, false);
            }
            is_last
        }
    }
}

#[test]
fn a_root_is_released_once_after_its_last_use() {
    loom::model(|| {
        let mut pool = pool::Pool::new();
        let elements: Elements = (0..pool::PAGE_SLOTS)
            .map(|_| AtomicPtr::default())
            .collect();
        // SAFETY: the elements are null, and the box keeps them.
        unsafe { pool.add_page(NonNull::from(&*elements).cast(), elements) };
        let pool = Arc::new(Mutex::new(pool));
        let object = Watched::new(1);
        let owner = Owner::claim(&pool, 0xA0);
        owner.slot().add_owner();

        // One thread clones its root before it releases it. The other releases its root, and then
        // makes a new one.
        let cloner = thread::spawn({
            let pool = pool.clone();
            let object = object.clone();
            move || {
                owner.slot().add_owner();
                let first = owner.release(&pool, &object);
                assert_eq!((owner.object(), object.read()), (0xA0, 1));
                usize::from(first) + usize::from(owner.release(&pool, &object))
            }
        });
        assert_eq!((owner.object(), object.read()), (0xA0, 1));
        let releases = usize::from(owner.release(&pool, &object));
        let next = Owner::claim(&pool, 0xB0);

        assert_eq!(releases + cloner.join().unwrap(), 1);
        assert_eq!(next.object(), 0xB0);
    });
}
