//! Formats a report as tables, for a terminal or for Markdown.

use std::collections::BTreeMap;

use super::owner::Kind;
use super::report::{Report, change};

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    Markdown,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Label {
    /// Fixed text from this program, which needs no escaping.
    words: &'static str,
    /// Text from the library or the baseline, which must be escaped.
    name: String,
}

/// A row's label and its figures. Only the first figure is compared with the baseline.
type Row = (Label, Vec<u64>);

struct Table {
    headings: &'static [&'static str],
    rows: fn(&Report) -> Vec<Row>,
    /// Whether the Markdown report puts the table in a collapsed `<details>` element.
    is_folded: bool,
}

const TABLES: [Table; 4] = [
    Table {
        headings: &["total", "amount"],
        rows: totals,
        is_folded: false,
    },
    Table {
        headings: &["part", "loaded", "memory", "count"],
        rows: parts,
        is_folded: false,
    },
    Table {
        headings: &["section", "file", "memory"],
        rows: sections,
        is_folded: true,
    },
    Table {
        headings: &[
            "share",
            "loaded",
            "memory",
            "code",
            "data",
            "unwind",
            "relocations",
        ],
        rows: shares,
        is_folded: true,
    },
];

pub fn text(report: &Report, baseline: Option<&Report>, style: Style) -> String {
    let mark = if style == Style::Markdown { "### " } else { "" };
    let library = style.quote(&report.library);
    let mut blocks = vec![format!("{mark}{library} ({})\n", report.architecture)];
    blocks.extend(report.notes.iter().map(|note| format!("Note: {note}\n")));
    if baseline.is_some_and(|old| old.notes != report.notes) {
        let note =
            "Note: the baseline was attributed differently, so compare only totals and sections.\n";
        blocks.push(note.to_owned());
    }
    for table in TABLES {
        let grid = table.grid(report, baseline, style);
        blocks.push(match style {
            Style::Plain => aligned(&grid),
            Style::Markdown if table.is_folded => format!(
                "<details><summary>Each {}</summary>\n\n{}\n</details>\n",
                table.headings[0],
                piped(&grid)
            ),
            Style::Markdown => piped(&grid),
        });
    }
    blocks.join("\n")
}

fn label(words: &'static str, name: &str) -> Label {
    let name = name.to_owned();
    Label { words, name }
}

fn totals(report: &Report) -> Vec<Row> {
    let totals = report.totals;
    let rows = [
        ("loaded file bytes", totals.loaded_bytes),
        ("file bytes", totals.file_bytes),
        ("memory bytes", totals.memory_bytes),
        ("relocations", totals.relocations),
        ("relocation bytes", totals.relocation_bytes),
        ("unwind table bytes", totals.unwind_bytes),
    ];
    rows.map(|(words, figure)| (label(words, ""), vec![figure]))
        .into()
}

fn parts(report: &Report) -> Vec<Row> {
    let mut sums = BTreeMap::<Kind, [u64; 3]>::new();
    for share in &report.shares {
        let sum = sums.entry(share.owner.kind).or_default();
        for (sum, figure) in sum
            .iter_mut()
            .zip([share.loaded_bytes, share.memory_bytes, 1])
        {
            *sum = sum.saturating_add(figure);
        }
    }
    let row = |(kind, sum): (Kind, [u64; 3])| (label(word(kind), ""), sum.into());
    sums.into_iter().map(row).collect()
}

fn sections(report: &Report) -> Vec<Row> {
    (report.sections.iter())
        .map(|it| (label("", &it.name), vec![it.file_bytes, it.memory_bytes]))
        .collect()
}

fn shares(report: &Report) -> Vec<Row> {
    let rows = report.shares.iter().map(|share| {
        let figures = vec![
            share.loaded_bytes,
            share.memory_bytes,
            share.cost.code_bytes,
            share.cost.data_bytes,
            share.cost.unwind_bytes,
            share.cost.relocations,
        ];
        (label(word(share.owner.kind), &share.owner.name), figures)
    });
    rows.collect()
}

fn word(kind: Kind) -> &'static str {
    match kind {
        Kind::Runtime => "runtime",
        Kind::Delegate => "delegate",
        Kind::Signature => "signature",
        Kind::Description => "description",
        Kind::Handler => "handler",
        Kind::Closure => "closure",
        Kind::Member => "member",
        Kind::Other => "other",
        Kind::Unattributed => "unattributed",
    }
}

impl Table {
    /// Returns the table as text: the headings, and then each row. A row that only the baseline has
    /// comes last, with zeros for its figures.
    fn grid(&self, report: &Report, baseline: Option<&Report>, style: Style) -> Vec<Vec<String>> {
        let old_rows = baseline.map(self.rows).unwrap_or_default().into_iter();
        let mut old: BTreeMap<_, _> = old_rows.map(|(label, row)| (label, row[0])).collect();
        let mut rows: Vec<_> = ((self.rows)(report).into_iter())
            .map(|(label, figures)| (old.remove(&label).unwrap_or(0), label, figures))
            .collect();
        let zeros = vec![0; self.headings.len() - 1];
        rows.extend(
            old.into_iter()
                .map(|(label, was)| (was, label, zeros.clone())),
        );

        let line = |label: String, mut figures: Vec<String>, change: String| {
            if baseline.is_some() {
                figures.insert(1, change);
            }
            figures.insert(0, label);
            figures
        };
        let headings = self.headings[1..].iter().map(|&it| it.into()).collect();
        let mut grid = vec![line(self.headings[0].into(), headings, "change".into())];
        grid.extend(rows.into_iter().map(|(was, label, figures)| {
            let label = format!("{} {}", label.words, style.quote(&label.name));
            let change = match change(figures[0], was) {
                0 => "0".to_owned(),
                change => format!("{change:+}"),
            };
            let figures = figures.iter().map(u64::to_string).collect();
            line(label.trim().to_owned(), figures, change)
        }));
        grid
    }
}

impl Style {
    /// Escapes a name, so that it cannot control a terminal or break out of its column or code span
    /// in Markdown.
    fn quote(self, name: &str) -> String {
        let name = name.replace(char::is_control, "\u{fffd}");
        if self == Self::Plain || name.is_empty() {
            return name;
        }
        format!(
            "`{}`",
            name.replace(['`', '\\'], "\u{fffd}").replace('|', "\\|")
        )
    }
}

/// Formats a table for a terminal. The label is the last column, because a long label would push
/// the figures off the screen.
fn aligned(grid: &[Vec<String>]) -> String {
    let widest = |column: usize| grid.iter().map(|row| row[column].len()).max();
    let widths: Vec<_> = (1..grid[0].len()).filter_map(widest).collect();
    let line = |row: &Vec<String>| {
        let figures = row[1..].iter().zip(&widths);
        let figures: String = figures
            .map(|(figure, width)| format!("{figure:>width$}  "))
            .collect();
        format!("{figures}{}\n", row[0])
    };
    grid.iter().map(line).collect()
}

/// Formats a table for Markdown.
fn piped(grid: &[Vec<String>]) -> String {
    let line = |row: &Vec<String>| format!("| {} |\n", row.join(" | "));
    let rule = format!("|---|{}\n", "--:|".repeat(grid[0].len() - 1));
    let body: String = grid[1..].iter().map(line).collect();
    line(&grid[0]) + &rule + &body
}
