//! Calling methods, properties and constructors.

use il2cpp_delegates_fixtures::delegates::Test;

use super::prelude::*;

cases! {
    overloads_are_told_apart_by_their_types,
    a_virtual_call_reaches_the_override_of_each_class,
    an_interface_call_reaches_a_class_and_a_boxed_struct,
    a_call_on_a_generic_class_reaches_the_override,
    structs_are_passed_and_returned,
    a_ref_parameter_is_read_and_written,
    an_out_parameter_is_written,
    a_delegate_is_passed_from_any_declaration_of_its_type,
    a_fully_shared_generic_class_takes_and_returns_structs,
    an_exception_is_an_error,
    threads_race_to_a_first_use,
}

fn overloads_are_told_apart_by_their_types() -> Outcome {
    declare();
    let builder = StringBuilder::new()?;
    let same = builder.append("level ")?.append_number(-4)?;
    assert_eq!(same, builder);
    assert_eq!(builder.length()?, 8);
    assert_eq!(builder.get_chars(6)?, u16::from(b'-'));
    builder.set_length(2)?;
    assert_eq!(builder.length()?, 2);
    Ok(())
}

fn a_virtual_call_reaches_the_override_of_each_class() -> Outcome {
    declare();
    let plain = Exception::new("plain")?;
    let derived = ArgumentException::new("derived", "speed")?.upcast_to::<Exception>()?;
    for _ in 0..2 {
        assert_eq!(read(plain.message()), "plain");
        let message = read(derived.message());
        assert!(
            message.starts_with("derived") && message.contains("speed"),
            "{message}"
        );
    }
    Ok(())
}

fn an_interface_call_reaches_a_class_and_a_boxed_struct() -> Outcome {
    declare();
    let [old, new] = [Version::new(1, 0, 0, 0)?, Version::new(2, 0, 0, 0)?];
    assert_eq!(new.major()?, 2);
    assert_eq!(old.compare_to(&new)?, -1);
    assert_eq!(new.upcast_to::<IComparable>()?.compare_to(&old)?, 1);

    let five = Object::boxed(5)?.cast::<IComparable>()?;
    for (other, order) in [(4, 1), (5, 0), (6, -1)] {
        assert_eq!(five.compare_to(&Object::boxed(other)?)?, order);
    }
    Ok(())
}

/// Up to Unity 2021, `il2cpp_object_get_virtual_method` gets both of these wrong.
fn a_call_on_a_generic_class_reaches_the_override() -> Outcome {
    declare();
    let comparer = EqualityComparer_string::default()?;
    assert!(comparer.equals("left", "left")?);
    assert!(!comparer.equals("left", "right")?);

    let list = List_object::new()?;
    list.add("one")?;
    list.add(Null)?;
    assert_eq!(list.upcast_to::<ICollection_object>()?.count()?, 2);
    Ok(())
}

fn structs_are_passed_and_returned() -> Outcome {
    declare();
    let zone = TimeZoneInfo::create_custom_time_zone("id", minutes(330), "India", "IST")?;
    assert_eq!(zone.base_utc_offset()?, minutes(330));

    let (address, token) = elsewhere(|| -> Result<_> {
        let source = CancellationTokenSource::new()?;
        Ok((source.downgrade(), source.token()?))
    })?;
    churn();
    assert_eq!(address.upgrade(), Some(token.source));
    Ok(())
}

fn a_ref_parameter_is_read_and_written() -> Outcome {
    declare();
    let mut number = 3;
    assert_eq!(Interlocked::exchange(&mut number, -9)?, 3);
    assert_eq!(number, -9);

    let mut place = string("old");
    let old = Interlocked::exchange_object(&mut place, "new")?;
    churn();
    assert_eq!([read(old.cast()), read(place.cast())], ["old", "new"]);
    Ok(())
}

fn an_out_parameter_is_written() -> Outcome {
    declare();
    let table = Dictionary_string_object::new()?;
    table.add("song", "Escape")?;
    let mut found = SafePtr::null();
    assert!(table.try_get_value("song", &mut found)?);
    assert_eq!(read(found.cast()), "Escape");
    assert!(!table.try_get_value("level", &mut found)?);
    assert!(found.is_null());
    Ok(())
}

fn a_delegate_is_passed_from_any_declaration_of_its_type() -> Outcome {
    declare();
    let list = List_object::new()?;
    let kept = object();
    for item in [&string("a"), &kept, &SafePtr::null(), &string("b")] {
        list.add(item)?;
    }
    let is_text = Predicate_object::new(|it| it.is_some_and(|it| it.cast::<Str>().is_ok()))?;
    assert_eq!(list.remove_all(&is_text)?, 2);
    assert_eq!(list.remove_all(Test::new(|it| it.is_none())?)?, 1);
    assert_eq!(Vec::from_iter(list.iter()?), [kept]);
    Ok(())
}

fn a_fully_shared_generic_class_takes_and_returns_structs() -> Outcome {
    declare();
    if harness::is_real() && harness::era() < 2022 {
        let errors = [List_Ray::new().unwrap_err(), List_Ray::new().unwrap_err()];
        return skip(format!("before Unity 2022 this is an error: {}", errors[1]));
    }
    let ray = |x| Ray {
        origin: Vector3 { x, y: 2.0, z: 3.0 },
        direction: Vector3 {
            x: 4.0,
            y: 5.0,
            z: -x,
        },
    };
    let list = List_Ray::new()?;
    for index in 0..9 {
        list.add(ray(index as f32))?;
    }
    assert_eq!(list.get_item(8)?, ray(8.0));
    assert!(list.iter()?.eq((0..9).map(|index| ray(index as f32))));

    let table = Dictionary_string_Color32::new()?;
    let mut red = Color32::default();
    red.set_r(200);
    red.set_a(255);
    table.add("left", red)?;
    let mut found = Color32::default();
    assert!(table.try_get_value("left", &mut found)?);
    assert_eq!(found, red);
    Ok(())
}

fn an_exception_is_an_error() -> Outcome {
    declare();
    let version = Version::new(7, 0, 0, 0)?;
    let error = version.to_string(9).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Exception);
    assert!(error.exception().is_some());
    assert_eq!(read(version.to_string(1)), "7");

    assert_fails(
        StringBuilder::new()?.get_chars(99),
        ErrorKind::Exception,
        &["Exception"],
    );
    assert_fails(
        StringBuilder::format_error(),
        ErrorKind::Exception,
        &["Exception"],
    );
    Ok(())
}

fn threads_race_to_a_first_use() -> Outcome {
    declare();
    il2cpp_delegates::init()?;
    let start = std::sync::Barrier::new(4);
    let work = |index: i32| -> Result<()> {
        start.wait();
        let error = match index % 2 {
            0 => Exception::new("even")?,
            _ => ArgumentException::new("odd", "index")?.upcast_to()?,
        };
        error.set_code(index)?;
        assert_eq!(error.code_field()?, index);
        assert_eq!(read(error.message()).contains("index"), index % 2 == 1);
        Ok(())
    };
    Ok(std::thread::scope(|scope| {
        let threads = [0, 1, 2, 3].map(|index| scope.spawn(move || work(index)));
        threads.into_iter().try_for_each(|it| it.join().unwrap())
    })?)
}
