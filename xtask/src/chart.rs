//! Draws the chart in `docs/size.md`.

use anyhow::Result;
use plotters::prelude::*;

use crate::report::Sizes;
use crate::source::{COUNTS, MOST, Mod};

type Series = (&'static str, fn(usize) -> Mod, RGBColor);

const SERIES: [Series; 3] = [
    (
        "handlers, each of its own delegate type",
        Mod::Types,
        RGBColor(0, 158, 115),
    ),
    (
        "handlers of one type, had their records been constants in .data",
        Mod::Constants,
        RGBColor(213, 94, 0),
    ),
    ("handlers of one type", Mod::Handlers, RGBColor(0, 114, 178)),
];

/// Returns the chart as SVG.
pub fn draw(sizes: &Sizes) -> Result<String> {
    let mut svg = String::new();
    draw_on(SVGBackend::with_string(&mut svg, (760, 420)), sizes)?;
    Ok(svg)
}

fn draw_on(backend: SVGBackend<'_>, sizes: &Sizes) -> Result<()> {
    let point = |source: Mod| {
        let bytes = sizes[&source].loaded_bytes - sizes[&Mod::Empty].loaded_bytes;
        (source.delegates(), f64::from(bytes) / 1024.0)
    };
    let top = sizes.keys().map(|&it| point(it).1).fold(0.0, f64::max) * 1.1;

    let canvas = backend.into_drawing_area();
    canvas.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&canvas)
        .caption(
            "What delegates add to a mod on aarch64-linux-android",
            ("sans-serif", 20),
        )
        .margin(20)
        .x_label_area_size(45)
        .y_label_area_size(55)
        .build_cartesian_2d(0..MOST, 0.0..top)?;
    chart
        .configure_mesh()
        .max_light_lines(1)
        .light_line_style(TRANSPARENT)
        .y_labels(6)
        .y_label_formatter(&|kib| format!("{kib}"))
        .label_style(("sans-serif", 15))
        .x_desc("delegates")
        .y_desc("loaded file bytes, KiB")
        .draw()?;
    for (label, series, colour) in SERIES {
        let mods = [Mod::Empty].into_iter().chain(COUNTS.map(series));
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(LineSeries::new(mods.map(point), style).point_size(3))?
            .label(label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    chart
        .configure_series_labels()
        .position(SeriesLabelPosition::UpperLeft)
        .label_font(("sans-serif", 15))
        .background_style(WHITE)
        .draw()?;
    Ok(canvas.present()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Totals;

    #[test]
    fn every_series_is_drawn() {
        let mods = SERIES.iter().flat_map(|(_, series, _)| COUNTS.map(series));
        let size = |source: Mod| {
            let loaded_bytes = 200 * u32::try_from(source.delegates()).unwrap();
            (
                source,
                Totals {
                    loaded_bytes,
                    relocations: 0,
                },
            )
        };
        let svg = draw(&mods.chain([Mod::Empty]).map(size).collect()).unwrap();
        assert_eq!(
            svg.matches("<circle").count(),
            SERIES.len() * (1 + COUNTS.len())
        );
    }
}
