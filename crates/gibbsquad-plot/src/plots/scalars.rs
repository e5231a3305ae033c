//! Outputs that are on no curve: a distribution for each of a few, and a range for each of many.

use gibbsquad_eval::{Probability, Sorted};
use gibbsquad_quadrature::{Estimates, EventProbability, Output};

use super::arrangement::Matrix;
use super::fans::{band_label, bands, quantile};
use super::{error_label, grid};
use crate::figure::{Colour, Panel, Series};

const BINS: usize = 30;
/// More outputs than this are numbered, and not named.
const MOST_ROWS: usize = 50;

pub(super) fn distribution(output: &Output, estimates: &Estimates) -> Panel {
    let interval = &output.interval;
    if interval.outline.values().is_empty() {
        return ranges(&[output], estimates);
    }
    let (edges, shares) = histogram(&interval.outline);
    let top = shares.iter().copied().reduce(f64::max).unwrap_or(1.0);
    let error = Series::horizontal_bars(&[1.06 * top], &[interval.estimate], &[interval.lower], &[interval.upper]);
    let mut panel = Panel::new(output.label(), "probability")
        .with(Series::histogram(&edges, &shares).colour(Colour::Palette(0)).opacity(0.4).label("posterior"))
        .with(Series::vertical(interval.estimate).colour(Colour::Black).size(0.8).label("mean"))
        .with(error.colour(Colour::Black).size(0.0).label(error_label(estimates.level)));
    for (k, event) in estimates.probabilities.iter().filter(|event| event.output == output.name).enumerate() {
        let line = Series::vertical(event.threshold).colour(Colour::Palette(k + 1)).dashed().name("threshold");
        panel = panel.with(line.label(spelled(event)));
    }
    panel.title(if (interval.upper - interval.lower).is_infinite() { "the runs cannot bound the mean" } else { "" })
}

/// With the decimals that its interval supports.
pub(super) fn spelled(event: &EventProbability) -> String {
    let Probability { estimate, lower, upper } = event.probability;
    let decimals = (-(0.5 * (upper - lower)).log10().floor()).clamp(2.0, 6.0) as usize;
    format!("P({}) = {estimate:.decimals$} ({lower:.decimals$} to {upper:.decimals$})", event.condition())
}

/// The edges, and the probability between them. The outermost hundredths are left out, as a tail can be very long.
fn histogram(outline: &Sorted) -> (Vec<f64>, Vec<f64>) {
    let values = outline.values();
    let low = outline.at(0.005);
    let high = outline.at(0.995);
    let are_counts = values.iter().all(|value| value.fract() == 0.0) && high - low < 1e3;
    let edges: Vec<f64> = if low == high {
        let half = 0.01 * low.abs().max(1.0);
        grid((low - 15.0 * half, low + 15.0 * half), 16)
    } else if are_counts {
        // Each bar holds as many whole numbers as the next.
        let width = ((high - low) / BINS as f64).ceil();
        (0..=((high - low) / width) as usize + 2).map(|k| low.floor() - 0.5 + k as f64 * width).collect()
    } else {
        // A few values, as the plain average has, make a few bars.
        grid((low.next_down(), high), (values.len() / 4).clamp(4, BINS) + 1)
    };
    let counted = |edge: f64| values.partition_point(|&value| value <= edge) as f64 / values.len() as f64;
    let up_to = |edge: f64| if are_counts { counted(edge) } else { outline.share_up_to(edge) };
    let mut shares: Vec<f64> = edges.windows(2).map(|bin| up_to(bin[1]) - up_to(bin[0])).collect();
    let kept =
        shares.iter().rposition(|&share| share > 0.0).filter(|_| low < high).map_or(shares.len(), |last| last + 1);
    shares.truncate(kept);
    (edges[..=kept].to_vec(), shares)
}

/// In groups whose sizes are within a factor of 30, as their units may differ. Each keeps its order.
pub(super) fn by_size(outputs: Vec<&Output>) -> Vec<Vec<&Output>> {
    const WIDEST_RATIO: f64 = 30.0;
    let size = |output: &Output| {
        [0.05, 0.95].iter().fold(output.interval.estimate.abs(), |size, &p| size.max(quantile(output, p).abs()))
    };
    let mut sizes: Vec<f64> = outputs.iter().map(|output| size(output)).collect();
    sizes.sort_by(|a, b| b.total_cmp(a));
    sizes.dedup_by(|smaller, top| *smaller * WIDEST_RATIO >= *top || *smaller == 0.0);
    let mut groups = vec![Vec::new(); sizes.len()];
    for output in outputs {
        groups[sizes.partition_point(|&top| top >= size(output)).saturating_sub(1)].push(output);
    }
    groups
}

/// On one axis.
pub(super) fn ranges(outputs: &[&Output], estimates: &Estimates) -> Panel {
    let is_named = outputs.len() <= MOST_ROWS;
    let place = |k: usize| if is_named { outputs.len() - 1 - k } else { k + 1 } as f64;
    let mut panel = if is_named {
        Panel::new("", "").y_categories(outputs.iter().rev().map(|output| output.name.clone()).collect())
    } else {
        Panel::new(format!("{} outputs from {} on, in column order", outputs.len(), outputs[0].name), "")
    };
    let oriented = |places: Vec<f64>, values: Vec<f64>| if is_named { (values, places) } else { (places, values) };
    for (depth, (low, high)) in
        bands(outputs[0]).into_iter().enumerate().filter(|_| outputs.iter().any(|it| !it.is_of_means()))
    {
        // One line, broken between the outputs.
        let places = (0..outputs.len()).flat_map(|k| [place(k); 3]).collect();
        let ends = outputs.iter().flat_map(|output| [quantile(output, low), quantile(output, high), f64::NAN]);
        let (x, y) = oriented(places, ends.collect());
        let line = Series::line(&x, &y).colour(Colour::Palette(0)).size(if is_named { 7.0 } else { 1.5 });
        panel = panel.with(line.opacity(0.3 * (depth + 1) as f64).label(band_label((low, high))));
    }
    let along = |number: fn(&Output) -> f64| outputs.iter().map(|output| number(output)).collect::<Vec<_>>();
    let places = (0..outputs.len()).map(place).collect::<Vec<_>>();
    let means = along(|it| it.interval.estimate);
    let lower = along(|output| output.interval.lower);
    let upper = along(|output| output.interval.upper);
    let bars = if is_named { Series::horizontal_bars } else { Series::error_bars };
    let errors = bars(&places, &means, &lower, &upper).colour(Colour::Black).size(0.0);
    let (x, y) = oriented(places, means);
    panel
        .with(errors.label(error_label(estimates.level)))
        .with(Series::points(&x, &y).colour(Colour::Black).size(if is_named { 2.5 } else { 1.2 }).label("mean"))
}

/// The means as shades, with the first row on top.
pub(super) fn matrix(matrix: &Matrix<'_>) -> Panel {
    let Matrix { variable, axis_names: [down, across], rows, columns, cells } = matrix;
    let [x, y] = [columns, rows].map(|labels| (0..labels.len()).map(|k| k as f64).collect::<Vec<_>>());
    let means: Vec<f64> = cells.chunks(columns.len()).rev().flatten().map(|output| output.interval.estimate).collect();
    Panel::new(across, down)
        .title(variable)
        .x_categories(columns.clone())
        .y_categories(rows.iter().rev().cloned().collect())
        .with(Series::shade(&x, &y, &means).label("mean"))
}
