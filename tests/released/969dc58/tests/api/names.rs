//! The names of generated items. Each is passed where its C# type is declared, so it must also
//! stand for the right type.

use il2cpp_delegates_host as host;
use released_969dc58::handlers::{note, notes};
use released_969dc58::names::*;

use crate::{null, start_game};

// The glob import above hides nothing in Rust's prelude, so this is the standard `Result`.
type Outcome = Result<(), il2cpp_delegates::Error>;

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_type_has_its_short_name_and_its_type_arguments() -> Outcome {
    start_game();
    let view = host::new_object::<ViewController>();
    Short::new(|view, scoring| note(format!("{} {}", view.is_some(), scoring.0)))?
        .invoke(view.get(), ScoringType::Normal)?;
    Generic::new(|_, _, _| note("generic"))?.invoke(
        null::<Dictionary_string_Note>(),
        null::<List_int_Array>(),
        null::<View_float_Array2>(),
    )?;
    assert_eq!(notes(), ["true 1", "generic"]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn types_that_would_share_a_name_get_their_full_ones() -> Outcome {
    start_game();
    Shared::new(|_, _, _, _, _, _| note("shared"))?.invoke(
        null::<UnityEngine_Object>(),
        null::<Game_Object>(),
        null::<Menu_Panel>(),
        null::<Hud_Panel>(),
        null::<System_Collections_Generic_List_Menu_Panel>(),
        null::<System_Collections_Generic_List_Hud_Panel>(),
    )?;
    Reserved::new(|_, _, _, _, _, _, _, _| note("reserved"))?.invoke(
        null::<Game_Result>(),
        null::<Result_2>(),
        null::<Game_Str>(),
        null::<Game_Array>(),
        null::<Game_Delegate>(),
        null::<Game_Short>(),
        null::<Game_value>(),
        null::<Game_on_tick>(),
    )?;
    assert_eq!(notes(), ["shared", "reserved"]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn keywords_namespaces_and_odd_characters_are_names() -> Outcome {
    start_game();
    let all: r#type = on_tick()?.combine(&r#fn()?)?.combine(&game()?)?;
    all.invoke()?;
    Odd::new(|_, size, _| note(size.höhe))?.invoke(
        null::<Try_Burst>(),
        Größe { höhe: 1.5 },
        null::<r#match>(),
    )?;
    Hud::new(|_| note("menu"))?.invoke(null::<Menu>())?;
    UnityEngine::new(note)?.invoke(7)?;
    assert_eq!(notes(), ["first", "second", "first", "1.5", "menu", "7"]);
    let constants = [
        ScoringType::r#type,
        ScoringType::Self_,
        ScoringType::Not_Rust,
    ];
    assert_eq!(constants.map(|constant| constant.0), [2, 3, 4]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn fields_are_in_snake_case() -> Outcome {
    start_game();
    let fields = Fields {
        speed_ok: true,
        point: 1,
        hidden: 2,
        id: 3,
        r#type: 4,
        self_: 5,
        crate_: 6,
        foo_bar: 7,
        foo_bar_2: 8,
    };
    let check = Members::new(move |received, label, _, _| {
        // A class of the game's has taken the name `LabelOwned`.
        let label = LabelOwned_2::from(label);
        note(received == fields && label.text.is_null());
    })?;
    check.invoke(
        fields,
        Label { text: None },
        null::<LabelOwned>(),
        null::<ErrorInfo>(),
    )?;
    assert_eq!(notes(), ["true"]);
    assert_eq!(std::mem::offset_of!(Fields, foo_bar_2), 32);
    Ok(())
}
