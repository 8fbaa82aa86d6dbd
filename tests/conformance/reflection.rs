//! The game's own code can compare, inspect and call the library's delegates and their records.

use std::collections::HashSet;
use std::sync::{Mutex, mpsc};

use game::{call, try_call};

use crate::support::*;

cases! {
    the_game_removes_the_middle_handler,
    the_method_lists_its_parameters,
    method_invoke_reaches_the_function,
    begin_invoke_reaches_the_function,
    a_foreign_target_is_refused,
    a_null_target_is_refused_with_arguments,
    a_null_target_is_refused_before_a_struct_is_read,
    targets_and_roots_survive_the_liveness_walk,
}

fn method_of(delegate: impl AsLocal) -> Word {
    call(word(&delegate), "get_Method", &[])
}

fn name_of(delegate: impl AsLocal) -> String {
    text(game::root::<Object>(call(method_of(delegate), "get_Name", &[])).get())
}

fn the_game_removes_the_middle_handler() -> Outcome {
    // The game's delegate calls `GetType`, which has no side effect. Its result is ignored.
    let nothing = game::method(game::class("System.Object"), "GetType", 0);
    let theirs = game::construct(game::class_of::<Action>(), word(object()), nothing);
    let theirs = Action::from_object(game::root::<Object>(theirs))?;
    let closure = Action::new(|| note("closure"))?;
    let all = theirs.combine(&first()?)?.combine(&closure)?;

    let remove = game::method(game::class("System.Delegate"), "Remove", 2);
    let rest = game::invoke(remove, 0, &[word(&all), word(first()?)]).unwrap();
    game::call_compiled(rest, &[]);
    assert_eq!(journal(), ["closure"]);
    let list: SafePtr<Array<Object>> = game::root(call(rest, "GetInvocationList", &[]));
    let names: Vec<_> = list.get().unwrap().iter().map(name_of).collect();
    assert_eq!(names, ["GetType", "closure"]);
    assert_eq!(name_of(first()?), "first");

    let hash = |delegate: Work| game::unbox::<i32>(call(word(&delegate), "GetHashCode", &[]));
    let hello = Str::new("hello")?;
    assert_eq!(hash(greet(&hello)?), hash(greet(&hello)?));
    Ok(())
}

fn the_method_lists_its_parameters() -> Outcome {
    let describe = |method| {
        let parameters: SafePtr<Array<Object>> = game::root(call(method, "GetParameters", &[]));
        let class_of = |parameter: SafePtr| {
            let ty = call(word(&parameter), "get_ParameterType", &[]);
            game::class_name(api::class_from_system_type(ty))
        };
        let types: Vec<_> = parameters.get().unwrap().iter().map(class_of).collect();
        (
            game::unbox::<u8>(call(method, "get_IsStatic", &[])) != 0,
            types.join(" "),
        )
    };
    assert_eq!(
        describe(method_of(notify()?)),
        (true, "Object EventArgs".into())
    );
    assert_eq!(
        describe(method_of(observe(object())?)),
        (false, "Object EventArgs".into())
    );
    assert_eq!(describe(method_of(first()?)), (true, String::new()));
    let generic = common::ActionBool::new(|_| ())?;
    assert_eq!(describe(method_of(generic)), (false, "Boolean".into()));
    Ok(())
}

fn method_invoke_reaches_the_function() -> Outcome {
    let owned = String::from("heap");
    let closure = Work::new(move |state| note(format!("{owned} {}", text(state))))?;
    for delegate in [work()?, greet(Str::new("hello")?)?, closure] {
        let arguments = game::array(game::class("System.Object"), &[word(string("reflection"))]);
        let target = call(word(&delegate), "get_Target", &[]);
        call(method_of(&delegate), "Invoke", &[target, arguments]);
    }
    assert_eq!(
        journal(),
        ["work reflection", "hello reflection", "heap reflection"]
    );

    let is_null = Test::new(|object| object.is_none())?;
    let arguments = game::array(game::class("System.Object"), &[0]);
    let target = call(word(&is_null), "get_Target", &[]);
    assert_eq!(
        game::unbox::<u8>(call(method_of(&is_null), "Invoke", &[target, arguments])),
        1
    );
    Ok(())
}

