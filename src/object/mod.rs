//! References to managed objects.

mod class;
mod local;
mod safe_ptr;
mod static_ptr;
mod string;
mod weak_ptr;

pub use class::{Class, Marker, Named, Object};
pub use local::{AsLocal, Local};
pub(crate) use local::{Sealed, is_destroyed, required};
pub use safe_ptr::SafePtr;
pub use static_ptr::StaticPtr;
pub use string::Str;
pub use weak_ptr::WeakPtr;
