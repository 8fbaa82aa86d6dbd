//! Lets a test read and write the values of declared fields and properties, as the game's own code
//! would, even where the mod cannot.

use il2cpp_delegates::__private::{Owner, Type, read_field, write_field};
use il2cpp_delegates::Result;
use il2cpp_delegates::members::{Field, Method};
use il2cpp_delegates_abi::description::MemberKind;

use super::{Sealed, declared};
use crate::vm::class;
use crate::vm::object::{Obj, Object};

/// The constant of a declared field, or of an accessor of a property without indices, such as
/// `ScoreController::ENERGY`. Nothing else can implement this.
pub trait Stored: Sealed {
    /// The member's class, or [`Static`](il2cpp_delegates::members::Static).
    type Owner: Owner;
    /// The member's type.
    type Value: Type;

    /// Returns the member's description, and the result of checking it.
    #[doc(hidden)]
    fn checked(self) -> (&'static str, Result<()>);
}

macro_rules! stored {
    ($($member:ty,)*) => {$(
        impl<O: Owner, T: Type> Stored for $member {
            type Owner = O;
            type Value = T;

            fn checked(self) -> (&'static str, Result<()>) {
                (self.__description(), self.check())
            }
        }
    )*};
}

stored!(Field<O, T>, Method<O, fn() -> T>, Method<O, fn(T)>,);

/// Writes a field, or the value of a property, even if it is `readonly` or has no setter. `owner` is the
/// object, or `&Static`.
///
/// ```text
/// host::set(ScoreController::MULTIPLIED_SCORE, &controller, 115);
/// ```
///
/// # Panics
///
/// Panics if the member has not been [declared](crate::declare), or is neither a field nor a property
/// that the host stores. Panics too if the object is null.
#[track_caller]
pub fn set<M: Stored>(member: M, owner: &M::Owner, value: <M::Value as Type>::Arg<'_>) {
    const { assert!(!M::Value::HOLDS_POINTERS, "the value holds a raw pointer") };
    let (field, place) = locate(member, owner);
    let mut bytes = std::mem::MaybeUninit::<<M::Value as Type>::Arg<'_>>::zeroed();
    // SAFETY: `bytes` has room for the value, and the field has been checked to have its type.
    unsafe {
        write_field::<M::Value>(bytes.as_mut_ptr().cast(), 0, value);
        field.write(place, bytes.as_ptr().cast());
    }
}

/// Reads a field, or the value of a property, even if it has no getter.
///
/// # Panics
///
/// Panics in the same cases as [`set`].
#[track_caller]
pub fn get<M: Stored>(member: M, owner: &M::Owner) -> <M::Value as Type>::Owned {
    let (_, place) = locate(member, owner);
    // SAFETY: the field has been checked to have this type. This attached thread's stack keeps the
    // references in the copy alive until they are rooted.
    M::Value::own(unsafe { read_field::<M::Value>(place, 0) })
}

/// Returns the field that holds the value of `member`, and that value's address.
#[track_caller]
fn locate<M: Stored>(member: M, owner: &M::Owner) -> (&'static class::Field, *mut u8) {
    super::start_host();
    let (description, checked) = member.checked();
    let declared = declared(description, checked);
    let name = format!("{}.{}", declared.owner.full_name, declared.head.name);
    // SAFETY: the runtime is the host, so a receiver is one of its objects, or null.
    let object: Option<Obj> = unsafe {
        Owner::receiver(owner)
            .as_ptr()
            .cast::<Object>()
            .cast_const()
            .as_ref()
    };
    assert!(
        M::Owner::IS_STATIC || object.is_some_and(|it| declared.owner.is_assignable_from(it.class)),
        "the object for `{name}` is null or of another class"
    );
    let field = match declared.head.kind {
        MemberKind::Method => {
            let classes = object.map_or(declared.owner, |it| it.class).supertypes();
            let method = classes.into_iter().find_map(|it| declared.method_in(it));
            method.and_then(|it| it.backing_field())
        }
        _ => declared.field(),
    };
    let Some(field) = field else {
        panic!("the host stores no value for `{name}`\nhelp: give it a behaviour with `method`");
    };
    (
        field,
        field.place(object.map(|it| (it.address(), it.class))),
    )
}
