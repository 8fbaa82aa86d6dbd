//! Boxing and unboxing.

use crate::call::Aligned;
use crate::object::{Local, Named, Object, SafePtr, required};
use crate::runtime::{ClassRef, OBJECT_HEADER, RawObject, Result, Vm, bail};
use crate::value::{Abi, Type, load};

impl Object {
    /// Boxes a number, a `bool`, an enum or a struct, as C#'s `(object)value` does. To box a `char`,
    /// wrap it in [`Char`](crate::members::Char).
    ///
    /// ```
    /// use il2cpp_delegates::Object;
    /// # il2cpp_delegates_host::start();
    ///
    /// let score = Object::boxed(115)?;
    /// assert_eq!(score.unbox::<i32>()?, 115);
    /// assert!(score.unbox::<f32>().is_err());
    /// # Ok::<(), il2cpp_delegates::Error>(())
    /// ```
    pub fn boxed<'a, T: Type<Arg<'a> = T> + Named>(value: T) -> Result<SafePtr> {
        const { assert!(!T::HOLDS_POINTERS, "the value holds a raw pointer") };
        let class = T::class()?;
        let vm = Vm::resume();
        let value = Aligned(Abi::<T>::export(value));
        // SAFETY: `class` has checked the layout of `T`, and the value is in the game's form.
        let boxed = unsafe { class.box_value(&vm, (&raw const value).cast()) }?;
        Ok(SafePtr::root(&vm, boxed))
    }
}

impl<T> Local<'_, T> {
    /// Returns a copy of the value in a box, as C#'s `(V)object` does. Fails with
    /// [`InvalidCast`](crate::ErrorKind::InvalidCast) unless the object is a boxed `V`.
    pub fn unbox<V: Type + Named>(self) -> Result<V::Owned> {
        const { assert!(!V::IS_ADDRESS, "a class is not boxed: use `cast`") };
        let place = boxed_value(self.raw(), V::class()?)?;
        // SAFETY: the object is a box that holds a `V`, and `self` keeps it alive.
        Ok(unsafe { load::<V>(place) })
    }
}

impl<T> SafePtr<T> {
    /// Like [`Local::unbox`], but it also fails if this pointer is empty or null.
    pub fn unbox<V: Type + Named>(&self) -> Result<V::Owned> {
        let object = required(self.get().map(Local::raw), "the object to unbox")?;
        // SAFETY: `self` keeps the object alive, and anything is an `object`.
        unsafe { Local::<Object>::new(object) }.unbox::<V>()
    }
}

/// Returns the address of the value in `object`, if that is a box of exactly this class.
fn boxed_value(object: RawObject, class: ClassRef) -> Result<*const u8> {
    let vm = Vm::resume();
    if object.class() != class {
        let from = object.class().full_name(&vm);
        let to = class.full_name(&vm);
        bail!(
            InvalidCast,
            "an object of class `{from}` is not a boxed `{to}`"
        );
    }
    Ok(object.at(OBJECT_HEADER))
}
