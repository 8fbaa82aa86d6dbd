//! Builds mods of growing size, writes their reports to `target/sizes/reports`, and fails if one
//! is over budget. `.ci/sizes` runs it with the right toolchain; `docs/size.md` has the results.
//!
//! With the argument `speed-chart`, it redraws the chart of `docs/performance.md` instead.

mod budgets;
mod build;
mod chart;
mod members;
mod report;
mod signatures;
mod source;
mod speed_chart;
mod workspace;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use anyhow::{Result, bail, ensure};

use self::build::Package;
use self::report::Sizes;
use self::source::{COUNTS, Mod};
use self::workspace::repository;

const ANDROID: &str = "aarch64-linux-android";
const DESKTOP: &str = "x86_64-unknown-linux-gnu";

fn main() -> Result<()> {
    match std::env::args().nth(1).as_deref() {
        None => check_sizes(),
        Some("speed-chart") => speed_chart::update(),
        Some(other) => bail!("unknown argument `{other}`: give `speed-chart`, or none"),
    }
}

fn check_sizes() -> Result<()> {
    let reports = repository().join("target/sizes/reports");
    fs::create_dir_all(&reports)?;
    let package = Package::create()?;

    // The set keeps `Mod::Empty` first, which the other reports need as their baseline.
    let mut mods = BTreeSet::from_iter(budgets::mods());
    mods.extend(COUNTS.map(Mod::Handlers));
    mods.extend(COUNTS.map(Mod::Types));
    let desktop = measure(&package, DESKTOP, &mods, &reports)?;
    mods.extend(COUNTS.map(Mod::Constants));
    let android = measure(&package, ANDROID, &mods, &reports)?;

    let (table, overruns) = budgets::judge(&android, &desktop);
    let summary = format!("## Size\n\n{table}\n{}", totals(&android, &desktop));
    println!("{summary}");
    let example = fs::read_to_string(reports.join(ANDROID).join("closure.md"))?;
    fs::write(reports.join("summary.md"), format!("{summary}\n{example}"))?;
    fs::write(reports.join("size.svg"), chart::draw(&android)?)?;
    ensure!(overruns.is_empty(), "over budget:\n{}", overruns.join("\n"));
    Ok(())
}

fn measure(package: &Package, triple: &str, mods: &BTreeSet<Mod>, reports: &Path) -> Result<Sizes> {
    let libraries = reports.with_file_name(triple);
    let reports = reports.join(triple);
    fs::create_dir_all(&libraries)?;
    fs::create_dir_all(&reports)?;
    let measure = |&source: &Mod| {
        eprintln!("measuring {source} for {triple}");
        let library = libraries.join(format!("{source}.so"));
        package.build(source, triple, &library)?;
        Ok((source, report::write(source, &library, &reports)?))
    };
    mods.iter().map(measure).collect()
}

fn totals(android: &Sizes, desktop: &Sizes) -> String {
    let mut table =
        "| mod | Android bytes | relocations | x86-64 bytes | relocations |\n".to_owned();
    table += "|---|--:|--:|--:|--:|\n";
    for source in android.keys() {
        let [android, desktop] = [android, desktop].map(|sizes| match sizes.get(source) {
            Some(totals) => format!("{} | {}", totals.loaded_bytes, totals.relocations),
            None => "|".to_owned(),
        });
        table += &format!("| {source} | {android} | {desktop} |\n");
    }
    table
}
