//! Calls into the C++ side of each case, which plays the game's compiled code.

use il2cpp_delegates::SafePtr;
use il2cpp_delegates_game::{self as game, Word, api};

type Call = unsafe extern "C-unwind" fn(method: Word, target: Word);

/// Mirrors `Case` in native/game.h.
#[repr(C)]
pub struct Native {
    call_directly: Call,
    call_invoker: Call,
    implement: unsafe extern "C" fn(method: Word),
    compile_invoke: unsafe extern "C" fn(invoke: Word),
}

/// One of the three builds of the C++ side.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Game {
    /// Unity 2019, whose invokers box their result.
    Unity2019,
    /// Unity 6, whose invokers write their result through a pointer.
    Unity6,
    /// Unity 6, where half of the structs have a `Size` attribute that their declaration lacks, or
    /// the reverse.
    OtherSizes,
}

unsafe extern "C" {
    safe static conventions_cases_2019: [Native; crate::cases::CASES.len()];
    safe static conventions_cases_6000: [Native; crate::cases::CASES.len()];
    safe static conventions_cases_other_sizes: [Native; crate::cases::CASES.len()];
}

/// # Safety
///
/// For every method, the delegate or class must have this case's signature, and a delegate must
/// not be a multicast.
impl Native {
    pub fn all(game: Game) -> &'static [Self] {
        match game {
            Game::Unity2019 => &conventions_cases_2019,
            Game::Unity6 => &conventions_cases_6000,
            Game::OtherSizes => &conventions_cases_other_sizes,
        }
    }

    /// Gives the `Invoke` of the delegate type `class` a C++ invoker, as if the game had compiled it.
    pub unsafe fn compile_invoke(&self, class: Word) {
        let invoke = game::invoke_method(class).expect("a delegate type has an `Invoke`");
        // SAFETY: the caller guarantees that the signatures agree.
        unsafe { (self.compile_invoke)(invoke) }
    }

    /// Calls the delegate as compiled code does.
    pub unsafe fn call_directly(&self, delegate: &SafePtr) {
        let delegate = game::word(delegate);
        // SAFETY: the caller guarantees that the signatures agree.
        unsafe { (self.call_directly)(game::record_of(delegate), game::target_of(delegate)) }
    }

    /// Calls the delegate as shared generic code and reflection do.
    pub unsafe fn call_invoker(&self, delegate: &SafePtr) {
        let delegate = game::word(delegate);
        // SAFETY: the caller guarantees that the signatures agree.
        unsafe { (self.call_invoker)(game::record_of(delegate), game::target_of(delegate)) }
    }

    /// Makes a copy of a static handler's delegate, whose method and invoker are in C++.
    pub unsafe fn delegate_like(&self, delegate: &SafePtr) -> SafePtr {
        let delegate = game::word(delegate);
        // A record has 128 bytes.
        let record: [u64; 16] = game::peek(game::record_of(delegate));
        let method = game::address(Box::into_raw(Box::new(record)));
        // SAFETY: `method` is a writable copy of a record that has this case's signature.
        unsafe { (self.implement)(method) };
        let made = api::object_new(api::object_get_class(delegate));
        game::call(made, ".ctor", &[0, game::address(&method)]);
        game::root(made)
    }
}

/// Boxes a method's result, for the C++ invokers of Unity 2019.
///
/// # Safety
///
/// `value` is the address of a value of the method's return type.
#[unsafe(export_name = "conventions_box_result")]
unsafe extern "C" fn box_result(method: Word, value: Word) -> Word {
    let class = api::class_from_type(api::method_get_return_type(method));
    api::value_box(class, value)
}
