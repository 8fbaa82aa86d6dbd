//! Parameters and results whose types a real game has too.

use il2cpp_delegates::*;
use released_969dc58::engine::*;
use released_969dc58::handlers::{note, notes};

use crate::{object, start_engine};

#[test]
fn numbers_and_structs_cross_by_value() -> Result<()> {
    start_engine();
    let sum = Narrow::new(|a: i8, b: f64, c: u16| i64::from(a) + b as i64 + i64::from(c))?;
    assert_eq!(sum.invoke(-128, 1e12, 65_535)?, 1_000_000_065_407);

    let turn = Turn::new(|Vector3 { x, y, z }| Quaternion {
        x: z,
        y,
        z: x,
        w: 0.5,
    })?;
    let turned: Quaternion = turn.invoke(Vector3 {
        x: 1.0,
        y: 2.0,
        z: 3.0,
    })?;
    assert_eq!(
        [turned.x, turned.y, turned.z, turned.w],
        [3.0, 2.0, 1.0, 0.5]
    );

    let opaque = Tint::new(|mut color: Color32| {
        color.set_a(0xFF);
        color
    })?;
    let mut color = Color32::default();
    color.set_rgba(0x0003_0201);
    let color = opaque.invoke(color)?;
    assert_eq!(
        [color.r(), color.g(), color.b(), color.a()],
        [1, 2, 3, 0xFF]
    );
    Ok(())
}

#[test]
fn an_enum_holds_any_value() -> Result<()> {
    start_engine();
    let log = Log::new(|_, _, level| match level {
        LogType::Warning => note("warning"),
        LogType(other) => note(other),
    })?;
    log.invoke(None, None, LogType::Warning)?;
    log.invoke(None, None, LogType(-77))?;
    let loaded = SceneLoaded::new(|scene, mode| note(scene.handle + mode.0))?;
    loaded.invoke(Scene { handle: 10 }, LoadSceneMode::Additive)?;
    assert_eq!(notes(), ["warning", "-77", "11"]);
    Ok(())
}

#[test]
fn a_nullable_converts_to_and_from_an_option() -> Result<()> {
    start_engine();
    let widen = Widen::new(|number: Nullable<i32>| number.get().map(|it| i64::from(it) << 32))?;
    assert_eq!(widen.invoke(Some(7).into())?, Some(7 << 32));
    assert_eq!(widen.invoke(Nullable::default())?, None);
    assert_eq!(Option::<u8>::from(Nullable::from(Some(1_u8))), Some(1));
    assert_eq!(Nullable::<i32>::from(None), Nullable::default());
    Ok(())
}

#[test]
fn a_string_is_returned_in_any_form() -> Result<()> {
    fn returned<X: Returns<Str> + 'static>(make: fn() -> X) -> Result<Option<String>> {
        let result = Describe::new(move |_| make())?.invoke(None)?;
        Ok(result.get().map(|text| text.to_string()))
    }

    start_engine();
    let text = Some(String::from("text"));
    assert_eq!(returned(|| "text")?, text);
    assert_eq!(returned(|| String::from("text"))?, text);
    assert_eq!(returned(|| Some("text"))?, text);
    assert_eq!(returned(|| Str::new("text").unwrap())?, text);
    assert_eq!(returned(|| Str::new("text"))?, text);
    assert_eq!(returned(|| None::<String>)?, None);
    assert_eq!(returned(SafePtr::<Str>::null)?, None);
    Ok(())
}

#[test]
fn an_object_is_returned_as_a_safe_pointer() -> Result<()> {
    start_engine();
    let same = Identity::new(|object| SafePtr::new(object))?;
    let argument = object("same");
    assert_eq!(same.invoke(argument.get())?, argument);
    assert!(same.invoke(None)?.is_null());
    Ok(())
}

#[test]
fn a_struct_with_references_is_returned_in_its_owned_form() -> Result<()> {
    start_engine();
    let swap = Swap::new(|pair: KeyValuePair_object_string<'_>| {
        Ok(KeyValuePair_object_stringOwned {
            key: SafePtr::new(pair.value).upcast(),
            value: SafePtr::new(pair.key).cast()?,
        })
    })?;
    let pair = KeyValuePair_object_stringOwned {
        key: object("left"),
        value: Str::new("right")?,
    };
    let swapped = swap.invoke(pair.get())?;
    assert_eq!(swapped.key, pair.value);
    assert_eq!(swapped.value, pair.key);
    Ok(())
}
