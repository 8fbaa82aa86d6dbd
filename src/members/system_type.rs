//! C#'s `typeof`.

use crate::object::{Marker, Named, SafePtr};
use crate::runtime::roots::Root;
use crate::runtime::{Result, Vm};

/// The `System.Type` that [`type_of`] returns. It [extends](super::Extends) the type that the
/// generator makes for `System.Type`, so any member that takes a `Type` accepts it.
#[derive(Debug)]
pub struct SystemType(#[allow(dead_code, reason = "never made")] Marker);

crate::__class!(SystemType, c"System.Type");

/// Returns the `System.Type` of a class, a struct, an enum or a number, as C#'s `typeof(T)` does.
///
/// With it a mod can find an object of the game without a hook:
///
/// ```text
/// // [types."UnityEngine.Object"]
/// // members = ["static UnityEngine.Object FindObjectOfType(System.Type type)"]
/// let found = UnityEngine_Object::find_object_of_type(type_of::<ScoreController>()?)?;
/// let controller = found.cast::<ScoreController>()?;
/// ```
pub fn type_of<T: Named>() -> Result<SafePtr<SystemType>> {
    let class = T::class()?;
    let vm = Vm::resume();
    let object = class.system_type(&vm)?;
    // SAFETY: the object is a `System.Type`.
    Ok(unsafe { SafePtr::from_root(Root::new(&vm, object)) })
}
