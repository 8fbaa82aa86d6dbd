//! Mistakes that would crash a game must fail on the host too. Each scenario runs in child
//! processes, once with its mistake and once without, to show that the mistake is the cause.

use std::sync::atomic::{AtomicBool, Ordering};
use std::{ptr, thread};

use il2cpp_delegates_game::*;
use il2cpp_delegates_host::{harness, start};

use crate::child::*;
use crate::record::Record;

fn mistake_is_fatal(eras: &[u32], quirk: &str, reason: &str, scenario: fn(mistaken: bool)) {
    if let Some(role) = role() {
        return scenario(role == "mistaken");
    }
    for &era in eras {
        assert_passed(&child("correct", era, quirk));
        assert_failed(&child("mistaken", era, quirk), reason);
    }
}

#[test]
fn a_record_without_klass() {
    mistake_is_fatal(&[2019, 2021, 2022, 6000], "", "has no klass", |mistaken| {
        start();
        let action = class("System.Action");
        let record = Record::new(action, ptr::null(), ptr::null());
        if mistaken {
            poke(record.0 + Record::name_offset() + 8, 0_usize);
        }
        let first = record.delegate(action);
        let second = record.delegate(action);
        assert_eq!(call(first, "Remove", &[first, second]), 0);
    });
}

#[test]
fn a_store_without_the_barrier() {
    const ELEMENTS: usize = 4096;
    mistake_is_fatal(
        &[2019, 2021, 2022, 6000],
        "",
        "rooted objects were lost",
        |mistaken| {
            start();
            let object = class("System.Object");
            let array = api::array_new(object, ELEMENTS);
            api::gchandle_new(array, false);
            let store = |at| {
                let element = element(array, at);
                let value = api::object_new(object);
                if mistaken {
                    poke(element, value);
                } else {
                    api::gc_wbarrier_set_field(array, element, value);
                }
                api::array_new(object, 512);
                api::gchandle_new_weakref(value, false)
            };
            let watches: Vec<_> = (0..ELEMENTS).map(store).collect();
            let lost = watches
                .iter()
                .filter(|&&it| api::gchandle_get_target(it) == 0);
            assert_eq!(lost.count(), 0, "rooted objects were lost");
        },
    );
}

#[test]
fn a_write_to_the_result_of_a_void_invoker() {
    extern "C" fn careful() {}
    extern "C" fn careless(_: Word, _: Word, _: Word, _: Word, result: Word) {
        poke(result, 0_usize);
    }
    // Up to Unity 2020 an invoker has no parameter for its result.
    mistake_is_fatal(
        &[2021, 2022, 6000],
        "",
        "the last argument was overwritten",
        |mistaken| {
            start();
            harness::define(
                "System.Action<System.Int32,System.String>;invoke|System.Void|System.Int32|System.String",
            );
            let action = instantiate(
                "System.Action`2",
                &[class("System.Int32"), class("System.String")],
            );
            let invoker = if mistaken {
                careless as *const ()
            } else {
                careful as *const ()
            };
            let delegate = Record::new(action, ptr::null(), invoker).delegate(action);
            let name = string("name");
            call(delegate, "Invoke", &[address(&1_i32), name]);
            assert_eq!(
                api::object_get_class(name),
                class("System.String"),
                "the last argument was overwritten"
            );
        },
    );
}

#[test]
#[cfg_attr(
    windows,
    ignore = "SKIPPED: under Wine, a handle's address fits in 32 bits"
)]
fn a_truncated_handle() {
    // Up to Unity 2022 a handle has only 32 bits.
    mistake_is_fatal(&[6000], "", "is not a live GC handle", |mistaken| {
        start();
        let object = string("rooted");
        let handle = api::gchandle_new(object, false);
        let kept = if mistaken {
            handle as u32 as Word
        } else {
            handle
        };
        assert_eq!(api::gchandle_get_target(kept), object);
    });
}

#[test]
fn an_element_that_is_not_an_object() {
    mistake_is_fatal(&[2019, 6000], "", "not an object", |mistaken| {
        start();
        let array = api::array_new(class("System.Object"), 1);
        let value = if mistaken {
            address(&0_u64)
        } else {
            string("object")
        };
        api::gc_wbarrier_set_field(array, element(array, 0), value);
        assert_eq!(walk(array, 0).len(), 2);
    });
}

#[test]
fn taking_corlib_for_ready() {
    static RETURNED: AtomicBool = AtomicBool::new(false);
    mistake_is_fatal(
        &[2022],
        "slow-init",
        "before il2cpp_init had returned",
        |mistaken| {
            harness::load();
            let eager = thread::spawn(move || {
                while api::get_corlib() == 0 || !(mistaken || RETURNED.load(Ordering::SeqCst)) {
                    thread::yield_now();
                }
                class("System.Object")
            });
            api::init(c"test".as_ptr());
            RETURNED.store(true, Ordering::SeqCst);
            assert_eq!(eager.join().unwrap(), class("System.Object"));
        },
    );
}
