//! Lets a test create and destroy the game's objects.

use il2cpp_delegates::__private::{List, Named, Type, write_field};
use il2cpp_delegates::{Array, AsLocal, Class, SafePtr};

use super::{class_for, object_for, root};
use crate::managed::unity;
use crate::vm::class::Cls;
use crate::vm::gc;
use crate::vm::object::{self, Object};
use crate::vm::registry::{array_of, known};

/// Creates an object of the class `T`, whose fields are zero and whose events have no subscribers.
///
/// # Panics
///
/// Panics if `T` has not been [declared](crate::declare), or is an array, a string or a delegate.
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

/// Destroys a Unity object, as `Object.Destroy` does at the end of the frame. The managed object
/// and its events remain, but `alive()` returns `None`.
///
/// # Panics
///
/// Panics if `object` is null, or if its class is not a [Unity
/// object](crate::GameClass::unity_object).
#[track_caller]
pub fn destroy(object: impl AsLocal) {
    let managed = object_for(&object);
    match unity::native_object(managed).filter(|_| unity::is_unity_object(managed)) {
        Some(native) => native.destroy(),
        None => panic!(
            "`{}` is not a Unity object\nhelp: call `class::<T>().unity_object()` first",
            managed.class.full_name
        ),
    }
}

/// Creates a `T[]` that holds copies of `items`. Pass a reference as a `SafePtr`, and a struct that
/// holds references in its owned form.
///
/// # Panics
///
/// Panics if `T` has not been [declared](crate::declare).
#[track_caller]
pub fn new_array<T: Type + Named>(items: &[T::Owned]) -> SafePtr<Array<T>> {
    new_multidimensional_array([items.len()], items)
}

/// Like [`new_array`], for `T[,]` and higher ranks. `items` is in row-major order.
///
/// # Panics
///
/// Panics if `T` has not been [declared](crate::declare), or `items` does not fill those `lengths`.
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
    root(&filled_array::<T>(class_for::<Array<T, RANK>>(), &lengths, items).object)
}

/// Creates a `List<T>` that holds copies of `items`, which are given as for [`new_array`]. `L` is the
/// list's generated type.
///
/// # Panics
///
/// Panics if `L` has not been [declared](crate::declare).
#[track_caller]
pub fn new_list<L: List>(items: &[<L::Element as Type>::Owned]) -> SafePtr<L> {
    let class = class_for::<L>();
    if let Err(error) = L::ITEMS.check() {
        panic!("{error}");
    }
    let list = Object::new(class);
    let array = filled_array::<L::Element>(array_of(class.arguments[0], 1), &[items.len()], items);
    let size = items.len() as i32;
    let values = [
        ("_items", (&raw const array).cast()),
        ("_size", (&raw const size).cast()),
    ];
    for (name, value) in values {
        let field = class
            .find_field(name.as_bytes())
            .expect("a list has both fields");
        // SAFETY: the fields are a reference to such an array, and an `int`.
        unsafe { field.write(field.place(Some((list.address(), class))), value) };
    }
    root(list)
}

/// Creates an array of `class`, whose elements have been checked to be `T`s, and fills it with `items`.
fn filled_array<T: Type>(
    class: Cls,
    lengths: &[usize],
    items: &[T::Owned],
) -> &'static object::Array {
    let array: &object::Array = object::Array::new(class, lengths, None);
    for (index, item) in items.iter().enumerate() {
        // SAFETY: the array is new, and has a `T` at each index.
        unsafe { write_field::<T>(array.data(), index * size_of::<T::Arg<'_>>(), T::lend(item)) };
    }
    gc::dirty(array.object.address());
    array
}
