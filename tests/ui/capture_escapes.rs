use std::cell::Cell;

use il2cpp_delegates::common::Action;
use il2cpp_delegates::{Local, SafePtr};

thread_local!(static LAST: Cell<Option<Local<'static>>> = const { Cell::new(None) });

fn bind(owner: SafePtr) {
    let _ = Action::bind(owner, |owner| LAST.set(Some(owner)));
}

fn main() {}
