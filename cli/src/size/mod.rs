//! The `size` command, which measures a compiled mod.

mod cost;
mod descriptions;
mod elf;
mod member_name;
mod members;
mod names;
mod owner;
mod paths;
mod references;
mod relocations;
mod render;
mod report;
mod section;
mod shares;
mod unwind;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use self::elf::Library;
use self::render::Style;
use self::report::Report;
use crate::output;

/// Show a compiled mod's size, and how much of it each delegate type, callback and member takes
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The mod's ELF shared library, for any architecture. A stripped one gives less detail
    library: PathBuf,
    /// How to print the report
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// Show the change since a report saved with `--format json`
    #[arg(long, value_name = "OLD.json")]
    baseline: Option<PathBuf>,
    /// Fail if the loader would map more than this many bytes from the file
    #[arg(long, value_name = "BYTES")]
    budget: Option<u64>,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Table,
    Json,
    Markdown,
}

const EXAMPLES: &str = "\
Examples:
  il2cpp-delegates size libmod.so
  il2cpp-delegates size libmod.so --format json > size.json
  il2cpp-delegates size libmod.so --format markdown --baseline size.json --budget 400000

Build with `strip = false` and RUSTFLAGS=-Csymbol-mangling-version=v0 for the full breakdown.";

pub fn run(args: &Args) -> Result<()> {
    let report = measure(&args.library)
        .with_context(|| format!("cannot measure {}", args.library.display()))?;
    let baseline = args.baseline.as_deref().map(|path| {
        read_baseline(path, &report)
            .with_context(|| format!("cannot use the baseline {}", path.display()))
    });
    let baseline = baseline.transpose()?;
    output::print(&match args.format {
        Format::Table => render::text(&report, baseline.as_ref(), Style::Plain),
        Format::Markdown => render::text(&report, baseline.as_ref(), Style::Markdown),
        Format::Json => report.to_json(baseline.as_ref())?,
    })?;
    if let Some(budget) = args.budget {
        let loaded = report.totals.loaded_bytes;
        ensure!(
            loaded <= budget,
            "{} has {loaded} loaded file bytes, {} over the budget of {budget}",
            args.library.display(),
            loaded - budget
        );
    }
    Ok(())
}

fn measure(path: &Path) -> Result<Report> {
    // Reading a device or a pipe might never end.
    ensure!(fs::metadata(path)?.is_file(), "it is not a file");
    let data = fs::read(path)?;
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Report::new(name.into_owned(), &Library::parse(&data)?)
}

fn read_baseline(path: &Path, report: &Report) -> Result<Report> {
    // Windows PowerShell's `>` saves UTF-16. `decode` follows a byte order mark, and removes it.
    let bytes = fs::read(path)?;
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    ensure!(
        !is_malformed && !text.contains('\0'),
        "it is neither UTF-8 nor UTF-16 with a byte order mark"
    );
    let baseline = Report::from_json(&text)?;
    ensure!(
        baseline.architecture == report.architecture,
        "it is for {}, and the library is for {}",
        baseline.architecture.escape_debug(),
        report.architecture
    );
    Ok(baseline)
}
