//! A trial call, which shows that this runtime calls records the way that trampolines expect.
//!
//! Unity 2021.2 is reported to pass the delegate where other versions pass its target.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ptr;
use std::sync::Mutex;

use super::{DelegateClass, Entry, Record};
use crate::Result;
use crate::classes::Description;
use crate::error::bail;
use crate::runtime::{RawMethod, Vm};
use crate::sync::{AtomicPtr, Once, Ordering, lock};

/// The target and record that the trial function was called with.
static RECEIVED: [AtomicPtr<c_void>; 2] = [const { AtomicPtr::new(ptr::null_mut()) }; _];

extern "C" fn trampoline(target: *mut c_void, record: *mut c_void) {
    RECEIVED[0].store(target, Ordering::Relaxed);
    RECEIVED[1].store(record, Ordering::Relaxed);
}

extern "C-unwind" fn invoker(
    _: *const (),
    record: RawMethod,
    target: *mut c_void,
    _: *mut *mut c_void,
    _: MaybeUninit<*mut c_void>,
) -> *mut c_void {
    trampoline(target, record.0.as_ptr());
    ptr::null_mut()
}

pub(super) fn check(vm: &Vm) -> Result<()> {
    static PASSED: Once<()> = Once::new();
    PASSED.get_or_try(|| trial(vm)).copied()
}

fn trial(vm: &Vm) -> Result<()> {
    static RECORD: Record = Record::new();
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    // The core library's own code uses `Action`, so no game strips it.
    let action = DelegateClass::find(vm, Description::new(c"System.Action;invoke|System.Void"))?;
    let entry = Entry {
        name: c"trial".as_ptr(),
        trampoline: trampoline as *const (),
        invoker,
        target: Some(vm.words_class),
    };
    let target = vm.new_words(0);
    let _turn = lock(&ONE_AT_A_TIME);
    // SAFETY: the entry is an instance `void ()`, and follows none of its arguments.
    unsafe {
        let delegate = RECORD
            .fill_unchecked(vm, &action, &entry)
            .new_delegate(vm, Some(target))?;
        vm.call(action.invoke, Some(delegate), &mut [])?;
    }
    let received = RECEIVED.each_ref().map(|word| word.load(Ordering::Relaxed));
    if received != [target.as_ptr(), RECORD.as_method().0.as_ptr()] {
        bail!(
            Unsupported,
            "this IL2CPP runtime does not pass a delegate's target to its method (Unity 2021.2?)"
        );
    }
    Ok(())
}
