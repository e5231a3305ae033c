//! The coordinates in which draws are compared.

mod ranks;
mod scores;

use gibbsquad_core::linalg::{Mat, add_scaled, product};
use gibbsquad_core::{Error, Monitor, Points, Sample, Standardiser, Term};
use rayon::prelude::*;

use self::ranks::{Rank, Ranks};
use self::scores::Scores;
use crate::totals::{FURTHEST, TOTALS, share_of_totals, totals};
use crate::{DrawKernel, Embedding, Kernel, Space, SpaceTuning};

/// Takes a point to the (y, u) that a [`DrawKernel`] compares. Constant columns play no part, and a category counts
/// as its [terms](Term).
///
/// y is the standardised point on the principal axes of the correlation matrix, each divided by √(λ + 3), and scaled
/// so that E‖y‖² = 1. u holds each column's mid-rank. Beyond 128 columns, y keeps a sketch of the leading 128 axes and
/// u keeps 128 evenly spaced columns. Above four columns, y also gets the score and u the rank of three totals: the
/// means of z², z³ and z⁴ over the point's standardised columns.
#[derive(Debug, Clone)]
pub struct DrawSpace {
    scores: Scores,
    to_axes: Mat<f64>,
    /// The terms that have ranks.
    ranked: Vec<Term>,
    /// For those columns, and then for the totals.
    ranks: Vec<Ranks>,
    total_count: usize,
    total_scales: Vec<Standardiser>,
    /// What a total's score is multiplied by, and what its rank is.
    total_score_factor: f64,
    total_rank_factor: f64,
    tuning: SpaceTuning,
    draws: Embedding,
    /// For each draw, Σₖ E|uₖ − u′ₖ|.
    draw_gaps: Vec<f64>,
}

/// Points in a [`DrawSpace`].
#[derive(Debug, Clone)]
pub struct Placed {
    /// Their coordinates.
    pub points: Embedding,
    /// μ at each.
    pub potential: Vec<f64>,
}

impl DrawSpace {
    /// Fits the map to a sample, and embeds that.
    ///
    /// # Errors
    ///
    /// If the correlations cannot be decomposed.
    pub fn fit(sample: &Sample, tuning: &SpaceTuning) -> Result<Self, Error> {
        let scores = Scores::of(sample);
        let to_axes = scores.map_to_axes(sample, tuning)?;
        let varying = scores.columns.len();
        let ranked = varying.min(tuning.most_coordinates);
        let share = share_of_totals(varying);
        let mut space = Self {
            ranked: (0..ranked).map(|k| scores.columns[k * varying / ranked].0).collect(),
            total_count: if share > 0.0 { TOTALS } else { 0 },
            total_score_factor: (share * tuning.total_score).sqrt(),
            total_rank_factor: share * tuning.total_rank * ranked as f64,
            total_scales: Vec::new(),
            ranks: Vec::new(),
            draws: Embedding::of_rows(1, Vec::new()),
            draw_gaps: Vec::new(),
            tuning: *tuning,
            scores,
            to_axes,
        };
        space.fit_and_embed(sample);
        Ok(space)
    }

    /// Sorting gives the sample its own ranks, far faster than looking each one up.
    fn fit_and_embed(&mut self, sample: &Sample) {
        /// It bounds the memory.
        const COLUMNS_AT_ONCE: usize = 4;
        let points = sample.points();
        let weights = sample.weights();
        let mut rows = self.projected(points);
        let scale =
            |k: usize| Standardiser::of(rows.totals.iter().map(|totals| totals[k]).zip(weights.iter().copied()));
        self.total_scales = (0..self.total_count).into_par_iter().map(scale).collect();
        self.score_totals(&mut rows);

        let columns: Vec<usize> = (0..self.ranked.len() + self.total_count).collect();
        for columns in columns.chunks(COLUMNS_AT_ONCE) {
            let rank = |&k: &usize| Ranks::of(&self.ranked_values(k, points, &rows.totals), weights);
            let (ranks, of_rows): (Vec<_>, Vec<_>) = columns.par_iter().map(rank).unzip();
            self.set_ranks(&mut rows, columns[0], &of_rows);
            self.ranks.extend(ranks);
        }
        self.draws = Embedding::of_rows(self.width(), rows.coordinates);
        self.draw_gaps = rows.gaps;
    }

    /// The sample that it was fitted to.
    pub fn draws(&self) -> &Embedding {
        &self.draws
    }

    /// The default kernel on these coordinates.
    pub fn kernel(&self) -> DrawKernel {
        let SpaceTuning { offset, moments, marginals, .. } = self.tuning;
        DrawKernel { axes: self.axes(), distance: 1.0, offset, moments, marginals: marginals * self.rank_excess() }
    }

