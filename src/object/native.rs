//! Telling whether Unity has destroyed an object.

use std::ffi::c_void;

use crate::runtime::{ClassRef, Error, ImageRef, RawObject, Vm};
use crate::sync::{AtomicPtr, Once, Ordering};

/// The offset of the field `m_CachedPtr` of a `UnityEngine.Object`. Such an object wraps a native one,
/// and Unity clears this field when it destroys the native object.
#[derive(Clone, Copy)]
pub(crate) struct NativePointer(u16);

impl NativePointer {
    /// Returns the field, if `object` is a `UnityEngine.Object`.
    pub(crate) fn of(object: RawObject) -> Option<Self> {
        static FIELD: Once<Option<(ClassRef, NativePointer)>> = Once::new();
        let vm = Vm::resume();
        let found = FIELD.get_or_try(|| {
            for image in ImageRef::all(&vm) {
                if let Some(class) = image.class(&vm, c"UnityEngine", c"Object")?
                    && let Some(field) = class.field(&vm, c"m_CachedPtr")?
                    && let Ok(offset) = field.offset().try_into()
                {
                    return Ok(Some((class, Self(offset))));
                }
            }
            Ok::<_, Error>(None)
        });
        let (class, field) = (*found.ok()?)?;
        object.class().derives_from(class).then_some(field)
    }

    /// # Safety
    ///
    /// `object` is a `UnityEngine.Object`.
    #[inline(always)]
    pub(crate) unsafe fn is_cleared(self, object: RawObject) -> bool {
        // SAFETY: an object of that class has an aligned pointer at this offset.
        let field = unsafe { AtomicPtr::<c_void>::from_ptr(object.at(self.0 as usize)) };
        field.load(Ordering::Relaxed).is_null()
    }
}

/// Whether `object` is a `UnityEngine.Object` that has been destroyed.
pub(super) fn is_destroyed(object: RawObject) -> bool {
    // SAFETY: the field was found for this object.
    NativePointer::of(object).is_some_and(|field| unsafe { field.is_cleared(object) })
}
