//! Nodes that are some of the draws: an annealed Gibbs measure on subsets.

mod heat_bath;
mod states;

use std::collections::BTreeMap;

use gibbsquad_kernel::{Candidates, DrawKernel, Embedding};
use rand::{RngExt, distr::Open01};

pub use self::heat_bath::HeatBath;
use self::states::States;

use crate::{Monitor, SamplerError, Stream};

/// With more states than this, the candidates are a weighted sample of them. Their μ still comes from all draws.
const POOL: usize = 16_384;

/// Three times as many sweeps gain about 5%. Large problems get fewer, to keep within this many coordinate pairs.
const MAX_SWEEPS: usize = 400;
const WORK: f64 = 3e11;

/// The chance that a node moves in a sweep falls evenly from the sum of these to the last.
const FIRST_MOBILITY: f32 = 0.6;
const LAST_MOBILITY: f32 = 0.02;

/// Draws to choose from.
#[derive(Debug, Clone, Copy)]
pub struct SubsetProblem<'a> {
    /// The draws and then any earlier nodes, as rows of `dim` values.
    pub values: &'a [f64],
    /// The number of columns.
    pub dim: usize,
    /// The draws' weights, which sum to 1, and then a zero for each earlier node.
    pub weights: &'a [f64],
    /// For each earlier node, the draw that it is, if any.
    pub earlier: &'a [Option<usize>],
    /// The rows, [embedded](Embedding::new).
    pub embedding: &'a Embedding,
    /// The mean rank gaps that came with the embedding.
    pub rank_gaps: &'a [f64],
    /// K.
    pub kernel: DrawKernel,
}

impl SubsetProblem<'_> {
    /// The draws that bring the nodes up to `total`, in an order in which any first part is well spread.
    ///
    /// Equal rows of summed weight w take ⌊n·w⌋ or ⌈n·w⌉ nodes, on different rows as far as there are any.
    ///
    /// # Errors
    ///
    /// If `total` is not above the number of earlier nodes, or `monitor` cancels.
    pub fn choose(&self, total: usize, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Vec<usize>, SamplerError> {
        let (draws, wanted) = (self.draws(), total.saturating_sub(self.earlier.len()));
        let states = States::new(self.values, self.dim);
        let quotas: Vec<_> = (0..states.len()).map(|state| states.quota(state, self.weights, draws, total)).collect();
        // Earlier nodes can leave too little room for every state's least.
        let has_room = quotas.iter().map(|quota| quota.least).sum::<usize>() <= wanted;
        let (mut chosen, mut open) = (Vec::new(), Vec::new());
        for (state, quota) in quotas.iter().enumerate() {
            let forced = if has_room { quota.least } else { 0 };
            chosen.extend(std::iter::repeat_n(state, forced));
            open.extend(std::iter::repeat_n(state, quota.most - forced));
        }
        if wanted == 0 || chosen.len() + open.len() < wanted {
            return Err(SamplerError::Settings(format!("cannot bring {} nodes up to {total}", self.earlier.len())));
        }
        let first_rows = |slots: &[usize]| slots.iter().map(|&state| states.rows(state)[0]).collect::<Vec<_>>();
        if chosen.len() < wanted {
            let open = weighted_sample(open, POOL.max(4 * wanted), |state| quotas[state].weight, rng);
            let fixed = [first_rows(&chosen), (draws..self.weights.len()).collect()].concat();
            let picks = self.anneal(&first_rows(&open), &fixed, wanted - chosen.len(), rng, monitor)?;
            chosen.extend(picks.into_iter().map(|pick| open[pick]));
        }
        let mut counts = BTreeMap::new();
        chosen.into_iter().for_each(|state| *counts.entry(state).or_insert(0) += 1);
        let mut used: Vec<usize> = self.earlier.iter().flatten().copied().collect();
        used.sort_unstable();
        let rows =
            counts.into_iter().flat_map(|(state, count)| states.spread(state, count, self.weights, &used, total));
        self.spread_order(&rows.collect::<Vec<_>>(), monitor)
    }

    /// `rows` reordered greedily, so that any first part, with the earlier nodes, stands well for the draws.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn spread_order(&self, rows: &[usize], monitor: &dyn Monitor) -> Result<Vec<usize>, SamplerError> {
        let earlier: Vec<usize> = (self.draws()..self.draws() + self.earlier.len()).collect();
        let mut bath = HeatBath::new(self.kernel, self.embedding, rows, &self.means(rows, monitor)?, &earlier);
        rows.iter().for_each(|_| bath.add_best());
        Ok(bath.nodes().into_iter().map(|position| rows[position]).collect())
    }

    fn draws(&self) -> usize {
        self.weights.len() - self.earlier.len()
    }

    /// μ for each of `rows`: its exact mean kernel value over all draws.
    fn means(&self, rows: &[usize], monitor: &dyn Monitor) -> Result<Vec<f64>, SamplerError> {
        const DRAWS_AT_ONCE: usize = 16_384;
        monitor.begin("weighing the draws", self.draws());
        let (candidates, smooth) =
            (Candidates::new(self.embedding, rows), DrawKernel { marginals: 0.0, ..self.kernel });
        let mut means: Vec<f64> =
            rows.iter().map(|&row| -f64::from(self.kernel.marginals) * self.rank_gaps[row]).collect();
        for first in (0..self.draws()).step_by(DRAWS_AT_ONCE) {
            let range = first..self.draws().min(first + DRAWS_AT_ONCE);
            means
                .iter_mut()
                .zip(candidates.weighted_sums(&smooth, range.clone(), self.weights))
                .for_each(|(a, b)| *a += b);
            monitor.advance(range.len())?;
        }
        Ok(means)
    }

    /// `count` positions in the pool.
    fn anneal(
        &self,
        pool: &[usize],
        fixed: &[usize],
        count: usize,
        rng: &mut Stream,
        monitor: &dyn Monitor,
    ) -> Result<Vec<usize>, SamplerError> {
        let mut bath = HeatBath::new(self.kernel, self.embedding, pool, &self.means(pool, monitor)?, fixed);
        (0..count).for_each(|_| bath.add_best());
        let sweep_cost = count * pool.len() * (self.embedding.width() + 12);
        let sweeps = ((WORK / sweep_cost as f64) as usize).clamp(12, MAX_SWEEPS);
        monitor.begin("choosing nodes", sweeps);
        let mut temperature = 0.01;
        for sweep in 0..sweeps {
            // The scale of the energy depends on the draws, so the temperature follows the share of nodes that move.
            let wanted = FIRST_MOBILITY * (1.0 - sweep as f32 / sweeps as f32) + LAST_MOBILITY;
            let mobility = bath.sweep(temperature, rng);
            temperature = (temperature * libm::expf(wanted - mobility)).clamp(1e-6, 0.1);
            if sweep % 16 == 15 {
                bath.refresh();
            }
            monitor.advance(1)?;
        }
        for _ in 0..4 {
            temperature *= 0.3;
            bath.sweep(temperature, rng);
        }
        Ok(bath.nodes())
    }
}

/// Up to `count` different items, drawn in proportion to their weights (Efraimidis and Spirakis).
fn weighted_sample(items: Vec<usize>, count: usize, weight: impl Fn(usize) -> f64, rng: &mut Stream) -> Vec<usize> {
    if items.len() <= count {
        return items;
    }
    let mut keyed: Vec<_> =
        items.into_iter().map(|item| (-libm::log(rng.sample(Open01)) / weight(item), item)).collect();
    keyed.select_nth_unstable_by(count, |a, b| a.0.total_cmp(&b.0));
    keyed[..count].iter().map(|&(_, item)| item).collect()
}
