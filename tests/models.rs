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
}

use std::ffi::c_void;
use std::ptr::{self, NonNull};

use loom::cell::UnsafeCell;
use loom::sync::{Arc, Mutex};
use loom::thread;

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
    const FIRST: u32 = 1;
    const SECOND: u32 = 2;
    let mut model = loom::model::Builder::new();
    model.preemption_bound = preemptions;
    model.check(|| {
        let counter = Arc::new(call_counter::CallCounter::default());
        let closure = Watched::new(FIRST);
        let generation = counter.generation();
        let callers = [(); CALLERS].map(|()| {
            let counter = counter.clone();
            let closure = closure.clone();
            thread::spawn(move || {
                if let Some(_call) = counter.enter(generation) {
                    assert_eq!(closure.read(), FIRST);
                }
            })
        });
        // The sweep destroys the closure, and a new closure takes over the counter at once.
        let is_swept = counter.retire();
        if is_swept {
            assert_eq!(closure.replace(SECOND), FIRST);
            assert!(counter.enter(counter.generation()).is_some());
        }
        for caller in callers {
            caller.join().unwrap();
        }
        assert_eq!(counter.enter(generation).is_none(), is_swept);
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
        owner
            .slot()
            .claim()
            .store(ptr::without_provenance_mut(object), Ordering::Relaxed);
        owner
    }

    /// Releases the root, and returns whether it was the last. In that case `object` is
    /// overwritten, as the collector could do.
    fn release(self, pool: &Mutex<pool::Pool<Elements>>, object: &Watched) -> bool {
        // SAFETY: each owner is released once, and only the last puts the slot back.
        unsafe {
            let is_last = pool::Slot::remove_owner(self.0);
            if is_last {
                assert!(self.slot().object().is_null());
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
                assert_eq!((owner.slot().object().addr(), object.read()), (0xA0, 1));
                usize::from(first) + usize::from(owner.release(&pool, &object))
            }
        });
        assert_eq!((owner.slot().object().addr(), object.read()), (0xA0, 1));
        let releases = usize::from(owner.release(&pool, &object));
        let next = Owner::claim(&pool, 0xB0);

        assert_eq!(releases + cloner.join().unwrap(), 1);
        assert_eq!(next.slot().object().addr(), 0xB0);
    });
}
