//! What is expected of a quantity given some parameters, at each draw.

use gibbsquad_core::Error;
use gibbsquad_core::linalg::{add_scaled, dot};

use super::Basis;
use super::pieces::Pieces;
use super::polynomial::Polynomial;

/// A regression on a straight line, and on a richer basis as far as that explains more than chance would.
pub(crate) struct Smoother {
    weights: Vec<f64>,
    /// The independent draws that they are worth.
    effective: f64,
    line: Polynomial,
    curve: Box<dyn Basis + Send + Sync>,
    /// For each draw, how much its own value and its like count in its fitted value: in the line, and in the curve.
    leverages: [Vec<f64>; 2],
    /// The functions in the curve beyond those in the line.
    bends: f64,
    widenings: Vec<f64>,
}

impl Smoother {
    /// From each parameter's values at some draws, whose `weights` sum to 1.
    pub fn new(parameters: &[Vec<f64>], weights: &[f64], effective_draws: f64) -> Result<Self, Error> {
        let by_weights = 1.0 / dot(weights, weights);
        let effective = effective_draws.min(by_weights);
        let line = Polynomial::linear(parameters, weights, effective)?;
        let curve: Box<dyn Basis + Send + Sync> = match parameters {
            [only] => Box::new(Pieces::new(only, weights, effective)),
            _ => Box::new(Polynomial::new(parameters, weights, effective)?),
        };
        let squares = [line.squares(), curve.squares()];
        // Draws that follow each other in a chain are alike.
        let leverage = |(square, weight): (&f64, &f64)| (square * weight * by_weights / effective).min(1.0);
        Ok(Self {
            leverages: [0, 1].map(|basis| squares[basis].iter().zip(weights).map(leverage).collect()),
            bends: dot(weights, &squares[1]) - dot(weights, &squares[0]),
            widenings: squares[0].iter().map(|square| (1.0 + square).sqrt()).collect(),
            weights: weights.to_vec(),
            effective,
            line,
            curve,
        })
    }

    /// The fitted `values`, with half of each draw's own pull taken out.
    ///
    /// Choosing by the plain fit gains too much on the same draws, and choosing by a fit that leaves each draw out
    /// gains too little. To second order, the two errors are equal.
    pub fn smooth(&self, values: &[f64]) -> Vec<f64> {
        let mean = dot(values, &self.weights);
        let weighted: Vec<f64> =
            values.iter().zip(&self.weights).map(|(value, weight)| (value - mean) * weight).collect();
        let of_line = self.line.coefficients(&weighted, 0..values.len());
        let of_curve = self.curve.coefficients(&weighted, 0..values.len());

        // James and Stein's shrinkage of what the curve adds to the line.
        let explained = dot(&of_curve, &of_curve);
        let left = (dot(&weighted, values) - explained).max(0.0);
        let added = explained - dot(&of_line, &of_line);
        let by_chance = left * self.bends / (self.effective - self.bends).max(1.0);
        let share = if added > by_chance.max(0.0) { (1.0 - by_chance / added).min(1.0) } else { 0.0 };

        let mut fitted = vec![mean; values.len()];
        add_scaled(&mut fitted, 1.0 - share, &self.line.combine(&of_line));
        if share > 0.0 {
            add_scaled(&mut fitted, share, &self.curve.combine(&of_curve));
        }
        let [in_line, in_curve] = &self.leverages;
        for (((fitted, value), in_line), in_curve) in fitted.iter_mut().zip(values).zip(in_line).zip(in_curve) {
            *fitted -= 0.5 * ((1.0 - share) * in_line + share * in_curve) * (value - *fitted);
        }
        fitted
    }

    /// The error of a straight line at each draw, over that at the parameters' mean.
    pub fn widenings(&self) -> &[f64] {
        &self.widenings
    }

    /// The mean of some `values` at the draws.
    pub fn average(&self, values: &[f64]) -> f64 {
        dot(&self.weights, values)
    }
}
