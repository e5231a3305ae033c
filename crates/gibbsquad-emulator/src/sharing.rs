//! Which of many outputs learn a kernel, and whose kernel each of the others takes.

use gibbsquad_core::linalg::dot;
use rayon::prelude::*;

use crate::{Observations, ProcessTuning};

/// For each output, its leader: the one whose kernel it takes, which may be itself.
///
/// The output that is least correlated with any leader becomes one, until all are correlated enough.
pub(crate) fn leaders(outputs: &[&Observations], sites: usize, tuning: &ProcessTuning) -> Vec<usize> {
    if outputs.len() <= tuning.own_kernels {
        return (0..outputs.len()).collect();
    }
    let profiles: Vec<Vec<f64>> = outputs.par_iter().map(|runs| profile(runs, sites)).collect();
    // Each output's correlation with its leader, and that leader.
    let mut best = vec![(-1.0, 0); outputs.len()];
    for _ in 0..tuning.most_kernels {
        let least_alike = (0..outputs.len()).min_by(|&a, &b| f64::total_cmp(&best[a].0, &best[b].0));
        let Some(leader) = least_alike.filter(|&output| best[output].0 < tuning.alike) else { break };
        best.par_iter_mut().zip(&profiles).for_each(|(best, profile)| {
            let correlation = dot(profile, &profiles[leader]).abs();
            if correlation > best.0 {
                *best = (correlation, leader);
            }
        });
        best[leader] = (f64::INFINITY, leader);
    }
    best.into_iter().map(|(_, leader)| leader).collect()
}

/// The output by site, centred and of length 1, with 0 in its gaps.
fn profile(runs: &Observations, sites: usize) -> Vec<f64> {
    let scale = runs.scale();
    let mut profile = vec![0.0; sites];
    for (site, values) in runs.iter() {
        profile[site] = values.iter().map(|&value| scale.score(value)).sum();
    }
    let length = dot(&profile, &profile).sqrt().max(f64::MIN_POSITIVE);
    profile.iter().map(|score| score / length).collect()
}
