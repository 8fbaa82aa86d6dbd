//! How Rust makes a random value of each C# type, and reports a value that it received.

use il2cpp_delegates::__private::Type;
use il2cpp_delegates::{Local, Nullable, Object, Str};

use crate::tape;

pub type Arg<'a, T> = <T as Type>::Arg<'a>;
pub type Owned<T> = <T as Type>::Owned;

/// A type whose values can be drawn from the tape and reported to it.
pub trait Sample: Type {
    /// Makes a random value, and adds its scalars to the tape as sent.
    fn make<'a>() -> Arg<'a, Self>;

    /// Adds a received value's scalars to the tape as seen.
    fn see(value: Arg<'_, Self>);

    fn make_owned() -> Owned<Self> {
        Self::own(Self::make())
    }

    fn see_owned(value: Owned<Self>) {
        Self::see(Self::lend(&value));
    }
}

macro_rules! scalars {
    ($($type:ty: $bits:expr, $is_signed:expr, $from_word:expr, $to_word:expr;)*) => {$(
        impl Sample for $type {
            fn make<'a>() -> Arg<'a, Self> {
                $from_word(tape::draw($bits, $is_signed))
            }

            fn see(value: Arg<'_, Self>) {
                tape::see($to_word(value));
            }
        }
    )*};
}

macro_rules! integers {
    ($($type:ty)*) => {
        scalars!($($type: Self::BITS, Self::MIN != 0, |word| word as Self, |value| value as u64;)*);
    };
}

integers!(i8 u8 i16 u16 i32 u32 i64 u64 isize usize);

scalars! {
    bool: 1, false, |word| word != 0, u64::from;
    f32: 32, false, |word| f32::from_bits(word as u32), |value: f32| value.to_bits().into();
    f64: 64, false, f64::from_bits, f64::to_bits;
}

/// A pointer is a random address, which neither side dereferences.
impl<T: 'static> Sample for *mut T {
    fn make<'a>() -> Arg<'a, Self> {
        std::ptr::without_provenance_mut(usize::make())
    }

    fn see(value: Arg<'_, Self>) {
        usize::see(value.addr());
    }
}

impl Sample for Str {
    fn make<'a>() -> Arg<'a, Self> {
        tape::draw_object()
    }

    fn see(value: Arg<'_, Self>) {
        Object::see(value.map(Local::upcast));
    }
}

impl Sample for Object {
    fn make<'a>() -> Arg<'a, Self> {
        Str::make().map(Local::upcast)
    }

    fn see(value: Arg<'_, Self>) {
        tape::see(tape::address(value));
    }
}

impl<T: Sample + Copy> Sample for Nullable<T> {
    fn make<'a>() -> Arg<'a, Self> {
        bool::make().then(T::make).into()
    }

    fn see(value: Arg<'_, Self>) {
        bool::see(value.get().is_some());
        if let Some(value) = value.get() {
            T::see(value);
        }
    }
}
