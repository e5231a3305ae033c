//! How badly the other runs predict each one.

use std::collections::BTreeMap;

use gibbsquad_core::Standardiser;
use gibbsquad_quadrature::{Error, EstimateSettings, Monitor, Nodes, Result, Runs, held_out};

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
    let outputs = match held_out(nodes, &fitted, &settings, monitor) {
        Err(Error::Cancelled) => return Err(Error::Cancelled),
        // There may be no such output, or the nodes may hold no draws to fit on.
        outputs => outputs.unwrap_or_default(),
    };
    let mut misses = BTreeMap::new();
    for (runs, values) in outputs.iter().zip(&fitted.values) {
        let sd = Standardiser::uniform(&Vec::from_iter(runs.iter().map(|run| run.result))).sd();
        for run in runs {
            let Some(&node) = among.iter().find(|&&node| values[node] == run.result) else { continue };
            let square = ((run.result - run.predicted) / sd).powi(2);
            *misses.entry(node).or_default() += square / (runs.len() * outputs.len()) as f64;
        }
    }
    Ok(misses)
}
