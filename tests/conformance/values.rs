//! Each kind of parameter and result crosses intact between Rust and the game, in both directions.

use game::peek;

use crate::support::*;

cases! {
    mixed_paths_in_one_process,
    fully_shared_generics_or_a_clear_error,
    narrow_and_wide_numbers,
    any_non_zero_bool_is_true,
    enums_keep_unnamed_values,
    strings_convert_both_ways,
    references_are_returned_owned,
    delegates_are_arguments_too,
    arrays_are_read_by_copy,
    arrays_of_two_dimensions,
    a_struct_and_an_enum,
    structs_by_value,
    overlapping_fields,
    nullables,
    a_nullable_written_before_any_check,
    a_struct_argument_keeps_its_references,
    a_struct_with_references_is_returned,
    out_and_opaque_parameters,
    in_parameters,
    ref_stores_use_the_write_barrier,
}

/// A game compiles only some of these generic delegate types, and the rest are fully shared. So the
/// runtime calls some records through their trampolines and others through their invokers.
fn mixed_paths_in_one_process() -> Outcome {
    need::<Score>()
        .and(need::<Toggle>())
        .and(need::<Flags>())
        .and(need::<Turn>())
        .and(need::<Labelled>())?;
    log_score()?
        .combine(&Score::new(|a, b| note(a as f32 * b))?)?
        .invoke(115, 2.5)?;
    Toggle::new(note)?.invoke(true)?;
    Flags::new(|a, b, c| note(format!("{a} {b} {c}")))?.invoke(true, false, true)?;
    Labelled::new(|a, b| note(format!("{a} {}", b.unwrap())))?
        .invoke(-1, Str::new("one")?.get())?;
    assert_eq!(
        journal(),
        ["115 x2.5", "287.5", "true", "true false true", "-1 one"]
    );
    let turn = Turn::new(|Vector3 { x, y, z }| Quaternion {
        x: z,
        y,
        z: x,
        w: 0.5,
    })?;
    let turned = turn.invoke(Vector3 {
        x: 1.0,
        y: 2.0,
        z: 3.0,
    })?;
    assert_eq!(
        turned,
        Quaternion {
            x: 3.0,
            y: 2.0,
            z: 1.0,
            w: 0.5
        }
    );
    Ok(())
}

fn fully_shared_generics_or_a_clear_error() -> Outcome {
    let made = Exotic::new(|w, Vector3 { x, y, z }| Vector4 {
        x,
        y,
        z,
        w: w.into(),
    });
    if harness::era() < 2022 {
        assert_fails(made, ErrorKind::NotFound, &["System.Func<System.SByte,"]);
    } else {
        let result = made?.invoke(
            -4,
            Vector3 {
                x: 1.0,
                y: 2.0,
                z: 3.0,
            },
        )?;
        assert_eq!(
            result,
            Vector4 {
                x: 1.0,
                y: 2.0,
                z: 3.0,
                w: -4.0
            }
        );
    }
    Ok(())
}

fn narrow_and_wide_numbers() -> Outcome {
    need::<Narrow>()?;
    let sum = Narrow::new(|a, b, c| i64::from(a) + b as i64 + i64::from(c))?;
    assert_eq!(sum.invoke(-128, 1e12, 65_535)?, 1_000_000_065_407);
    Ok(())
}

fn any_non_zero_bool_is_true() -> Outcome {
    let delegate = common::ActionBool::new(|flag| note(u8::from(flag)))?;
    // The game's `Invoke` might normalise the byte to 0 or 1, so this calls the trampoline
    // directly.
    let target = game::target_of(word(&delegate));
    let record = game::record_of(word(&delegate));
    for byte in [0, 1, 2, 255] {
        game::apply(peek(record), &[target, byte, record]);
    }
    assert_eq!(journal(), ["0", "1", "1", "1"]);
    Ok(())
}

fn enums_keep_unnamed_values() -> Outcome {
    let log = Log::new(|message, trace, level| {
        note(format!("{} {trace:?} {}", message.unwrap(), level.0))
    })?;
    log.invoke(Str::new("low")?.get(), None, LogType::Warning)?;
    log.invoke(Str::new("odd")?.get(), None, LogType(-77))?;
    assert_eq!(journal(), ["low None 2", "odd None -77"]);
    Ok(())
}

fn strings_convert_both_ways() -> Outcome {
    for text in ["", "ascii", "nul\0inside", "Grüße 譜面 🗡"] {
        let string = Str::new(text)?;
        let string = string.get().unwrap();
        assert_eq!(
            (string.to_string(), string == text),
            (text.to_owned(), true)
        );
    }
    let broken = Str::from_utf16(&[0x61, 0xD800])?;
    assert_eq!(format!("{:>3}", broken.get().unwrap()), " a\u{FFFD}");
    assert_eq!(broken.get().unwrap().to_utf16(), [0x61, 0xD800]);
    Ok(())
}

