//! A kernel against many candidates at once, which is how nodes are chosen among draws.

use gibbsquad_core::linalg::add_scaled;
use gibbsquad_core::{Error, Monitor, Points, WeightedPoints};

use crate::embedding::widened;
use crate::simd::rows::{self, Line, WIDTH};
use crate::{Embedding, Kernel, Pairs};

/// Candidates, laid out for one kernel. [`Kernel::pool`] makes one for any kernel.
pub trait Pool: Sync {
    /// The candidates.
    fn candidates(&self) -> &Embedding;

    /// Sets `into` to K between each candidate and `point`.
    fn fill_row(&self, point: &[f32], into: &mut Row);

    /// For each candidate, Σ wᵢ·K(candidate, i) over some `rows` of the `sources`. `weights` covers all their rows.
    fn weighted_sums(&self, sources: &Embedding, rows: &[usize], weights: &[f64]) -> Vec<f64>;

    /// μ for each candidate: the same sum over all rows.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    fn means(&self, sources: &Embedding, weights: &[f64], monitor: &dyn Monitor) -> Result<Vec<f64>, Error> {
        const ROWS_AT_ONCE: usize = 16_384;
        monitor.begin("weighing the draws", sources.len());
        let mut means = vec![0.0; self.candidates().len()];
        for first in (0..sources.len()).step_by(ROWS_AT_ONCE) {
            let rows: Vec<usize> = (first..sources.len().min(first + ROWS_AT_ONCE)).collect();
            add_scaled(&mut means, 1.0, &self.weighted_sums(sources, &rows, weights));
            monitor.advance(rows.len())?;
        }
        Ok(means)
    }
}

/// The pool of a kernel that has none of its own, through its [field](Kernel::field).
pub(crate) struct FieldPool<'a, K: ?Sized> {
    kernel: &'a K,
    candidates: Embedding,
    points: Points,
}

impl<'a, K: Kernel + ?Sized> FieldPool<'a, K> {
    pub fn new(kernel: &'a K, candidates: Embedding) -> Self {
        Self { kernel, points: candidates.to_points(), candidates }
    }
}

impl<K: Kernel + ?Sized> Pool for FieldPool<'_, K> {
    fn candidates(&self) -> &Embedding {
        &self.candidates
    }

    fn fill_row(&self, point: &[f32], into: &mut Row) {
        let source = WeightedPoints::uniform(Points::from_rows(point.len(), [widened(point)]));
        *into = Row::new(&self.kernel.field(&self.points, &source, Pairs::All).values, 0.0);
    }

    fn weighted_sums(&self, sources: &Embedding, rows: &[usize], weights: &[f64]) -> Vec<f64> {
        let weights = rows.iter().map(|&row| weights[row]).collect();
        let sources =
            WeightedPoints::signed(sources.select(rows).to_points(), weights).expect("one weight for each row");
        self.kernel.field(&self.points, &sources, Pairs::All).values
    }
}

/// One single-precision number for each candidate of a [`Pool`], laid out for SIMD.
#[derive(Debug, Clone)]
pub struct Row(pub(crate) Vec<Line>);

impl Row {
    /// Takes the candidates' values, and fills the last lanes with `padding`: +∞ never looks like a minimum.
    pub fn new(values: &[f64], padding: f32) -> Self {
        let line = |values: &[f64]| Line::from_fn(|lane| values.get(lane).map_or(padding, |&value| value as f32));
        Self(values.chunks(WIDTH).map(line).collect())
    }

    /// One candidate's value.
    pub fn get(&self, candidate: usize) -> f32 {
        self.0[candidate / WIDTH].values()[candidate % WIDTH]
    }

    /// Sets one candidate's value.
    pub fn set(&mut self, candidate: usize, value: f32) {
        self.0[candidate / WIDTH].values_mut()[candidate % WIDTH] = value;
    }

    /// Adds `factor` times `other`.
    pub fn add(&mut self, factor: f32, other: &Self) {
        rows::add(&mut self.0, factor, &other.0);
    }

    /// Fills `lowest` with the candidates, in order, at which `self − other` is within `margin` of its minimum, each
    /// with its height above that minimum. `guess` is any candidate; the lower it is, the faster the search.
    pub fn lowest_without(&self, other: &Self, guess: usize, margin: f32, lowest: &mut Vec<(usize, f32)>) {
        rows::lowest_differences(&self.0, &other.0, self.get(guess) - other.get(guess), margin, lowest);
    }
}
