//! The coordinates in which draws are compared.

mod ranks;
mod scores;

use gibbsquad_core::linalg::{Mat, product};
use gibbsquad_core::{Error, Monitor, Points, Sample, Standardiser};
use rayon::prelude::*;

use self::ranks::{Rank, Ranks};
use self::scores::{FURTHEST, Scores};
use crate::totals::{TOTALS, share_of_totals, totals};
use crate::{DrawKernel, Embedding, Kernel, Space, SpaceTuning};

/// Takes a point to the (y, u) that a [`DrawKernel`] compares. Constant columns play no part.
///
/// y is the standardised point on the principal axes of the correlation matrix, each divided by √(λ + 3), and scaled
/// so that E‖y‖² = 1. u holds each column's mid-rank. Beyond 128 columns, y keeps a sketch of the leading 128 axes and
/// u keeps 128 evenly spaced columns. Above four columns, y also gets the score and u the rank of three totals: the
/// means of z², z³ and z⁴ over the point's standardised columns.
#[derive(Debug, Clone)]
pub struct DrawSpace {
    scores: Scores,
    to_axes: Mat<f64>,
    /// The columns that have ranks, each with its position.
    marginals: Vec<(usize, Ranks)>,
    totals: Vec<(Standardiser, Ranks)>,
    /// What a total's score and rank are multiplied by.
    total_factors: (f64, f64),
    tuning: SpaceTuning,
    draws: Embedding,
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
        let rank_column = |k: usize| {
            let column = scores.columns[k * varying / ranked].0;
            (column, Ranks::of(sample.points().rows().map(|point| point[column]), sample.weights()))
        };
        let marginals = (0..ranked).into_par_iter().map(rank_column).collect();

        let share = share_of_totals(varying);
        let totals = if share > 0.0 { fit_totals(sample, &scores) } else { Vec::new() };
        let total_factors = ((share * tuning.total_score).sqrt(), share * tuning.total_rank * ranked as f64);
        let draws = Embedding::of_rows(1, Vec::new());
        let mut space = Self { scores, to_axes, marginals, totals, total_factors, tuning: *tuning, draws };
        space.draws = space.embed(sample.points());
        Ok(space)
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

    /// μ at each point: the mean of the [kernel](Self::kernel) over the sample, whose `weights` these are.
    ///
    /// # Errors
    ///
    /// If `monitor` cancels.
    pub fn potential(&self, points: &Points, weights: &[f64], monitor: &dyn Monitor) -> Result<Vec<f64>, Error> {
        // The ranks' part is known from sorting, which saves a third of the pair loop.
        let smooth = DrawKernel { marginals: 0.0, ..self.kernel() };
        let mut means = smooth.pool(self.embed(points)).means(&self.draws, weights, monitor)?;
        for (mean, point) in means.iter_mut().zip(points.rows()) {
            let totals = self.totals_of(point);
            let gaps = self.ranks(point, &totals).map(|rank| rank.gap / self.marginals.len() as f64);
            *mean -= f64::from(self.tuning.marginals) * gaps.sum::<f64>();
        }
        Ok(means)
    }

    /// The length of y. One idle coordinate gives rows a width even when every column is constant.
    fn axes(&self) -> usize {
        (self.to_axes.ncols() + self.totals.len()).max(1)
    }

    /// The kernel averages over all of u, so this keeps the totals from diluting the columns.
    fn rank_excess(&self) -> f32 {
        1.0 + self.totals.len() as f32 / self.marginals.len().max(1) as f32
    }

    fn totals_of(&self, point: &[f64]) -> [f64; TOTALS] {
        if self.totals.is_empty() { [0.0; TOTALS] } else { totals(self.scores.of_point(point)) }
    }

    /// u, with each coordinate's mean distance to the sample's.
    fn ranks(&self, point: &[f64], totals: &[f64; TOTALS]) -> impl Iterator<Item = Rank> {
        let factor = self.total_factors.1;
        let of_columns = self.marginals.iter().map(|(column, ranks)| ranks.at(point[*column]));
        let of_totals = self.totals.iter().zip(totals).map(|((_, ranks), &total)| ranks.at(total));
        of_columns.chain(of_totals.map(move |Rank { rank, gap }| Rank { rank: factor * rank, gap: factor * gap }))
    }
}

impl Space for DrawSpace {
    fn embed(&self, points: &Points) -> Embedding {
        let width = self.axes() + self.marginals.len() + self.totals.len();
        let block_length = self.scores.block_length();
        let mut coordinates = vec![0.0; points.len() * width];
        let slots = coordinates.par_chunks_mut(block_length / points.dim() * width);
        slots.zip(points.values().par_chunks(block_length)).for_each(|(slots, values)| {
            let projected = product(self.scores.of_block(values, |_| 1.0).as_ref(), self.to_axes.as_ref());
            for (i, (slot, point)) in slots.chunks_exact_mut(width).zip(values.chunks_exact(points.dim())).enumerate() {
                let totals = self.totals_of(point);
                let score =
                    |((scale, _), &total): (&(Standardiser, _), _)| scale.score(total).clamp(-FURTHEST, FURTHEST);
                let total_scores = self.totals.iter().zip(&totals).map(|pair| self.total_factors.0 * score(pair));
                let y = (0..projected.ncols()).map(|k| projected[(i, k)]).chain(total_scores);
                let u = self.ranks(point, &totals).map(|rank| rank.rank);
                for (slot, value) in slot.iter_mut().zip(y.chain(u)) {
                    *slot = value as f32;
                }
            }
        });
        Embedding::of_rows(width, coordinates)
    }
}

fn fit_totals(sample: &Sample, scores: &Scores) -> Vec<(Standardiser, Ranks)> {
    let rows = sample.points().values().par_chunks(sample.points().dim());
    let all: Vec<[f64; TOTALS]> = rows.map(|point| totals(scores.of_point(point))).collect();
    let fit = |k: usize| {
        let column = || all.iter().map(move |totals| totals[k]);
        (Standardiser::of(column().zip(sample.weights().iter().copied())), Ranks::of(column(), sample.weights()))
    };
    (0..TOTALS).into_par_iter().map(fit).collect()
}
