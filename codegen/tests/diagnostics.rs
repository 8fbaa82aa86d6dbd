//! Tests the errors for wrong declarations.
//!
//! Each `.toml` file in `tests/errors` has its expected messages in a `.stderr` file. Run the tests
//! with `UPDATE_EXPECT=1` to rewrite those files.

mod support;

use std::fs;
use std::path::Path;

use expect_test::expect_file;
use il2cpp_delegates_build::Builder;
use support::{builder, code, delegate, errors, signature};

#[test]
fn snapshots() {
    for name in [
        "toml",
        "version",
        "keys",
        "names",
        "layouts",
        "dump",
        "not-a-dump",
        "members",
        "members-in-dump",
    ] {
        let errors = Builder::new(format!("tests/errors/{name}.toml"))
            .generate()
            .unwrap_err();
        let snapshot =
            Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/errors/{name}.stderr"));
        // A dump's path is joined to this folder with the system's own separator.
        let errors = format!("{errors}\n").replace("tests/errors\\", "tests/errors/");
        expect_file![snapshot].assert_eq(&errors);
    }
}

#[track_caller]
fn assert_refused(text: &str, message: &str) {
    let errors = errors(text);
    assert!(errors.contains(message), "{errors}");
}

#[test]
fn quotes_are_suggested_only_for_a_key_that_lacks_them() {
    let suggests_quotes = |text: &str| errors(text).contains("put quotes around a key");
    assert!(suggests_quotes(
        "[types]\nPair<int, float> = { class = true }"
    ));
    assert!(suggests_quotes("[types.Pair<int>]\nclass = true"));
    assert!(suggests_quotes("types = { Pair<int> = { class = true } }"));
    assert!(!suggests_quotes("[delegates]\nD = Action<int>"));
    assert!(!suggests_quotes(
        "[types]\n'Pair<int>' = {}\n'Pair<int>' = {}"
    ));
}

#[test]
fn a_rust_path_is_identifiers_and_nothing_else() {
    let handler = |path: &str| {
        delegate("Action") + &format!("[handlers]\nh = {{ delegate = 'D', function = '{path}' }}")
    };
    for (written, generated) in [
        (" crate :: f ", "crate::f"),
        ("::other::f", "::other::f"),
        ("self::f", "super::f"),
        ("super::super::f", "super::super::super::f"),
        ("crate::type::r#fn", "crate::r#type::r#fn"),
        ("crate::gen", "crate::r#gen"),
    ] {
        let code = code(&handler(written));
        assert!(code.contains(&format!("let h = {generated};")), "{code}");
    }
    let nested = format!("crate::{}{}", "(".repeat(100_000), ")".repeat(100_000));
    for path in [
        "",
        "crate",
        "crate::",
        "crate: :f",
        "::crate::f",
        "crate::super::f",
        "crate::r#self",
        "crate::_",
        "crate::f::<u8>",
        "crate::f()",
        "<u8>::f",
        &nested,
    ] {
        assert_refused(&handler(path), "expected a Rust path");
    }
}

#[test]
fn types_have_limits() {
    let nested = |levels: usize| {
        delegate(&format!(
            "Action<{}int{}>",
            "List<".repeat(levels),
            ">".repeat(levels)
        ))
    };
    builder(&nested(31)).generate().unwrap();
    assert_refused(&nested(32), "nests deeper than the limit of 32");
    assert_refused(&nested(100_000), "longer than the limit of 32768 bytes");
    assert_refused(
        &signature(&format!("void (int{})", "*".repeat(9000))),
        "nests deeper",
    );
    assert_refused(&signature(&"(".repeat(9000)), "nests deeper");
    assert_refused(
        &signature(&format!("void (int[{}])", ",".repeat(32))),
        "at most 32 dimensions",
    );
    assert_refused(
        &delegate(&format!("Action<Many<{}int>>", "int,".repeat(300))),
        "more parts than the limit of 256",
    );
}

