//! How the rows of a sample depend on each other, and telling that from the rows themselves.
//!
//! Both tests are heuristics. Where they are in doubt they leave the rows a chain.

use crate::linalg::dot;
use crate::{Pile, Ranking};

/// The columns that are looked at, evenly spaced among those that vary.
const COLUMNS: usize = 4;
/// The rows that are looked at. A correlation over this many independent ones has a standard error of 1/64.
const WINDOW: usize = 4096;
/// The largest ensemble that is looked for.
const MAX_WALKERS: usize = 2048;
/// Standard errors by which a statistic must stand out, among up to [`MAX_WALKERS`] that are tried.
const SIGNIFICANT: f64 = 5.0;

/// How the rows of a sample depend on each other.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Dependence {
    /// Each chain's rows follow each other.
    #[default]
    Chains,
    /// Within each chain, this many walkers take turns, as in emcee's flattened output.
    Walkers(usize),
    /// Their order means nothing, as in nested or importance sampling.
    Independent,
    /// They follow a Sobol sequence, so any long first part is evenly spread.
    Sobol,
}

impl Dependence {
    /// The rows of each chain or walker in the order in which they were drawn, which without iterations is their own.
    ///
    /// # Panics
    ///
    /// If there are chains or iterations for fewer than all `rows`.
    pub fn chain_rows(self, chains: Option<&[i64]>, iterations: Option<&[i64]>, rows: usize) -> Vec<Vec<usize>> {
        let mut chains = split_chains(chains, rows);
        if let Some(iterations) = iterations {
            for rows in &mut chains {
                rows.sort_by_key(|&row| iterations[row]);
            }
        }
        let Self::Walkers(walkers @ 2..) = self else { return chains };
        let walker = |rows: &[usize], first: usize| rows[first..].iter().step_by(walkers).copied().collect();
        chains.iter().flat_map(|rows| (0..walkers.min(rows.len())).map(move |first| walker(rows, first))).collect()
    }
}

/// The positions of each chain's rows, in their order. Without labels there is one chain.
pub fn split_chains(labels: Option<&[i64]>, count: usize) -> Vec<Vec<usize>> {
    let label = |row: &usize| labels.map(|labels| labels[*row]);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by_key(label);
    order.chunk_by(|a, b| label(a) == label(b)).map(<[usize]>::to_vec).collect()
}

/// Some rows of a table, in the order in which they were drawn.
#[derive(Debug, Clone, Copy)]
pub struct Rows<'a> {
    /// The whole table, row by row.
    pub values: &'a [f64],
    /// The length of a row.
    pub dim: usize,
    /// The rows in question.
    pub order: &'a [usize],
}

impl Rows<'_> {
    /// The number k of walkers that take turns: a row is then like the one k rows on, and unlike those in between.
    pub fn walkers(&self) -> Option<usize> {
        let longest = (self.order.len() / 4).min(MAX_WALKERS);
        let window = self.order.len().saturating_sub(longest + 1).min(WINDOW);
        // The last rows, as walkers move together during the burn-in.
        let columns: Vec<Vec<f64>> = self.last_rows(window + longest + 1).iter().map(|c| rank_scores(c)).collect();
        if longest < 2 || columns.is_empty() {
            return None;
        }
        let correlation = |lag: usize| {
            let sum: f64 = columns.iter().map(|scores| dot(&scores[..window], &scores[lag..])).sum();
            sum / (window * columns.len()) as f64
        };
        let r: Vec<f64> = (0..=longest + 1).map(correlation).collect();

        // A single chain that overshoots has r(2) = r(1)², which is no peak.
        let peak = |lag: usize| r[lag] - r[lag - 1].max(r[lag + 1]).max(r[1] * r[1]);
        let highest = (2..=longest).map(peak).fold(0.0, f64::max);
        // Multiples of k peak too, and for slow walkers nearly as high.
        let walkers = (2..=longest).find(|&lag| peak(lag) >= 0.7 * highest)?;
        let between = &r[1..walkers];
        let level = between.iter().sum::<f64>() / between.len() as f64;
        // Lattices and Sobol points have peaks too, but also deep troughs between them.
        let is_level = between.iter().all(|r| (r - level).abs() < 0.5 * highest) && level > -0.5 * highest;
        (is_level && highest > SIGNIFICANT / (window as f64).sqrt()).then_some(walkers)
    }

    /// Whether rows are nearer to the next one than to one further on, as in a Markov chain.
    ///
    /// Nested sampling's rows close in slowly on the mode, but the next is no nearer than the tenth.
    pub fn has_memory(&self) -> bool {
        const FURTHER: usize = 10;
        let lead = |column: &Vec<f64>| {
            let mut votes = (0.0, 0.0);
            for rows in column.windows(FURTHER + 1) {
                let near = (rows[1] - rows[0]).abs();
                let far = (rows[FURTHER] - rows[0]).abs();
                votes.0 += f64::from(near < far);
                votes.1 += f64::from(near > far);
            }
            // The sign test's standard score.
            (votes.0 - votes.1) / (votes.0 + votes.1).max(1.0).sqrt()
        };
        let leads: Vec<f64> = self.last_rows(WINDOW).iter().map(lead).collect();
        // A chain that is taken for independent gets intervals that are too narrow, so little evidence is needed.
        leads.iter().any(|&lead| lead > 3.0)
    }

    /// The last `count` values of a few columns that vary among them.
    fn last_rows(&self, count: usize) -> Vec<Vec<f64>> {
        let rows = &self.order[self.order.len().saturating_sub(count)..];
        let value = |row: usize, column: usize| self.values[row * self.dim + column];
        let varies = |&column: &usize| rows.iter().any(|&row| value(row, column) != value(rows[0], column));
        let varying: Vec<usize> = (0..self.dim).filter(varies).collect();
        let picked = varying.iter().step_by(varying.len().div_ceil(COLUMNS).max(1));
        picked.map(|&column| rows.iter().map(|&row| value(row, column)).collect()).collect()
    }
}

/// Mid-ranks with mean 0 and variance 1, of values that are not all equal.
fn rank_scores(values: &[f64]) -> Vec<f64> {
    let centred_rank = |pile: Pile<'_>| pile.below as f64 + 0.5 * (pile.count() as f64 - values.len() as f64);
    let scores = Ranking::of(values).by_row(centred_rank);
    let sd = (dot(&scores, &scores) / values.len() as f64).sqrt();
    scores.iter().map(|score| score / sd).collect()
}
