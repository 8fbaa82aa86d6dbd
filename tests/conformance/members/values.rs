//! Boxes, arrays, lists and `System.Type`.

use il2cpp_delegates::members::Char;

use super::prelude::*;

cases! {
    a_box_has_the_class_and_the_value_that_the_game_expects,
    a_boxed_struct_keeps_its_objects_alive,
    a_system_type_is_the_games_own,
    plain_elements_are_copied_in_bulk,
    a_copy_outside_an_array_changes_nothing,
    an_array_keeps_a_young_object_alive,
    an_array_refuses_an_element_of_another_class,
    an_array_has_several_dimensions,
    an_array_that_is_too_long_is_an_error,
    a_list_is_read_up_to_its_count,
}

fn class_name<T>(object: &SafePtr<T>) -> String {
    game::type_name(game::api::class_get_type(game::peek(word(object))))
}

fn a_box_has_the_class_and_the_value_that_the_game_expects() -> Outcome {
    declare();
    let boxed = Object::boxed(minutes(3))?;
    assert_eq!(class_name(&boxed), "System.TimeSpan");
    assert_eq!(game::unbox::<i64>(word(&boxed)), minutes(3).ticks);
    assert_eq!(boxed.unbox::<TimeSpan>()?, minutes(3));
    let words = ["System.TimeSpan", "System.Int64"];
    assert_fails(boxed.unbox::<i64>(), ErrorKind::InvalidCast, &words);

    assert_eq!(class_name(&Object::boxed(Char(65))?), "System.Char");
    assert!(Object::boxed(true)?.unbox::<bool>()?);
    assert_fails(
        string("5").unbox::<i32>(),
        ErrorKind::InvalidCast,
        &["System.String"],
    );
    assert_fails(
        SafePtr::<Object>::null().unbox::<i32>(),
        ErrorKind::Null,
        &["null"],
    );
    Ok(())
}

fn a_boxed_struct_keeps_its_objects_alive() -> Outcome {
    declare();
    let (weak, boxed) = elsewhere(|| -> Result<_> {
        let source = CancellationTokenSource::new()?;
        Ok((source.downgrade(), Object::boxed(source.token()?.get())?))
    })?;
    churn();
    assert_eq!(
        weak.upgrade(),
        Some(boxed.unbox::<CancellationToken>()?.source)
    );
    Ok(())
}

fn a_system_type_is_the_games_own() -> Outcome {
    declare();
    let ty = type_of::<Version>()?;
    assert_eq!(word(&ty), game::type_object(game::class("System.Version")));
    let made = System_Array::create_instance(&type_of::<f32>()?, 3)?.cast::<Array<f32>>()?;
    assert_eq!(made.get().unwrap().to_vec(), [0.0; 3]);
    Ok(())
}

fn plain_elements_are_copied_in_bulk() -> Outcome {
    declare();
    // The lengths leave every remainder after the last whole word.
    for length in 0..20 {
        let bytes = Vec::from_iter(1..=length as u8);
        let rooted = Array::<u8>::new(length + 2)?;
        let array = rooted.get().unwrap();
        array.write(1, &bytes)?;
        assert_eq!(
            Vec::from_iter(array.iter()),
            [&[0], &bytes[..], &[0]].concat()
        );
        let mut copy = vec![0; length];
        array.read(1, &mut copy)?;
        assert_eq!(copy, bytes);
    }
    let points = [1.0, 2.0, 3.0].map(|x| Vector3 { x, y: -x, z: 0.5 });
    let array = Array::from_slice(&points)?;
    assert_eq!(class_name(&array), "UnityEngine.Vector3[]");
    assert_eq!(array.get().unwrap().to_vec(), points);

    let builder = StringBuilder::new()?;
    builder
        .append("ab")?
        .chunk()?
        .get()
        .unwrap()
        .set(1, 0x263A)?;
    assert_eq!(builder.get_chars(1)?, 0x263A);
    Ok(())
}

fn a_copy_outside_an_array_changes_nothing() -> Outcome {
    declare();
    let rooted = Array::from_slice(&[1, 2, 3])?;
    let array = rooted.get().unwrap();
    assert_fails(
        array.write(2, &[9, 9]),
        ErrorKind::OutOfRange,
        &["2..4", "of 3"],
    );
    assert_fails(array.write(usize::MAX, &[9, 9]), ErrorKind::OutOfRange, &[]);
    assert_fails(array.set(3, 9), ErrorKind::OutOfRange, &["3..4"]);
    let mut buffer = [0; 4];
    assert_fails(array.read(0, &mut buffer), ErrorKind::OutOfRange, &["0..4"]);
    array.write(3, &[])?;
    assert_eq!((array.to_vec(), buffer), (vec![1, 2, 3], [0; 4]));
    Ok(())
}

fn an_array_keeps_a_young_object_alive() -> Outcome {
    declare();
    let rooted = Array::<Str>::new(STORES)?;
    let array = rooted.get().unwrap();
    store_during_collections(|index, text| array.set(index, Str::new(&text)?.get()))?;
    for (index, text) in array.iter().enumerate() {
        assert_eq!(read(Ok(text)), index.to_string());
    }
    Ok(())
}

fn an_array_refuses_an_element_of_another_class() -> Outcome {
    declare();
    let strings = Array::<Str>::new(1)?.cast::<Array<Object>>()?;
    let array = strings.get().unwrap();
    array.set(0, string("fits").get())?;
    let words = ["System.Object", "System.String[]"];
    assert_fails(array.set(0, object().get()), ErrorKind::InvalidCast, &words);
    assert_eq!(read(array.get(0).unwrap().cast()), "fits");
    array.set(0, None)?;
    assert!(array.get(0).unwrap().is_null());
    Ok(())
}

fn an_array_has_several_dimensions() -> Outcome {
    declare();
    let rooted = Array::<i16, 2>::with_lengths([2, 3])?;
    let grid = rooted.get().unwrap();
    assert_eq!(class_name(&rooted), "System.Int16[,]");
    assert_eq!(grid.lengths(), [2, 3]);
    grid.set(5, -1)?;
    assert_eq!(grid.to_vec(), [0, 0, 0, 0, 0, -1]);
    Ok(())
}

fn an_array_that_is_too_long_is_an_error() -> Outcome {
    declare();
    for length in [1 << 31, 1 << 32, usize::MAX] {
        assert_fails(Array::<u64>::new(length), ErrorKind::OutOfRange, &[]);
    }
    let grid = Array::<u8, 2>::with_lengths([1 << 16, 1 << 16]);
    assert_fails(grid, ErrorKind::OutOfRange, &[]);
    Ok(())
}

fn a_list_is_read_up_to_its_count() -> Outcome {
    declare();
    let list = List_object::new()?;
    assert_eq!(list.iter()?.len(), 0);
    for item in ["a", "b", "c", "d", "e"] {
        list.add(item)?;
    }
    let backwards = list.iter()?.rev().map(|it| read(it.cast()));
    assert_eq!(Vec::from_iter(backwards), ["e", "d", "c", "b", "a"]);
    assert_fails(
        SafePtr::<List_object>::null().iter(),
        ErrorKind::Null,
        &["list"],
    );
    Ok(())
}