#[test]
fn structs_have_limits() {
    let chain = |order: &mut dyn Iterator<Item = usize>, suffix: &str| {
        let link = |n: usize| format!("S{n} = {{ struct = ['S{}{suffix} next'] }}\n", n + 1);
        format!("[types]\n{}", order.map(link).collect::<String>())
    };
    builder(&chain(&mut (0..64), "")).generate().unwrap();
    assert_refused(&chain(&mut (0..65), ""), "nest deeper than the limit of 64");
    assert_refused(
        &chain(&mut (0..65).rev(), ""),
        "nest deeper than the limit of 64",
    );
    assert_refused(&chain(&mut (0..514), "*"), "than the limit of 512");

    let doubling = |n: usize| format!("S{n} = {{ struct = ['S{0} a', 'S{0} b'] }}\n", n + 1);
    assert_refused(
        &format!("[types]\n{}", (0..60).map(doubling).collect::<String>()),
        "larger than the limit",
    );
    let fields: Vec<_> = (0..4097).map(|n| format!("byte f{n}")).collect();
    assert_refused(
        &format!("[types]\nS = {{ struct = {fields:?} }}"),
        "at most 4096 fields",
    );
}

/// Each of these files is small and stays within the limits on one declaration, but would generate
/// a hundred megabytes or more of Rust.
#[test]
fn expansion_has_a_limit() {
    fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
        (0..count).map(|n| line(n) + "\n").collect()
    }
    let long = "x".repeat(30_000);
    let ring = |suffix: &str| {
        let fields =
            |n: usize| format!("'S{}{suffix} next', 'int {}'", (n + 1) % 250, &long[..2000]);
        lines(250, |n| format!("S{n} = {{ struct = [{}] }}", fields(n)))
    };
    let wide = format!("[types]\nWide = {{ struct = ['int {long}'] }}\n");
    let short = format!("[types]\n'{long}.Short' = {{ class = true }}\n");
    let handler = |n| format!("h{n} = {{ delegate = 'D', function = 'crate::f' }}");
    for text in [
        format!("[types]\n{}", ring("[]")),
        format!("[types]\n{}", ring("*")),
        format!("[types]\n{}", ring("?[]")),
        wide + "[delegates]\n" + &lines(4000, |n| format!("D{n} = 'Action<Wide[], C{n}>'")),
        short + &lines(4000, |n| format!("S{n} = {{ struct = ['Short a'] }}")),
        format!("[delegates]\nD = 'Action<{long}>'\n[handlers]\n") + &lines(4000, handler),
    ] {
        let errors = errors(&text);
        assert!(errors.contains("expands to more than its limit of"));
        assert_eq!(errors.matches("error: ").count(), 1);
    }
}

#[test]
fn many_ordinary_declarations_stay_within_the_limit_on_expansion() {
    let line = |n| format!("D{n} = 'Action<Vector3, RaycastHit, C{n}>'\n");
    let text = format!("[delegates]\n{}", (0..30_000).map(line).collect::<String>());
    builder(&text).check().unwrap();
}

#[test]
fn a_pointer_in_an_own_type_cannot_be_overlapped() {
    let types = "[types]\nHandle = { struct = ['void* at'], rust = 'crate::Handle' }\n\
                 Holder = { struct = ['Handle handle'] }\n";
    let union = |fields: &str| format!("{types}Union = {{ struct = [{fields}] }}");
    builder(&union("'Handle a @ 0', 'Handle b @ 0', 'long c @ 8'"))
        .generate()
        .unwrap();
    for fields in [
        "'Handle a @ 0', 'long b @ 0'",
        "'long b @ 4', 'Holder a @ 8'",
        "'Holder a @ 0', 'byte b @ 7'",
    ] {
        assert_refused(
            &union(fields),
            "`a` holds a pointer in a `rust` type, and overlaps `b`",
        );
    }
}

#[test]
fn files_have_limits() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("large");
    fs::File::create(&path)
        .unwrap()
        .set_len((512 << 20) + 1)
        .unwrap();
    assert!(
        Builder::new(&path)
            .check()
            .unwrap_err()
            .to_string()
            .contains("limit of 16 MiB")
    );
    assert_refused(&format!("dump = '{}'", path.display()), "limit of 512 MiB");
    assert_refused(&format!("a = {}", "[".repeat(100_000)), "invalid TOML");
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    let entries: String = (0..150).map(|n| format!("D{n} = 'Unknown'\n")).collect();
    let errors = builder(&format!("[delegates]\n{entries}"))
        .check()
        .unwrap_err();
    assert_eq!(errors.len(), 150);
    assert!(errors.to_string().ends_with("\n\nand 50 more"));
}

#[test]
fn control_characters_are_not_passed_to_the_terminal() {
    let errors = errors("\"\\u001b[2J\\ncargo::rustc-cfg=x\" = 1");
    assert!(
        !errors.contains('\u{1b}') && !errors.contains("\ncargo::"),
        "{errors}"
    );
}
