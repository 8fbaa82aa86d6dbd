//! The rows that time a use of the game from Rust.

use std::hint::black_box;

use il2cpp_delegates_fixtures::delegates::Compare;
use il2cpp_delegates_fixtures::members::Exception;
use il2cpp_delegates_game::{self as game, Word, api, word};

use crate::timing::{Measured, compare, compare_small};

/// Compares reading an `int` field with giving its `FieldInfo` to `il2cpp_field_get_value`.
pub fn read_field() -> Measured {
    let object = Exception::new("text").unwrap();
    let this = word(&object);
    let field = api::class_get_field_from_name(game::peek(this), c"_HResult".as_ptr());
    let get_value = api::field_get_value::get();
    compare_small(
        || {
            let mut value = 0_i32;
            get_value(black_box(this), field, (&raw mut value).cast());
            value
        },
        || black_box(&object).code_field().unwrap(),
    )
}

/// Compares calling the getter of an `int` with giving its `MethodInfo` to `il2cpp_runtime_invoke`,
/// and unboxing the result.
pub fn call_getter() -> Measured {
    let object = Exception::new("text").unwrap();
    let this = word(&object);
    let getter = game::method(game::peek(this), "get_HResult", 0);
    let (invoke, unbox) = (api::runtime_invoke::get(), api::object_unbox::get());
    compare(
        || {
            let boxed = invoke(getter, black_box(this), std::ptr::null(), &mut 0);
            game::peek::<i32>(unbox(boxed))
        },
        || black_box(&object).code().unwrap(),
    )
}

/// Compares calling a `Comparison<int>` through `invoke` with calling its compiled `Invoke`.
pub fn invoke_delegate() -> Measured {
    let delegate = Compare::new(|left, right| left.wrapping_sub(right)).unwrap();
    let this = word(&delegate);
    let method = game::method(game::peek(this), "Invoke", 2);
    let invoke: extern "C-unwind" fn(Word, i32, i32, Word) -> i32 = game::peek(method);
    assert_eq!(invoke(this, 7, 2, method), 5, "`Invoke` is fully shared");
    compare_small(
        || invoke(this, 7, 2, method),
        || delegate.invoke(7, 2).unwrap(),
    )
}
