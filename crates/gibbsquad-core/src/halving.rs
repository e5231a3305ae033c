//! Keeping a part of many draws that has the same means, batch by batch.

use std::slice;

use rayon::prelude::*;

use crate::linalg::{add_scaled, dot};
use crate::{BatchLayout, Batches, Dependence, Error, Points, Sample, Standardiser, WeightedPoints};

/// A row of some points, with the weight that it stands for.
pub type Kept = (usize, f64);

/// A balanced part of a sample of very many draws, with about the same means and the same Monte Carlo error.
#[derive(Debug, Clone)]
pub struct Condensed {
    /// The part, batch after batch.
    pub sample: Sample,
    /// Its rows' positions in the whole.
    pub rows: Vec<usize>,
}

impl Condensed {
    /// A sample with more draws is condensed to between half as many and this many.
    pub const MOST_DRAWS: usize = 1 << 20;

    /// `None` for a sample that is small enough as it is.
    ///
    /// # Errors
    ///
    /// Only if the sample itself is unsound.
    pub fn of(whole: &Sample) -> Result<Option<Self>, Error> {
        if whole.points().len() <= Self::MOST_DRAWS {
            return Ok(None);
        }
        let KeptRows { batches, layout } = whole.kept_rows();
        let labels = layout.chain_labels(batches.iter().map(Vec::len));
        let (rows, weights): (Vec<usize>, Vec<f64>) = batches.iter().flatten().copied().unzip();
        let measure = WeightedPoints::new(whole.points().select(rows.iter().copied()), weights)?;
        let sample = Sample::named(measure, whole.names().to_vec(), whole.columns())?;
        Ok(Some(Self { sample: sample.with_order(Some(labels), None, Dependence::Chains)?, rows }))
    }
}

/// A sample's rows that have a weight. Beyond [`Condensed::MOST_DRAWS`], each batch is halved on its own.
#[derive(Debug, Clone)]
pub struct KeptRows {
    /// Those of each of its [usual batches](Batches::USUAL).
    pub batches: Vec<Vec<Kept>>,
    /// The batches' weights and chains.
    pub layout: BatchLayout,
}

impl KeptRows {
    pub(crate) fn of(sample: &Sample) -> Self {
        let batches = sample.batches(Batches::USUAL);
        let weights = sample.weights();
        let count = weights.iter().filter(|&&weight| weight > 0.0).count();
        let of_batch = |batch: usize| {
            let rows = batches.rows(batch).iter().map(|&row| (row, weights[row]));
            let mut kept: Vec<Kept> = rows.filter(|&(_, weight)| weight > 0.0).collect();
            if count > Condensed::MOST_DRAWS {
                // Its share goes by weight as much as by length, so that heavy batches lose no more than light ones.
                let share = (kept.len() as f64 / count as f64).midpoint(batches.layout.weights[batch]);
                halve(sample.points(), slice::from_mut(&mut kept), (share * Condensed::MOST_DRAWS as f64) as usize);
            }
            kept
        };
        Self { batches: (0..batches.ranges.len()).into_par_iter().map(of_batch).collect(), layout: batches.layout }
    }
}

/// Halves the `batches` until they hold at most about `most` rows, and says whether that took anything.
pub fn halve(points: &Points, batches: &mut [Vec<Kept>], most: usize) -> bool {
    let count = |batches: &[Vec<Kept>]| batches.iter().map(Vec::len).sum::<usize>();
    let most = most.max(2 * batches.len());
    if count(batches) <= most {
        return false;
    }
    let mut halving = Halving::new(points, batches, most);
    while count(batches) > most {
        halving.round(batches);
    }
    true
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
        let total: f64 = batches.iter().flatten().map(|&(_, weight)| weight).sum();
        Self { points, scales, heaviest: 2.0 * total / most as f64, drift: Vec::new(), phase: 0.0 }
    }

    fn round(&mut self, batches: &mut [Vec<Kept>]) {
        self.drift = vec![0.0; 2 * self.points.dim()];
        let mut change = self.drift.clone();
        let mut merged = 0;
        for batch in batches.iter_mut() {
            let mut kept = Vec::with_capacity(batch.len().div_ceil(2));
            let mut rest = batch.iter().copied().peekable();
            while let Some(first) = rest.next() {
                match rest.next_if(|second| first.1 + second.1 <= self.heaviest) {
                    Some(second) => kept.push(self.merge(first, second, &mut change)),
                    None => kept.push(first),
                }
            }
            merged += batch.len() - kept.len();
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
        add_scaled(&mut self.drift, moved, change);
        (kept, weight)
    }
}
