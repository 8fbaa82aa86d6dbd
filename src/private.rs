//! The items that generated code uses. They are not public API, and may change with the generator
//! in any release.

pub use std::ffi::{CStr, c_void};
pub use std::mem::offset_of;

pub use crate::classes::ClassCache;
pub use crate::delegate::{Boxed, Target};
pub use crate::object::{Marker, Named};
pub use crate::record::{Record, Records};
pub use crate::runtime::ClassRef;
pub use crate::signature::Declaration;
pub use crate::value::{Abi, At, Type, Way, read_field, write_field};
pub use crate::{
    __class as class, __named as named, Array, AsLocal, Class, Delegate, Error, In, Local,
    Nullable, Object, OpaqueRef, Plain, Ref, Result, Returns, SafePtr, Str,
};

/// Returns the `Il2CppClass*` of a generated type or a delegate type, after checking its
/// declaration.
pub fn class_of<T: Named>() -> Result<*mut c_void> {
    T::class().map(ClassRef::as_ptr)
}
