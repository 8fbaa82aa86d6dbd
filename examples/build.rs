//! Generates each example's delegates, and extracts the manual's Rust blocks for `manual.rs`.

use std::path::Path;
use std::{env, fs};

use pulldown_cmark::{CodeBlockKind, Event, Parser, Tag};

fn main() {
    // `delegates.toml` serves both `hello` and the README.
    let examples = [
        "delegates",
        "telemetry",
        "preview_dialog",
        "menu_service",
        "stream_overlay",
        "audio_source",
    ];
    for example in examples {
        il2cpp_delegates_build::generate(format!("{example}.toml"));
    }
    for page in ["lifetimes", "other-bindings", "quest"] {
        extract_rust_blocks(page);
    }
}

/// Writes the Rust blocks of `docs/PAGE.md` to `PAGE/1.rs`, `PAGE/2.rs` and so on, in `OUT_DIR`.
fn extract_rust_blocks(page: &str) {
    let path = format!("../docs/{page}.md");
    println!("cargo::rerun-if-changed={path}");
    let markdown = fs::read_to_string(path).unwrap();

    let mut blocks = Vec::new();
    let mut events = Parser::new(&markdown);
    while let Some(event) = events.next() {
        if event == Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced("rust".into()))) {
            let mut code = String::new();
            while let Some(Event::Text(text)) = events.next() {
                code += &text;
            }
            blocks.push(code);
        }
    }

    // A block that was deleted from the page must not survive from an earlier build.
    let folder = Path::new(&env::var_os("OUT_DIR").unwrap()).join(page);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir(&folder).unwrap();
    for (number, code) in (1..).zip(blocks) {
        fs::write(folder.join(format!("{number}.rs")), code).unwrap();
    }
}
