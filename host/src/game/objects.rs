//! Making and destroying the game's objects.

use il2cpp_delegates::__private::{Named, Type, write_field};
use il2cpp_delegates::{Array, AsLocal, Class, SafePtr};

use super::{class_for, object_for, root};
use crate::managed::unity;
use crate::vm::gc;
use crate::vm::object::{self, Object};
use crate::vm::registry::known;

/// A new object of the class `T`, whose events have no subscribers.
///
/// # Panics
///
/// If `T` has not been [declared](crate::declare), or is an array, a string or a delegate.
#[track_caller]
pub fn new_object<T: Class>() -> SafePtr<T> {
    let class = class_for::<T>();
    let special = [
        known!("System.Array"),
        known!("System.String"),
        known!("System.Delegate"),
    ];
    assert!(
        !special.iter().any(|it| it.is_assignable_from(class)),
        "`new_object` cannot make a `{}`: use `new_array`, `Str::new` or the delegate type's `new`",
        class.full_name
    );
    let object = Object::new(class);
    if let Some(native) = unity::native_object(object) {
        native.create();
    }
    root(object)
}

/// Destroys a Unity object, as `Object.Destroy` has by the end of the frame. The managed object and
/// its events remain, but `alive()` gives `None`.
///
/// # Panics
///
/// If `object` is null, or its class is not a [Unity object](crate::GameClass::unity_object).
#[track_caller]
pub fn destroy(object: impl AsLocal) {
    let target = object_for(&object);
    match unity::native_object(target).filter(|_| unity::is_unity_object(target)) {
        Some(native) => native.destroy(),
        None => panic!(
            "`{}` is not a Unity object\nhelp: call `class::<T>().unity_object()` first",
            target.class.full_name
        ),
    }
}

/// A new `T[]` with copies of `items`. References are given as `SafePtr`s, and structs that hold
/// them in their owned form.
///
/// # Panics
///
/// If `T` has not been [declared](crate::declare).
#[track_caller]
pub fn new_array<T: Type + Named>(items: &[T::Owned]) -> SafePtr<Array<T>> {
    new_multidimensional_array([items.len()], items)
}

/// Like [`new_array`], for `T[,]` and so on. `items` goes row by row.
///
/// # Panics
///
/// If `T` has not been [declared](crate::declare), or `items` does not fill those `lengths`.
#[track_caller]
pub fn new_multidimensional_array<T: Type + Named, const RANK: usize>(
    lengths: [usize; RANK],
    items: &[T::Owned],
) -> SafePtr<Array<T, RANK>> {
    let count = lengths
        .iter()
        .try_fold(1, |all: usize, it| all.checked_mul(*it));
    assert!(
        count == Some(items.len()),
        "{} items do not fill an array of {lengths:?}",
        items.len()
    );
    let array: &object::Array = object::Array::new(class_for::<Array<T, RANK>>(), &lengths, None);
    let size = class_for::<T>().size();
    for (index, item) in items.iter().enumerate() {
        // SAFETY: the array is new, and has a `T` at each index.
        unsafe { write_field::<T>(array.data(), index * size, T::lend(item)) };
    }
    gc::dirty(array.object.address());
    root(&array.object)
}
