//! Tests the parser and the writer against the shared vectors and against each other.

use il2cpp_delegates_abi::description::vectors::{
    MALFORMED, MALFORMED_MEMBERS, VALID, VALID_MEMBERS,
};
use il2cpp_delegates_abi::description::{
    Description, Field, Layout, Member, Part, Passed, Shape, TypeName, ValueType, split_arity,
    write,
};

/// Takes the name apart completely, and puts it together again with the writer.
fn rewrite_name(name: TypeName<'_>) -> String {
    assert_eq!(TypeName::parse(name.as_str()), Ok(name));
    match name.shape() {
        Shape::Pointer(pointee) => write::pointer(rewrite_name(pointee)).to_string(),
        Shape::Array { element, rank } => write::array(rewrite_name(element), rank).to_string(),
        Shape::Named(named) => {
            assert!(named.segments().all(|segment| !segment.is_empty()));
            let path = named.segments().collect::<Vec<_>>().join(".");
            let arguments: Vec<_> = named.arguments.map(rewrite_name).collect();
            write::named(&path, named.assembly, &arguments).to_string()
        }
    }
}

fn rewrite_part(part: Part<'_>) -> String {
    let (name, declared) = match part {
        Part::Value { name, declared } => (rewrite_name(name), declared),
        Part::Invoke(signature) => {
            let rewrite = |Passed { ty, by_reference }| Passed {
                ty: rewrite_name(ty),
                by_reference,
            };
            let parameters: Vec<_> = signature.parameters().map(rewrite).collect();
            assert_eq!(signature.types().count(), 1 + parameters.len());
            return write::invoke(rewrite(signature.result()), &parameters).to_string();
        }
    };
    match declared {
        ValueType::Struct(layout, fields) => {
            write::structure(name, layout, &fields.collect::<Vec<_>>()).to_string()
        }
        ValueType::Enum(underlying) => write::enumeration(name, underlying).to_string(),
        ValueType::Nullable {
            value,
            size,
            decides_registers,
        } => write::nullable(name, value, size, decides_registers).to_string(),
        ValueType::Opaque => write::opaque(name).to_string(),
    }
}

fn name(text: &str) -> TypeName<'_> {
    TypeName::parse(text).unwrap()
}

#[test]
fn valid_vectors_are_written_back_unchanged() {
    for vector in VALID {
        let description = Description::parse(vector.text).unwrap();
        assert_eq!(description.name().as_str(), vector.name);
        assert_eq!(Description::name_in(vector.text), vector.name);
        let parts: String = description.parts().map(rewrite_part).collect();
        assert_eq!(rewrite_name(description.name()) + &parts, vector.text);
    }
}

#[test]
fn malformed_vectors_are_refused_with_the_part() {
    for vector in MALFORMED {
        let error = Description::parse(vector.text).expect_err(vector.text);
        assert_eq!(error.part, vector.part);
        assert!(error.to_string().contains(&format!("`{}`", vector.part)));
    }
}

#[test]
fn a_struct_has_its_numbers_and_marks() {
    let description = Description::parse("A;explicit16!|A|24|B*|<x>k|16").unwrap();
    let Some(Part::Value {
        declared: ValueType::Struct(layout, fields),
        ..
    }) = description.parts().next()
    else {
        panic!("the part is not a struct");
    };
    let expected_layout = Layout {
        size: 24,
        is_explicit: true,
        pack: Some(16),
        decides_registers: true,
    };
    let expected_field = Field {
        ty: name("B*"),
        name: "<x>k",
        offset: 16,
    };
    assert_eq!(layout, expected_layout);
    assert_eq!(fields.collect::<Vec<_>>(), [expected_field]);
}

#[test]
fn the_last_suffix_is_the_outermost() {
    assert!(matches!(name("A.B[]*").shape(), Shape::Pointer(pointee) if pointee == name("A.B[]")));
    assert!(matches!(
        name("A<B[]>[][,]").shape(),
        Shape::Array { element, rank: 2 } if element == name("A<B[]>[]")
    ));
}

#[test]
fn a_name_has_segments_an_assembly_and_arguments() {
    let check = |text, segments: &[&str], assembly, arguments: &[&str]| {
        let Shape::Named(named) = name(text).shape() else {
            panic!("`{text}` is a pointer or an array");
        };
        assert_eq!(named.segments().collect::<Vec<_>>(), segments);
        assert_eq!(named.assembly, assembly);
        let found: Vec<_> = named.arguments.map(TypeName::as_str).collect();
        assert_eq!(found, arguments);
    };
    check(
        "A.B@My Game<C@D<E>,F>",
        &["A", "B"],
        Some("My Game"),
        &["C@D<E>", "F"],
    );
    check("A<B<C,D>,E[,]>", &["A"], None, &["B<C,D>", "E[,]"]);
    check("<Module>", &["<Module>"], None, &[]);
    check("A.<Module>", &["A", "<Module>"], None, &[]);
    check("A.<b>e__Buffer<Ü>", &["A", "<b>e__Buffer"], None, &["Ü"]);
    check("A.<I.Run>d__1", &["A", "<I.Run>d__1"], None, &[]);
}

#[test]
fn every_short_name_is_refused_or_written_back_unchanged() {
    const ALPHABET: &[u8] = b"a.@<>,[]*";
    let mut accepted = 0;
    for length in 0..=6 {
        for number in 0..ALPHABET.len().pow(length) {
            let digit = |place| number / ALPHABET.len().pow(place) % ALPHABET.len();
            let letters = (0..length).map(|place| char::from(ALPHABET[digit(place)]));
            let text: String = letters.collect();
            if let Ok(name) = TypeName::parse(&text) {
                assert_eq!(rewrite_name(name), text);
                accepted += 1;
            }
        }
    }
    assert!(accepted > 1000, "only {accepted} names were accepted");
}

#[test]
fn a_metadata_name_loses_its_arity_mark() {
    assert_eq!(split_arity("Dictionary`12"), ("Dictionary", 12));
    assert_eq!(split_arity("Note"), ("Note", 0));
    assert_eq!(split_arity("<I`1.Run>d__1`2"), ("<I`1.Run>d__1", 2));
}

#[test]
fn a_member_is_written_as_it_was_read() {
    for vector in VALID_MEMBERS {
        let member = Member::parse(vector.text).unwrap();
        assert_eq!(member.head.name, vector.name);
        let parts: String = member.owner.parts().map(rewrite_part).collect();
        let owner = rewrite_name(member.owner.name());
        let head = write::head(member.head);
        assert_eq!(format!("{head}{owner}{parts}"), vector.text);
    }
}

#[test]
fn a_malformed_member_is_refused_with_the_part() {
    for vector in MALFORMED_MEMBERS {
        assert_eq!(Member::parse(vector.text).unwrap_err().part, vector.part);
    }
}
