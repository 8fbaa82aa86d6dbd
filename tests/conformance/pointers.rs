//! Holding managed objects from Rust with `SafePtr`, `StaticPtr` and `WeakPtr`.

use std::collections::HashSet;
use std::sync::Barrier;

use crate::support::*;

cases! {
    roots_survive_incremental_collections,
    empty_is_not_null,
    clones_share_a_root_until_the_last_goes,
    the_last_owner_may_be_on_either_thread,
    casts_are_checked,
    an_array_casts_only_to_its_own_elements,
    a_variant_delegate_casts_only_to_its_own_arrays,
    a_destroyed_unity_object_is_not_alive,
    a_static_is_filled_lazily,
    a_weak_pointer_does_not_root,
    empty_pages_are_given_back,
    a_closure_roots_what_it_captures,
}

fn roots_survive_incremental_collections() -> Outcome {
    let bytes = game::class("System.Byte");
    let make = |index: usize| {
        api::array_new(bytes, 4096);
        Str::new(&index.to_string()).unwrap()
    };
    let roots: Vec<_> = elsewhere(|| (0..10_000).map(make).collect());
    churn();
    for (index, root) in roots.iter().enumerate() {
        assert_eq!(root.get().unwrap().to_string(), index.to_string());
    }
    Ok(())
}

fn empty_is_not_null() -> Outcome {
    let state = |pointer: &SafePtr| {
        (
            pointer.is_empty(),
            pointer.is_null(),
            pointer.get().is_some(),
        )
    };
    let mut pointer = SafePtr::default();
    assert_eq!(state(&pointer), (true, false, false));
    pointer.emplace(None);
    assert_eq!(
        (state(&pointer), &pointer),
        ((false, true, false), &SafePtr::<Object>::null())
    );
    assert_ne!(pointer, SafePtr::<Object>::empty());
    pointer.emplace(object());
    assert_eq!(state(&pointer), (false, false, true));
    assert!(format!("{pointer:?}").starts_with("SafePtr(Object@0x"));
    pointer.clear();
    assert_eq!((state(&pointer), stats().roots), ((true, false, false), 0));
    assert_eq!(size_of::<SafePtr>(), size_of::<usize>());
    Ok(())
}

fn clones_share_a_root_until_the_last_goes() -> Outcome {
    let mut original = elsewhere(|| string("shared"));
    let mut second = original.clone();
    let third = original.clone();
    assert_eq!(stats().roots, 1);
    assert_eq!(
        HashSet::from([second.clone(), SafePtr::new(&third)]).len(),
        1
    );
    original.emplace(string("other"));
    second.clear();
    churn();
    assert_eq!(
        (text(original.get()), text(third.get())),
        ("other".into(), "shared".into())
    );
    drop((original, third));
    assert_eq!(stats().roots, 0);
    Ok(())
}

fn the_last_owner_may_be_on_either_thread() -> Outcome {
    let ours: Vec<_> = (0..20_000)
        .map(|index| string(&index.to_string()))
        .collect();
    let start = Barrier::new(2);
    std::thread::scope(|scope| {
        for roots in [ours.clone(), ours] {
            scope.spawn(|| {
                start.wait();
                let mut held: SafePtr = SafePtr::empty();
                for (index, root) in roots.into_iter().enumerate() {
                    held.clone_from(&root);
                    drop(root);
                    assert_eq!(text(SafePtr::new(&held).get()), index.to_string());
                }
            });
        }
    });
    assert_eq!(stats().roots, 0);
    // A slot that was released twice would now be handed out twice.
    let fresh: Vec<_> = (0..20_000).map(|_| string("fresh")).collect();
    assert_eq!(
        (fresh.iter().collect::<HashSet<_>>().len(), stats().roots),
        (20_000, 20_000)
    );
    Ok(())
}

fn casts_are_checked() -> Outcome {
    let thing = game_object().upcast();
    assert_eq!(thing.cast::<GameObject>()?, thing);
    assert_eq!(
        thing.get().unwrap().cast::<UnityEngine_Object>()?,
        thing.get().unwrap()
    );
    assert_fails(
        thing.cast::<Str>(),
        ErrorKind::InvalidCast,
        &["UnityEngine.GameObject", "System.String"],
    );
    assert!(SafePtr::<Object>::null().cast::<Str>()?.is_null());
    // SAFETY: `thing` keeps the object alive.
    assert_fails(
        unsafe { Local::<Str>::from_raw(thing.as_ptr()) },
        ErrorKind::InvalidCast,
        &[],
    );
    // SAFETY: `from_raw` accepts null.
    assert_fails(
        unsafe { Local::<Str>::from_raw(std::ptr::null_mut()) },
        ErrorKind::Null,
        &[],
    );
    Ok(())
}

fn array_class(element: Word) -> Word {
    api::array_class_get(element, 1)
}

