//! Least squares on the few of many columns that explain the most, chosen one by one.

use gibbsquad_core::linalg::{add_scaled, dot};

/// A column with less than this share of its square left depends on those that were chosen.
const DEPENDENT: f64 = 1e-13;

/// A regression through the origin of one column on some of the others. All have a mean square of 1, or of 0.
pub(crate) struct Stepwise<'a> {
    columns: Vec<&'a [f64]>,
    /// The share of each column's square that the chosen ones leave.
    room: Vec<f64>,
    residuals: Vec<f64>,
    pub chosen: Vec<usize>,
    pub basis: Basis,
}

/// Orthogonal columns with a mean square of 1, each a combination of some given ones.
#[derive(Default)]
pub(crate) struct Basis {
    pub columns: Vec<Vec<f64>>,
    /// For each, the weights of the given columns up to its own.
    weights: Vec<Vec<f64>>,
}

impl Basis {
    /// Adds what is new in a `column`, by Gram and Schmidt's method. That is zero if nothing is.
    pub fn push(&mut self, column: &[f64]) {
        let mut rest = column.to_vec();
        let mut weights = vec![0.0; self.columns.len()];
        for (earlier, its_weights) in self.columns.iter().zip(&self.weights) {
            let slope = mean_product(&rest, earlier);
            add_scaled(&mut rest, -slope, earlier);
            add_scaled(&mut weights[..its_weights.len()], -slope, its_weights);
        }
        weights.push(1.0);
        let square = mean_product(&rest, &rest);
        let factor = if square > DEPENDENT { square.sqrt().recip() } else { 0.0 };
        self.columns.push(rest.iter().map(|value| value * factor).collect());
        self.weights.push(weights.iter().map(|weight| weight * factor).collect());
    }

    /// The least-squares slope of some `values` on each of its columns.
    pub fn project(&self, values: &[f64]) -> Vec<f64> {
        self.columns.iter().map(|column| mean_product(values, column)).collect()
    }

    /// The slopes on the given columns that amount to these on its own.
    pub fn on_given(&self, slopes: &[f64]) -> Vec<f64> {
        let mut given = vec![0.0; slopes.len()];
        for (&slope, weights) in slopes.iter().zip(&self.weights) {
            add_scaled(&mut given[..weights.len()], slope, weights);
        }
        given
    }
}

impl<'a> Stepwise<'a> {
    pub fn new(target: &[f64], columns: Vec<&'a [f64]>) -> Self {
        let room = vec![1.0; columns.len()];
        Self { columns, room, residuals: target.to_vec(), chosen: Vec::new(), basis: Basis::default() }
    }

    /// The share of the target's square that is left.
    pub fn left(&self) -> f64 {
        mean_product(&self.residuals, &self.residuals)
    }

    /// Adds the column that explains the most, if it takes at least this share off what is left.
    pub fn step(&mut self, least_share: f64) -> bool {
        let gain = |k: usize| (k, mean_product(&self.residuals, self.columns[k]).powi(2) / self.room[k]);
        let gains = (0..self.columns.len()).rev().filter(|&k| self.room[k] > DEPENDENT).map(gain);
        let best = gains.max_by(|a, b| a.1.total_cmp(&b.1));
        let Some((best, _)) = best.filter(|&(_, gain)| gain > least_share * self.left()) else { return false };
        self.basis.push(self.columns[best]);
        let new = &self.basis.columns[self.chosen.len()];
        let slope = mean_product(&self.residuals, new);
        add_scaled(&mut self.residuals, -slope, new);
        for (room, column) in self.room.iter_mut().zip(&self.columns) {
            *room -= mean_product(column, new).powi(2);
        }
        self.room[best] = 0.0;
        self.chosen.push(best);
        true
    }
}

pub(crate) fn mean_product(a: &[f64], b: &[f64]) -> f64 {
    dot(a, b) / a.len() as f64
}
