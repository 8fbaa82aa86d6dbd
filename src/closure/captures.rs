//! The managed objects that `bind` keeps in a delegate's target.

use crate::object::{AsLocal, Local, Sealed};
use crate::runtime::RawObject;

/// The managed objects that [`bind`](crate::Delegate#making-delegates) can capture: one
/// [`AsLocal`], or a tuple of up to eight. The closure receives a [`Local`], or a tuple of as many.
#[diagnostic::on_unimplemented(
    message = "`bind` cannot capture `{Self}`",
    note = "it takes a `Local`, a `SafePtr`, or a tuple of them; the closure itself captures anything else"
)]
pub trait Captures: Sealed {
    /// What the closure receives.
    type Locals<'call>;

    #[doc(hidden)]
    fn objects(&self) -> impl AsRef<[Option<RawObject>]>;

    /// # Safety
    ///
    /// `objects` points to what [`Self::objects`] returned. None of them is null, and all stay
    /// alive for `'call`.
    #[doc(hidden)]
    unsafe fn locals<'call>(objects: *const RawObject) -> Self::Locals<'call>;
}

impl<A: AsLocal> Captures for A {
    type Locals<'call> = Local<'call, A::Class>;

    fn objects(&self) -> impl AsRef<[Option<RawObject>]> {
        [self.as_local().map(Local::raw)]
    }

    #[inline(always)]
    unsafe fn locals<'call>(objects: *const RawObject) -> Self::Locals<'call> {
        // SAFETY: the caller's contract.
        unsafe { Local::new(*objects) }
    }
}

impl Sealed for () {}
impl Captures for () {
    type Locals<'call> = ();

    fn objects(&self) -> impl AsRef<[Option<RawObject>]> {
        []
    }

    #[inline(always)]
    unsafe fn locals<'call>(_: *const RawObject) -> Self::Locals<'call> {}
}

macro_rules! tuples {
    ($(($($A:ident $index:tt),*))*) => {$(
        impl<$($A: AsLocal),*> Sealed for ($($A,)*) {}
        impl<$($A: AsLocal),*> Captures for ($($A,)*) {
            type Locals<'call> = ($(Local<'call, $A::Class>,)*);

            fn objects(&self) -> impl AsRef<[Option<RawObject>]> {
                [$(self.$index.as_local().map(Local::raw)),*]
            }

            #[inline(always)]
            unsafe fn locals<'call>(objects: *const RawObject) -> Self::Locals<'call> {
                // SAFETY: the caller's contract.
                unsafe { ($(Local::new(*objects.add($index)),)*) }
            }
        }
    )*};
}

tuples! {
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
