//! Borrowing, keeping and watching managed objects.

use std::collections::HashSet;
use std::ffi::c_void;
use std::ptr;

use il2cpp_delegates::{
    Array, Error, ErrorKind, Local, Object, Result, SafePtr, StaticPtr, Str, WeakPtr,
};
use il2cpp_delegates_host as host;
use released_969dc58::engine::Exception;
use released_969dc58::game::{Difficulty, Hit, HitOwned, ScorePanel};

use crate::{error_kind, object, start_engine, start_game};

#[test]
fn strings_convert_both_ways() -> Result<()> {
    start_engine();
    let kept: SafePtr<Str> = Str::new("Grüße 🗡")?;
    let text: Local<'_, Str> = kept.get().unwrap();
    assert_eq!(text, "Grüße 🗡");
    assert_eq!(text.to_string(), "Grüße 🗡");

    let unpaired = Str::from_utf16(&[0x61, 0xD800])?;
    let units: Vec<u16> = Local::to_utf16(unpaired.get().unwrap());
    assert_eq!(units, [0x61, 0xD800]);
    assert_eq!(format!("{:>3}", unpaired.get().unwrap()), " a\u{FFFD}");
    Ok(())
}

#[test]
fn a_local_is_cast_and_compared_by_identity() -> Result<()> {
    start_engine();
    let kept = object("same");
    let twin = object("same");
    let local: Local<'_, Object> = kept.get().unwrap();
    let text: Local<Str> = local.cast::<Str>()?;
    let upcast: Local = Local::upcast(text);
    assert_eq!(text, local);
    assert_ne!(local, twin.get().unwrap());
    assert_eq!(HashSet::from([local, upcast]).len(), 1);
    assert_eq!(Local::alive(local), Some(local));
    assert_eq!(
        error_kind(local.cast::<Exception>()),
        ErrorKind::InvalidCast
    );

    let pointer: *mut c_void = local.as_ptr();
    assert_eq!(format!("{local:p}"), format!("{pointer:p}"));
    // SAFETY: `kept` keeps the object alive, and null is allowed.
    unsafe {
        assert_eq!(Local::<Str>::from_raw(pointer)?, "same");
        assert_eq!(
            error_kind(Local::<Str>::from_raw(ptr::null_mut())),
            ErrorKind::Null
        );
    }
    Ok(())
}

#[test]
fn a_safe_pointer_is_empty_null_or_set() {
    const EMPTY: SafePtr = SafePtr::empty();
    const NULL: SafePtr<Object> = SafePtr::<Object>::null();

    start_engine();
    let mut pointer: SafePtr = SafePtr::default();
    assert!(pointer.is_empty() && !pointer.is_null() && pointer == EMPTY);
    pointer.emplace(None);
    assert!(!pointer.is_empty() && pointer.is_null() && pointer == NULL);
    assert!(pointer.as_ptr().is_null() && pointer.get().is_none());
    pointer.emplace(object("set"));
    let clone = pointer.clone();
    pointer.clear();
    assert!(SafePtr::is_empty(&pointer));
    assert!(clone.get().is_some() && clone.alive().is_some());
    assert_eq!(size_of::<SafePtr>(), size_of::<usize>());
}

#[test]
fn a_safe_pointer_is_made_in_many_ways() -> Result<()> {
    start_engine();
    let original: SafePtr<Str> = Str::new("kept")?;
    let local = original.get().unwrap();
    let all = [
        SafePtr::new(local),
        SafePtr::<Str>::new(&original),
        SafePtr::from(local),
        Some(local).into(),
        original.get().map(SafePtr::new).unwrap(),
        original.clone().upcast().cast::<Str>()?,
        // SAFETY: `original` keeps the object alive.
        unsafe { SafePtr::<Str>::from_raw(original.as_ptr()) }?,
    ];
    assert_eq!(HashSet::from(all), HashSet::from([original.clone()]));
    assert_eq!(original, original.clone().upcast());
    assert_eq!(format!("{original:p}"), format!("{local:p}"));
    assert_eq!(
        error_kind(original.cast::<Exception>()),
        ErrorKind::InvalidCast
    );
    assert!(SafePtr::<Object>::null().cast::<Str>()?.is_null());
    Ok(())
}

