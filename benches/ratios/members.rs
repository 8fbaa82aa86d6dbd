//! The rows that time a declared member.

use std::hint::black_box;

use il2cpp_delegates_fixtures::members::Exception;
use il2cpp_delegates_game::{self as game, api, word};

use crate::timing::{Measured, compare, compare_small};

/// Compares reading an `int` field with loading it from an address that is known already.
pub fn read_field() -> Measured {
    let object = Exception::new("text").unwrap();
    let place = game::field(game::class("System.Exception"), word(&object), "_HResult");
    compare_small(
        || game::peek::<i32>(black_box(place)),
        || black_box(&object).code_field().unwrap(),
    )
}

/// Compares calling the getter of an `int` with giving its `MethodInfo` to `il2cpp_runtime_invoke`.
pub fn call_getter() -> Measured {
    let object = Exception::new("text").unwrap();
    let this = word(&object);
    let getter = game::method(game::class("System.Exception"), "get_HResult", 0);
    let invoke = api::runtime_invoke::get();
    compare(
        || invoke(getter, black_box(this), std::ptr::null(), &mut 0),
        || black_box(&object).code().unwrap(),
    )
}
