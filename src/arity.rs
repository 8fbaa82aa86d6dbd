//! Repeating code for each number of parameters, since Rust has no variadic generics.

/// Calls `$macro` once for each number of parameters from 0 to 16. Each parameter is given as a
/// type's name, a variable's name and an index, so the call for two is `$macro!(A1 a1 0, A2 a2 1,)`.
#[doc(hidden)]
#[macro_export]
macro_rules! __for_each_arity {
    ($macro:ident) => {
        $crate::__for_each_arity! {
            $macro [] A1 a1 0, A2 a2 1, A3 a3 2, A4 a4 3, A5 a5 4, A6 a6 5, A7 a7 6, A8 a8 7,
            A9 a9 8, A10 a10 9, A11 a11 10, A12 a12 11, A13 a13 12, A14 a14 13, A15 a15 14,
            A16 a16 15,
        }
    };
    ($macro:ident [$($done:tt)*]) => {
        $macro!($($done)*);
    };
    ($macro:ident [$($done:tt)*] $A:ident $a:ident $index:tt, $($rest:tt)*) => {
        $macro!($($done)*);
        $crate::__for_each_arity!($macro [$($done)* $A $a $index,] $($rest)*);
    };
}
pub(crate) use __for_each_arity as for_each_arity;
