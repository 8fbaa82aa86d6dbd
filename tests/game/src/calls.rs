//! Calling managed methods and delegates, and throwing exceptions.

use crate::api;
use crate::classes::{class, method, type_object};
use crate::memory::{Word, address, apply, c_text, peek};
use crate::objects::array;

/// Calls a method as reflection does, and returns its result or the exception that it threw.
///
/// A value type is passed by its address, and comes back in a box.
pub fn invoke(method: Word, this: Word, arguments: &[Word]) -> Result<Word, Word> {
    let mut thrown = 0;
    let result = api::runtime_invoke(method, this, arguments.as_ptr(), &mut thrown);
    if thrown == 0 { Ok(result) } else { Err(thrown) }
}

/// Calls a method of an object by name, and returns its result or the exception that it threw.
#[track_caller]
pub fn try_call(this: Word, name: &str, arguments: &[Word]) -> Result<Word, Word> {
    invoke(method(peek(this), name, arguments.len()), this, arguments)
}

/// Calls a method of an object by name, and panics if the method throws.
#[track_caller]
pub fn call(this: Word, name: &str, arguments: &[Word]) -> Word {
    try_call(this, name, arguments)
        .unwrap_or_else(|thrown| panic!("`{name}` threw {}", describe(thrown)))
}

/// Calls a delegate as the game's compiled code does, through the machine code of its `Invoke`.
/// An exception is not caught, and unwinds into the caller.
pub fn call_compiled(delegate: Word, arguments: &[Word]) -> Word {
    let invoke = method(peek(delegate), "Invoke", arguments.len());
    // The `MethodInfo` follows the last argument. This is an array because a `Vec` would give this
    // frame a landing pad, which a managed exception must not cross.
    let mut all = [invoke; 6];
    all[0] = delegate;
    all[1..=arguments.len()].copy_from_slice(arguments);
    apply(peek(invoke), &all)
}

/// Makes a delegate of `class` as C#'s `new` does, from a target and a `MethodInfo`.
/// An exception from the constructor is not caught.
pub fn construct(class: Word, target: Word, function: Word) -> Word {
    let delegate = api::object_new(class);
    let constructor = method(class, ".ctor", 2);
    let arguments = [delegate, target, function, constructor];
    apply(peek(constructor), &arguments);
    delegate
}

/// Returns an instantiation of a generic class, which is named as in ``System.Func`1``.
pub fn instantiate(definition: &str, arguments: &[Word]) -> Word {
    let types: Vec<_> = arguments.iter().copied().map(type_object).collect();
    let types = array(class("System.Type"), &types);
    let made = call(type_object(class(definition)), "MakeGenericType", &[types]);
    api::class_from_system_type(made)
}

/// Throws a new exception of the named class, without running its constructor.
pub fn throw(class_name: &str) -> ! {
    api::raise_exception(api::object_new(class(class_name)));
    unreachable!("`il2cpp_raise_exception` returned")
}

/// Returns an exception's class name and message.
pub fn describe(exception: Word) -> String {
    let mut text = [0_u8; 1024];
    // The runtime does not terminate a message that fills the buffer, so the last byte is withheld.
    api::format_exception(exception, text.as_mut_ptr(), text.len() as i32 - 1);
    c_text(address(&text))
}
