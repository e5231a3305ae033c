//! An output's distribution over all draws, from simulated runs of the emulator.

use gibbsquad_core::normal_quantile;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::evidence::Evidence;
use super::{Emulated, atoms};
use crate::Sorted;

/// At least so many runs are simulated, by going over the draws several times if need be.
const SIMULATED: usize = 8000;

/// The values that stand for the distribution: fewer for many outputs, to bound the memory.
const LEVELS: (usize, usize) = (1 << 10, 1 << 14);
const MOST_LEVELS_IN_ALL: usize = 1 << 23;

/// Between these values of the [statistic](towards_nodes), the nodes take over. Random runs average 1 under a mixture
/// that is right, and Gibbs nodes well below that.
const CONTRADICTION: (f64, f64) = (1.0, 2.5);

/// One for each simulated run. Each pass over the `draws` mirrors the one before, which evens out its errors.
pub(super) fn deviations(draws: usize) -> Vec<f64> {
    let pairs = SIMULATED.div_ceil(2 * draws) * draws;
    let mut values: Vec<f64> = (0..pairs).map(|k| normal_quantile((k as f64 + 0.5) / pairs as f64)).collect();
    values.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
    values
        .chunks(draws)
        .flat_map(|pass| [1.0, -1.0].into_iter().flat_map(|sign| pass.iter().map(move |z| sign * z)))
        .collect()
}

/// A rough form of the [distribution], which is enough to judge its tails.
pub(super) fn sketch(evidence: &Evidence<'_>) -> Sorted {
    let Emulated { deviations, probe_weights, .. } = evidence.estimator;
    let values = evidence.at_probes.values(|probe| deviations[probe]);
    Sorted::of_weighted(values.into_iter().zip(probe_weights.iter().copied()).collect(), LEVELS.0)
}

/// The output's distribution, and the weight that the nodes' own has in it. The `misfit` is n times the share of the
/// variance that the emulator leaves.
pub(super) fn distribution(evidence: &Evidence<'_>, misfit: f64) -> (Sorted, f64) {
    let Evidence { outcome, runs, .. } = evidence;
    let balanced = outcome.balanced().into_iter().map(|node| outcome.values[node]);
    let of_nodes = Sorted::new(&balanced.filter(|value| value.is_finite()).collect::<Vec<_>>());
    let of_sites = Sorted::new(&runs.iter().map(|(_, values)| values[0]).collect::<Vec<_>>());
    let mut values = mixture(evidence).into_values();
    atoms::respect(&mut values, &of_nodes, &of_sites);
    let mixture = Sorted::new(&values);
    // Under a good fit it is the nodes that are off. So are runs that miss a region.
    let most = if outcome.has_clustered_gaps { 0.0 } else { misfit.min(1.0).powi(2) };
    towards_nodes(mixture, &of_nodes, most)
}

/// The mixture of the draws' forecasts, with real results where there are any.
fn mixture(evidence: &Evidence<'_>) -> Sorted {
    let estimator = evidence.estimator;
    let weights = &estimator.draws.weights;
    let mut weighted = Vec::with_capacity(estimator.deviations.len());
    for deviations in estimator.deviations.chunks(weights.len()) {
        let mut values = evidence.at_draws.values(|draw| deviations[draw]);
        for &(draw, site) in &estimator.sites.among_draws {
            if let Some(value) = evidence.only_result(site) {
                values[draw] = value;
            }
        }
        weighted.extend(values.into_iter().zip(weights.iter().copied()));
    }
    let levels = (MOST_LEVELS_IN_ALL / estimator.outcomes.len().next_power_of_two()).clamp(LEVELS.0, LEVELS.1);
    Sorted::of_weighted(weighted, levels)
}

/// Moves a `mixture` towards the nodes' own distribution, as far as those contradict it, and gives that weight, up
/// to `most`.
///
/// The i-th of n results should have about the share p = i/(n + 1) below it. The statistic is the mean square of the
/// departures from that, over their variances p·(1 − p)/(n + 2) for random runs.
fn towards_nodes(mixture: Sorted, of_nodes: &Sorted, most: f64) -> (Sorted, f64) {
    let levels = mixture.values().len() as f64;
    let count = of_nodes.values().len() as f64;
    let shares = |(&value, rank): (&f64, u32)| {
        let due = f64::from(rank) / (count + 1.0);
        let [below, through] = mixture.ranks_of(value);
        (due, due.clamp(below as f64 / levels, through as f64 / levels))
    };
    let shares: Vec<(f64, f64)> = of_nodes.values().iter().zip(1..).map(shares).collect();
    let departure = |&(due, has): &(f64, f64)| (has - due).powi(2) * (count + 2.0) / (due * (1.0 - due));
    let statistic = shares.iter().map(departure).sum::<f64>() / count;
    let weight = most * ((statistic - CONTRADICTION.0) / (CONTRADICTION.1 - CONTRADICTION.0)).clamp(0.0, 1.0);
    if weight == 0.0 {
        return (mixture, 0.0);
    }
    let inner = shares.iter().map(|&(due, has)| (has + weight * (due - has), has));
    let knots: Vec<(f64, f64)> = [(0.0, 0.0)].into_iter().chain(inner).chain([(1.0, 1.0)]).collect();
    let moved = |level: usize| {
        let share = (level as f64 + 0.5) / levels;
        let after = knots.partition_point(|&(new, _)| new <= share);
        let (from_new, from_old) = knots[after - 1];
        let (to_new, to_old) = knots[after];
        let old = from_old + (to_old - from_old) * (share - from_new) / (to_new - from_new);
        mixture.values()[(old * levels).min(levels - 1.0) as usize]
    };
    (Sorted::new(&(0..levels as usize).map(moved).collect::<Vec<_>>()), weight)
}
