//! Tests the rule for extra fields at its boundaries.

use il2cpp_delegates_abi::overlap::Overlap;

/// Judges one extra field beside the shared ones, in a struct that ends with the last of those. Each
/// field is an offset and an integer's size.
fn is_harmless(shared: &[(usize, usize)], (offset, size): (usize, usize)) -> bool {
    let mut overlap = Overlap::default();
    overlap.add(false, offset, size);
    for &(offset, size) in shared {
        overlap.add(true, offset, size);
    }
    let (offset, size) = shared[shared.len() - 1];
    overlap.is_harmless(offset + size)
}

#[test]
fn an_extra_integer_is_never_the_only_misaligned_field_in_registers() {
    assert!(!is_harmless(&[(0, 8), (8, 8)], (4, 8)));
    assert!(!is_harmless(&[(0, 4), (4, 4), (8, 4)], (0, 8)));
    assert!(is_harmless(&[(0, 4), (4, 4), (12, 4)], (0, 8)));
    assert!(is_harmless(&[(0, 2), (2, 2), (4, 4)], (0, 4)));
    assert!(!is_harmless(&[(0, 2), (2, 2), (5, 4)], (0, 4)));
}

#[test]
fn an_extra_integer_must_lie_wholly_over_shared_integers() {
    assert!(is_harmless(&[(8, 4), (12, 4)], (8, 8)));
    assert!(is_harmless(&[(0, 8)], (7, 1)));
    assert!(!is_harmless(&[(0, 8)], (7, 2)));
    assert!(!is_harmless(&[(8, 4), (12, 0)], (8, 8)));
    assert!(!is_harmless(&[(0, 8)], (0, 0)));
}

#[test]
fn only_the_first_64_bytes_may_have_an_extra_field() {
    assert!(is_harmless(&[(56, 8), (4096, 8)], (56, 8)));
    assert!(!is_harmless(&[(0, 8), (64, 8)], (64, 8)));
    assert!(!is_harmless(&[(60, 8)], (60, 8)));
}
