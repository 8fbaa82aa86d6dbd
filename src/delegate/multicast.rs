//! The operators of `System.Delegate`.

use crate::runtime::{OBJECT_HEADER, RawMethod, RawObject, Vm};
use crate::sync::Once;
use crate::{Local, Result, SafePtr};

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Combine,
    Remove,
}

/// `left + right` or `left - right`. Both are delegates; the runtime checks that their types agree.
pub(crate) fn apply(
    operation: Operation,
    left: Option<Local<'_>>,
    right: Local<'_>,
) -> Result<SafePtr> {
    static METHODS: [Once<RawMethod>; 2] = [const { Once::new() }; _];
    let vm = Vm::resume();
    let method = *METHODS[operation as usize].get_or_try(|| {
        let name = match operation {
            Operation::Combine => c"Combine",
            Operation::Remove => c"Remove",
        };
        vm.needed_method(vm.core_class(c"System", c"Delegate")?, name, 2)
    })?;
    let mut operands = [RawObject::to_ptr(left.map(Local::raw)), right.as_ptr()];
    // SAFETY: both are static methods of two delegates.
    let result = unsafe { vm.call(method, None, &mut operands) }?;
    Ok(SafePtr::root(&vm, RawObject::from_ptr(result)))
}

pub(super) fn equal(left: Local<'_>, right: Local<'_>) -> bool {
    static EQUALS: Once<RawMethod> = Once::new();
    let compare = || {
        let vm = Vm::resume();
        let method = *EQUALS.get_or_try(|| vm.needed_method(vm.object_class, c"Equals", 1))?;
        // SAFETY: any object has `Equals(object)`, which returns a boxed `bool`.
        unsafe {
            let boxed = vm.call_virtual(method, left.raw(), &mut [right.as_ptr()])?;
            Ok::<_, crate::Error>(*boxed.cast::<u8>().add(OBJECT_HEADER) != 0)
        }
    };
    left == right || compare().unwrap_or(false)
}
