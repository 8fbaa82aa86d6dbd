//! A delegate type of the game, checked against its declaration.

use std::mem::transmute;

use crate::classes::Described;
use crate::runtime::{ClassRef, MethodRef, RawObject, Result, Vm, bail};

/// The game's class for a delegate type, and the methods of it that the library uses.
#[derive(Clone, Copy)]
pub(crate) struct DelegateClass {
    pub(crate) class: ClassRef,
    pub(crate) invoke: MethodRef,
    /// The `Invoke` method of the generic definition. For a class that is not generic, it is
    /// `invoke`.
    pub(super) invoke_definition: MethodRef,
    constructor: MethodRef,
}

impl DelegateClass {
    /// Finds the described class, and checks that the mod can make and call delegates of it.
    #[cold]
    pub(super) fn find(vm: &Vm, described: Described) -> Result<Self> {
        let name = described.name();
        let definition = described.definition(vm)?;
        if !definition.is_delegate(vm)? {
            bail!(Mismatch, "`{name}` is not a delegate type in this game");
        }
        let class = described.class(vm)?;
        let constructor = class.needed_method(vm, c".ctor", 2)?;
        if constructor.code().is_null() {
            bail!(
                NotFound,
                "the game never compiled `{name}`, and its IL2CPP cannot make generic code at run time"
            );
        }
        Ok(Self {
            class,
            invoke: class.invoke_method(vm)?,
            invoke_definition: definition.invoke_method(vm)?,
            constructor,
        })
    }

    /// Makes a delegate of this class, as C#'s `new Action(target.Method)` does.
    ///
    /// # Safety
    ///
    /// `method` is one of our records, and fits this class and `target`. The constructor does not
    /// throw for such a record, which is why it can be called directly.
    #[inline]
    pub(super) unsafe fn construct(
        &self,
        vm: &Vm,
        target: Option<RawObject>,
        method: MethodRef,
    ) -> Result<RawObject> {
        type Constructor =
            unsafe extern "C-unwind" fn(RawObject, Option<RawObject>, MethodRef, MethodRef);
        // SAFETY: `find` checked that the class is a delegate type with a constructor.
        let Some(delegate) = (unsafe { self.class.allocate(vm) }) else {
            bail!(Other, "the game could not allocate a delegate");
        };
        // SAFETY: every delegate's constructor has this signature, even in a fully shared generic
        // class, and `find` checked that it has code.
        unsafe {
            let constructor = transmute::<*const (), Constructor>(self.constructor.code());
            constructor(delegate, target, method, self.constructor);
        }
        Ok(delegate)
    }
}
