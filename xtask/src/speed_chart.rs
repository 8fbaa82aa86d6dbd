//! Draws the chart in `docs/performance.md` from that page's table, so that the two cannot disagree.

use std::fs;

use anyhow::{Context, Result, ensure};
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::workspace::repository;

const PAGE: &str = "docs/performance.md";
const CHART: &str = "docs/performance.svg";

const MET: RGBColor = RGBColor(0, 114, 178);
const MISSED: RGBColor = RGBColor(213, 94, 0);

/// A row of the table that has a goal.
#[derive(Debug, PartialEq)]
struct Row {
    name: String,
    figure: f64,
    goal: f64,
}

/// Rewrites the chart.
pub fn update() -> Result<()> {
    Ok(fs::write(repository().join(CHART), draw()?)?)
}

/// Reads the rows of the table whose columns end in the figure, its range and the goal.
fn rows(page: &str) -> Result<Vec<Row>> {
    let lines = page.lines().skip_while(|line| !line.ends_with("| goal |"));
    let mut rows = Vec::new();
    for line in lines.skip(2).take_while(|line| line.starts_with('|')) {
        let cells = Vec::from_iter(line.split('|').map(|it| it.trim_matches([' ', '`', '*'])));
        let context = || format!("cannot read this row of {PAGE}: {line}");
        let [_, name, .., figure, _, goal, _] = cells[..] else {
            anyhow::bail!(context());
        };
        if !goal.is_empty() {
            rows.push(Row {
                name: name.to_owned(),
                figure: figure.parse().with_context(context)?,
                goal: (goal.trim_end_matches(", missed").parse()).with_context(context)?,
            });
        }
    }
    ensure!(!rows.is_empty(), "{PAGE} has no table of goals");
    Ok(rows)
}

fn draw() -> Result<String> {
    let rows = rows(&fs::read_to_string(repository().join(PAGE))?)?;
    let mut svg = String::new();
    let height = 110 + 24 * u32::try_from(rows.len())?;
    draw_on(SVGBackend::with_string(&mut svg, (760, height)), &rows)?;
    Ok(svg)
}

fn draw_on(backend: SVGBackend<'_>, rows: &[Row]) -> Result<()> {
    let percent = |row: &Row| 100.0 * row.figure / row.goal;
    let right = rows.iter().map(percent).fold(100.0, f64::max) * 1.2;
    let count = rows.len() as f64;

    let canvas = backend.into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption("Each figure against its goal", ("sans-serif", 20))
        .margin(15)
        .margin_left(150)
        .x_label_area_size(45)
        .build_cartesian_2d(0.0..right, 0.0..count)?;
    chart
        .configure_mesh()
        .disable_mesh()
        .x_label_formatter(&|percent| format!("{percent}%"))
        .label_style(("sans-serif", 15))
        .x_desc("share of the goal; shorter is faster")
        .draw()?;
    let text = |side| TextStyle::from(("sans-serif", 15)).pos(Pos::new(side, VPos::Center));
    for (index, row) in rows.iter().enumerate() {
        let middle = count - index as f64 - 0.5;
        let end = percent(row);
        let colour = if row.figure <= row.goal { MET } else { MISSED };
        let bar = [(0.0, middle - 0.35), (end, middle + 0.35)];
        chart.draw_series([Rectangle::new(bar, colour.filled())])?;
        let (x, y) = chart.backend_coord(&(0.0, middle));
        canvas.draw_text(&row.name, &text(HPos::Right), (x - 8, y))?;
        let (x, y) = chart.backend_coord(&(end.max(100.0), middle));
        let label = format!("{} of {}", row.figure, row.goal);
        canvas.draw_text(&label, &text(HPos::Left), (x + 6, y))?;
    }
    chart.draw_series([PathElement::new([(100.0, 0.0), (100.0, count)], BLACK)])?;
    Ok(canvas.present()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEAD: &str = "| row | what | ratio | range | goal |\n|---|---|--:|--:|--:|\n";

    #[test]
    fn only_rows_with_a_goal_are_read() {
        let table = "| `a` | x | **1.5** | 1–2 | 1.1, missed |\n| `b` | y | 3 | 3–3 | |\n";
        let row = Row {
            name: "a".to_owned(),
            figure: 1.5,
            goal: 1.1,
        };
        assert_eq!(rows(&format!("{HEAD}{table}")).unwrap(), [row]);
    }

    #[test]
    fn a_row_that_is_not_a_number_is_named() {
        let error = rows(&format!("{HEAD}| `a` | x | fast | 1–2 | 1 |\n")).unwrap_err();
        assert!(error.to_string().ends_with("| fast | 1–2 | 1 |"), "{error}");
    }

    #[test]
    fn the_committed_chart_shows_the_pages_figures() {
        let committed = fs::read_to_string(repository().join(CHART)).unwrap();
        assert!(
            committed == draw().unwrap(),
            "run `cargo run --package xtask -- speed-chart`"
        );
    }
}
