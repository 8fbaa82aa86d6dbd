//! Dependencies between modules run one way, in the order that the architecture page gives.

mod graph;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use graph::Graph;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// The runtime crate's one circle. The module's own comment gives the reason for it.
const PER_THREAD: &str = "per_thread";

fn graph_of(root: &str) -> Graph {
    graph::of_crate(&Path::new(HERE).join(root))
}

/// The modules in the table under the heading "The runtime crate's layers", from lowest to highest.
fn documented_layers() -> Vec<String> {
    let page = fs::read_to_string(Path::new(HERE).join("docs/architecture.md")).unwrap();
    let (_, section) = page.split_once("## The runtime crate's layers").unwrap();
    let rows = (section.lines())
        .skip_while(|line| !line.starts_with("|---"))
        .skip(1)
        .take_while(|line| line.starts_with('|'));
    rows.flat_map(|row| row.split('|').nth(1).unwrap().split(','))
        .map(|name| name.trim().trim_matches('`').to_owned())
        .collect()
}

#[test]
fn the_architecture_page_lists_every_layer() {
    let graph = graph_of("src/lib.rs");
    let real: BTreeSet<_> = graph.keys().filter_map(|module| module.first()).collect();
    assert_eq!(BTreeSet::from_iter(&documented_layers()), real);
}

#[test]
fn a_layer_uses_only_those_listed_before_it() {
    let layers = documented_layers();
    let rank = |name: &String| layers.iter().position(|layer| layer == name).unwrap();
    let mut upward = Vec::new();
    for (module, used) in graph_of("src/lib.rs") {
        let Some(layer) = module.first().filter(|layer| *layer != PER_THREAD) else {
            continue;
        };
        for other in used {
            // The crate's root is above every layer.
            if other.first().is_none_or(|other| rank(other) > rank(layer)) {
                upward.push(format!("{} uses {}", module.join("::"), other.join("::")));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}

#[test]
fn the_only_circle_in_the_runtime_crate_is_through_its_thread_local() {
    let mut graph = graph_of("src/lib.rs");
    let circle = graph::find_circle(&graph).expect("the documented circle has gone");
    assert!(circle.iter().any(|it| it == PER_THREAD), "{circle:?}");

    graph.insert(vec![PER_THREAD.to_owned()], BTreeSet::new());
    assert_eq!(graph::find_circle(&graph), None);
}

#[test]
fn the_tools_have_no_circle() {
    let roots = [
        "abi/src/lib.rs",
        "codegen/src/lib.rs",
        "cli/src/main.rs",
        "xtask/src/main.rs",
    ];
    let circles = roots.map(|root| Some((root, graph::find_circle(&graph_of(root))?)));
    assert_eq!(Vec::from_iter(circles.into_iter().flatten()), []);
}
