//! Methods, and calls of them.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::{STATIC, exports};
use crate::runtime::error::Result;
use crate::runtime::exports::{ClassRef, MethodRef, RawObject, TypeRef};
use crate::runtime::method_info::{Invoker, Layout};
use crate::runtime::optional;
use crate::runtime::os::{self, Detour};
use crate::runtime::state::Runtime;
use crate::runtime::thread::Vm;

impl MethodRef {
    pub(crate) fn name(self) -> &'static str {
        (exports().method_get_name)(self).as_str()
    }

    /// Returns the class that declares this method.
    pub(crate) fn owner(self) -> ClassRef {
        (exports().method_get_class)(self)
    }

    pub(crate) fn is_static(self) -> bool {
        (exports().method_get_flags)(self, &mut 0) & STATIC != 0
    }

    /// Whether the method has type parameters of its own.
    pub(crate) fn is_generic(self) -> Result<bool> {
        Ok(optional::method_is_generic()?(self))
    }

    pub(crate) fn return_type(self) -> TypeRef {
        (exports().method_get_return_type)(self)
    }

    pub(crate) fn parameters(self) -> impl Iterator<Item = TypeRef> {
        let exports = exports();
        (0..(exports.method_get_param_count)(self))
            .map_while(move |index| (exports.method_get_param)(self, index))
    }

    /// Calls this method, without virtual dispatch. A managed exception comes back as an `Err`.
    ///
    /// The call goes through `il2cpp_runtime_invoke`, which works for every method, including those
    /// of generic classes that the game did not compile. Each element of `arguments` is the argument
    /// itself if that is a reference or a pointer, and otherwise its address. A result of a value
    /// type comes back boxed.
    ///
    /// # Safety
    ///
    /// `this` and `arguments` fit the method.
    #[inline]
    pub(crate) unsafe fn call(
        self,
        vm: &Vm,
        this: Option<RawObject>,
        arguments: &mut [*mut c_void],
    ) -> Result<*mut c_void> {
        // SAFETY: the caller's contract.
        unsafe { vm.runtime_invoke(self, this, arguments.as_mut_ptr()) }
    }

    /// Like [`Self::call`] for a method that returns a value type, but it writes the value to `result`
    /// and makes no box.
    ///
    /// # Safety
    ///
    /// As for [`Self::call`]. `result` is aligned room for the value on this thread's stack, and the
    /// runtime [can call in this way](Runtime::can_skip_boxing).
    #[inline]
    pub(crate) unsafe fn call_into(
        self,
        vm: &Vm,
        this: Option<RawObject>,
        arguments: &mut [*mut c_void],
        result: *mut c_void,
    ) -> Result<()> {
        let returns_void = MethodRef(NonNull::from(&vm.catcher).cast());
        let mut detour = Detour {
            info: [0; _],
            method: self,
            result,
        };
        let invoker = os::detour as *const ();
        Layout::ThreePointers.redirect(&mut detour.info, self, invoker, returns_void);
        // SAFETY: the caller's contract. The runtime does not keep the copy.
        unsafe { Self(NonNull::from(&detour).cast()).call(vm, this, arguments) }.map(drop)
    }

    /// Returns the method's invoker. A call of that is not protected: what the method throws unwinds
    /// into the caller.
    #[inline(always)]
    pub(crate) fn invoker(self) -> Option<Invoker> {
        Runtime::found().layout.invoker(self)
    }

    /// Like [`Self::call`], but it calls the override that the class of `this` has.
    ///
    /// # Safety
    ///
    /// `this` and `arguments` fit the method. The method's class is not generic, and `this` is not
    /// a box. [`Self::dispatch`] serves the other cases.
    pub(crate) unsafe fn call_virtual(
        self,
        vm: &Vm,
        this: RawObject,
        arguments: &mut [*mut c_void],
    ) -> Result<*mut c_void> {
        // SAFETY: the caller vouches that `this` has the method, and for the arguments.
        unsafe {
            let method = (vm.exports.object_get_virtual_method).call(vm, this, self)?;
            method.unwrap_or(self).call(vm, Some(this), arguments)
        }
    }
}