fn an_array_casts_only_to_its_own_elements() -> Outcome {
    fn fits<T: Class>(element: Word) -> bool {
        let array: SafePtr = game::root(api::array_new(element, 2));
        let cast = array.cast::<T>();
        cast.inspect_err(|error| assert_eq!(error.kind(), ErrorKind::InvalidCast))
            .is_ok()
    }
    let int = game::class("System.Int32");
    let string = game::class("System.String");
    let nullable = game::instantiate("System.Nullable`1", &[int]);
    let pointer = game::call(game::type_object(int), "MakePointerType", &[]);
    let pointer = api::class_from_system_type(pointer);

    assert!(fits::<Array<i32>>(int));
    for other in [
        nullable,
        game::class("System.UInt32"),
        game::class("UnityEngine.LogType"),
    ] {
        assert!(!fits::<Array<i32>>(other));
        assert!(!fits::<Array<Array<i32>>>(array_class(other)));
    }
    assert!(fits::<Array<Object>>(string) && fits::<Array<Object>>(array_class(pointer)));
    assert!(fits::<Array<Array<Object>>>(array_class(string)));
    for other in [pointer, int] {
        assert!(!fits::<Array<Object>>(other));
        assert!(!fits::<Array<Array<Object>>>(array_class(other)));
    }
    assert!(!fits::<Array<Str>>(game::class("System.Object")));
    assert!(!fits::<Array<i32, 2>>(int));
    Ok(())
}

fn a_variant_delegate_casts_only_to_its_own_arrays() -> Outcome {
    need::<Numbers>()?;
    need::<Objects>()?;
    let returning_array_of = |element| -> SafePtr {
        let class = game::instantiate("System.Func`1", &[array_class(element)]);
        game::root(api::object_new(class))
    };
    Objects::from_object(returning_array_of(game::class("System.String")))?;
    let nullable = game::instantiate("System.Nullable`1", &[game::class("System.Int32")]);
    let cast = Numbers::from_object(returning_array_of(nullable));
    assert_fails(cast, ErrorKind::InvalidCast, &["Nullable"]);

    // The same holds for the delegates in an array.
    let array_of = |delegate: SafePtr| -> SafePtr {
        game::root(api::array_new(game::peek(word(delegate)), 1))
    };
    array_of(returning_array_of(game::class("System.String"))).cast::<Array<Objects>>()?;
    let cast = array_of(returning_array_of(nullable)).cast::<Array<Numbers>>();
    assert_fails(cast, ErrorKind::InvalidCast, &["Nullable"]);
    Ok(())
}

fn a_destroyed_unity_object_is_not_alive() -> Outcome {
    let thing = game_object();
    let weak = thing.downgrade();
    assert!(thing.alive().is_some() && weak.alive().is_some());
    destroy(&thing);
    assert!(thing.alive().is_none() && weak.alive().is_none());
    assert!(thing.get().is_some() && weak.upgrade().is_some());
    assert!(object().alive().is_some());
    Ok(())
}

fn a_static_is_filled_lazily() -> Outcome {
    static THING: StaticPtr<UnityEngine_Object> = StaticPtr::new();
    let fetch = || THING.alive_or_try_init(|| Ok::<_, Error>(game_object()));
    assert_eq!(THING.alive_or_try_init(|| Err("later")), Err("later"));
    assert_eq!(THING.get(), None);
    let made = fetch()?;
    assert_eq!(fetch()?, made);
    destroy(&made);
    assert_eq!((THING.get(), THING.alive()), (Some(made.clone()), None));
    assert_ne!(fetch()?, made);
    THING.set(&made);
    assert_eq!((THING.take(), THING.get()), (Some(made), None));
    Ok(())
}

fn a_weak_pointer_does_not_root() -> Outcome {
    let kept = string("kept");
    let watching = kept.downgrade().clone();
    let weak: Vec<_> = elsewhere(|| (0..1_000).map(|_| string("gone").downgrade()).collect());
    churn();
    assert!(weak.iter().filter_map(WeakPtr::upgrade).count() <= 10);
    assert_eq!(watching.upgrade(), Some(kept));
    Ok(())
}

fn empty_pages_are_given_back() -> Outcome {
    let thing = object();
    let roots: Vec<_> = (0..50_000).map(|_| SafePtr::new(&thing)).collect();
    assert!((200..=204).contains(&stats().pages), "{:?}", stats());
    drop(roots);
    assert!(stats().pages <= 4, "{:?}", stats());
    drop(thing);
    reclaim();
    assert_eq!((stats().roots, stats().pages), (0, 1));
    Ok(())
}

fn a_closure_roots_what_it_captures() -> Outcome {
    let closure = elsewhere(|| {
        let only = Str::new("the only reference")?;
        Action::new(move || note(only.get().unwrap()))
    })?;
    churn();
    closure.invoke()?;
    assert_eq!(journal(), ["the only reference"]);
    Ok(())
}
