//! A trial call, which shows that this runtime calls records the way that trampolines expect.
//!
//! Unity 2021.2 is reported to pass the delegate itself where other versions pass the delegate's
//! target. The library refuses such a runtime.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;

use super::delegate_class::DelegateClass;
use super::{Callee, Record};
use crate::classes::Described;
use crate::runtime::{MethodRef, Result, Vm, bail};
use crate::sync::{AtomicPtr, Lock, Once, Ordering};

/// The target and record that the trial function was called with.
static RECEIVED: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

extern "C" fn trampoline(target: *mut c_void, record: *mut c_void) {
    RECEIVED[0].store(target, Ordering::Relaxed);
    RECEIVED[1].store(record, Ordering::Relaxed);
}

extern "C-unwind" fn invoker(
    _: *const (),
    record: MethodRef,
    target: *mut c_void,
    _: *mut *mut c_void,
    _: MaybeUninit<*mut c_void>,
) -> *mut c_void {
    trampoline(target, record.as_ptr());
    ptr::null_mut()
}

/// Fails unless a trial call succeeds. Once one has succeeded, no other is made.
pub(super) fn check(vm: &Vm) -> Result<()> {
    static PASSED: Once<()> = Once::new();
    PASSED.get_or_try(|| trial(vm)).copied()
}

fn trial(vm: &Vm) -> Result<()> {
    static RECORD: Record = Record::new();
    static ONE_AT_A_TIME: Lock<()> = Lock::new(());
    // The core library's own code uses `Action`, so no game strips it.
    let action = DelegateClass::find(vm, Described::new(c"System.Action;invoke|System.Void"))?;
    let callee = Callee {
        name: c"trial".as_ptr(),
        trampoline: trampoline as *const (),
        invoker,
        target: Some(vm.words_class),
    };
    let target = vm.new_words(0);
    let _turn = ONE_AT_A_TIME.lock();
    // SAFETY: the callee is an instance method `void ()`, and dereferences none of its arguments.
    unsafe {
        let record = RECORD.fill(vm, &action, &callee);
        let delegate = record.new_delegate(vm, Some(target))?;
        action.invoke.call(vm, Some(delegate), &mut [])?;
    }
    let received = RECEIVED.each_ref().map(|word| word.load(Ordering::Relaxed));
    if received != [target.as_ptr(), ptr::from_ref(&RECORD).cast_mut().cast()] {
        bail!(
            Unsupported,
            "this IL2CPP runtime does not pass a delegate's target to its method (Unity 2021.2?)"
        );
    }
    Ok(())
}
