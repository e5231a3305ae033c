//! The draws that an emulator is averaged over, in a bounded size.

use gibbsquad_core::linalg::dot;
use gibbsquad_core::stein::Scores;
use gibbsquad_core::{BatchLayout, Points, Sample, Standardiser, WeightedPoints};

use crate::summary::BATCHES;

/// A sample's draws, batch after batch. Those of a large sample are a balanced part of it.
#[derive(Debug, Clone, PartialEq)]
pub struct Population {
    /// The draws.
    pub points: Points,
    /// Their positions in the sample, from 0.
    pub rows: Vec<usize>,
    /// Their weights, which sum to 1.
    pub weights: Vec<f64>,
    /// The score at each, if the sample has them.
    pub scores: Option<Scores>,
    /// The number of draws in each batch.
    pub batch_sizes: Vec<usize>,
    /// The number of batches in each chain.
    pub per_chain: Vec<usize>,
    /// Whether draws with a weight were left out.
    pub is_compressed: bool,
}

/// A row of some points, with the weight that it stands for.
type Kept = (usize, f64);

impl Population {
    /// The most draws that are kept.
    pub const MOST_DRAWS: usize = 1 << 16;
    /// The most numbers that are kept, unless that leaves fewer than [`LEAST_DRAWS`](Self::LEAST_DRAWS).
    pub const MOST_VALUES: usize = 1 << 21;
    /// So many draws are kept however many columns they have.
    pub const LEAST_DRAWS: usize = 1 << 10;

    /// All of a sample if it is within the limits, and otherwise at least about half of what they allow.
    pub fn of(sample: &Sample) -> Self {
        let batches = sample.batches(BATCHES);
        let kept = |batch: usize| {
            batches.rows(batch).iter().map(|&row| (row, sample.weights()[row])).filter(|&(_, w)| w > 0.0).collect()
        };
        let width = sample.points().dim() + sample.scores().map_or(0, |scores| 2 * scores.gradients.dim());
        let most = (Self::MOST_VALUES / width).clamp(Self::LEAST_DRAWS, Self::MOST_DRAWS);
        let kept = (0..batches.ranges.len()).map(kept).collect();
        Self::within(most, (sample.points(), sample.scores()), kept, batches.layout.per_chain.clone())
    }

    /// The same with at most about `most` draws.
    pub(crate) fn compressed_to(&self, most: usize) -> Self {
        let mut rows = self.weights.iter().copied().enumerate();
        let kept = self.batch_sizes.iter().map(|&size| rows.by_ref().take(size).collect()).collect();
        let compressed = Self::within(most, (&self.points, self.scores.as_ref()), kept, self.per_chain.clone());
        let rows = compressed.rows.iter().map(|&row| self.rows[row]).collect();
        Self { rows, is_compressed: compressed.is_compressed || self.is_compressed, ..compressed }
    }

    fn within(
        most: usize,
        (points, scores): (&Points, Option<&Scores>),
        mut batches: Vec<Vec<Kept>>,
        per_chain: Vec<usize>,
    ) -> Self {
        let count = |batches: &[Vec<Kept>]| batches.iter().map(Vec::len).sum::<usize>();
        let is_compressed = count(&batches) > most;
        if is_compressed {
            let mut halving = Halving::new(points, &batches, most);
            while count(&batches) > most.max(2 * batches.len()) {
                halving.round(&mut batches);
            }
        }
        let rows: Vec<usize> = batches.iter().flatten().map(|&(row, _)| row).collect();
        Self {
            points: points.select(rows.iter().copied()),
            scores: scores.map(|scores| scores.select(&rows)),
            rows,
            weights: batches.iter().flatten().map(|&(_, weight)| weight).collect(),
            batch_sizes: batches.iter().map(Vec::len).collect(),
            per_chain,
            is_compressed,
        }
    }

    /// Whether the parts fit together, so that using them cannot panic.
    pub fn is_consistent(&self) -> bool {
        let count = self.batch_sizes.iter().try_fold(0_usize, |count, &size| count.checked_add(size));
        let has_draws = [count, Some(self.weights.len()), Some(self.rows.len())] == [Some(self.points.len()); 3];
        let is_sound = self.points.values().iter().all(|value| value.is_finite())
            && self.scores.as_ref().is_none_or(|scores| scores.check_shape(self.points.len()).is_ok());
        has_draws && is_sound && self.weights.iter().all(|&weight| weight > 0.0) && self.layout().is_consistent()
    }

