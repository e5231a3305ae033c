//! Testing scores by two identities: gₖ has the mean 0, and gₖ·(xₖ − c) the mean −1.

use statrs::distribution::{ContinuousCDF, StudentsT};

use super::Scores;
use crate::linalg::{Mat, product};
use crate::{Batches, Error, MeanError, Points, Standardiser};

/// The chance of refusing sound scores, were the means normal. They are often skewed, so it is very small.
const FALSE_ALARM: f64 = 1e-5;

/// A mean that should be zero.
#[derive(Clone, Copy)]
struct Departure(f64, MeanError);

impl Departure {
    /// As one of so many `tests`.
    fn is_real(self, tests: usize) -> bool {
        let Self(mean, MeanError { variance, freedom }) = self;
        let student = StudentsT::new(0.0, 1.0, freedom.max(3.0));
        // Sobol points are so exact that rounding in a file would count.
        mean.abs() > 0.01
            && student.is_ok_and(|t| 2.0 * t.sf(mean.abs() / variance.sqrt()) < FALSE_ALARM / tests as f64)
    }
}

impl Scores {
    /// Checks that the coordinates are these `draws` on another scale, row by row. They would pass the identities in
    /// any order.
    ///
    /// # Errors
    ///
    /// If no coordinate goes with a column of the draws, or the closest pair does so only in some of the `chains`.
    pub fn check_rows(&self, draws: &Points, chains: &[Vec<usize>]) -> Result<(), Error> {
        const MOST_COLUMNS: usize = 32;
        const MOST_ROWS: usize = 4096;
        let step = draws.len().div_ceil(MOST_ROWS);
        let chains: Vec<Vec<usize>> = chains.iter().map(|rows| rows.iter().copied().step_by(step).collect()).collect();
        let rows = chains.concat();
        let standardised = |points: &Points, columns: usize| {
            let column =
                |k: usize| rows.iter().map(|&row| points.row(row)[k * points.dim() / columns]).collect::<Vec<_>>();
            // Heavy tails would hide a monotone relation.
            let scores: Vec<Vec<f64>> = (0..columns).map(|k| signs_about_median(&column(k))).collect();
            Mat::from_fn(rows.len(), columns, |row, k| scores[k][row])
        };
        let ours = standardised(draws, draws.dim().min(MOST_COLUMNS));
        let theirs = standardised(&self.coordinates, self.coordinates.dim());
        let sums = product(ours.transpose(), theirs.as_ref());
        let pairs = (0..sums.nrows()).flat_map(|i| (0..sums.ncols()).map(move |j| (i, j)));
        let (i, j) = pairs.max_by(|&a, &b| sums[a].abs().total_cmp(&sums[b].abs())).unwrap_or_default();

        let mut first = 0;
        let mut agreements = Vec::new();
        for chain in &chains {
            let sum: f64 = (first..first + chain.len()).map(|row| ours[(row, i)] * theirs[(row, j)]).sum();
            agreements.extend((chain.len() >= 50).then(|| sum.abs() / chain.len() as f64));
            first += chain.len();
        }
        let (least, most) = agreements.iter().fold((1.0_f64, 0.0_f64), |ends, &one| (ends.0.min(one), ends.1.max(one)));
        if sums[(i, j)].abs() < 0.15 * rows.len() as f64 || (most > 0.7 && least < 0.5 * most) {
            return Err(unsound("their rows are other draws: check the order of the files and chains"));
        }
        Ok(())
    }

    /// Checks that these are the scores of the draws, whose coordinates have these `names`.
    ///
    /// # Errors
    ///
    /// If they fail an identity by more than chance. The message names the likeliest cause.
    pub fn check_identities(&self, names: &[String], weights: &[f64], batches: &Batches) -> Result<(), Error> {
        let scale = |k: usize| Standardiser::weighted(&self.coordinates.column(k), weights);
        let varying: Vec<(usize, Standardiser)> =
            (0..self.coordinates.dim()).map(|k| (k, scale(k))).filter(|(_, scale)| !scale.is_constant()).collect();
        let departure = |value: &dyn Fn(usize) -> f64| {
            let (mean, error) = batches.mean(weights, value);
            Departure(mean, error)
        };
        let slope = |&(k, scale): &(usize, Standardiser), row: usize| self.gradients.row(row)[k] * scale.sd();
        let moment =
            |one: &(usize, Standardiser), row: usize| slope(one, row) * one.1.score(self.coordinates.row(row)[one.0]);
        let mean_moment = |row: usize| varying.iter().map(|one| moment(one, row)).sum::<f64>() / varying.len() as f64;
        let identities = Identities {
            names: varying.iter().map(|&(k, _)| names[k].as_str()).collect(),
            levels: varying.iter().map(|one| departure(&|row| slope(one, row))).collect(),
            moments: varying.iter().map(|one| departure(&|row| 1.0 + moment(one, row))).collect(),
            pooled: departure(&|row| 1.0 + mean_moment(row)),
        };
        identities.fault().map_or(Ok(()), |cause| Err(unsound(&cause)))
    }
}

/// How far the coordinates that vary are from the identities.
struct Identities<'a> {
    names: Vec<&'a str>,
    /// For each, the mean of g, and 1 plus that of g·(x − c).
    levels: Vec<Departure>,
    moments: Vec<Departure>,
    /// The mean of the latter.
    pooled: Departure,
}

impl Identities<'_> {
    /// The likeliest cause, if one fails.
    fn fault(&self) -> Option<String> {
        let Self { names, levels, moments, pooled } = self;
        let tests = 2 * names.len();
        let is_off = |all: &[Departure]| all.iter().position(|one| one.is_real(tests));
        // The factor by which the gradients are too large.
        let factor = 1.0 - pooled.0;
        let is_zero = !Departure(factor, pooled.1).is_real(1) || factor.abs() < 0.05;
        let is_common = moments.iter().all(|one| !Departure(one.0 - pooled.0, one.1).is_real(tests));
        let cause: String = match (is_off(levels), is_off(moments)) {
            _ if pooled.is_real(1) && factor < 0.0 && !is_zero => {
                "they have the wrong sign: give the gradient of the log density, not of the energy".into()
            }
            (Some(place), _) => format!(
                "that of {:?} does not average zero, as happens on a bounded scale, or without the Jacobian or the \
                 prior: give draws and gradients in unconstrained coordinates",
                names[place]
            ),
            _ if pooled.is_real(1) && is_zero => {
                "they are unrelated to the draws: check the order of the rows, chains and columns".into()
            }
            _ if pooled.is_real(1) && is_common => format!(
                "they have the wrong scale, about {factor:.2} times the score; or the density is bounded, or only \
                 some rows are in order"
            ),
            (None, Some(place)) => format!(
                "that of {:?} has the wrong scale, about {:.2} times the score; or it is another column's, or on a \
                 bounded scale",
                names[place],
                1.0 - moments[place].0
            ),
            (None, None) => return None,
        };
        Some(cause)
    }
}

fn unsound(cause: &str) -> Error {
    Error::Settings(format!("the gradients are not those of these draws: {cause}"))
}

fn signs_about_median(values: &[f64]) -> Vec<f64> {
    let middle = crate::median(values);
    let signs: Vec<f64> = values.iter().map(|&value| f64::from(value > middle)).collect();
    Standardiser::uniform(&signs).scores(signs)
}
