//! Equal rows as one state, and how many nodes each state may take.

use std::cmp::Ordering;

use rayon::prelude::*;

/// Keeps n·w from crossing a whole number by rounding.
const SLACK: f64 = 1e-7;

/// The distinct rows among some draws and earlier nodes.
pub struct States {
    /// The rows, with equal ones together and in rising order.
    rows: Vec<usize>,
    /// Where each state starts in `rows`, and then the end.
    starts: Vec<usize>,
}

/// The new nodes that a state of weight w must take to reach ⌊n·w⌋, and may take to reach ⌈n·w⌉.
pub struct Quota {
    pub least: usize,
    pub most: usize,
    pub weight: f64,
}

impl States {
    pub fn new(values: &[f64], dim: usize) -> Self {
        let row = |index: &usize| &values[index * dim..][..dim];
        let mut rows: Vec<usize> = (0..values.len() / dim).collect();
        rows.par_sort_unstable_by(|a, b| row(a).partial_cmp(row(b)).unwrap_or(Ordering::Equal).then(a.cmp(b)));
        let is_first = |&at: &usize| at == 0 || at == rows.len() || row(&rows[at]) != row(&rows[at - 1]);
        Self { starts: (0..=rows.len()).filter(is_first).collect(), rows }
    }

    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn rows(&self, state: usize) -> &[usize] {
        &self.rows[self.starts[state]..self.starts[state + 1]]
    }

    /// Rows from `draws` on are earlier nodes, which count towards the `total`.
    pub fn quota(&self, state: usize, weights: &[f64], draws: usize, total: usize) -> Quota {
        let weight: f64 = self.rows(state).iter().map(|&row| weights[row]).sum();
        let taken = self.rows(state).iter().filter(|&&row| row >= draws).count();
        let share = weight * total as f64;
        let (least, most) = ((share + SLACK).floor() as usize, (share * (1.0 - SLACK)).ceil() as usize);
        Quota { least: least.min(most).saturating_sub(taken), most: most.saturating_sub(taken), weight }
    }

    /// `count` rows of a state. A row is used again only when all are in use, and then the one furthest below n·w.
    pub fn spread(&self, state: usize, count: usize, weights: &[f64], used: &[usize], total: usize) -> Vec<usize> {
        let rows = self.rows(state).iter().copied().filter(|&row| weights[row] > 0.0);
        let mut rows: Vec<(usize, usize)> =
            rows.map(|row| (row, used.partition_point(|&r| r <= row) - used.partition_point(|&r| r < row))).collect();
        let (unused, mut chosen): (Vec<usize>, Vec<usize>) =
            ((0..rows.len()).filter(|&k| rows[k].1 == 0).collect(), Vec::new());
        let fresh = count.min(unused.len());
        for k in (0..fresh).map(|k| unused[(2 * k + 1) * unused.len() / (2 * fresh)]) {
            rows[k].1 = 1;
            chosen.push(rows[k].0);
        }
        for _ in fresh..count {
            let owed = |&(row, uses): &(usize, usize)| weights[row] * total as f64 - uses as f64;
            if let Some((row, uses)) = rows.iter_mut().max_by(|a, b| owed(a).total_cmp(&owed(b))) {
                *uses += 1;
                chosen.push(*row);
            }
        }
        chosen
    }
}
