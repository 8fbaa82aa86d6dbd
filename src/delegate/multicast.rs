//! The operators of `System.Delegate`.

use crate::object::{Local, SafePtr};
use crate::runtime::{ClassRef, Error, MethodRef, OBJECT_HEADER, RawObject, Result, Vm};
use crate::sync::Once;

#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Combine,
    Remove,
}

/// Computes C#'s `left + right` or `left - right`. Both objects are delegates, and the runtime
/// checks that they have the same type.
pub(crate) fn apply(
    operation: Operation,
    left: Option<Local<'_>>,
    right: Local<'_>,
) -> Result<SafePtr> {
    static METHODS: [Once<MethodRef>; 2] = [const { Once::new() }; _];
    let vm = Vm::resume();
    let method = *METHODS[operation as usize].get_or_try(|| {
        let name = match operation {
            Operation::Combine => c"Combine",
            Operation::Remove => c"Remove",
        };
        ClassRef::core(&vm, c"System", c"Delegate")?.needed_method(&vm, name, 2)
    })?;
    let mut operands = [RawObject::to_ptr(left.map(Local::raw)), right.as_ptr()];
    // SAFETY: both are static methods of two delegates.
    let result = unsafe { method.call(&vm, None, &mut operands) }?;
    Ok(SafePtr::root(&vm, RawObject::from_ptr(result)))
}

/// Computes C#'s `left == right`.
pub(super) fn equal(left: Local<'_>, right: Local<'_>) -> bool {
    static EQUALS: Once<MethodRef> = Once::new();
    let compare = || {
        let vm = Vm::resume();
        let method = *EQUALS.get_or_try(|| vm.object_class.needed_method(&vm, c"Equals", 1))?;
        // SAFETY: any object has `Equals(object)`, which returns a boxed `bool`.
        unsafe {
            let boxed = method.call_virtual(&vm, left.raw(), &mut [right.as_ptr()])?;
            Ok::<_, Error>(*boxed.cast::<u8>().add(OBJECT_HEADER) != 0)
        }
    };
    left == right || compare().unwrap_or(false)
}
