//! The share of an output's variance that a parameter explains, Var(E[y | x])/Var(y), from the draws themselves.
//!
//! E[y | x] is a regression over the real draws, so the parameters keep all their dependence.

mod pieces;
mod polynomial;
mod smoother;

use std::ops::Range;

use gibbsquad_core::linalg::dot;
use gibbsquad_core::{Column, Error, Ranking, Standardiser, Variable, WeightedPoints};
use rayon::prelude::*;

use self::pieces::Pieces;
use self::polynomial::Polynomial;
pub(crate) use self::smoother::Smoother;
use crate::Predicted;

/// The stretches of consecutive draws whose disagreement shows how much of a fit is chance.
const STRETCHES: usize = 32;

/// The shares of one output's variance. Dependent parameters explain the same part, so the sum may exceed 1.
#[derive(Debug, Clone, PartialEq)]
pub struct Explained {
    /// By each column.
    pub by_column: Vec<f64>,
    /// By all elements of each array together, in the order of [`Variable::all_of`].
    pub by_array: Vec<f64>,
}

/// Functions of the draws that are orthonormal under their weights.
trait Basis {
    /// Each function's sum against `weighted` values, over these rows.
    fn coefficients(&self, weighted: &[f64], rows: Range<usize>) -> Vec<f64>;

    /// The combination with these coefficients, at each draw.
    fn combine(&self, coefficients: &[f64]) -> Vec<f64>;

    /// The sum of the functions' squares at each draw.
    fn squares(&self) -> Vec<f64>;
}

/// The regressions on each parameter of some draws, which are in chain order.
pub(crate) struct Explainer {
    weights: Vec<f64>,
    /// The independent draws that they are worth.
    effective: f64,
    columns: Vec<Pieces>,
    arrays: Vec<(Variable, Polynomial)>,
}

impl Explainer {
    pub fn new(draws: &WeightedPoints, columns: &[Column], effective_draws: f64) -> Result<Self, Error> {
        let points = draws.points();
        let weights = draws.weights();
        let effective = effective_draws.min(1.0 / dot(weights, weights));
        let of_array = |array: Variable| {
            let elements: Vec<Vec<f64>> = array.columns.iter().map(|&column| points.column(column)).collect();
            Ok((array, Polynomial::new(&elements, weights, effective)?))
        };
        Ok(Self {
            weights: weights.to_vec(),
            effective,
            columns: (0..points.dim())
                .into_par_iter()
                .map(|k| Pieces::new(&points.column(k), weights, effective))
                .collect(),
            arrays: Variable::all_of(columns).into_par_iter().map(of_array).collect::<Result<_, Error>>()?,
        })
    }

    /// `None` if the output is the same at every draw.
    pub fn explain(&self, output: &Predicted) -> Option<Explained> {
        let scale = Standardiser::weighted(&output.means, &self.weights);
        if scale.is_constant() {
            return None;
        }
        let scores = scale.scores(output.means.clone());
        // Noise, and what the emulator has not learnt, are variance that no parameter is credited with.
        let doubts: Vec<f64> = output.sds.iter().map(|sd| (sd / scale.sd()).powi(2)).collect();
        let total = 1.0 + dot(&self.weights, &doubts);
        let of_column = |basis: &Pieces| self.regress(basis, &scores).share(0.0) / total;
        let by_column: Vec<f64> = self.columns.iter().map(of_column).collect();
        let ranks = if self.arrays.is_empty() { Vec::new() } else { standard_ranks(&scores, &self.weights) };
        let of_array = |(array, basis): &(Variable, Polynomial)| {
            let elements = array.columns.iter().map(|&column| by_column[column]);
            elements.fold(self.joint_share(basis, &scores, &ranks) / total, f64::max)
        };
        Some(Explained { by_array: self.arrays.iter().map(of_array).collect(), by_column })
    }

    /// The better of a polynomial in the elements, and any curve along the polynomial that predicts the output's ranks.
    /// Each is some function of the elements, so neither explains more than they do.
    fn joint_share(&self, basis: &Polynomial, scores: &[f64], ranks: &[f64]) -> f64 {
        let index = self.regress(basis, ranks);
        let along = self.regress(&Pieces::new(&index.fitted, &self.weights, self.effective), scores);
        self.regress(basis, scores).share(0.0).max(along.share(index.chance))
    }

    /// Of `scores` with a mean of 0 and a variance of 1.
    fn regress(&self, basis: &impl Basis, scores: &[f64]) -> Regression {
        let count = scores.len();
        let weigh = |values: &[f64]| values.iter().zip(&self.weights).map(|(x, weight)| x * weight).collect::<Vec<_>>();
        let fitted = basis.combine(&basis.coefficients(&weigh(scores), 0..count));
        let residuals: Vec<f64> = scores.iter().zip(&fitted).map(|(score, fitted)| score - fitted).collect();
        let weighted = weigh(&residuals);
        let stretch = |k: usize| basis.coefficients(&weighted, k * count / STRETCHES..(k + 1) * count / STRETCHES);
        let scatter: f64 = (0..STRETCHES).map(stretch).map(|errors| dot(&errors, &errors)).sum();
        let left = dot(&weighted, &residuals).max(f64::EPSILON);
        Regression { fitted, left, chance: scatter / left }
    }
}

struct Regression {
    fitted: Vec<f64>,
    /// The share of the variance in its residuals.
    left: f64,
    /// The share of an unrelated output's variance that it would explain.
    chance: f64,
}

impl Regression {
    /// The adjusted R², where an `earlier` fit to the same output had its own chance.
    fn share(&self, earlier: f64) -> f64 {
        let unspent = (1.0 - self.chance - earlier).max(f64::EPSILON);
        (1.0 - self.left / unspent).max(0.0)
    }
}

/// Mid-ranks, with a mean of 0 and a variance of 1.
fn standard_ranks(values: &[f64], weights: &[f64]) -> Vec<f64> {
    standardised(Ranking::of(values).mid_ranks(weights), weights)
}

fn standardised(values: Vec<f64>, weights: &[f64]) -> Vec<f64> {
    Standardiser::weighted(&values, weights).scores(values)
}
