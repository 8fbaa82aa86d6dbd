//! Checks the examples and tables of `docs/delegates-toml.md` against the generator.

mod support;

use support::paths::paths;
use support::{builder, code, descriptions, errors, signature};

fn page() -> String {
    std::fs::read_to_string("../docs/delegates-toml.md").unwrap()
}

/// Returns the rows of the first table under `heading`, without the header row. Each row is split
/// into its columns.
fn table(heading: &str) -> Vec<Vec<String>> {
    let page = page();
    let lines = page.lines().skip_while(|line| *line != heading);
    let rows = lines
        .skip_while(|line| !line.starts_with('|'))
        .take_while(|line| line.starts_with('|'));
    let columns = |row: &str| {
        row.split('|')
            .skip(1)
            .map(|text| text.trim().to_owned())
            .collect()
    };
    let rows: Vec<_> = rows.skip(2).map(columns).collect();
    assert!(!rows.is_empty(), "no table under {heading}");
    rows
}

#[test]
fn each_example_generates_or_gives_the_error_that_it_names() {
    let page = page();
    let examples: Vec<_> = page
        .split("```toml")
        .skip(1)
        .map(|rest| rest.split("```").next().unwrap())
        .collect();
    assert_eq!(examples.len(), 6);
    for example in examples {
        match example
            .trim()
            .strip_prefix("# ")
            .and_then(|rest| rest.lines().next())
        {
            Some(error) => assert!(errors(example).starts_with(error), "{example}"),
            None => assert!(
                builder(example).generate().unwrap().warnings().is_empty(),
                "{example}"
            ),
        }
    }
}

#[test]
fn the_spellings_agree() {
    for row in table("## Spellings") {
        let described = descriptions(&signature(&format!("void ({})", row[1].trim_matches('`'))));
        assert_eq!(described[1], "HMUI.ItemsList.Callback<System.Int32>");
    }
}

#[test]
fn the_built_in_types_are_there() {
    for row in table("## Built-in types") {
        for name in row[1].split('`').skip(1).step_by(2) {
            let name = if name == "Func" { "Func<T>" } else { name };
            let full = format!("{}.{name}", row[0].trim_matches('`'));
            let generate = |name: &str| code(&signature(&format!("void ({name} x)")));
            assert_eq!(generate(name), generate(&full));
        }
    }
}

#[test]
fn the_generated_names_are_those_shown() {
    for row in table("### Flat names") {
        let code = code(&signature(&format!("void ({})", row[1].trim_matches('`'))));
        assert!(
            code.contains(&format!("= fn({});", row[2].trim_matches('`'))),
            "{code}"
        );
    }
}

#[test]
fn the_paths_are_those_shown() {
    for row in table("### Paths") {
        let ty = row[1].trim_matches('`');
        let paths = paths(&code(&format!(
            "types.'{ty}' = {{ struct = ['string text'] }}"
        )));
        let expected = row[2].trim_matches('`');
        assert!(paths.contains_key(expected), "{ty}: {:?}", paths.keys());
    }
}
