//! The runtime crate against the description vectors that it shares with every other reader.

use std::ffi::CString;

use il2cpp_delegates::__private::{Cache, ClassCache};
use il2cpp_delegates::members::Field;
use il2cpp_delegates::{ErrorKind, Result};
use il2cpp_delegates_abi::description::vectors::{MALFORMED, MALFORMED_MEMBERS, VALID};
use il2cpp_delegates_host::harness;

/// Finds and checks the described class, as generated code does.
fn resolve(description: &str) -> Result<()> {
    il2cpp_delegates_host::start();
    let description = Box::leak(CString::new(description).unwrap().into_boxed_c_str());
    ClassCache::new().get(description).map(drop)
}

#[test]
fn accepts_each_valid_vector() {
    for vector in VALID {
        harness::define(vector.text);
        resolve(vector.text).unwrap();
    }
}

#[test]
fn refuses_each_malformed_vector_and_names_the_part() {
    for vector in MALFORMED {
        let error = resolve(vector.text).expect_err(vector.text);
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        let part = format!("has an unknown part `{}`", vector.part);
        assert!(error.to_string().ends_with(&part), "{error}");
    }
}

#[test]
fn refuses_each_malformed_member_and_names_the_part() {
    il2cpp_delegates_host::start();
    for vector in MALFORMED_MEMBERS {
        let description = Box::leak(CString::new(vector.text).unwrap().into_boxed_c_str());
        // SAFETY: the field is only checked, which does not rely on its types.
        let field =
            unsafe { Field::<(), ()>::__new(Box::leak(Box::new(Cache::new())), description) };
        let error = field.check().expect_err(vector.text);
        assert_eq!(error.kind(), ErrorKind::Unsupported, "{error}");
        let part = format!("has an unknown part `{}`", vector.part);
        assert!(error.to_string().ends_with(&part), "{error}");
    }
}
