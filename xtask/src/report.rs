//! Runs `il2cpp-delegates size` on a built mod.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::source::{Mod, UNLIKE_TYPES};
use crate::workspace::{cargo, repository};

/// The totals of each mod, on one platform.
pub type Sizes = BTreeMap<Mod, Totals>;

#[derive(Deserialize)]
struct Report {
    totals: Totals,
    shares: Vec<Share>,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Totals {
    pub loaded_bytes: u32,
    pub relocations: u32,
}

#[derive(Deserialize)]
struct Share {
    kind: String,
    code_bytes: u32,
    data_bytes: u32,
}

/// Saves the mod's report as JSON and as Markdown, and returns its totals. The Markdown shows the
/// growth over [`Mod::Empty`], which must therefore be measured first.
pub fn write(source: Mod, library: &Path, folder: &Path) -> Result<Totals> {
    let path = |source: Mod, extension| folder.join(format!("{source}.{extension}"));
    let json = size(library, &["--format=json"])?;
    fs::write(path(source, "json"), &json)?;
    let baseline = format!("--baseline={}", path(Mod::Empty, "json").display());
    let markdown = size(library, &["--format=markdown", &baseline])?;
    fs::write(path(source, "md"), markdown)?;

    let report: Report = serde_json::from_slice(&json)?;
    report.check(source)?;
    Ok(report.totals)
}

fn size(library: &Path, options: &[&str]) -> Result<Vec<u8>> {
    let output = Command::new(cargo())
        .args(["run", "--quiet", "--package=il2cpp-delegates-cli", "size"])
        .arg(library)
        .args(options)
        .current_dir(repository())
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "`size` failed");
    Ok(output.stdout)
}

impl Report {
    /// Checks that the report has a row for every handler and delegate type in the source. It would
    /// not if the optimiser had merged some of them, or if `size` did not recognise their symbols.
    fn check(&self, source: Mod) -> Result<()> {
        let of = |kind: &'static str| self.shares.iter().filter(move |it| it.kind == kind);
        let handlers = of("handler").filter(|it| it.code_bytes > 0).count();
        let described = of("delegate").filter(|it| it.data_bytes > 0).count();
        let shared = of("signature").count();
        let is_whole = match source {
            Mod::Types(count) => {
                handlers == count && described == count && (shared == 0 || count > UNLIKE_TYPES)
            }
            Mod::Closure => handlers == 1 && of("closure").count() == 1,
            Mod::Constants(_) => true,
            _ => handlers == source.delegates(),
        };
        ensure!(
            is_whole,
            "the report of `{source}` has {handlers} handlers, {described} described types \
             and {shared} shared invokers"
        );
        Ok(())
    }
}
