//! How badly the other runs predict each one.

use std::collections::BTreeMap;

use gibbsquad_core::Standardiser;
use gibbsquad_quadrature::{Analysis, Error, EstimateSettings, Monitor, Nodes, Result, Runs};

use super::comparison::is_fine;

/// The most outputs that are fitted.
const OUTPUTS: usize = 8;

/// For each of some nodes, the share of the outputs' variance that its held-out error makes up.
///
/// Events and small counts are left out: they come again by chance, so a repeat would tell nothing.
pub(super) fn misses(
    nodes: &Nodes,
    runs: &Runs,
    among: &[usize],
    monitor: &dyn Monitor,
) -> Result<BTreeMap<usize, f64>> {
    let fine: Vec<&Vec<f64>> = runs.values.iter().filter(|values| is_fine(values)).collect();
    let chosen = fine.iter().step_by(fine.len().div_ceil(OUTPUTS).max(1)).enumerate();
    let fitted = Runs::new(chosen.map(|(k, values)| (format!("y{k}"), values.to_vec())).collect());
    let settings = EstimateSettings { allow_missing: true, ..EstimateSettings::default() };
    let outputs =
        match Analysis::new(nodes, &fitted, &settings, monitor).and_then(|analysis| analysis.held_out(monitor)) {
            Err(Error::Cancelled) => return Err(Error::Cancelled),
            // There may be no such output.
            outputs => outputs.unwrap_or_default(),
        };
    let mut misses = BTreeMap::new();
    for runs in &outputs {
        let sd = Standardiser::uniform(&Vec::from_iter(runs.iter().map(|run| run.result))).sd();
        for run in runs.iter().filter(|run| among.contains(&run.node)) {
            let square = ((run.result - run.predicted) / sd).powi(2);
            *misses.entry(run.node).or_default() += square / (runs.len() * outputs.len()) as f64;
        }
    }
    Ok(misses)
}