    /// Any `points` in this space, and μ at each: the mean of the [kernel](Self::kernel) over the sample, whose
    /// `weights` these are.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn with_potential(&self, points: &Points, weights: &[f64], monitor: &dyn Monitor) -> Result<Placed, Error> {
        let (embedding, gaps) = self.embed_with_gaps(points);
        self.place(embedding, &gaps, weights, monitor)
    }

    /// The same for some `rows` of the sample itself.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn draws_with_potential(
        &self,
        rows: &[usize],
        weights: &[f64],
        monitor: &dyn Monitor,
    ) -> Result<Placed, Error> {
        let gaps: Vec<f64> = rows.iter().map(|&row| self.draw_gaps[row]).collect();
        self.place(self.draws.select(rows), &gaps, weights, monitor)
    }

    fn place(&self, points: Embedding, gaps: &[f64], weights: &[f64], monitor: &dyn Monitor) -> Result<Placed, Error> {
        // The ranks' part is known from sorting, which saves a third of the pair loop.
        let smooth = DrawKernel { marginals: 0.0, ..self.kernel() };
        let mut potential = smooth.pool(points.clone()).means(&self.draws, weights, monitor)?;
        let rank_factor = f64::from(self.tuning.marginals) / self.ranked.len().max(1) as f64;
        add_scaled(&mut potential, -rank_factor, gaps);
        Ok(Placed { points, potential })
    }

    /// The length of y. One idle coordinate gives rows a width even when every column is constant.
    fn axes(&self) -> usize {
        (self.to_axes.ncols() + self.total_count).max(1)
    }

    fn width(&self) -> usize {
        self.axes() + self.ranked.len() + self.total_count
    }

    /// The kernel averages over all of u, so this keeps the totals from diluting the columns.
    fn rank_excess(&self) -> f32 {
        1.0 + self.total_count as f32 / self.ranked.len().max(1) as f32
    }

    fn embed_with_gaps(&self, points: &Points) -> (Embedding, Vec<f64>) {
        let mut rows = self.projected(points);
        self.score_totals(&mut rows);
        for (k, ranks) in self.ranks.iter().enumerate() {
            let of_rows =
                self.ranked_values(k, points, &rows.totals).into_iter().map(|value| ranks.at(value)).collect();
            self.set_ranks(&mut rows, k, &[of_rows]);
        }
        (Embedding::of_rows(self.width(), rows.coordinates), rows.gaps)
    }

    /// The points with their principal axes filled in, and their totals.
    fn projected(&self, points: &Points) -> Rows {
        let width = self.width();
        let block_length = self.scores.block_length();
        let mut coordinates = vec![0.0; points.len() * width];
        let project = |(slots, values): (&mut [f32], &[f64])| {
            let scores = self.scores.of_block(values, |_| 1.0);
            let projected = product(scores.as_ref(), self.to_axes.as_ref());
            for (i, slot) in slots.chunks_exact_mut(width).enumerate() {
                for k in 0..projected.ncols() {
                    slot[k] = projected[(i, k)] as f32;
                }
            }
            let rows = if self.total_count == 0 { 0 } else { scores.nrows() };
            (0..rows).map(move |i| totals(scores.row(i).iter().copied()))
        };
        let slots = coordinates.par_chunks_mut(block_length / points.dim() * width);
        let totals = slots.zip(points.values().par_chunks(block_length)).flat_map_iter(project).collect();
        Rows { coordinates, totals, gaps: vec![0.0; points.len()] }
    }

    fn score_totals(&self, rows: &mut Rows) {
        for (row, totals) in rows.coordinates.chunks_exact_mut(self.width()).zip(&rows.totals) {
            for ((slot, scale), &total) in row[self.to_axes.ncols()..].iter_mut().zip(&self.total_scales).zip(totals) {
                *slot = (self.total_score_factor * scale.score(total).clamp(-FURTHEST, FURTHEST)) as f32;
            }
        }
    }

    /// What coordinate `k` of u is the rank of.
    fn ranked_values(&self, k: usize, points: &Points, totals: &[[f64; TOTALS]]) -> Vec<f64> {
        match self.ranked.get(k) {
            Some(term) => term.values(points),
            None => totals.iter().map(|totals| totals[k - self.ranked.len()]).collect(),
        }
    }

    /// Fills in some coordinates of u, from the `first` on.
    fn set_ranks(&self, rows: &mut Rows, first: usize, columns: &[Vec<Rank>]) {
        for (i, (row, gap)) in rows.coordinates.chunks_exact_mut(self.width()).zip(&mut rows.gaps).enumerate() {
            for (k, column) in (first..).zip(columns) {
                let factor = if k < self.ranked.len() { 1.0 } else { self.total_rank_factor };
                row[self.axes() + k] = factor as f32 * column[i].rank;
                *gap += factor * f64::from(column[i].gap);
            }
        }
    }
}

/// Points on their way into the space.
struct Rows {
    coordinates: Vec<f32>,
    /// Empty if the space has none.
    totals: Vec<[f64; TOTALS]>,
    gaps: Vec<f64>,
}

impl Space for DrawSpace {
    fn embed(&self, points: &Points) -> Embedding {
        self.embed_with_gaps(points).0
    }
}
