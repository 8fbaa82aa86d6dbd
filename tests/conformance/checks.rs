//! The check of a type at its first use. A declaration that differs from the game's type gives an
//! error that names the cause.

use std::ffi::CStr;

use il2cpp_delegates::__private::ClassCache;
use il2cpp_delegates_fixtures::{sized, wrong};

use crate::support::ErrorKind::{Mismatch, NotFound};
use crate::support::*;

cases! {
    a_missing_type,
    a_class_that_is_no_delegate,
    a_wrong_signature,
    a_wrong_layout,
    a_wrong_kind_of_type,
    a_result_with_a_size_that_the_game_does_not_give_it,
    a_parameter_with_a_size_that_the_game_does_not_give_it,
}

fn a_missing_type() -> Outcome {
    for _ in 0..2 {
        assert_fails(
            wrong::Missing::new(|| ()),
            NotFound,
            &["`No.Such.Delegate`", "stripped"],
        );
    }
    assert_fails(
        wrong::MissingArgument::new(|_| ()),
        NotFound,
        &["`No.Such.Class`"],
    );
    assert_fails(
        wrong::NoArgument::new(|_| true),
        NotFound,
        &["`System.Predicate`"],
    );
    assert_fails(
        wrong::WrongAssembly::new(|| ()),
        NotFound,
        &["UnityEngine.CoreModule"],
    );

    let drops = Drops::default();
    assert!(wrong::Missing::new(drops.closure()).is_err());
    assert_eq!(
        (drops.count(), stats().closures, stats().records),
        (1, 0, 0)
    );
    Ok(())
}

fn a_class_that_is_no_delegate() -> Outcome {
    assert_fails(
        wrong::NotADelegate::new(|| ()),
        Mismatch,
        &["`System.AppDomain` is not a delegate"],
    );
    Ok(())
}

/// The generator knows this type's signature, and would refuse these mistakes at build time. So the
/// case writes the descriptions by hand.
fn a_wrong_signature() -> Outcome {
    let check = |description: &'static CStr| ClassCache::new().get(description).map(drop);
    check(c"System.Threading.WaitCallback;invoke|System.Void|System.Object")?;
    for (description, declared) in [
        (
            c"System.Threading.WaitCallback;invoke|System.Void",
            "System.Void ()",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Void|System.Object|System.Int32",
            "(System.Object, System.Int32)",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Void|System.String",
            "(System.String)",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Void|System.Object&",
            "(System.Object&)",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Void|System.Object[]",
            "(System.Object[])",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Void|System.Void*",
            "(System.Void*)",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Void|Misspelt",
            "(Misspelt)",
        ),
        (
            c"System.Threading.WaitCallback;invoke|System.Int32|System.Object",
            "System.Int32 (",
        ),
    ] {
        assert_fails(
            check(description),
            Mismatch,
            &[declared, "the game: System.Void (System.Object)"],
        );
    }
    Ok(())
}

fn a_wrong_layout() -> Outcome {
    let ours = "System.Int32 y @ 4";
    let theirs = "System.Single y @ 4";
    assert_fails(
        wrong::WrongFields::new(|_| ()),
        Mismatch,
        &["UnityEngine.Vector3", ours, theirs],
    );
    assert_fails(
        wrong::SwappedFields::new(|_| ()),
        Mismatch,
        &["y @ 0", "x @ 0"],
    );
    assert_fails(
        wrong::WrongSize::new(|_| ()),
        Mismatch,
        &["12 bytes", "16 bytes"],
    );
    assert_fails(
        wrong::WrongEnum::new(|_| ()),
        Mismatch,
        &["System.Byte", "System.Int32"],
    );
    Ok(())
}

fn a_wrong_kind_of_type() -> Outcome {
    assert_fails(
        wrong::StructAsClass::new(|_| ()),
        Mismatch,
        &["Quaternion", "[types]"],
    );
    assert_fails(
        wrong::ClassAsStruct::new(|_| ()),
        Mismatch,
        &["EventArgs", "the game: a class"],
    );
    assert_fails(
        object().cast::<wrong::Quaternion>(),
        Mismatch,
        &["Quaternion"],
    );
    Ok(())
}

const SIZE_ERROR: [&str; 3] = ["registers", "`UnityEngine.Vector3`", "`size`"];

/// Skips the case unless the game has compiled `T`. A fully shared delegate type passes its
/// arguments in memory, where a wrong `size` does no harm.
fn need_compiled<T: Declared + Class>(parameters: usize) -> Outcome {
    need::<T>()?;
    let invoke = game::method(game::class_of::<T>(), "Invoke", parameters);
    // This bit of a `MethodInfo` marks a fully shared method.
    let is_shared = harness::era() >= 2022 && game::peek::<u8>(invoke + 83) & 0x08 != 0;
    match harness::is_real() && is_shared {
        true => skip("the game has not compiled this delegate type"),
        false => Ok(()),
    }
}

fn a_result_with_a_size_that_the_game_does_not_give_it() -> Outcome {
    need_compiled::<Locate>(0)?;
    let position = Vector3 {
        x: 1.0,
        y: 2.0,
        z: 3.0,
    };
    assert_eq!(Locate::new(move || position)?.invoke()?, position);
    if cfg!(windows) {
        // Only its size in bytes decides how Windows passes a struct, so the `size` key does no harm.
        let mut same = sized::Vector3::default();
        same.set_x(1.0);
        same.set_y(2.0);
        same.set_z(3.0);
        assert_eq!(
            Locate::from_object(sized::Locate::new(move || same)?)?.invoke()?,
            position
        );
        return Ok(());
    }
    let made = sized::Locate::new(sized::Vector3::default);
    assert_fails(made, Mismatch, &SIZE_ERROR);
    assert_fails(sized::nowhere(), Mismatch, &SIZE_ERROR);
    Ok(())
}

fn a_parameter_with_a_size_that_the_game_does_not_give_it() -> Outcome {
    need_compiled::<Move>(1)?;
    let right = Move::new(|position| note(position.z))?;
    right.invoke(Vector3 {
        x: 1.0,
        y: 2.0,
        z: 3.0,
    })?;
    assert_eq!(journal(), ["3"]);
    if cfg!(windows) {
        let made = sized::Move::new(|position| note(position.z()))?;
        let [x, y, z] = [4.0, 5.0, 6.0];
        Move::from_object(made)?.invoke(Vector3 { x, y, z })?;
        assert_eq!(journal(), ["6"]);
        return Ok(());
    }
    assert_fails(sized::Move::new(|_| ()), Mismatch, &SIZE_ERROR);
    Ok(())
}
