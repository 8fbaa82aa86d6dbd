//! Generates each example's delegates, and extracts the manual's Rust blocks for `manual.rs`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use il2cpp_delegates_build::Builder;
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
        "cover_preview",
        "background_work",
        "injected",
    ];
    for example in examples {
        il2cpp_delegates_build::generate(format!("{example}.toml"));
    }
    for page in [
        "awaiting",
        "lifetimes",
        "members",
        "other-bindings",
        "quest",
    ] {
        extract_rust_blocks(page);
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    for page in ["awaiting", "members"] {
        let declarations = out.join(format!("{page}.toml"));
        fs::write(&declarations, blocks(page, "toml").concat()).unwrap();
        let generated = Builder::new(declarations).generate().unwrap();
        generated.write_to(out.join(format!("{page}.rs"))).unwrap();
    }
}

/// Returns the code blocks of `docs/PAGE.md` that are in this language.
fn blocks(page: &str, language: &str) -> Vec<String> {
    let path = format!("../docs/{page}.md");
    println!("cargo::rerun-if-changed={path}");
    let markdown = fs::read_to_string(path).unwrap();

    let mut blocks = Vec::new();
    let mut events = Parser::new(&markdown);
    while let Some(event) = events.next() {
        if let Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(tags))) = event
            && tags.split(',').next() == Some(language)
        {
            let mut code = String::new();
            while let Some(Event::Text(text)) = events.next() {
                code += &text;
            }
            blocks.push(code);
        }
    }
    blocks
}

/// Writes the Rust blocks of `docs/PAGE.md` to `PAGE/1.rs`, `PAGE/2.rs` and so on, in `OUT_DIR`.
fn extract_rust_blocks(page: &str) {
    // A block that was deleted from the page must not survive from an earlier build.
    let folder = Path::new(&env::var_os("OUT_DIR").unwrap()).join(page);
    if folder.exists() {
        fs::remove_dir_all(&folder).unwrap();
    }
    fs::create_dir(&folder).unwrap();
    for (number, code) in (1..).zip(blocks(page, "rust")) {
        fs::write(folder.join(format!("{number}.rs")), code).unwrap();
    }
}
