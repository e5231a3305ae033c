//! Whether chains agree: the rank-normalised split R-hat of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021).

use crate::{Ranking, median, normal_quantile, split_chains};

/// More draws than this add time and no information.
const MAX_DRAWS: usize = 20_000;

/// The R-hat computation for one set of chains, ready for any of their columns.
#[derive(Debug, Clone)]
pub struct Rhat {
    /// Equally many draws from each half chain, evenly spaced.
    rows: Vec<usize>,
    half: usize,
    normal_scores: Vec<f64>,
}

impl Rhat {
    /// Above this, chains are said to disagree.
    pub const DISAGREEMENT: f64 = 1.05;

    /// For draws with these chain labels and weights. `None` if the chains have fewer than eight draws.
    pub fn new(labels: Option<&[i64]>, weights: &[f64]) -> Option<Self> {
        Self::of_chains(split_chains(labels, weights.len()), weights)
    }

    /// As [`new`](Self::new), from each chain's rows in the order in which they were drawn.
    ///
    /// Rows of no weight are left out, and the others count alike. Whether chains have mixed does not depend on how
    /// their rows are weighted afterwards, and a few heavy rows would look like disagreement.
    pub fn of_chains(mut chains: Vec<Vec<usize>>, weights: &[f64]) -> Option<Self> {
        for chain in &mut chains {
            chain.retain(|&row| weights[row] > 0.0);
        }
        chains.retain(|chain| !chain.is_empty());
        let typical = median(&chains.iter().map(|chain| chain.len() as f64).collect::<Vec<_>>());
        let half = (typical as usize).min((MAX_DRAWS / chains.len().max(1)).max(100)) / 2;
        if half < 4 {
            return None;
        }
        let rows: Vec<usize> = chains.iter().flat_map(|chain| evenly_spaced(chain, 2 * half)).collect();
        let score = |rank: usize| normal_quantile((rank as f64 + 0.625) / (rows.len() as f64 + 0.25));
        Some(Self { normal_scores: (0..rows.len()).map(score).collect(), rows, half })
    }

    /// The larger of the R-hats of the ranks and of the folded ranks. `None` for a constant column.
    pub fn of(&self, value: impl Fn(usize) -> f64) -> Option<f64> {
        let values: Vec<f64> = self.rows.iter().map(|&row| value(row)).collect();
        let centre = median(&values);
        let folded: Vec<f64> = values.iter().map(|value| (value - centre).abs()).collect();
        let bulk = self.of_ranks(&values)?;
        Some(self.of_ranks(&folded).map_or(bulk, |tail| tail.max(bulk)))
    }

    fn of_ranks(&self, values: &[f64]) -> Option<f64> {
        let mut sums = vec![0.0; values.len() / self.half];
        let mut squares = 0.0;
        for pile in Ranking::of(values).piles() {
            if pile.count() == values.len() {
                return None;
            }
            let score = self.normal_scores[pile.below + pile.count() / 2];
            for position in pile.rows() {
                sums[position / self.half] += score;
            }
            squares += score * score * pile.count() as f64;
        }
        let length = self.half as f64;
        let halves = sums.len() as f64;
        let mean_squares: f64 = sums.iter().map(|sum| (sum / length).powi(2)).sum();
        let between = (mean_squares - (sums.iter().sum::<f64>() / length).powi(2) / halves) / (halves - 1.0);
        let within = ((squares - length * mean_squares) / (halves * (length - 1.0))).max(1e-12);
        Some(((length - 1.0) / length + between / within).sqrt())
    }
}

fn evenly_spaced(chain: &[usize], count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |pick| chain[(2 * pick + 1) * chain.len() / (2 * count)])
}
