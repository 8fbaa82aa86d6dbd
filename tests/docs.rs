//! Checks that every Markdown page of the repository reads correctly on GitHub.
//!
//! `examples/manual.rs` compiles and runs the Rust code in the pages.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

/// The parts of a Markdown page that the checks look at. Each `usize` is a line number.
#[derive(Default)]
struct Page {
    anchors: HashSet<String>,
    links: Vec<(usize, String)>,
    /// The label of each `[text][label]` that the page does not define.
    undefined_labels: Vec<(usize, String)>,
    rust_lines: Vec<(usize, String)>,
}

impl Page {
    fn read(path: &Path) -> Self {
        let text = fs::read_to_string(path);
        Self::parse(&text.unwrap_or_else(|error| panic!("{}: {error}", path.display())))
    }

    fn parse(text: &str) -> Self {
        let line_at = |offset: usize| text[..offset].matches('\n').count() + 1;
        let mut page = Self::default();
        let mut undefined_labels = Vec::new();
        let note_undefined = |link: BrokenLink<'_>| {
            // A lone `[text]` is usually not meant as a link.
            if link.link_type != LinkType::Shortcut {
                undefined_labels.push((line_at(link.span.start), link.reference.to_string()));
            }
            None
        };
        let parser = Parser::new_with_broken_link_callback(
            text,
            Options::ENABLE_TABLES,
            Some(note_undefined),
        );

        let mut heading = None;
        let mut is_in_rust = false;
        for (event, span) in parser.into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { .. }) => heading = Some(String::new()),
                Event::End(TagEnd::Heading(_)) => page.add_anchor(&heading.take().unwrap()),
                Event::Start(Tag::CodeBlock(kind)) => is_in_rust = is_rust(&kind),
                Event::End(TagEnd::CodeBlock) => is_in_rust = false,
                Event::Start(
                    Tag::Link {
                        link_type,
                        dest_url,
                        ..
                    }
                    | Tag::Image {
                        link_type,
                        dest_url,
                        ..
                    },
                ) if link_type != LinkType::Email => {
                    page.links.push((line_at(span.start), dest_url.to_string()));
                }
                Event::Text(code) if is_in_rust => {
                    let lines = code.lines().map(str::to_owned);
                    page.rust_lines.extend((line_at(span.start)..).zip(lines));
                }
                Event::Text(words) | Event::Code(words) => {
                    if let Some(heading) = &mut heading {
                        heading.push_str(&words);
                    }
                }
                _ => {}
            }
        }
        page.undefined_labels = undefined_labels;
        page
    }

    /// Adds the anchor that GitHub gives to a heading. A repeated heading gets `-1`, `-2` and so on.
    fn add_anchor(&mut self, heading: &str) {
        let mut plain = heading.to_lowercase().replace(' ', "-");
        plain.retain(|c| c.is_alphanumeric() || c == '-' || c == '_');
        let mut anchor = plain.clone();
        let mut repeats = 0;
        while !self.anchors.insert(anchor) {
            repeats += 1;
            anchor = format!("{plain}-{repeats}");
        }
    }

    /// Returns the lines that rustdoc would hide. GitHub and crates.io show them, `#` and all.
    fn hidden_lines(&self) -> Vec<String> {
        let is_hidden = |code: &str| code.split_whitespace().next() == Some("#");
        let hidden = self.rust_lines.iter().filter(|(_, code)| is_hidden(code));
        hidden
            .map(|(line, code)| format!("{line}: only rustdoc hides `{}`", code.trim()))
            .collect()
    }

    /// Returns the relative links that lead nowhere, given that the page is in `folder`.
    fn broken_links(&self, folder: &Path) -> Vec<String> {
        let undefined = self.undefined_labels.iter();
        let undefined =
            undefined.map(|(line, label)| format!("{line}: `[{label}]` is not defined"));
        let broken = self.links.iter().filter_map(|(line, link)| {
            let cause = self.follow(link, folder).err()?;
            Some(format!("{line}: `{link}` {cause}"))
        });
        undefined.chain(broken).collect()
    }

    fn follow(&self, link: &str, folder: &Path) -> Result<(), &'static str> {
        if link.contains("://") || link.starts_with("mailto:") {
            return Ok(());
        }
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let path = folder.join(file);
        if !path.exists() {
            return Err("names no file");
        }
        let has_anchor = match (file, anchor) {
            (_, "") => true,
            ("", _) => self.anchors.contains(anchor),
            _ => is_markdown(&path) && Self::read(&path).anchors.contains(anchor),
        };
        has_anchor.then_some(()).ok_or("names no heading")
    }
}

