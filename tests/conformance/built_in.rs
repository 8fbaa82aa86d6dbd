//! The types that need no declaration hold on every runtime that has them.

use il2cpp_delegates_fixtures::{dumped, engine, wide_handles};

use crate::support::*;

cases! {
    a_scene_is_passed_and_returned,
    raycast_hits_are_passed_and_returned,
    a_decimal_is_passed_and_returned,
    a_decimal_beside_a_float,
    a_decimal_whose_alignment_matters_is_declared_by_pasting,
    a_wide_handle_is_refused_and_declared_by_pasting,
    a_dump_aligns_a_listed_decimal,
}

/// Checks one built-in type. `main` makes a case of this for every type that the generator has, so
/// none can be left out. The host must have them all, which makes a new one fail until the host has
/// its own definition of it.
pub fn check(description: &str) -> Outcome {
    if !harness::is_real() {
        harness::define_library();
    }
    // The host imitates a game that has stripped this one type.
    let is_stripped = harness::era() == 2019
        && description.starts_with("System.Action<")
        && description.matches('|').count() == 6;
    match first_use(description) {
        Err(error)
            if error.kind() == ErrorKind::NotFound && (harness::is_real() || is_stripped) =>
        {
            skip(error)
        }
        other => Ok(other?),
    }
}

/// Like [`need`], but the host's structs are its own, and not made from the description.
fn need_with_library<T: Declared>() -> Outcome {
    if !harness::is_real() {
        harness::define_library();
    }
    need::<T>()
}

fn a_scene_is_passed_and_returned() -> Outcome {
    need_with_library::<engine::NextScene>()?;
    let next = engine::NextScene::new(|scene| engine::Scene {
        handle: scene.handle + 1,
    })?;
    assert_eq!(next.invoke(engine::Scene { handle: -12 })?.handle, -11);
    Ok(())
}

fn raycast_hits_are_passed_and_returned() -> Outcome {
    need_with_library::<engine::Bounce>()?;
    let bounce = engine::Bounce::new(|hit| engine::RaycastHit2D {
        distance: hit.distance,
        collider: hit.collider,
        ..Default::default()
    })?;
    let bounced = bounce.invoke(engine::RaycastHit {
        distance: 2.5,
        collider: -77,
        ..Default::default()
    })?;
    assert_eq!((bounced.distance, bounced.collider), (2.5, -77));
    Ok(())
}

fn a_decimal_is_passed_and_returned() -> Outcome {
    need_with_library::<engine::Round>()?;
    let decimal = |lo, mid| engine::Decimal {
        flags: 2 << 16,
        hi: 1,
        lo,
        mid,
    };
    let swap = engine::Round::new(move |value| decimal(value.mid, value.lo))?;
    assert_eq!(swap.invoke(decimal(3, -4))?, decimal(-4, 3));
    Ok(())
}

/// The explicit offsets of a `Decimal` cannot move the float to another register.
fn a_decimal_beside_a_float() -> Outcome {
    need_with_library::<engine::Weigh>()?;
    let weigh = engine::Weigh::new(|pair| note(format!("{} {}", pair.item1.mid, pair.item2)))?;
    let mut pair = engine::ValueTuple_Decimal_double::default();
    pair.item1.mid = 7;
    pair.item2 = 0.5;
    weigh.invoke(pair)?;
    assert_eq!(journal(), ["7 0.5"]);
    Ok(())
}

/// From Unity 2022 a `Decimal` is aligned to 8 bytes, which moves it within these types.
fn a_decimal_whose_alignment_matters_is_declared_by_pasting() -> Outcome {
    need_host()?;
    harness::define_library();
    for ty in ["decimal?", "(int, decimal)", "(int, (decimal, int))"] {
        let file = format!("delegates.D = 'Action<{ty}>'\n[types]\n");
        let checked = first_use(&descriptions(&file)[0]);
        if harness::era() < 2022 {
            checked?;
            continue;
        }
        let entries = offered_entries(&checked.unwrap_err());
        assert!(entries.contains("System.UInt64 ulomidLE @ 8"), "{entries}");
        first_use(&descriptions(&(file + &entries))[0])?;
    }
    Ok(())
}

fn a_wide_handle_is_refused_and_declared_by_pasting() -> Outcome {
    need_host()?;
    if first_use("UnityEngine.EntityId;opaque|UnityEngine.EntityId").is_ok() {
        return skip("this era has 4-byte handles of its own");
    }
    need::<wide_handles::NextScene>()?;
    let error = engine::NextScene::new(|scene| scene).unwrap_err();
    let file = include_str!("../fixtures/wide_handles.toml");
    let (_, pasted) = file.split_once("\n[types]\n").unwrap();
    assert_eq!(offered_entries(&error), pasted.trim_end());

    let mut scene = wide_handles::Scene::default();
    scene.handle.value.raw_data = u64::MAX - 1;
    let same = wide_handles::NextScene::new(|scene| scene)?;
    assert_eq!(same.invoke(scene)?, scene);
    Ok(())
}

fn a_dump_aligns_a_listed_decimal() -> Outcome {
    need_host()?;
    // These types fit every era, although the dump is of one.
    need_with_library::<dumped::Sold>()?;
    if harness::era() < 2022 {
        let description = dumped::Priced::DESCRIPTION.to_str().unwrap();
        harness::define(description);
        assert_fails(first_use(description), ErrorKind::Mismatch, &["Decimal"]);
        return Ok(());
    }
    need::<dumped::Priced>()?;
    let decimal = |lo| dumped::Decimal {
        lo,
        ..Default::default()
    };
    let priced = dumped::Priced::new(|price, discount, receipt| {
        let discount = Option::<dumped::Decimal>::from(discount).unwrap();
        note(format!(
            "{} {} {}",
            price.amount.lo,
            discount.lo,
            receipt.total().lo
        ));
    })?;
    let price = dumped::Price {
        currency: -1,
        amount: decimal(1),
    };
    let mut receipt = dumped::Receipt::default();
    receipt.set_total(decimal(3));
    priced.invoke(price, Some(decimal(2)).into(), receipt)?;
    assert_eq!(journal(), ["1 2 3"]);
    Ok(())
}
