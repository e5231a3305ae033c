//! A quantity's distribution over all draws, from the simulated runs and the real ones.

use gibbsquad_emulator::Noise;

use super::atoms;
use super::comparison::Comparison;
use crate::Sorted;

/// The values that stand for a distribution: fewer for many outputs, to bound the memory.
const LEVELS: (usize, usize) = (1 << 10, 1 << 14);
const MOST_LEVELS_IN_ALL: usize = 1 << 23;

/// Between these values of the [statistic](towards_nodes), the nodes take over. Random runs average 1 under a mixture
/// that is right, and Gibbs nodes well below that.
const CONTRADICTION: (f64, f64) = (0.75, 2.25);

impl Comparison<'_> {
    /// A rough form of the [distribution](Self::distribution), which is enough to judge its tails.
    pub fn sketch(&self) -> Sorted {
        let probes = &self.estimator.probes.weights;
        self.levels_of(&self.whole.at_probes[..probes.len()], probes, LEVELS.0)
    }

    /// The simulated runs at all draws, on the values that the real ones keep to. Where much is `unexplained`, the real
    /// ones may overrule their shape. It is one `among` so many that are held at once.
    pub fn distribution(&self, unexplained: f64, among: usize) -> Sorted {
        let estimator = self.estimator;
        let levels = (MOST_LEVELS_IN_ALL / among.next_power_of_two()).clamp(LEVELS.0, LEVELS.1);
        let simulated = self.levels_of(&self.whole.at_draws, &estimator.draws.weights, levels);
        if estimator.noise == Noise::Exclude {
            return simulated;
        }
        let first_results = |sites: &[usize]| {
            let results = sites.iter().filter_map(|&site| self.results[site].first().copied());
            Sorted::new(&results.filter(|result| !result.is_nan()).collect::<Vec<_>>())
        };
        let of_nodes = first_results(&self.balanced);
        if of_nodes.values().is_empty() {
            return simulated;
        }
        let mut values = simulated.into_values();
        atoms::respect(&mut values, &of_nodes, &first_results(self.observations.sites()));
        // Under a good fit it is the nodes that are off. So are runs that miss a region.
        let most = if self.outcome.has_clustered_gaps { 0.0 } else { (self.trials() * unexplained).min(1.0).powi(2) };
        towards_nodes(Sorted::new(&values), &of_nodes, most)
    }

    /// So many `levels` that stand for simulated `values`, whose points have these `weights` in every pass. If none is
    /// defined, the real results must do.
    fn levels_of(&self, values: &[f64], weights: &[f64], levels: usize) -> Sorted {
        let mut weighted: Vec<(f64, f64)> = values.iter().copied().zip(weights.iter().copied().cycle()).collect();
        weighted.retain(|(value, _)| !value.is_nan());
        if weighted.is_empty() {
            weighted.extend(self.observations.values().iter().map(|&value| (value, 1.0)));
        }
        Sorted::of_weighted(weighted, levels)
    }
}

/// Moves a `mixture` towards the nodes' own distribution, as far as those contradict it, with a weight of at `most`.
///
/// The i-th of n results should have about the share p = i/(n + 1) below it. The statistic is the mean square of the
/// departures from that, over their variances p·(1 − p)/(n + 2) for random runs.
fn towards_nodes(mixture: Sorted, of_nodes: &Sorted, most: f64) -> Sorted {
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
        return mixture;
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
    Sorted::new(&(0..levels as usize).map(moved).collect::<Vec<_>>())
}
