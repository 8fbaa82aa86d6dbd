//! The order of a `Nullable`'s fields in this game.

use crate::sync::Once;

/// Returns whether `Nullable<T>` has its value before its flag, as it does up to Unity 2021.1.
///
/// The first call fixes the answer to its `guess`, so that no value is ever written in one order
/// and read in the other. That call normally comes from the check of a declaration, which knows the
/// order. If a generated struct's accessor runs even earlier and guesses wrong, the check fails
/// with an error that says so.
#[inline]
pub(crate) fn nullable_is_value_first(guess: bool) -> bool {
    static ANSWER: Once<bool> = Once::new();
    *ANSWER.get().unwrap_or_else(|| ANSWER.set_with(|| guess))
}