    pub(crate) fn measure(&self) -> Result<WeightedPoints, gibbsquad_core::Error> {
        WeightedPoints::new(self.points.clone(), self.weights.clone())
    }

    pub(crate) fn layout(&self) -> BatchLayout {
        BatchLayout { weights: self.batch_sums(&vec![1.0; self.weights.len()]), per_chain: self.per_chain.clone() }
    }

    /// Σ wᵢfᵢ over each batch.
    pub(crate) fn batch_sums(&self, mut values: &[f64]) -> Vec<f64> {
        let mut weights = &self.weights[..];
        let sum = |&size: &usize| Some(dot(weights.split_off(..size)?, values.split_off(..size)?));
        self.batch_sizes.iter().filter_map(sum).collect()
    }
}

/// Keeps one of each two neighbours: the one that undoes the error so far in each column's mean and square.
///
/// That error stays bounded, so each batch keeps its own means, and with them the sample's Monte Carlo error.
struct Halving<'a> {
    points: &'a Points,
    /// Each column's mean, and the inverse of its sd.
    scales: Vec<(f64, f64)>,
    /// A pair is merged only if it weighs less, so that heavy draws stay.
    heaviest: f64,
    drift: Vec<f64>,
    /// A position in the golden-ratio sequence, which settles between unequal weights.
    phase: f64,
}

impl<'a> Halving<'a> {
    fn new(points: &'a Points, batches: &[Vec<Kept>], most: usize) -> Self {
        // Any rough scale balances as well as the exact one.
        let step = batches.iter().map(Vec::len).sum::<usize>().div_ceil(1000);
        let rows: Vec<usize> = batches.iter().flatten().step_by(step).map(|&(row, _)| row).collect();
        let scale = |column: usize| {
            let scale = Standardiser::uniform(&rows.iter().map(|&row| points.row(row)[column]).collect::<Vec<_>>());
            (scale.mean(), if scale.sd().is_normal() { 1.0 / scale.sd() } else { 0.0 })
        };
        let scales = (0..points.dim()).map(scale).collect();
        Self { points, scales, heaviest: 2.0 / most as f64, drift: Vec::new(), phase: 0.0 }
    }

    fn round(&mut self, batches: &mut [Vec<Kept>]) {
        self.drift = vec![0.0; 2 * self.points.dim()];
        let mut change = self.drift.clone();
        let mut merged = 0;
        for batch in batches.iter_mut() {
            let (mut rest, mut kept) = (&batch[..], Vec::with_capacity(batch.len().div_ceil(2)));
            while let [first, later @ ..] = rest {
                match later.first().filter(|second| first.1 + second.1 <= self.heaviest) {
                    Some(second) => {
                        kept.push(self.merge(*first, *second, &mut change));
                        (rest, merged) = (&later[1..], merged + 1);
                    }
                    None => {
                        kept.push(*first);
                        rest = later;
                    }
                }
            }
            *batch = kept;
        }
        if merged == 0 {
            self.heaviest *= 2.0;
        }
    }

    /// Each is kept with its share of the weight, on average over the two signs of the drift.
    fn merge(&mut self, (first, first_weight): Kept, (second, second_weight): Kept, change: &mut [f64]) -> Kept {
        let pairs = self.points.row(first).iter().zip(self.points.row(second));
        for (((a, b), (mean, inverse)), change) in pairs.zip(&self.scales).zip(change.as_chunks_mut().0) {
            let [a, b] = [a, b].map(|value| ((value - mean) * inverse).clamp(-10.0, 10.0));
            *change = [b - a, 0.5 * (b * b - a * a)];
        }
        let weight = first_weight + second_weight;
        let share = second_weight / weight;
        let tilt = share.min(1.0 - share).copysign(-dot(&self.drift, change));
        self.phase = (self.phase + 0.618_033_988_749_895).fract();
        let (kept, moved) = if self.phase < share + tilt { (second, first_weight) } else { (first, -second_weight) };
        self.drift.iter_mut().zip(&*change).for_each(|(drift, change)| *drift += moved * change);
        (kept, weight)
    }
}
