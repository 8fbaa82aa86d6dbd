//! Runs `il2cpp-delegates size` on a built mod.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::signatures::UNLIKE_TYPES;
use crate::source::Mod;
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
    zeroed_bytes: u32,
    #[serde(default)]
    member: bool,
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
    report.check_members(source)?;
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

    /// Checks that each member that the mod uses has one row with its description and its cache, and
    /// that no other member has a row.
    fn check_members(&self, source: Mod) -> Result<()> {
        let rows = || self.shares.iter().filter(|it| it.member);
        let whole = rows().filter(|it| it.data_bytes > 0 && it.zeroed_bytes > 0);
        let (rows, whole) = (rows().count(), whole.count());
        let used = source.used_members().len() + source.library_members();
        ensure!(
            rows == used && whole == used,
            "`{source}` uses {used} members, but its report has {rows} rows for members, of which \
             {whole} have both a description and a cache"
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn report(members: usize, zeroed_bytes: u32) -> Report {
        let share = || Share {
            kind: "description".to_owned(),
            code_bytes: 0,
            data_bytes: 40,
            zeroed_bytes,
            member: true,
        };
        Report {
            totals: Totals {
                loaded_bytes: 0,
                relocations: 0,
            },
            shares: std::iter::repeat_with(share).take(members).collect(),
        }
    }

    #[test]
    fn each_used_member_needs_a_whole_row_and_no_other_may_have_one() {
        assert!(report(6, 8).check_members(Mod::EachKind).is_ok());
        assert!(report(5, 8).check_members(Mod::EachKind).is_err());
        assert!(report(6, 0).check_members(Mod::EachKind).is_err());
        assert!(report(1, 8).check_members(Mod::NoMemberUsed).is_err());
    }
}
