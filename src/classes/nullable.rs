//! The order of a `Nullable`'s fields in this game.

use crate::sync::Once;

/// Whether `Nullable<T>` has its value before its flag, as it does up to Unity 2021.1.
///
/// The first caller's `guess` settles it for good, so that no value is written in one order and read
/// in the other. That is the check of a declaration, unless a struct's accessor runs even earlier.
#[inline]
pub(crate) fn nullable_is_value_first(guess: bool) -> bool {
    static ANSWER: Once<bool> = Once::new();
    *ANSWER.get().unwrap_or_else(|| ANSWER.set_with(|| guess))
}