fn references_are_returned_owned() -> Outcome {
    let argument = string("same");
    let same = Map::new(|object| SafePtr::new(object))?;
    assert_eq!(same.invoke(argument.get())?, argument);
    assert_eq!(
        game::call_compiled(word(&same), &[word(&argument)]),
        word(&argument)
    );
    assert!(same.invoke(None)?.is_null());

    let describe =
        Describe::new(|object| object.map(|object| format!("<{}>", text(Some(object)))))?;
    let described = elsewhere(|| describe.invoke(argument.get()))?;
    churn();
    assert_eq!(described.get().unwrap(), "<same>");
    assert!(describe.invoke(None)?.is_null());
    Ok(())
}

fn delegates_are_arguments_too() -> Outcome {
    let run = Nested::new(|inner| Action::from_object(inner)?.invoke())?;
    run.invoke(first()?.as_local().map(Local::cast).transpose()?)?;
    assert_eq!(journal(), ["first"]);
    Ok(())
}

fn arrays_are_read_by_copy() -> Outcome {
    let names = game::root::<Array<Str>>(game::array(
        game::class("System.String"),
        &[word(string("a")), 0],
    ));
    let read = Names::new(|names| {
        let names = names.unwrap();
        let first = names.get(0).unwrap();
        game::poke(game::element(word(names), 0), 0_usize);
        churn();
        note(format!(
            "{} {} {:?} {:?}",
            names.len(),
            first.get().unwrap(),
            names.get(1),
            names.get(2)
        ));
    })?;
    read.invoke(names.get())?;
    assert_eq!(journal(), ["2 a Some(SafePtr(null)) None"]);
    assert_fails(
        names.cast::<Array<i32>>(),
        ErrorKind::InvalidCast,
        &["System.Int32[]"],
    );
    Ok(())
}

fn arrays_of_two_dimensions() -> Outcome {
    let lengths = [2_usize, 3];
    let grid = api::array_new_full(
        game::class_of::<Array<i32, 2>>(),
        lengths.as_ptr(),
        std::ptr::null(),
    );
    game::poke(game::element(grid, 0), [1_i32, 2, 3, 4, 5, 6]);
    let read = Grid::new(|grid| {
        let grid = grid.unwrap();
        note(format!(
            "{:?} {:?}",
            grid.lengths(),
            grid.iter().collect::<Vec<_>>()
        ));
    })?;
    read.invoke(game::root::<Array<i32, 2>>(grid).get())?;
    assert_eq!(journal(), ["[2, 3] [1, 2, 3, 4, 5, 6]"]);
    Ok(())
}

fn structs_by_value() -> Outcome {
    need::<Scale>()?;
    let double = Scale::new(|Vector2 { x, y }| Vector2 {
        x: 2.0 * x,
        y: 2.0 * y,
    })?;
    assert_eq!(
        double.invoke(Vector2 { x: 1.5, y: -4.0 })?,
        Vector2 { x: 3.0, y: -8.0 }
    );
    Ok(())
}

fn overlapping_fields() -> Outcome {
    need::<Tint>()?;
    let opaque = Tint::new(|mut color| {
        color.set_a(0xFF);
        color
    })?;
    let mut color = Color32::default();
    color.set_rgba(0x0003_0201);
    let color = opaque.invoke(color)?;
    assert_eq!(
        (color.r(), color.b(), color.rgba().cast_unsigned()),
        (1, 3, 0xFF03_0201)
    );
    Ok(())
}

fn nullables() -> Outcome {
    need::<Maybe>()?;
    let widen = Maybe::new(|number| number.get().map(|number| i64::from(number) << 32))?;
    assert_eq!(
        widen.invoke(Some(0x1122_3344).into())?,
        Some(0x1122_3344 << 32)
    );
    assert_eq!(widen.invoke(Some(0).into())?, Some(0));
    assert_eq!(widen.invoke(None.into())?, None);
    // Now the game passes an `int?` in its own layout, and boxes the `long?` that Rust returns.
    let mut bytes: [i32; 2] = if harness::era() == 2019 {
        [7, 1]
    } else {
        [1, 7]
    };
    let boxed = game::call(word(&widen), "Invoke", &[bytes.as_mut_ptr() as Word]);
    assert_eq!(game::unbox::<i64>(boxed), 7 << 32);
    Ok(())
}

/// The order of a `Nullable`'s fields depends on the era. A generated setter that runs before any
/// type has been checked has to guess the order. The library must then keep to that guess, so that
/// the value reads back, and must report an error if the game's order turns out to differ.
fn a_nullable_written_before_any_check() -> Outcome {
    let mut bytes = [0_u8; 8];
    // SAFETY: the bytes have room for an `int?`. This is what a generated setter does.
    unsafe { __private::write_field::<Nullable<i32>>(bytes.as_mut_ptr(), 0, Some(7).into()) };
    let description =
        c"System.Nullable<System.Int32>;nullable|System.Nullable<System.Int32>|System.Int32|8";
    let checked = __private::ClassCache::new().get(description).map(drop);
    match harness::era() {
        2019 => assert_fails(checked, ErrorKind::Unsupported, &["accessor"]),
        _ => checked?,
    }
    // SAFETY: the bytes hold the `int?` that was written above.
    let read = unsafe { __private::read_field::<Nullable<i32>>(bytes.as_ptr(), 0) };
    assert_eq!(read.get(), Some(7));
    Ok(())
}