fn begin_invoke_reaches_the_function() -> Outcome {
    if !game::has_method(game::class_of::<Work>(), "BeginInvoke", 3) {
        return skip("the game has stripped `BeginInvoke`");
    }
    let closure = Work::new(|state| note(format!("closure {}", text(state))))?;
    for delegate in [work()?, greet(Str::new("hello")?)?, closure] {
        let pending = call(
            word(&delegate),
            "BeginInvoke",
            &[word(string("later")), 0, 0],
        );
        call(word(&delegate), "EndInvoke", &[pending]);
    }
    assert_eq!(journal(), ["work later", "hello later", "closure later"]);
    // SAFETY: `_exit` has no preconditions. It skips Unity 2019's static destructors, which would
    // crash the runtime's thread pool.
    unsafe { libc::_exit(0) }
}

fn a_foreign_target_is_refused() -> Outcome {
    let class = game::class_of::<Action>();
    let target_of =
        |delegate: &Action| game::root::<Object>(call(word(delegate), "get_Target", &[]));
    let plain = Action::new(|| note("plain"))?;
    let bound = Action::bind(object(), |_| note("bound"))?;
    let method = complain(game::new("System.Exception"))?;
    let of_other_type = call(word(Click::new(|| note("click"))?), "get_Target", &[]);
    let strangers: [SafePtr; 7] = [
        SafePtr::null(),
        string("a string"),
        game::root(of_other_type),
        game::root(api::array_new(game::class("System.UInt64"), 0)),
        game::root(api::array_new(game::class("System.UInt64"), 8)),
        game::root(game::array(game::class("System.Object"), &[])),
        game::root(game::array(game::class("System.Object"), &[0, 0])),
    ];
    let invoke = game::method(class, "Invoke", 0);
    for (delegate, sibling) in [(&plain, &bound), (&bound, &plain), (&method, &plain)] {
        let record = game::record_of(word(delegate));
        for stranger in strangers.iter().cloned().chain([target_of(sibling)]) {
            // In later eras the constructor itself refuses a null target, with the same exception.
            let thrown = match catch(|| game::construct(class, word(&stranger), record)) {
                Ok(paired) => game::describe(game::invoke(invoke, paired, &[]).unwrap_err()),
                Err(error) => error.to_string(),
            };
            assert!(
                thrown.starts_with("System.ArgumentException"),
                "{stranger:?}: {thrown}"
            );
        }
    }

    // Reflection can also pair a record with a foreign target, through
    // `Delegate.CreateDelegate(Type, object, MethodInfo)`.
    let create = game::methods(game::class("System.Delegate")).find(|&method| {
        let parameter =
            |index| game::class_name(api::class_from_type(api::method_get_param(method, index)));
        api::method_get_param_count(method) == 3
            && [0, 1, 2].map(parameter) == ["Type", "Object", "MethodInfo"]
    });
    let arguments = [
        game::type_object(class),
        word(&strangers[1]),
        method_of(&plain),
    ];
    let paired = game::invoke(create.unwrap(), 0, &arguments).unwrap();
    let thrown = game::describe(try_call(paired, "Invoke", &[]).unwrap_err());
    assert!(
        thrown.starts_with("System.ArgumentException") && thrown.contains("closure"),
        "{thrown}"
    );
    assert!(journal().is_empty());
    Ok(())
}

/// Unity 2019 leaves a null target out of the call, so the trampoline receives the first argument
/// in the target's place. The call must be refused even if that argument is a valid target.
fn a_null_target_is_refused_with_arguments() -> Outcome {
    let class = game::class_of::<Notify>();
    for delegate in [observe(object())?, Notify::new(|_, _| note("closure"))?] {
        let record = game::record_of(word(&delegate));
        let target = game::target_of(word(&delegate));
        assert_fails(
            catch(|| game::call_compiled(game::construct(class, 0, record), &[target, 0])),
            ErrorKind::Exception,
            &["System.ArgumentException"],
        );
    }
    assert!(journal().is_empty());
    Ok(())
}

