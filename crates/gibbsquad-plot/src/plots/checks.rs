//! Held-out predictions against results, and the estimate against the number of runs.

use gibbsquad_core::extent;
use gibbsquad_quadrature::{Check, Output, Result};

use super::{error_label, evenly};
use crate::figure::{Colour, Figure, Panel, Series};

const MOST_OUTPUTS: usize = 6;
const MOST_DOTS: usize = 1000;

/// Two panels for each of some `outputs`. Of more than six, it shows the worst fitted and others that are evenly
/// spaced, and only those are given to `check`.
///
/// # Errors
///
/// As `check`, which is usually [`Analysis::checks`](gibbsquad_quadrature::Analysis::checks).
pub fn checks(outputs: &[Output], level: f64, check: impl FnOnce(&[Output]) -> Result<Vec<Check>>) -> Result<Figure> {
    let mut shown = evenly(&Vec::from_iter(0..outputs.len()), MOST_OUTPUTS);
    let fitted = (0..outputs.len()).filter_map(|k| Some((k, outputs[k].interval.fit?)));
    if let Some((worst, _)) = fitted.min_by(|a, b| a.1.total_cmp(&b.1))
        && let Some(nearest) = shown.iter_mut().min_by_key(|k| k.abs_diff(worst))
    {
        *nearest = worst;
    }
    let checks = check(&shown.iter().map(|&k| outputs[k].clone()).collect::<Vec<_>>())?;
    let has_emulator = checks.iter().any(|check| !check.held_out.is_empty());
    let panels = |check: &Check| has_emulator.then(|| held_out(check)).into_iter().chain([by_runs(check, level)]);
    let worst = if has_emulator { ", the worst fit among them" } else { "" };
    let is_part = shown.len() < outputs.len();
    let title = if is_part { format!("{} of {} outputs{worst}", shown.len(), outputs.len()) } else { String::new() };
    Ok(Figure::new(checks.iter().flat_map(panels).collect(), if shown.len() > 3 { 4 } else { 2 }).title(title))
}

fn fit(check: &Check) -> Option<f64> {
    check.by_runs.last()?.1.fit
}

fn held_out(check: &Check) -> Panel {
    let runs = evenly(&check.held_out, MOST_DOTS);
    let (results, predicted): (Vec<f64>, Vec<f64>) = runs.iter().map(|run| (run.result, run.predicted)).unzip();
    let (low, high) = extent(&[&results[..], &predicted].concat());
    let Some(fit) = fit(check) else { return Panel::new("", "") };
    Panel::new("result", "held-out prediction")
        .title(format!("{}: fit {fit:.3}", check.name))
        .with(Series::line(&[low, high], &[low, high]).colour(Colour::Grey).size(1.0).name("equality"))
        .with(Series::points(&results, &predicted).opacity(0.7).name("runs"))
}

fn by_runs(check: &Check, level: f64) -> Panel {
    let runs: Vec<f64> = check.by_runs.iter().map(|&(count, _)| count as f64).collect();
    let [means, lower, upper] =
        [0, 1, 2].map(|k| check.by_runs.iter().map(|(_, it)| [it.estimate, it.lower, it.upper][k]).collect::<Vec<_>>());
    let errors = Series::error_bars(&runs, &means, &lower, &upper).colour(Colour::Black).size(0.0);
    Panel::new("runs", "mean")
        .title(&check.name)
        .with(Series::line_with_markers(&runs, &means).label("mean"))
        .with(errors.label(error_label(level)))
}
