//! Estimates with their intervals: a band for each curve, and a bar for every other output.

use crate::figure::{Colour, Figure, Panel, Series};

use super::extent;
use crate::{Estimates, Output};

const MAX_CURVES: usize = 9;
const MAX_BARS: usize = 40;

/// Outputs such as `y[1]`, `y[2]`, … form a band, with any quantiles as dashed lines. The rest are bars.
pub fn estimates(estimates: &Estimates) -> Figure {
    let mut curves: Vec<(&str, Vec<(f64, &Output)>)> = Vec::new();
    for output in &estimates.outputs {
        let Some((stem, index)) = split_index(output) else { continue };
        if let Some(at) = curves.iter().position(|(other, _)| *other == stem) {
            curves[at].1.push((index, output));
        } else if curves.len() < MAX_CURVES {
            curves.push((stem, vec![(index, output)]));
        }
    }
    curves.retain(|(_, points)| points.len() >= 3);
    let is_alone =
        |output: &&Output| split_index(output).is_none_or(|(stem, _)| curves.iter().all(|curve| curve.0 != stem));
    let alone: Vec<&Output> = estimates.outputs.iter().filter(is_alone).collect();
    let mut panels: Vec<Panel> = curves.into_iter().flat_map(|(stem, points)| band(stem, points)).collect();
    // A few outputs get an axis each, as their units may differ.
    if alone.len() <= 6 {
        panels.extend(alone.chunks(1).map(bars));
    } else if alone.len() <= MAX_BARS {
        panels.push(bars(&alone));
    } else {
        panels.extend(band("other outputs, in column order", (1..).map(f64::from).zip(alone).collect()));
    }
    let columns = if panels.len() == 4 { 2 } else { panels.len().min(3) };
    let kind = if estimates.pointwise { "pointwise" } else { "simultaneous" };
    Figure::new(panels, columns).title(format!("Means with {kind} {}% intervals", (100.0 * estimates.level) as f32))
}

/// `y` and 2 for the element `y[2]` or the scalars `y_2` and `y2`. Dates count by their position.
fn split_index(output: &Output) -> Option<(&str, f64)> {
    if let [label] = &output.column.index[..] {
        let is_date = label.text.starts_with(|first: char| first.is_ascii_digit()) && label.text.contains('-');
        let place = label.text.parse().ok().or(is_date.then_some(label.position as f64))?;
        return Some((&output.column.variable, place));
    }
    let name = output.name.trim_end_matches('.');
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    Some((stem.trim_end_matches(['.', '_']), name[stem.len()..].parse().ok()?))
}

/// The curve and, if its band is too thin to see, the band alone.
fn band(name: &str, mut points: Vec<(f64, &Output)>) -> Vec<Panel> {
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let x: Vec<f64> = points.iter().map(|point| point.0).collect();
    let along = |value: &dyn Fn(&Output) -> f64| points.iter().map(|point| value(point.1)).collect::<Vec<_>>();
    let interval = Series::band(&x, &along(&|output| finite_ends(output).0), &along(&|output| finite_ends(output).1));
    let open: Vec<&(f64, &Output)> = points.iter().filter(|point| is_unbounded(point.1)).collect();
    let mean = Series::line(&x, &along(&|output| output.interval.estimate));
    let mut panel = Panel::new("index", name)
        .with(interval.colour(Colour::Palette(0)))
        .with(mean.colour(Colour::Palette(0)).label("mean"));
    if !open.is_empty() {
        let (x, y): (Vec<f64>, Vec<f64>) = open.iter().map(|(x, output)| (*x, output.interval.estimate)).unzip();
        panel = panel.with(Series::points(&x, &y).colour(Colour::Palette(0)).label("unbounded"));
    }
    for (k, quantile) in points[0].1.interval.quantiles.iter().enumerate() {
        let line = Series::line(&x, &along(&|output| output.interval.quantiles[k].estimate)).dashed();
        panel = panel.with(line.colour(Colour::Palette(k + 1)).label(format!("quantile {}", quantile.p)));
    }
    let below = along(&|output| finite_ends(output).0 - output.interval.estimate);
    let above = along(&|output| finite_ends(output).1 - output.interval.estimate);
    let (least, most) = extent(&along(&|output| output.interval.estimate));
    let closer = Panel::new("index", format!("{name}: interval less estimate")).with(Series::band(&x, &below, &above));
    if extent(&above).1 < 0.02 * (most - least) { vec![panel, closer] } else { vec![panel] }
}

fn bars(outputs: &[&Output]) -> Panel {
    let along = |value: fn(&Output) -> f64| outputs.iter().rev().map(|output| value(output)).collect::<Vec<_>>();
    let y: Vec<f64> = (0..outputs.len()).map(|k| k as f64).collect();
    let (lower, upper) = (along(|output| finite_ends(output).0), along(|output| finite_ends(output).1));
    let label = |output: &&Output| output.name.clone() + if is_unbounded(output) { " (unbounded)" } else { "" };
    Panel::new("mean", "").y_categories(outputs.iter().rev().map(label).collect()).with(Series::horizontal_bars(
        &y,
        &along(|output| output.interval.estimate),
        &lower,
        &upper,
    ))
}

/// An unbounded end cannot be drawn, so that side is left off.
fn finite_ends(output: &Output) -> (f64, f64) {
    let or_estimate = |end: f64| if end.is_finite() { end } else { output.interval.estimate };
    (or_estimate(output.interval.lower), or_estimate(output.interval.upper))
}

fn is_unbounded(output: &Output) -> bool {
    output.interval.lower.is_infinite() || output.interval.upper.is_infinite()
}
