//! The single values on which an output's distribution has weight: whole or rounded numbers, and ties.

use gibbsquad_emulator::{Bounds, Limits};

use crate::Sorted;

/// So many distinct points must share a value for it to be an atom.
const ATOM: usize = 3;

/// The most decimals to which results are taken to be rounded.
const DECIMALS: i32 = 6;

/// Moves sorted `values` onto the atoms that the runs show. Those are given once for each node, and once for each
/// distinct point.
///
/// Results on a lattice give quantiles on it. Any other value that several points share, away from the limits, takes
/// the stretch of probability that it has among the nodes.
pub(super) fn respect(values: &mut [f64], of_nodes: &Sorted, of_sites: &Sorted) {
    let piles: Vec<&[f64]> = of_sites.values().chunk_by(|a, b| a == b).collect();
    if let Some(lattice) = Lattice::of(&piles) {
        for value in values.iter_mut() {
            *value = lattice.nearest(*value);
        }
        if lattice.explains_ties(&piles) {
            return;
        }
    }
    let Limits { floor, ceiling, .. } = Limits::of(of_sites.values(), Bounds::default());
    let atoms = piles.iter().filter(|pile| pile.len() >= ATOM).map(|pile| pile[0]);
    for atom in atoms.filter(|&atom| floor != Some(atom) && ceiling != Some(atom)) {
        let [from, to] = of_nodes.ranks_of(atom).map(|rank| rank * values.len() / of_nodes.values().len());
        for value in &mut values[..from] {
            *value = value.min(atom);
        }
        values[from..to].fill(atom);
        for value in &mut values[to..] {
            *value = value.max(atom);
        }
    }
}

/// The numbers (origin + k·step)/scale, for a whole origin and step, and a power of ten.
pub(super) struct Lattice {
    origin: f64,
    step: f64,
    scale: f64,
}

impl Lattice {
    /// The one that these results keep to, if there is any.
    pub fn of_results(results: &[f64]) -> Option<Self> {
        Self::of(&Sorted::new(results).values().chunk_by(|a, b| a == b).collect::<Vec<_>>())
    }

    /// From piles of equal values, in order. Without ties, only whole numbers count as a lattice.
    fn of(piles: &[&[f64]]) -> Option<Self> {
        let is_coarse = piles.len() > 2 && piles.iter().any(|pile| pile.len() > 1);
        let fits = |scale: &f64| piles.iter().all(|pile| (pile[0] * scale).round() / scale == pile[0]);
        let scale = (0..=if is_coarse { DECIMALS } else { 0 }).map(|decimals| 10_f64.powi(decimals)).find(fits)?;
        let wholes: Vec<f64> = piles.iter().map(|pile| (pile[0] * scale).round()).collect();
        let step = wholes.windows(2).map(|pair| pair[1] - pair[0]).fold(0.0, common_divisor);
        let is_exact = wholes.iter().all(|whole| whole.abs() < 1e15);
        is_exact.then(|| Self { origin: wholes[0], step: if is_coarse { step } else { 1.0 }, scale })
    }

    pub fn nearest(&self, value: f64) -> f64 {
        let steps = ((value * self.scale - self.origin) / self.step).round();
        // Adding zero turns −0 into 0.
        (self.origin + steps * self.step) / self.scale + 0.0
    }

    /// Whether the runs are so dense on it that they tie by rounding alone.
    fn explains_ties(&self, piles: &[&[f64]]) -> bool {
        piles.windows(2).any(|pair| ((pair[1][0] - pair[0][0]) * self.scale / self.step).round() == 1.0)
    }
}

/// Euclid's, for whole numbers.
fn common_divisor(a: f64, b: f64) -> f64 {
    if b >= 1.0 && b.is_finite() { common_divisor(b, a % b) } else { a }
}
