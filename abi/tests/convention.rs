//! Tests each rule at its boundaries. `tests/conventions` in the repository checks the rules
//! against a C++ compiler.

use il2cpp_delegates_abi::convention::{
    ByValue, LARGEST_FLOAT_STRUCT, Platform, Scalars, nullable_order_matters, struct_layout_matters,
};

const SINGLE: Scalars = Scalars::float(4);
const DOUBLE: Scalars = Scalars::float(8);
const INT: Scalars = Scalars::integer(4, true);

/// A struct with these fields and no padding.
fn structure(fields: &[Scalars]) -> Scalars {
    let mut value = Scalars::structure(fields.iter().map(|field| field.size()).sum());
    let mut offset = 0;
    for &field in fields {
        value.add_field(field, offset);
        offset += field.size();
    }
    value
}

fn by_value(size: usize, has_floats: bool) -> ByValue {
    ByValue { size, has_floats }
}

#[test]
fn only_small_structs_of_floats_have_a_register_code() {
    assert_eq!(structure(&[SINGLE; 4]).register_code(), 0x10);
    assert_eq!(structure(&[SINGLE; 5]).register_code(), 0);
    assert_eq!(structure(&[DOUBLE; 4]).register_code(), 0x20);
    assert_eq!(structure(&[DOUBLE; 5]).register_code(), 0);
    assert_eq!(structure(&[DOUBLE, SINGLE, INT]).register_code(), 0x38);
    assert_eq!(structure(&[DOUBLE, DOUBLE, INT, INT]).register_code(), 0);
    assert_eq!(structure(&[INT, INT]).register_code(), 0);
}

#[test]
fn a_byte_array_counts_as_integers() {
    let mut value = structure(&[SINGLE; 3]);
    value.add_byte_array(0);
    assert_eq!(value.register_code(), 0x10);
    value.add_byte_array(8);
    assert_eq!(value.register_code(), 0x13);
}

#[test]
fn a_small_integer_is_widened_only_outside_a_struct() {
    assert_eq!(Scalars::integer(1, false).passing_code(), 0x100);
    assert_eq!(Scalars::integer(2, true).passing_code(), 0x200);
    assert_eq!(INT.passing_code(), 0);
    assert_eq!(structure(&[Scalars::integer(2, true)]).passing_code(), 0);
}

#[test]
fn a_layout_matters_up_to_four_doubles() {
    assert_eq!(LARGEST_FLOAT_STRUCT, 32);
    assert!(struct_layout_matters(by_value(32, true)));
    assert!(!struct_layout_matters(by_value(36, true)));
    assert!(!struct_layout_matters(by_value(8, false)));
}

#[test]
fn a_nullables_order_matters_for_floats_in_two_words_and_for_packed_fields() {
    assert!(nullable_order_matters(by_value(16, true), false));
    assert!(nullable_order_matters(by_value(5, false), true));
    assert!(!nullable_order_matters(by_value(8, true), false));
    assert!(!nullable_order_matters(by_value(16, false), false));
    assert!(!nullable_order_matters(by_value(20, true), true));
    // The generator asks the first rule and the runtime crate the second, so they must agree.
    assert!(Platform::SystemV.depends_on_nullable_order());
    assert!(!Platform::Arm64.depends_on_nullable_order());
}

#[test]
fn only_windows_passes_a_float_and_a_struct_of_it_differently() {
    for float in [SINGLE, DOUBLE] {
        let is_alike = |platform| {
            Scalars::float_code(float.size(), Some(platform)) == structure(&[float]).passing_code()
        };
        assert!(is_alike(Platform::SystemV) && is_alike(Platform::Arm64));
        assert!(!is_alike(Platform::Win64));
    }
}
