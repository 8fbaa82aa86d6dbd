//! Tests the generator against the description vectors, which the tests of every reader also use.

mod support;

use il2cpp_delegates_abi::description::Description;
use il2cpp_delegates_abi::description::vectors::VALID;

#[test]
fn writes_each_valid_vector() {
    for vector in VALID {
        assert_eq!(support::descriptions(vector.declarations)[0], vector.text);
    }
}

#[test]
fn every_description_of_the_fixtures_follows_the_grammar() {
    for file in ["wide.toml", "dumped.toml"] {
        let texts = il2cpp_delegates_build::__descriptions(&support::fixture(file)).unwrap();
        assert!(!texts.is_empty());
        for text in &texts {
            Description::parse(text).unwrap();
        }
    }
}