#[test]
fn only_a_safe_pointer_keeps_its_object() {
    const NOTHING: WeakPtr = WeakPtr::empty();

    start_engine();
    let kept: Vec<SafePtr> = (0..100).map(|_| object("kept")).collect();
    let watched: Vec<WeakPtr<Object>> = kept.iter().map(SafePtr::downgrade).collect();
    let lost: Vec<WeakPtr> = (0..100).map(|_| WeakPtr::new(object("lost"))).collect();
    host::collect();
    let survivors = |all: &[WeakPtr]| all.iter().filter_map(WeakPtr::upgrade).count();
    assert!(host::collect_until(|| survivors(&lost) < 10));
    assert_eq!(survivors(&watched), 100);
    assert_eq!(watched[0].clone().alive(), Some(kept[0].clone()));
    assert_eq!(survivors(&[NOTHING, WeakPtr::default()]), 0);
}

#[test]
fn a_static_pointer_is_filled_lazily() -> Result<()> {
    static TITLE: StaticPtr<Str> = StaticPtr::new();

    start_engine();
    assert_eq!(TITLE.alive_or_try_init(|| Err("later")), Err("later"));
    let made: SafePtr<Str> = TITLE.alive_or_try_init(|| Str::new("first"))?;
    assert_eq!(TITLE.alive_or_try_init(|| Err(Error::new("unused")))?, made);
    assert_eq!(TITLE.alive(), Some(made));
    TITLE.set(Str::new("second")?);
    assert_eq!(TITLE.get().unwrap().get().unwrap(), "second");
    assert!(TITLE.take().is_some() && TITLE.get().is_none());
    assert!(<StaticPtr>::default().get().is_none());
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_destroyed_unity_object_is_not_alive() {
    start_game();
    host::class::<ScorePanel>().unity_object();
    let panel: SafePtr<ScorePanel> = host::new_object::<ScorePanel>();
    let weak = panel.downgrade();
    let shared = StaticPtr::new();
    shared.set(&panel);
    assert!(panel.alive().is_some() && weak.alive().is_some() && shared.alive().is_some());
    host::destroy(&panel);
    assert!(panel.alive().is_none() && weak.alive().is_none() && shared.alive().is_none());
    assert!(panel.get().unwrap().alive().is_none());
    assert!(weak.upgrade().is_some() && shared.get().is_some());
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn arrays_are_read_by_copy() -> Result<()> {
    start_game();
    let numbers: SafePtr<Array<i32>> = host::new_array::<i32>(&[1, 2, 3]);
    let numbers: Local<Array<i32, 1>> = numbers.get().unwrap();
    assert_eq!(
        (numbers.len(), numbers.is_empty(), numbers.lengths()),
        (3, false, [3])
    );
    assert_eq!((numbers.get(2), numbers.get(3)), (Some(3), None));
    assert_eq!(numbers.iter().len(), 3);
    assert_eq!(numbers.iter().rev().collect::<Vec<i32>>(), [3, 2, 1]);

    let grid = host::new_multidimensional_array::<bool, 2>([1, 2], &[false, true]);
    assert_eq!(grid.get().unwrap().lengths(), [1, 2]);
    assert_eq!(grid.get().unwrap().get(1), Some(true));

    let names = host::new_array::<Str>(&[Str::new("a")?, SafePtr::null()]);
    let objects = names.cast::<Array<Object>>()?;
    assert!(objects.get().unwrap().get(1).unwrap().is_null());
    assert_eq!(
        error_kind(names.cast::<Array<i32>>()),
        ErrorKind::InvalidCast
    );

    let levels = host::new_array::<Difficulty>(&[Difficulty::Hard]);
    assert_eq!(levels.get().unwrap().get(0), Some(Difficulty::Hard));
    let hit = HitOwned {
        note: host::new_object(),
        ..HitOwned::default()
    };
    let hits: SafePtr<Array<Hit<'static>>> = host::new_array::<Hit>(std::slice::from_ref(&hit));
    assert_eq!(hits.get().unwrap().get(0), Some(hit));
    Ok(())
}
