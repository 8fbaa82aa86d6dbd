use std::cell::Cell;

use il2cpp_delegates::common::ActionObject;
use il2cpp_delegates::Local;

thread_local!(static LAST: Cell<Option<Local<'static>>> = const { Cell::new(None) });

fn main() {
    let _ = ActionObject::new(|object| LAST.set(object));
}
