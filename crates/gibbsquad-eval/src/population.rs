//! The draws that an emulator is averaged over, in a bounded size.

use gibbsquad_core::halving::{Kept, KeptRows, halve};
use gibbsquad_core::linalg::dot;
use gibbsquad_core::stein::Scores;
use gibbsquad_core::{BatchLayout, Points, Sample, WeightedPoints};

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

impl Population {
    /// The most draws that are kept.
    pub const MOST_DRAWS: usize = 1 << 16;
    /// The most numbers that are kept, unless that leaves fewer than [`LEAST_DRAWS`](Self::LEAST_DRAWS).
    pub const MOST_VALUES: usize = 1 << 21;
    /// So many draws are kept however many columns they have.
    pub const LEAST_DRAWS: usize = 1 << 10;

    /// All of a sample if it is within the limits, and otherwise at least about half of what they allow.
    pub fn of(sample: &Sample) -> Self {
        let width = sample.points().dim() + sample.scores().map_or(0, |scores| 2 * scores.gradients.dim());
        let most = (Self::MOST_VALUES / width).clamp(Self::LEAST_DRAWS, Self::MOST_DRAWS);
        let KeptRows { batches, layout } = sample.kept_rows().clone();
        Self::within(most, sample.points(), sample.scores(), batches, layout.per_chain)
    }

    /// The same with at most about `most` draws.
    pub(crate) fn compressed_to(&self, most: usize) -> Self {
        let mut rows = self.weights.iter().copied().enumerate();
        let kept = self.batch_sizes.iter().map(|&size| rows.by_ref().take(size).collect()).collect();
        let compressed = Self::within(most, &self.points, self.scores.as_ref(), kept, self.per_chain.clone());
        let rows = compressed.rows.iter().map(|&row| self.rows[row]).collect();
        Self { rows, is_compressed: compressed.is_compressed || self.is_compressed, ..compressed }
    }

    fn within(
        most: usize,
        points: &Points,
        scores: Option<&Scores>,
        mut batches: Vec<Vec<Kept>>,
        per_chain: Vec<usize>,
    ) -> Self {
        let is_compressed = halve(points, &mut batches, most);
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

    /// The draws with their weights.
    ///
    /// # Errors
    ///
    /// Unless it [is consistent](Self::is_consistent).
    pub fn measure(&self) -> Result<WeightedPoints, gibbsquad_core::Error> {
        WeightedPoints::new(self.points.clone(), self.weights.clone())
    }

    /// The weight and the chain of each batch.
    pub fn layout(&self) -> BatchLayout {
        BatchLayout { weights: self.batch_sums(&vec![1.0; self.weights.len()]), per_chain: self.per_chain.clone() }
    }

    /// Σ wᵢfᵢ over each batch.
    pub(crate) fn batch_sums(&self, mut values: &[f64]) -> Vec<f64> {
        let mut weights = &self.weights[..];
        let sum = |&size: &usize| Some(dot(weights.split_off(..size)?, values.split_off(..size)?));
        self.batch_sizes.iter().filter_map(sum).collect()
    }
}
