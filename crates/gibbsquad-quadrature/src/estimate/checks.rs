//! Evidence by which to judge an estimate: held-out predictions, and the estimate from fewer runs.

use std::collections::HashMap;

use gibbsquad_eval::{HeldOutRun, Interval};

use super::{EstimateSettings, Estimates, EstimatorKind, ask_emulator, estimate_with};
use crate::{Error, Monitor, Nodes, Result, Runs};

/// Each step back keeps this share of the runs, down to the fewest.
const SHRINKAGE: f64 = 0.7;
const STEPS: usize = 6;
const FEWEST_RUNS: usize = 8;

/// How one output's estimate came about.
#[derive(Debug, Clone, PartialEq)]
pub struct Check {
    /// The output.
    pub name: String,
    /// Its runs as the emulator predicts them without having seen them. The plain average has none.
    pub held_out: Vec<HeldOutRun>,
    /// The estimate from the first so many nodes, ending with all of them.
    pub by_runs: Vec<(usize, Interval)>,
}

/// Each output's runs, as the emulator predicts them without having seen them.
///
/// # Errors
///
/// As [`estimate_with`], and if the nodes hold no draws.
pub fn held_out(
    nodes: &Nodes,
    runs: &Runs,
    settings: &EstimateSettings,
    monitor: &dyn Monitor,
) -> Result<Vec<Vec<HeldOutRun>>> {
    ask_emulator(nodes, runs, settings, monitor, |emulated, _| Ok(emulated.held_out(monitor)?))
}

/// A check for each output of [`estimate`](crate::estimate), which it repeats about four times over.
///
/// # Errors
///
/// As [`estimate_with`].
pub fn checks(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings, monitor: &dyn Monitor) -> Result<Vec<Check>> {
    let settings = &EstimateSettings { drivers: false, ..settings.clone() };
    let Estimates { outputs, estimator, .. } = estimate_with(nodes, runs, settings, monitor)?;
    let held_out = match estimator {
        EstimatorKind::Emulator => held_out(nodes, runs, settings, monitor)?,
        EstimatorKind::Average => Vec::new(),
    };
    let mut held_out = held_out.into_iter();
    let places: HashMap<String, usize> = outputs.iter().map(|output| output.name.clone()).zip(0..).collect();
    let mut count = runs.outcomes().iter().map(|outcome| outcome.design_size()).max().unwrap_or(0);
    let mut checks = Vec::new();
    for output in outputs {
        let held_out = held_out.next().unwrap_or_default();
        checks.push(Check { name: output.name, held_out, by_runs: vec![(count, output.interval)] });
    }
    for _ in 0..STEPS {
        count = (count as f64 * SHRINKAGE).round() as usize;
        if count < FEWEST_RUNS {
            break;
        }
        let earlier = match estimate_with(&nodes.first(count)?, &runs.first(count), settings, monitor) {
            Ok(earlier) => earlier,
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            // The first runs alone may have too many gaps.
            Err(_) => break,
        };
        for output in earlier.outputs {
            checks[places[&output.name]].by_runs.insert(0, (count, output.interval));
        }
    }
    Ok(checks)
}
