//! Functions of one parameter: a straight line on each of some equally likely ranges, and on ever smaller
//! ones in the tails, where a skewed output has most of its variance.

use std::ops::Range;

use gibbsquad_core::{Ranking, Standardiser};

use super::Basis;

/// The effective draws in an outermost piece.
const FEWEST_DRAWS: f64 = 6.0;

pub(super) struct Pieces {
    /// For each draw, its piece, and the value there of that piece's sloping function.
    draws: Vec<(usize, f64)>,
    /// The value of each piece's level function.
    levels: Vec<f64>,
}

impl Pieces {
    pub fn new(values: &[f64], weights: &[f64], effective: f64) -> Self {
        // 4,000 effective draws get 16 pieces, which follow four waves.
        let wanted = (effective.sqrt() / 4.0).ceil();
        let mut pieces = Self { draws: vec![(0, 0.0); values.len()], levels: Vec::new() };
        let mut rows = Vec::new();
        let mut weight = 0.0;
        let mut below = 0.0_f64;
        // Equal values stay together, and a common one gets a piece of its own.
        for pile in Ranking::of(values).piles() {
            let more = pile.weight(weights);
            let room = below.min(0.5 * (1.0 - below)).max(FEWEST_DRAWS / effective).min(1.0 / wanted);
            if !rows.is_empty() && weight + 0.5 * more > room {
                pieces.add(&rows, weight, values, weights);
                rows.clear();
                below += weight;
                weight = 0.0;
            }
            rows.extend(pile.rows());
            weight += more;
        }
        pieces.add(&rows, weight, values, weights);
        pieces
    }

    fn add(&mut self, rows: &[usize], weight: f64, values: &[f64], weights: &[f64]) {
        let scale = Standardiser::of(rows.iter().map(|&row| (values[row], weights[row] / weight)));
        let level = 1.0 / weight.sqrt();
        for &row in rows {
            self.draws[row] = (self.levels.len(), level * scale.score(values[row]));
        }
        self.levels.push(level);
    }
}

impl Basis for Pieces {
    fn coefficients(&self, weighted: &[f64], rows: Range<usize>) -> Vec<f64> {
        let mut sums = vec![[0.0; 2]; self.levels.len()];
        for (&(piece, slope), value) in self.draws[rows.clone()].iter().zip(&weighted[rows]) {
            sums[piece][0] += self.levels[piece] * value;
            sums[piece][1] += slope * value;
        }
        sums.into_flattened()
    }

    fn combine(&self, coefficients: &[f64]) -> Vec<f64> {
        let at = |&(piece, slope): &(usize, f64)| {
            coefficients[2 * piece] * self.levels[piece] + coefficients[2 * piece + 1] * slope
        };
        self.draws.iter().map(at).collect()
    }

    fn squares(&self) -> Vec<f64> {
        self.draws.iter().map(|&(piece, slope)| self.levels[piece].powi(2) + slope * slope).collect()
    }
}
