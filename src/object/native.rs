//! Telling whether Unity has destroyed an object.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::runtime::{ClassRef, Error, ImageRef, RawObject, Vm};
use crate::sync::{AtomicPtr, Once, Ordering};

/// The field `m_CachedPtr` of a `UnityEngine.Object`. Such an object wraps a native one, and Unity
/// clears this field when it destroys the native object.
#[derive(Clone, Copy)]
pub(crate) struct NativePointer(NonNull<AtomicPtr<c_void>>);

impl NativePointer {
    /// # Safety
    ///
    /// The field's object has not been collected.
    #[inline(always)]
    pub(crate) unsafe fn is_cleared(self) -> bool {
        // SAFETY: the caller's contract.
        unsafe { self.0.as_ref() }.load(Ordering::Relaxed).is_null()
    }
}

/// Whether `object` is a `UnityEngine.Object` that has been destroyed.
pub(super) fn is_destroyed(object: RawObject) -> bool {
    // SAFETY: the object is alive.
    native_pointer(object).is_some_and(|field| unsafe { field.is_cleared() })
}

/// Returns the native pointer of `object`, if it is a `UnityEngine.Object`.
pub(crate) fn native_pointer(object: RawObject) -> Option<NativePointer> {
    static NATIVE_POINTER: Once<Option<(ClassRef, usize)>> = Once::new();
    let vm = Vm::resume();
    let found = NATIVE_POINTER.get_or_try(|| {
        for image in ImageRef::all(&vm) {
            if let Some(class) = image.class(&vm, c"UnityEngine", c"Object")?
                && let Some(field) = class.field(&vm, c"m_CachedPtr")?
            {
                return Ok(Some((class, field.offset())));
            }
        }
        Ok::<_, Error>(None)
    });
    let (class, offset) = (*found.ok()?)?;
    let field = NonNull::new(object.at(offset)).map(NativePointer);
    field.filter(|_| object.class().derives_from(class))
}
