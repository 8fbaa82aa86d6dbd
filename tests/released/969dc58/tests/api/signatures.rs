//! Signatures of a made-up game: by-reference parameters, pointers, spellings and dumps.

use std::ffi::c_void;

use il2cpp_delegates::{Array, In, Local, Object, OpaqueRef, Ref, Result, SafePtr, Str, Trusted};
use il2cpp_delegates_host as host;
use released_969dc58::dumped::{Beat, Drum, Hand, Landed, Painted, Shade};
use released_969dc58::game::*;
use released_969dc58::handlers::{note, notes};

use crate::start_game;

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn sixteen_parameters_keep_their_types_and_order() -> Result<()> {
    start_game();
    let all = Sixteen::new(
        |a: bool,
         b: u16,
         c: i8,
         d: u8,
         e: i16,
         f: u16,
         g: i32,
         h: u32,
         i: i64,
         j: u64,
         k: isize,
         l: usize,
         m: f32,
         n: f64,
         o: Option<Local<Str>>,
         p: Option<Local<Object>>| {
            note(format!(
                "{a} {b} {c} {d} {e} {f} {g} {h} {i} {j} {k} {l} {m} {n}"
            ));
            note(o.is_some() && p.is_none());
        },
    )?;
    let text = Str::new("text")?;
    all.invoke(
        true,
        2,
        -3,
        4,
        -5,
        6,
        -7,
        8,
        -9,
        10,
        -11,
        12,
        13.5,
        14.5,
        text.get(),
        None,
    )?;
    assert_eq!(
        notes(),
        ["true 2 -3 4 -5 6 -7 8 -9 10 -11 12 13.5 14.5", "true"]
    );
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn by_reference_parameters_are_read_and_written() -> Result<()> {
    start_game();
    let parse = Parse::new(|text, number: Ref<'_, i32>| {
        let parsed = text.unwrap().to_string().parse();
        parsed.map(|parsed| number.set(parsed)).is_ok()
    })?;
    let mut number = 0;
    assert!(parse.invoke(Str::new("115")?.get(), &mut number)?);
    assert_eq!(number, 115);

    let rename = Rename::new(|name: Ref<Str>, changed: Ref<bool>, hit: In<Hit>| {
        let addresses: [*mut c_void; 2] = [name.as_ptr(), hit.as_ptr()];
        assert!(!addresses.contains(&std::ptr::null_mut()));
        let old: SafePtr<Str> = name.get();
        let hit: HitOwned = hit.get();
        name.set(Str::new(&format!("{} {}", old.get().unwrap(), hit.speed_ok))?.get());
        changed.set(true);
        Ok(())
    })?;
    let mut name = Str::new("fast")?;
    let mut changed = false;
    rename.invoke(
        &mut name,
        &mut changed,
        Hit {
            speed_ok: true,
            ..Hit::default()
        },
    )?;
    assert_eq!(name.get().unwrap(), "fast true");
    assert!(changed);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn an_opaque_struct_is_passed_on() -> Result<()> {
    start_game();
    // SAFETY: the struct below starts with an `i32`.
    let inner =
        Connect::new(|socket: OpaqueRef<'_, Socket>| unsafe { *socket.as_ptr().cast::<i32>() })?;
    let outer = Connect::new(move |socket| inner.invoke(socket))?;
    // Only the game can make the first `OpaqueRef`.
    let mut socket = [443_i32; 16];
    let port = crate::bindings::invoke_raw(outer.as_ptr(), &mut [socket.as_mut_ptr().cast()]);
    assert_eq!(port, 443);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn pointers_are_handed_over_with_unsafe() -> Result<()> {
    start_game();
    // SAFETY: the caller below passes the start of three bytes.
    let seek = Seek::new(|start: *mut u8, cursor: Ref<*mut u8>| unsafe {
        cursor.set_trusted(start.add(1));
        Trusted::<*mut u8>::new(start.add(2))
    })?;
    let mut bytes = [0_u8; 3];
    let start = bytes.as_mut_ptr();
    let mut cursor = std::ptr::null_mut();
    // SAFETY: the callee stays within `bytes`.
    let end: *mut u8 = unsafe { seek.invoke(start, &mut cursor) }?;
    assert_eq!(
        [cursor, end],
        [start.wrapping_add(1), start.wrapping_add(2)]
    );
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn tuples_and_arrays_are_parameters_and_results() -> Result<()> {
    start_game();
    let tuple = Tuple::new(|pair: ValueTuple_int_string| ValueTuple_float_float {
        item1: pair.item1 as f32,
        item2: 0.5,
    })?;
    let result = tuple.invoke(ValueTuple_int_string {
        item1: 3,
        item2: None,
    })?;
    assert_eq!([result.item1, result.item2], [3.0, 0.5]);

    let pick = Arrays::new(
        |numbers,
         _: Option<Local<Array<Array<Str>>>>,
         _: Option<Local<Array<f32, 2>>>,
         _: Option<Local<Array<Hit>>>| SafePtr::new(numbers),
    )?;
    let numbers = host::new_array::<i32>(&[1]);
    assert_eq!(pick.invoke(numbers.get(), None, None, None)?, numbers);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn names_and_signatures_are_pasted_from_any_tool() -> Result<()> {
    start_game();
    let original = CSharp::new(note)?;
    Dumped::from_object(&original)?.invoke(1)?;
    Printed::from_object(&original)?.invoke(2)?;
    Reflected::from_object(&original)?.invoke(3)?;
    let activated = Activated::new(|first: bool, depth: i32, _: Option<Local<Array<Str>>>| {
        note(format!("{first} {depth}"))
    })?;
    activated.invoke(true, 4, None)?;
    assert_eq!(notes(), ["1", "2", "3", "true 4"]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_dump_gives_signatures_structs_and_enums() -> Result<()> {
    start_game();
    let landed = Landed::new(|beat: In<Beat>| beat.get().force * f32::from(beat.get().hand.0))?;
    let drum = host::new_object::<Drum>();
    let beat = Beat {
        drum: drum.get(),
        hand: Hand::Left,
        force: 2.5,
    };
    assert_eq!(landed.invoke(beat)?, -2.5);
    Painted::new(|shade| note(shade.0))?.invoke(Shade::Dark)?;
    assert_eq!(notes(), ["200"]);
    Ok(())
}
