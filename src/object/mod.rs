//! References to managed objects.

mod class;
mod extends;
mod local;
mod native;
mod receiver;
mod safe_ptr;
mod static_ptr;
mod string;
mod weak_ptr;

pub use class::{Class, Marker, Named, Object};
pub use extends::Extends;
pub use local::{AsLocal, Local};
pub(crate) use local::{Sealed, required};
pub(crate) use native::NativePointer;
pub use receiver::{Derefs, Reaches, Receiver, as_base};
pub use safe_ptr::SafePtr;
pub use static_ptr::StaticPtr;
pub use string::Str;
pub use weak_ptr::WeakPtr;