fn a_struct_argument_keeps_its_references() -> Outcome {
    need::<Order>()?;
    let run = Order::new(|block| {
        let hidden = std::hint::black_box(vec![block]);
        churn();
        reclaim();
        Click::from_object(hidden[0].callback)?.invoke()?;
        Ok(hidden[0].order == 7)
    })?;
    // The caller's copy is on the native heap, so only the callee's frames hold the reference.
    api::gc_disable();
    let owned = String::from("still here");
    let block = elsewhere(|| Box::new([7, word(Click::new(move || note(&owned)).unwrap())]));
    api::gc_enable();
    assert_eq!(
        game::unbox::<u8>(game::call(word(&run), "Invoke", &[block.as_ptr() as Word])),
        1
    );
    assert_eq!(journal(), ["still here"]);
    Ok(())
}

fn a_struct_and_an_enum() -> Outcome {
    need::<SceneLoaded>()?;
    let loaded = SceneLoaded::new(|scene, mode| note(format!("{} {}", scene.handle, mode.0)))?;
    loaded.invoke(Scene { handle: -12 }, LoadSceneMode::Additive)?;
    assert_eq!(journal(), ["-12 1"]);
    Ok(())
}

fn a_struct_with_references_is_returned() -> Outcome {
    need::<Swap>()?;
    let swap = Swap::new(|pair| {
        let value = Str::new(&text(pair.key))?;
        Ok(KeyValuePair_object_stringOwned {
            key: SafePtr::new(pair.value).upcast(),
            value,
        })
    })?;
    let swapped = elsewhere(|| {
        let key = string("left");
        let value = Str::new("right")?;
        swap.invoke(KeyValuePair_object_string {
            key: key.get(),
            value: value.get(),
        })
    })?;
    churn();
    assert_eq!(text(swapped.key.get()), "right");
    assert_eq!(swapped.value.get().unwrap(), "left");
    Ok(())
}

fn out_and_opaque_parameters() -> Outcome {
    need::<MatchNumber>()?;
    let inner = MatchNumber::new(|text, digits, result| {
        result.set(result.get() + digits + peek::<i32>(text.as_ptr() as Word));
        true
    })?;
    let outer = MatchNumber::new(move |text, digits, result| {
        let mut number = 100;
        let found = inner.invoke(text, digits, &mut number)?;
        result.set(number);
        Ok(found)
    })?;
    let mut text = [20_i64, 0, 0, 0, 0, 0, 0, 0];
    let mut digits = 3_i32;
    let mut result = 0_i32;
    let arguments = [
        text.as_mut_ptr() as Word,
        &raw mut digits as Word,
        &raw mut result as Word,
    ];
    assert_eq!(
        game::unbox::<u8>(game::call(word(&outer), "Invoke", &arguments)),
        1
    );
    assert_eq!(result, 123);

    let thrown =
        game::try_call(word(&outer), "Invoke", &[arguments[0], arguments[1], 0]).unwrap_err();
    assert!(game::describe(thrown).contains("null `ref`"));
    Ok(())
}

fn in_parameters() -> Outcome {
    need::<MemoryChanged>()?;
    let read = MemoryChanged::new(|change| note(change.get().usage.0))?;
    read.invoke(ApplicationMemoryUsageChange {
        usage: ApplicationMemoryUsage::High,
    })?;
    assert_eq!(journal(), ["3"]);
    Ok(())
}

/// Writes new strings into an old array, and allocates enough to start incremental collections.
/// Without the write barrier, a collection would free some of the strings.
fn ref_stores_use_the_write_barrier() -> Outcome {
    const COUNT: usize = 4_000;
    need::<Job>()?;
    let fill = Job::new(|pair, _, _, _, index| {
        let value = Str::new(&index.to_string())?;
        pair.set(KeyValuePair_object_string {
            key: None,
            value: value.get(),
        });
        Ok(())
    })?;
    let pairs: SafePtr<Array<Object>> =
        game::root(game::array(game::class("System.Object"), &[0; 2 * COUNT]));
    let invoke = game::method(game::class_of::<Job>(), "Invoke", 5);
    let bytes = game::class("System.Byte");
    collect();
    for index in 0..COUNT {
        let mut zero = [0_usize; 16];
        let mut number = index as i32;
        let zero = zero.as_mut_ptr() as Word;
        let arguments = [
            game::element(word(&pairs), 2 * index),
            zero,
            zero,
            zero,
            &raw mut number as Word,
        ];
        game::invoke(invoke, word(&fill), &arguments).unwrap();
        api::array_new(bytes, 4096);
    }
    churn();
    for index in 0..COUNT {
        assert_eq!(
            text(pairs.get().unwrap().get(2 * index + 1).unwrap().get()),
            index.to_string()
        );
    }
    Ok(())
}
