//! Objects with events that every runtime has, and the game's ways to raise them.

use crate::support::game::{Function, api, call, peek, poke};
use crate::support::*;

/// `UnhandledException` has accessors in every game, and `ProcessExit` in none.
pub fn publisher() -> SafePtr {
    game::new("System.AppDomain")
}

/// Points an accessor of `UnhandledException` at `code`, and returns the code that it had.
pub fn patch_accessor(accessor: &str, code: extern "C-unwind" fn(Word, Word, Word)) -> Function {
    let class = game::class("System.AppDomain");
    let method = game::method(class, &format!("{accessor}_UnhandledException"), 1);
    let original = peek(method);
    poke(method, code);
    original
}

/// The delegate in the event's field, or 0.
pub fn subscribers(publisher: &SafePtr, event: &str) -> Word {
    peek(game::field(
        game::class("System.AppDomain"),
        word(publisher),
        event,
    ))
}

/// Raises the event as its class would, and returns what the handlers wrote.
pub fn raise(publisher: &SafePtr, event: &str) -> Vec<String> {
    let delegate = subscribers(publisher, event);
    if delegate != 0 {
        game::call_compiled(delegate, &[word(publisher), 0]);
    }
    journal()
}

/// A new `UnityEvent`, with the given generic arguments.
pub fn unity_event(name: &str, arguments: &[&str]) -> SafePtr {
    let name = format!("UnityEngine.Events.{name}");
    let arguments: Vec<_> = arguments.iter().copied().map(game::class).collect();
    let class = match arguments.is_empty() {
        true => game::class(&name),
        false => game::instantiate(&name, &arguments),
    };
    let event: SafePtr = game::root(api("object_new", &[class]));
    call(word(&event), ".ctor", &[]);
    event
}

/// Raises the event, also where its `Invoke` was stripped, and returns what the listeners wrote.
pub fn fire(event: &SafePtr, arguments: &[Word]) -> Vec<String> {
    if game::method(peek(word(event)), "Invoke", arguments.len()) != 0 {
        call(word(event), "Invoke", arguments);
    } else {
        for listener in listeners(event) {
            game::call(
                peek(game::field(peek(listener), listener, "Delegate")),
                "Invoke",
                arguments,
            );
        }
    }
    journal()
}

/// The calls in a real `UnityEvent`.
fn listeners(event: &SafePtr) -> Vec<Word> {
    let read = |object: Word, name| game::field(peek(object), object, name);
    let list = peek(read(peek(read(word(event), "m_Calls")), "m_RuntimeCalls"));
    let items: Word = peek(read(list, "_items"));
    (0..peek::<i32>(read(list, "_size")) as Word)
        .map(|index| peek(items + 32 + 8 * index))
        .collect()
}

pub fn listener_count(event: &SafePtr) -> usize {
    if harness::is_real() {
        return listeners(event).len();
    }
    // The host keeps a plain array there.
    match peek(game::field(peek(word(event)), word(event), "m_Calls")) {
        0 => 0,
        calls => peek(calls + 24),
    }
}
