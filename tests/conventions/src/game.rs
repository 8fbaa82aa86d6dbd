//! The C++ side of a case, and the little of the runtime that it takes to reach it.

use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute_copy;
use std::ptr;

use il2cpp_delegates::SafePtr;
use il2cpp_delegates_host::harness;

type Pointer = *mut c_void;
type Call = unsafe extern "C-unwind" fn(method: Pointer, target: Pointer);

/// Mirrors `Case` in native/game.h.
#[repr(C)]
pub struct Native {
    call_directly: Call,
    call_invoker: Call,
    implement: unsafe extern "C" fn(method: Pointer),
    compile_invoke: unsafe extern "C" fn(invoke: Pointer),
}

/// A build of the C++.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Game {
    /// Its invokers box their result.
    Unity2019,
    /// Its invokers write their result through a pointer.
    Unity6,
    /// Unity 6, where half of the structs differ from their declarations in having a `Size`.
    OtherSizes,
}

unsafe extern "C" {
    safe static conventions_cases_2019: [Native; crate::cases::CASES.len()];
    safe static conventions_cases_6000: [Native; crate::cases::CASES.len()];
    safe static conventions_cases_other_sizes: [Native; crate::cases::CASES.len()];
}

/// The start of a managed delegate.
#[repr(C)]
struct Delegate {
    class: Pointer,
    _unused: [Pointer; 3],
    target: Pointer,
    method: Pointer,
}

/// Calls an export of the runtime.
macro_rules! call {
    ($name:literal $(, $argument:expr => $type:ty)*) => {
        export::<unsafe extern "C-unwind" fn($($type),*) -> Pointer>($name)($($argument),*)
    };
}

/// # Safety
///
/// `F` is the export's type.
unsafe fn export<F>(name: &CStr) -> F {
    let address = harness::symbol(name);
    assert!(!address.is_null(), "the runtime does not export {name:?}");
    // SAFETY: the caller's contract.
    unsafe { transmute_copy(&address) }
}

/// In each function, `delegate` must be a single delegate with the signature of this case.
impl Native {
    pub fn all(game: Game) -> &'static [Self] {
        match game {
            Game::Unity2019 => &conventions_cases_2019,
            Game::Unity6 => &conventions_cases_6000,
            Game::OtherSizes => &conventions_cases_other_sizes,
        }
    }

    /// Makes the `Invoke` of `class`, this case's delegate type, call as compiled code does.
    pub unsafe fn compile_invoke(&self, class: Pointer) {
        // SAFETY: the caller's contract, and this is the export's signature.
        unsafe {
            (self.compile_invoke)(call!(
                c"il2cpp_class_get_method_from_name",
                class => Pointer, c"Invoke".as_ptr() => *const c_char, -1 => i32
            ));
        }
    }

    /// Calls the delegate as compiled code does.
    pub unsafe fn call_directly(&self, delegate: &SafePtr) {
        // SAFETY: the caller's contract.
        unsafe {
            let delegate = delegate.as_ptr().cast::<Delegate>().read();
            (self.call_directly)(delegate.method, delegate.target);
        }
    }

    /// Calls the delegate as shared generic code and reflection do.
    pub unsafe fn call_invoker(&self, delegate: &SafePtr) {
        // SAFETY: the caller's contract.
        unsafe {
            let delegate = delegate.as_ptr().cast::<Delegate>().read();
            (self.call_invoker)(delegate.method, delegate.target);
        }
    }

    /// A delegate like this static one, whose method and invoker are in C++.
    pub unsafe fn delegate_like(&self, delegate: &SafePtr) -> il2cpp_delegates::Result<SafePtr> {
        // SAFETY: the caller's contract; a record of ours has 128 bytes, and these are the exports'
        // signatures.
        unsafe {
            let Delegate { class, method, .. } = delegate.as_ptr().cast::<Delegate>().read();
            let mut method: Pointer = Box::into_raw(Box::new(*method.cast::<[u64; 16]>())).cast();
            (self.implement)(method);
            let made = call!(c"il2cpp_object_new", class => Pointer);
            let constructor = call!(
                c"il2cpp_class_get_method_from_name",
                class => Pointer, c".ctor".as_ptr() => *const c_char, 2 => i32
            );
            let mut arguments = [ptr::null_mut(), (&raw mut method).cast()];
            let mut exception: Pointer = ptr::null_mut();
            call!(
                c"il2cpp_runtime_invoke",
                constructor => Pointer, made => Pointer,
                arguments.as_mut_ptr() => *mut Pointer, &raw mut exception => *mut Pointer
            );
            assert!(exception.is_null(), "the delegate's constructor threw");
            SafePtr::from_raw(made)
        }
    }
}

/// # Safety
///
/// `value` points to a value of the method's return type.
#[unsafe(export_name = "conventions_box_result")]
unsafe extern "C" fn box_result(method: Pointer, value: Pointer) -> Pointer {
    // SAFETY: the caller's contract, and these are the exports' signatures.
    unsafe {
        let ty = call!(c"il2cpp_method_get_return_type", method => Pointer);
        let class = call!(c"il2cpp_class_from_type", ty => Pointer);
        call!(c"il2cpp_value_box", class => Pointer, value => Pointer)
    }
}
