//! How the host behaves when it is used correctly. Most tests run once in each era. With
//! `IL2CPP_LIBRARY` set they run on that real runtime instead, which shows that the two agree.

use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;
use std::{panic, ptr, thread};

use il2cpp_delegates_game::*;
use il2cpp_delegates_host::{collect, harness, start};

use crate::child::*;
use crate::record::Record;

fn in_every_era(test: fn()) {
    if role().is_some() || harness::is_real() {
        start();
        return test();
    }
    for era in [2019, 2021, 2022, 6000] {
        assert_passed(&child("era", era, ""));
    }
}

/// Runs `test` in a child process that uses the host, even if `IL2CPP_LIBRARY` is set.
fn on_the_host(era: u32, quirk: &str, test: fn()) {
    if role().is_none() {
        return assert_passed(&child("host", era, quirk));
    }
    start();
    test();
}

#[test]
fn a_mod_finds_the_library_by_name() {
    on_the_host(2019, "missing:il2cpp_object_new", || {
        use il2cpp_delegates_game::system::{RUNTIME_LIBRARY, loaded, symbol};
        let library = loaded(RUNTIME_LIBRARY);
        assert_eq!(library, harness::handle().addr());
        assert_ne!(symbol(library, c"il2cpp_array_new"), 0);
        assert_eq!(symbol(library, c"il2cpp_object_new"), 0);
        assert_eq!(symbol(library, c"il2cpp_gc_alloc_fixed"), 0);
    });
}

#[test]
fn delegates_combine_and_remove() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn count() {
        CALLS.fetch_add(1, SeqCst);
    }
    in_every_era(|| {
        let action = class("System.Action");
        let [a, b] = [(); 2].map(|()| Record::new(action, count as *const (), ptr::null()));
        let combine = |first, second| call(first, "Combine", &[first, second]);
        let all = combine(
            combine(a.delegate(action), b.delegate(action)),
            a.delegate(action),
        );
        call(all, "Invoke", &[]);
        assert_eq!(CALLS.load(SeqCst), 3);

        let rest = call(all, "Remove", &[all, b.delegate(action)]);
        assert_eq!(api::array_length(call(rest, "GetInvocationList", &[])), 2);
        let twice = combine(a.delegate(action), a.delegate(action));
        assert_eq!(unbox::<u8>(call(rest, "Equals", &[twice])), 1);
        assert_eq!(unbox::<u8>(call(rest, "Equals", &[all])), 0);
    });
}

#[test]
fn runtime_invoke_stops_exceptions_but_not_panics() {
    extern "C-unwind" fn raise() {
        let namespace = c"System".as_ptr();
        let name = c"ArgumentException".as_ptr();
        let exception =
            api::exception_from_name_msg(api::get_corlib(), namespace, name, c"no".as_ptr());
        api::raise_exception(exception);
    }
    extern "C-unwind" fn unwind() {
        panic::resume_unwind(Box::new(7_u8));
    }
    in_every_era(|| {
        let action = class("System.Action");
        let invoke = |code| {
            try_call(
                Record::new(action, code, ptr::null()).delegate(action),
                "Invoke",
                &[],
            )
        };
        let thrown = invoke(raise as *const ()).unwrap_err();
        assert_eq!(describe(thrown), "System.ArgumentException: no");
        let payload = panic::catch_unwind(|| invoke(unwind as *const ())).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&7_u8));
    });
}

#[test]
fn an_instantiation_that_was_not_compiled_has_code_from_2022() {
    in_every_era(|| {
        let action = instantiate(
            "System.Action`2",
            &[class("System.Guid"), class("System.Int16")],
        );
        let name = type_name(api::class_get_type(action));
        assert_eq!(name, "System.Action<System.Guid,System.Int16>");
        assert_eq!(
            peek::<Word>(method(action, ".ctor", 2)) != 0,
            harness::era() >= 2022
        );
    });
}

#[test]
fn nullable_has_its_eras_order() {
    in_every_era(|| {
        let nullable = instantiate("System.Nullable`1", &[class("System.Int32")]);
        let seven: [i32; 2] = if harness::era() == 2019 {
            [7, 1]
        } else {
            [1, 7]
        };
        let boxed = api::value_box(nullable, address(&seven));
        assert_eq!((peek(boxed), unbox(boxed)), (class("System.Int32"), 7_i32));
        assert_eq!(api::value_box(nullable, address(&[0_i32; 2])), 0);
    });
}

#[test]
fn garbage_goes_and_roots_stay_while_threads_come_and_go() {
    fn churn() -> [Word; 2] {
        start();
        let kept = string("kept");
        let dropped = string("dropped");
        api::gchandle_new(kept, false);
        let object = class("System.Object");
        for _ in 0..200 {
            api::array_new(object, 100);
        }
        [kept, dropped].map(|it| api::gchandle_new_weakref(it, false))
    }
    in_every_era(|| {
        let wave = || {
            [(); 8]
                .map(|()| thread::spawn(churn))
                .map(|it| it.join().unwrap())
        };
        let watches: Vec<_> = (0..12).flat_map(|_| wave()).collect();
        collect();
        let alive = |kind: usize| {
            watches
                .iter()
                .filter(|it| api::gchandle_get_target(it[kind]) != 0)
                .count()
        };
        assert_eq!(alive(0), watches.len());
        assert!(alive(1) <= 4, "{} dead objects linger", alive(1));
    });
}

#[test]
fn finalizers_run_through_the_method_pointer() {
    static FINALIZED: AtomicUsize = AtomicUsize::new(0);
    extern "C" fn finalize() {
        FINALIZED.fetch_add(1, SeqCst);
    }
    in_every_era(|| {
        let holder = class("System.LocalDataStoreHolder");
        poke(method(holder, "Finalize", 0), finalize as *const ());
        for _ in 0..100 {
            api::object_new(holder);
        }
        let done = (0..1000).any(|_| {
            collect();
            thread::sleep(Duration::from_millis(10));
            FINALIZED.load(SeqCst) >= 90
        });
        assert!(done);
    });
}

#[test]
fn descriptions_are_laid_out_by_the_host() {
    on_the_host(6000, "", || {
        // The offsets in this description are wrong on purpose, because the host must compute its
        // own.
        harness::define(
            "Game.OnCut;invoke|System.Void|Game.Cut&;\
             struct|Game.Cut|32|Game.Side|side|9|Game.Note|note|9|UnityEngine.Vector3|at|9;\
             enum|Game.Side|System.Byte",
        );
        let cut = class("Game.Cut");
        let offset =
            |name: &CStr| api::field_get_offset(api::class_get_field_from_name(cut, name.as_ptr()));
        assert_eq!([c"side", c"note", c"at"].map(offset), [16, 24, 32]);
        assert_eq!(api::class_value_size(cut, &mut 0), 32);
        let parameter = api::method_get_param(method(class("Game.OnCut"), "Invoke", 1), 0);
        assert_eq!(type_name(parameter), "Game.Cut&");
    });
}
