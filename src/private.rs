//! The items that generated code uses. They are not public API, and may change with the generator
//! in any release.

pub use std::ffi::{CStr, c_void};
pub use std::mem::offset_of;

pub use crate::classes::ClassCache;
pub use crate::delegate::{Boxed, Target};
pub use crate::members::{
    AnyTask, Argument, Awaitable, Cache, Constructor, Event, Field, List, Method, Owner, Static,
    SystemType, lend, task_result,
};
pub use crate::object::{Derefs, Marker, Named, Reaches, Receiver, as_base};
pub use crate::record::{Record, Records};
pub use crate::runtime::ClassRef;
pub use crate::signature::Declaration;
pub use crate::value::{Abi, At, Param, Type, Way, read_entry, read_field, write_field};
pub use crate::{
    __async_operation as async_operation, __class as class, __derefs as derefs,
    __extends as extends, __member as member, __named as named, __receiver as receiver,
    __task as task, __unsafe_block as unsafe_block, __unsafe_item as unsafe_item, Array, AsLocal,
    Class, Delegate, Error, In, Local, Nullable, Object, OpaqueRef, Plain, Ref, Result, Returns,
    SafePtr, Str,
};

/// Returns the `Il2CppClass*` of a generated type or a delegate type, after checking its
/// declaration.
pub fn class_of<T: Named>() -> Result<*mut c_void> {
    T::class().map(ClassRef::as_ptr)
}

/// Stands for `unsafe { .. }` in generated code. The lint `unsafe_code` ignores a keyword that comes
/// from another crate's macro, so a mod can forbid unsafe code of its own.
#[doc(hidden)]
#[macro_export]
macro_rules! __unsafe_block {
    ($($body:tt)*) => { unsafe { $($body)* } };
}

/// Like [`unsafe_block`], for `unsafe impl` and `unsafe fn`.
#[doc(hidden)]
#[macro_export]
macro_rules! __unsafe_item {
    ($($item:tt)*) => { unsafe $($item)* };
}

/// Drops the main thread's pending work, and undoes `main_thread::init`. The host calls this between
/// two tests, and cannot see whether the feature `async` is on.
pub fn forget_main_thread() {
    #[cfg(feature = "async")]
    crate::main_thread::quitting::reset();
}
