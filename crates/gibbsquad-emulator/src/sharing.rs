//! Which of many outputs learn a kernel, and whose kernel each of the others borrows.

use gibbsquad_core::Standardiser;
use gibbsquad_core::linalg::dot;
use rayon::prelude::*;

use crate::{Observations, ProcessTuning};

/// For each output, the one whose kernel it takes, which may be itself.
///
/// The output that is least like any lender becomes one, until all are alike enough.
pub(crate) fn lenders(outputs: &[Observations], sites: usize, tuning: &ProcessTuning) -> Vec<usize> {
    if outputs.len() <= tuning.own_kernels {
        return (0..outputs.len()).collect();
    }
    let profiles: Vec<Vec<f64>> = outputs.par_iter().map(|runs| profile(runs, sites)).collect();
    // Each output's likeness to its lender, and that lender.
    let mut best = vec![(-1.0, 0); outputs.len()];
    for _ in 0..tuning.most_kernels {
        let loneliest = (0..outputs.len()).min_by(|&a, &b| f64::total_cmp(&best[a].0, &best[b].0));
        let Some(lender) = loneliest.filter(|&output| best[output].0 < tuning.alike) else { break };
        best.par_iter_mut().zip(&profiles).for_each(|(best, profile)| {
            let likeness = dot(profile, &profiles[lender]).abs();
            if likeness > best.0 {
                *best = (likeness, lender);
            }
        });
        best[lender] = (f64::INFINITY, lender);
    }
    best.into_iter().map(|(_, lender)| lender).collect()
}

/// The output by site, centred and of length 1, with 0 in its gaps.
fn profile(runs: &Observations, sites: usize) -> Vec<f64> {
    let scale = Standardiser::uniform(runs.values());
    let mut profile = vec![0.0; sites];
    for (site, values) in runs.iter() {
        profile[site] = values.iter().map(|&value| scale.score(value)).sum();
    }
    let length = dot(&profile, &profile).sqrt().max(f64::MIN_POSITIVE);
    profile.iter().map(|score| score / length).collect()
}