/// Returns whether a code block is Rust. As in rustdoc, a block that names no language is Rust.
fn is_rust(kind: &CodeBlockKind<'_>) -> bool {
    const RUST_TAGS: [&str; 7] = [
        "",
        "rust",
        "rs",
        "ignore",
        "no_run",
        "should_panic",
        "compile_fail",
    ];
    match kind {
        CodeBlockKind::Indented => true,
        CodeBlockKind::Fenced(tags) => RUST_TAGS.contains(&tags.split([',', ' ']).next().unwrap()),
    }
}

fn is_markdown(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "md")
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Returns the Markdown files below `folder`, except those in Git's and Cargo's own folders.
fn pages_in(folder: &Path) -> Vec<PathBuf> {
    let mut pages = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let entry = entry.unwrap();
        let path = entry.path();
        if is_markdown(&path) {
            pages.push(path);
        } else if entry.file_type().unwrap().is_dir()
            && !path.ends_with(".git")
            && !path.ends_with("target")
        {
            pages.extend(pages_in(&path));
        }
    }
    pages
}

/// Runs `check` on each page with the page's folder, and fails with all the problems that it returns.
fn check_every_page(check: impl Fn(&Page, &Path) -> Vec<String>) {
    let paths = pages_in(repository());
    assert!(paths.contains(&repository().join("docs/tutorial.md")));
    let mut problems = Vec::new();
    for path in paths {
        let name = path.strip_prefix(repository()).unwrap().display();
        let found = check(&Page::read(&path), path.parent().unwrap());
        problems.extend(found.iter().map(|problem| format!("{name}:{problem}")));
    }
    problems.sort();
    assert!(problems.is_empty(), "\n{}", problems.join("\n"));
}

#[test]
fn no_page_has_a_line_that_only_rustdoc_hides() {
    check_every_page(|page, _| page.hidden_lines());
}

#[test]
fn every_relative_link_leads_to_a_file_and_a_heading() {
    check_every_page(Page::broken_links);
}

#[test]
fn hidden_lines_are_told_from_attributes_comments_and_headings() {
    let page = Page::parse(
        "# A heading\n\
         ```rust,ignore\n#[test]\n#![no_std]\n    # start();\n#\n```\n\
         ```toml\n# a comment\n```\n\
         ```\n# Ok(())\n```\n",
    );
    let expected = [
        "5: only rustdoc hides `# start();`",
        "6: only rustdoc hides `#`",
        "12: only rustdoc hides `# Ok(())`",
    ];
    assert_eq!(page.hidden_lines(), expected);
}

#[test]
fn broken_links_are_told_from_sound_ones() {
    let page = Page::parse(
        "## `panic = \"abort\"`\n## Twice\n## Twice\n\
         [a](#panic--abort) [b](#twice-1) [c](README.md#licence) [d](docs) [e](https://example.com) [f]\n\n\
         [g](#twice-2) [h](README.md#nowhere)\n\n\
         | table |\n|---|\n| ![i](missing.svg) [j](Cargo.toml#package) [k][label] |\n",
    );
    let expected = [
        "10: `[label]` is not defined",
        "6: `#twice-2` names no heading",
        "6: `README.md#nowhere` names no heading",
        "10: `missing.svg` names no file",
        "10: `Cargo.toml#package` names no heading",
    ];
    assert_eq!(page.broken_links(repository()), expected);
}
