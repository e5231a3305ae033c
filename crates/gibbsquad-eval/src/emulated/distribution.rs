//! An output's distribution over all draws, from simulated runs of the emulator.

use gibbsquad_core::normal_quantile;
use gibbsquad_emulator::Limits;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Emulated;
use super::evidence::Evidence;
use crate::Sorted;

/// At least so many runs are simulated, by going over the draws several times if need be.
const SIMULATED: usize = 8000;

/// The values that stand for the distribution: fewer for many outputs, to bound the memory.
const LEVELS: (usize, usize) = (1 << 10, 1 << 14);
const MOST_LEVELS_IN_ALL: usize = 1 << 23;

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

/// The mixture of the draws' forecasts, with real results where there are any.
pub(super) fn distribution(evidence: &Evidence<'_>) -> Sorted {
    let Evidence { estimator, outcome, .. } = evidence;
    let weights = &estimator.draws.weights;
    let mut weighted = Vec::with_capacity(estimator.deviations.len());
    for deviations in estimator.deviations.chunks(weights.len()) {
        let mut values = evidence.at_draws.values(|draw| deviations[draw]);
        for &(draw, site) in &estimator.sites.among_draws {
            // With replicates, the forecast is a better guide to the next run than a few of them.
            if let Some((_, &[value])) = evidence.places[site].map(|place| evidence.runs[place]) {
                values[draw] = value;
            }
        }
        weighted.extend(values.into_iter().zip(weights.iter().copied()));
    }
    let levels = (MOST_LEVELS_IN_ALL / estimator.outcomes.len()).clamp(LEVELS.0, LEVELS.1);
    let mut values = Sorted::of_weighted(weighted, levels).into_values();
    respect_atoms(&mut values, &Sorted::new(&outcome.all()));
    Sorted::new(&values)
}

/// Whole results give whole quantiles. Any other value that several runs share, away from the limits, takes the
/// stretch of probability that it has among them.
fn respect_atoms(values: &mut [f64], runs: &Sorted) {
    const ATOM: usize = 3;
    let runs = runs.values();
    let piles: Vec<&[f64]> = runs.chunk_by(|a, b| a == b).collect();
    if runs.iter().all(|run| run.fract() == 0.0) {
        values.iter_mut().for_each(|value| *value = value.round());
        // Counts tie by rounding alone.
        if piles.windows(2).any(|pair| pair[1][0] - pair[0][0] == 1.0) {
            return;
        }
    }
    let Limits { floor, ceiling, .. } = Limits::of(runs);
    let mut below = 0;
    for pile in piles {
        let atom = pile[0];
        let [from, to] = [below, below + pile.len()].map(|rank| rank * values.len() / runs.len());
        below += pile.len();
        if pile.len() >= ATOM && floor != Some(atom) && ceiling != Some(atom) {
            values[..from].iter_mut().for_each(|value| *value = value.min(atom));
            values[from..to].fill(atom);
            values[to..].iter_mut().for_each(|value| *value = value.max(atom));
        }
    }
}
