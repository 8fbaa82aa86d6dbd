//! Each form that a generated struct or enum takes.

use il2cpp_delegates::{Local, Nullable, Result, SafePtr, Str};
use il2cpp_delegates_host as host;
use released_969dc58::game::*;
use released_969dc58::math;

use crate::start_game;

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_struct_with_references_has_a_borrowed_and_an_owned_form() -> Result<()> {
    start_game();
    let judge = Judge::new(|hit: Hit<'_>, difficulty: Difficulty| HitOwned {
        combo: hit.combo.get().map(|combo| combo * i32::from(difficulty.0)),
        ..HitOwned::from(hit)
    })?;
    let kept: SafePtr<Note> = host::new_object();
    let note: Option<Local<Note>> = kept.get();
    let point = Vector3 {
        x: 1.0,
        y: 2.0,
        z: 3.0,
    };
    let hit = Hit {
        note,
        speed_ok: true,
        point,
        combo: Nullable::from(Some(4)),
    };
    let judged: HitOwned = judge.invoke(hit, Difficulty::Hard)?;
    assert_eq!(
        judged.get(),
        Hit {
            combo: Some(8).into(),
            ..hit
        }
    );
    assert_eq!(
        judged,
        HitOwned {
            note: kept,
            speed_ok: true,
            point,
            combo: Some(8)
        }
    );
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_struct_with_a_special_layout_has_accessors() -> Result<()> {
    start_game();
    let pack = Pack::new(|word: Word, address: Address, padded: Padded, _: Empty| {
        let mut header = Header::default();
        header.set_tag(address.bytes.elements()[3]);
        header.set_length(word.real() as i32 + padded.value() + i32::from(address.port));
        header
    })?;
    let mut word = Word::default();
    word.set_bits(1000_f32.to_bits());
    let mut address = Address {
        port: 80,
        ..Address::default()
    };
    address.bytes.set_elements([127, 0, 0, 9]);
    let mut padded = Padded::default();
    padded.set_value(5);
    let header = pack.invoke(word, address, padded, Empty::default())?;
    assert_eq!((header.tag(), header.length()), (9, 1085));
    assert_ne!(header, Header::default());
    Ok(())
}

#[test]
fn structs_have_the_games_sizes() {
    let sizes = [
        size_of::<Word>(),
        size_of::<Header>(),
        size_of::<Address>(),
        size_of::<Padded>(),
        size_of::<Empty>(),
        size_of::<Hit>(),
    ];
    assert_eq!(sizes, [4, 5, 6, 32, 1, 32]);
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn explicit_offsets_may_hold_references() -> Result<()> {
    start_game();
    let tag = Tag::new(|mut variant: Variant| {
        variant.set_number(variant.number() + 1.0);
        VariantOwned::from(variant)
    })?;
    let text = Str::new("tagged")?;
    let mut variant = Variant::default();
    variant.set_text(text.get());
    let tagged: VariantOwned = tag.invoke(variant)?;
    assert_eq!(tagged.get().text().unwrap(), "tagged");
    assert_eq!(tagged.get().number(), 1.0);
    assert_ne!(tagged.clone(), VariantOwned::default());
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn the_authors_own_types_stand_for_structs_and_enums() -> Result<()> {
    start_game();
    let place = Place::new(|from: math::Vec2, square: math::Square, mode: math::Mode| {
        let to = math::Vec2((square.column - square.row) as f32, f32::from(mode.0));
        Line { from, to }
    })?;
    let from: Vector2 = math::Vec2(0.5, 1.5);
    let mode: Mode = math::Mode(7);
    let line = place.invoke(from, Grid { column: 5, row: 2 }, mode)?;
    assert_eq!([line.from, line.to], [from, math::Vec2(3.0, 7.0)]);
    Ok(())
}

#[test]
#[cfg_attr(real_runtime, ignore = "SKIPPED: it needs the test host")]
fn a_generic_struct_and_a_wide_enum_cross() -> Result<()> {
    start_game();
    let sum = Sum::new(|pair, wide| {
        assert_eq!(wide, Wide(u64::MAX));
        pair.first as f32 + pair.second
    })?;
    assert_eq!(
        sum.invoke(
            Pair_int_float {
                first: 2,
                second: 0.5
            },
            Wide::Top
        )?,
        2.5
    );
    Ok(())
}

#[test]
fn an_enum_is_an_ordered_newtype() {
    const LEVELS: [Difficulty; 3] = [Difficulty::None, Difficulty::Easy, Difficulty::Hard];
    assert_eq!(LEVELS.map(|level| level.0), [-1_i8, 0, 2]);
    assert!(LEVELS.is_sorted());
    assert_eq!(Difficulty::default(), Difficulty::Easy);
}