/// Windows and ARM64 pass this struct by address. With the target left out, the `int` is where the
/// trampoline expects that address.
fn a_null_target_is_refused_before_a_struct_is_read() -> Outcome {
    need::<Mark>()?;
    for delegate in [mark(object())?, Mark::new(|_, _| note("closure"))?] {
        let record = game::record_of(word(&delegate));
        // The last argument clears the register in which the trampoline expects the record.
        let call: extern "C-unwind" fn(Bounds, i32, Word, Word) = game::peek(record);
        let bounds = Bounds::default();
        assert_fails(
            catch(|| call(bounds, 1, record, 0)),
            ErrorKind::Exception,
            &["System.ArgumentException"],
        );
    }
    assert!(journal().is_empty());
    Ok(())
}

/// Every object that the library has given a strong handle, once [`spy_on_strong_handles`] has run.
static STRONGLY_HELD: Mutex<Vec<Word>> = Mutex::new(Vec::new());

/// Intercepts `il2cpp_gchandle_new`, which is how a test finds the root pages: no managed object
/// refers to them.
fn spy_on_strong_handles() {
    extern "C" fn gchandle_new(object: Word, is_pinned: bool) -> Word {
        // This extra handle keeps the listed address valid if the library frees its own handle.
        api::gchandle_new(object, false);
        STRONGLY_HELD.lock().unwrap().push(object);
        api::gchandle_new(object, is_pinned)
    }
    replace_export(c"il2cpp_gchandle_new", gchandle_new as *const () as Word);
}

/// Walks from every root page, and checks that the walk finds what is rooted and nothing that was
/// released. The pages have slots in use, slots that were released and slots that were never used.
fn walk_the_root_pages() {
    let (kept, released): (Vec<_>, Vec<_>) = (0..500)
        .map(|_| (string("kept"), string("released")))
        .unzip();
    // The game holds the released strings, so that no other string can take their addresses.
    let addresses: Vec<_> = released.iter().map(word).collect();
    let string_class = game::class("System.String");
    let _handle = api::gchandle_new(game::array(string_class, &addresses), false);
    drop(released);

    let held = STRONGLY_HELD.lock().unwrap().clone();
    let found_from_each = held.iter().map(|&object| game::walk(object, string_class));
    let found: HashSet<_> = found_from_each.flatten().collect();
    assert!(stats().pages > 1 && held.len() >= stats().pages);
    let missed = kept.iter().filter(|&root| !found.contains(&word(root)));
    assert_eq!(missed.count(), 0, "the walk missed rooted strings");
    let stale = addresses.iter().filter(|&address| found.contains(address));
    assert_eq!(stale.count(), 0, "the walk found released strings");
}

/// The engine's asset unloading follows references by their declared types, so it crashes on a
/// target or a slot that is not a real object, and unloads an asset that it cannot reach.
fn targets_and_roots_survive_the_liveness_walk() -> Outcome {
    spy_on_strong_handles();
    let capture = string("capture");
    let token = Drops::default().token();
    let all = (first()?.combine(&Action::new(|| ())?)?)
        .combine(&Action::bind(&capture, move |_| token.touch())?)?
        .combine(&step(Vector3::default())?)?;
    let list: SafePtr<Array<Object>> = game::root(call(word(&all), "GetInvocationList", &[]));
    std::thread::scope(|scope| {
        // The other thread allocates one batch during each walk. If it never paused, it could hold
        // the collector's lock so much of the time that this thread starves.
        let (start_batch, batches) = mpsc::sync_channel(0);
        scope.spawn(|| {
            for () in batches {
                for _ in 0..200 {
                    Action::bind(Str::new("noise").unwrap(), |_| ()).unwrap();
                }
            }
        });
        for _ in 0..50 {
            start_batch.send(()).unwrap();
            let class_of_target = |delegate: SafePtr| match call(word(&delegate), "get_Target", &[])
            {
                0 => "null".to_owned(),
                target => {
                    game::class_name(api::class_from_system_type(call(target, "GetType", &[])))
                }
            };
            let classes: Vec<_> = list.get().unwrap().iter().map(class_of_target).collect();
            assert_eq!(classes, ["null", "UInt64[]", "Object[]", "Vector3"]);
            // The other thread uses none of the objects that this walk reaches.
            let strings = game::walk(word(&all), game::class("System.String"));
            assert!(strings.contains(&word(&capture)));
        }
    });
    // The other thread's objects were in the root pages too, so this had to wait for it to end.
    walk_the_root_pages();
    Ok(())
}
