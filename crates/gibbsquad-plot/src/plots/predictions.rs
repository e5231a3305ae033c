//! Predictive probabilities, and the decision boundary of two features.

use gibbsquad_classifier::{Classifier, Predictions};
use gibbsquad_core::{Points, extent};
use rayon::prelude::*;

use super::grid;
use crate::figure::{Colour, Figure, Panel, Series};

const GRID: usize = 60;
const MAX_ROWS: usize = 2000;

/// Each row's probability for its predicted class, least certain first. With one or two numbers as features, also a map of them.
pub fn predictions(classifier: &Classifier, rows: &Points, predictions: &Predictions) -> Figure {
    let count = classifier.features().len();
    let are_numbers =
        (0..count).all(|k| classifier.categories(k).is_empty() && rows.rows().any(|row| !row[k].is_nan()));
    let mut panels = match classifier.features() {
        _ if !are_numbers => Vec::new(),
        [name] => vec![curves(classifier, name, rows)],
        [first, second] => vec![map(classifier, Panel::new(first, second), rows, predictions)],
        _ => Vec::new(),
    };
    panels.push(certainty(predictions));
    let columns = panels.len();
    Figure::new(panels, columns).title("Posterior predictive probabilities")
}

fn padded_grid(values: &[f64]) -> Vec<f64> {
    let (low, high) = extent(values);
    let margin = if high > low { 0.1 * (high - low) } else { 1.0 };
    grid((low - margin, high + margin), GRID)
}

fn curves(classifier: &Classifier, name: &str, rows: &Points) -> Panel {
    let x = padded_grid(rows.values());
    let values = Points::from_rows(classifier.classes().len(), x.iter().map(|&x| classifier.probabilities(&[x])));
    classifier.classes().iter().enumerate().fold(Panel::new(name, "probability"), |panel, (class, label)| {
        panel.with(Series::line(&x, &values.column(class)).colour(Colour::Palette(class)).label(label))
    })
}

fn map(classifier: &Classifier, panel: Panel, rows: &Points, predictions: &Predictions) -> Panel {
    let x = padded_grid(&rows.column(0));
    let y = padded_grid(&rows.column(1));
    let classes = classifier.classes();
    let at = |cell: usize| classifier.probabilities(&[x[cell % GRID], y[cell / GRID]]);
    let values: Vec<Vec<f64>> = (0..GRID * GRID).into_par_iter().map(at).collect();
    let (meaning, shade): (String, Vec<f64>) = match classes {
        [_, second] => (format!("probability of {second}"), values.iter().map(|p| p[1]).collect()),
        _ => ("probability of the likeliest class".into(), values.iter().map(|p| extent(p).1).collect()),
    };
    let mut panel = panel.with(Series::shade(&x, &y, &shade).colour(Colour::Grey).label(meaning));
    for class in 1..classes.len() {
        let rival = |p: &[f64]| extent(&p[..class]).1.max(extent(&p[class + 1..]).1);
        let lead: Vec<f64> = values.iter().map(|p| p[class] - rival(p)).collect();
        panel = panel.with(Series::contour(&x, &y, &lead, 0.0).colour(Colour::Black).name("decision boundary"));
    }
    for (class, label) in classes.iter().enumerate() {
        let shown = (0..rows.len()).step_by(rows.len().div_ceil(MAX_ROWS).max(1));
        let own = rows.select(shown.filter(|&row| predictions.predicted[row] == class));
        panel = panel.with(Series::points(&own.column(0), &own.column(1)).colour(Colour::Palette(class)).label(label));
    }
    panel
}

fn certainty(predictions: &Predictions) -> Panel {
    let of = |table: &Points, row: usize| table.row(row)[predictions.predicted[row]];
    let mut order: Vec<usize> = (0..predictions.predicted.len()).collect();
    order.sort_by(|&a, &b| of(&predictions.probabilities, a).total_cmp(&of(&predictions.probabilities, b)));
    let shown: Vec<(usize, usize)> =
        order.iter().copied().enumerate().step_by(order.len().div_ceil(MAX_ROWS).max(1)).collect();
    let panel = Panel::new("test rows, least certain first", "probability of the predicted class");
    predictions.classes.iter().enumerate().fold(panel, |panel, (class, label)| {
        let own = || shown.iter().filter(|&&(_, row)| predictions.predicted[row] == class);
        let x: Vec<f64> = own().map(|&(rank, _)| rank as f64 + 1.0).collect();
        let [p, lower, upper] = [&predictions.probabilities, &predictions.lower, &predictions.upper]
            .map(|table| own().map(|&(_, row)| of(table, row)).collect::<Vec<_>>());
        panel.with(Series::error_bars(&x, &p, &lower, &upper).colour(Colour::Palette(class)).label(label))
    })
}
