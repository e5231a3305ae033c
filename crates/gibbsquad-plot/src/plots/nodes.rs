//! Nodes over the draws that they stand for.

use gibbsquad_core::extent;
use gibbsquad_io::ToSample;
use gibbsquad_quadrature::{Nodes, Result};
use gibbsquad_sampler::{resample, stream};

use super::grid;
use crate::figure::{Colour, Figure, Panel, Series};

const COLUMNS: usize = 4;
const DRAWS_SHOWN: usize = 1500;
const BINS: usize = 16;

/// The marginals of the first four columns that vary, and neighbouring pairs of them, with the nodes over the draws.
///
/// # Errors
///
/// If the draws are unsound.
pub fn nodes(draws: &impl ToSample, nodes: &Nodes) -> Result<Figure> {
    let sample = draws.to_sample()?;
    let draws = sample.points();
    let weights = sample.weights();

    let varies = |&k: &usize| (0..draws.len()).any(|row| draws.row(row)[k] != draws.row(0)[k]);
    let mut shown: Vec<usize> = (0..draws.dim().min(nodes.points().dim())).filter(varies).take(COLUMNS).collect();
    shown.extend(shown.is_empty().then_some(0));
    let picks = resample(weights, DRAWS_SHOWN, &mut stream(0, 0));
    let picked = |k: usize| -> Vec<f64> { picks.iter().map(|&row| draws.row(row)[k]).collect() };
    let count = nodes.points().len();

    let marginal = |&k: &usize| {
        let at_nodes = nodes.points().column(k);
        let edges = grid(extent(&[picked(k), at_nodes.clone()].concat()), BINS + 1);
        let middles: Vec<f64> = edges.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect();
        let bars = Series::histogram(&edges, &shares(&edges, &draws.column(k), weights)).colour(Colour::Grey);
        let marks = Series::line_with_markers(&middles, &shares(&edges, &at_nodes, &vec![1.0 / count as f64; count]));
        let marks = marks.colour(Colour::Palette(0));
        Panel::new(&sample.names()[k], "share").with(bars.opacity(0.4).label("draws")).with(marks.label("nodes"))
    };
    let pair = |(&x, &y): (&usize, &usize)| {
        Panel::new(&sample.names()[x], &sample.names()[y])
            .with(Series::points(&picked(x), &picked(y)).colour(Colour::Grey).size(1.5).opacity(0.3).name("draws"))
            .with(Series::points(&nodes.points().column(x), &nodes.points().column(y)).name("nodes"))
    };
    let pairs =
        shown.iter().zip(shown.iter().cycle().skip(1)).take(if shown.len() > 2 { COLUMNS } else { shown.len() - 1 });
    let panels = shown.iter().map(marginal).chain(pairs.map(pair)).collect();
    let columns = if shown.len() == 2 { 3 } else { shown.len() };
    let mut title = format!("{count} nodes over {} draws", draws.len());
    if shown.len() < draws.dim() {
        let names: Vec<&str> = shown.iter().map(|&k| sample.names()[k].as_str()).collect();
        title += &format!(", in {} of the {} columns: {}", shown.len(), draws.dim(), names.join(", "));
    }
    Ok(Figure::new(panels, columns).title(title))
}

fn shares(edges: &[f64], values: &[f64], weights: &[f64]) -> Vec<f64> {
    let mut shares = vec![0.0; BINS];
    for (value, weight) in values.iter().zip(weights).filter(|(value, _)| (edges[0]..=edges[BINS]).contains(value)) {
        shares[edges[1..BINS].partition_point(|edge| edge <= value)] += weight;
    }
    shares
}
