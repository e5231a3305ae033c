//! Equal rows as one state, and how many nodes each state may take.

use std::cmp::Ordering;
use std::collections::HashMap;

use gibbsquad_core::Error;
use rayon::prelude::*;

use crate::{Pick, Request};

/// Keeps n·w from crossing a whole number by rounding.
const SLACK: f64 = 1e-7;

/// The distinct rows of a request's measure.
pub struct States<'a> {
    request: &'a Request<'a>,
    weights: &'a [f64],
    /// The rows, with equal ones together and in rising order.
    rows: Vec<usize>,
    /// Where each state starts in `rows`, and then the end.
    starts: Vec<usize>,
    /// How many fixed nodes are at a row, if any.
    fixed_uses: HashMap<usize, usize>,
}

impl<'a> States<'a> {
    pub fn new(request: &'a Request<'a>) -> Result<Self, Error> {
        let points = request.measure()?.points();
        let weights = request.measure()?.weights();
        let mut rows: Vec<usize> = (0..points.len()).collect();
        let by_value = |a: usize, b: usize| points.row(a).partial_cmp(points.row(b)).unwrap_or(Ordering::Equal);
        rows.par_sort_unstable_by(|&a, &b| by_value(a, b).then(a.cmp(&b)));
        let is_first = |&at: &usize| at == 0 || at == rows.len() || by_value(rows[at], rows[at - 1]).is_ne();
        let starts = (0..=rows.len()).filter(is_first).collect();
        let mut fixed_uses = HashMap::new();
        for row in request.fixed.iter().filter_map(Pick::draw) {
            *fixed_uses.entry(row).or_insert(0) += 1;
        }
        if let Some(part) = request.condensed()? {
            fixed_uses =
                part.rows.iter().enumerate().filter_map(|(at, row)| Some((at, *fixed_uses.get(row)?))).collect();
        }
        Ok(Self { request, weights, rows, starts, fixed_uses })
    }

    pub fn weight(&self, state: usize) -> f64 {
        self.rows(state).iter().map(|&row| self.weights[row]).sum()
    }

    pub fn first_rows(&self, states: &[usize]) -> Vec<usize> {
        states.iter().map(|&state| self.rows(state)[0]).collect()
    }

    /// A state for each new node that it must take to reach ⌊n·w⌋, and for each that it may take to reach ⌈n·w⌉.
    pub fn forced_and_open(&self) -> Result<(Vec<usize>, Vec<usize>), Error> {
        let wanted = self.request.count;
        let quotas: Vec<(usize, usize)> = (0..self.starts.len() - 1).map(|state| self.quota(state)).collect();
        // Fixed nodes can leave too little room for every state's least.
        let has_room = quotas.iter().map(|&(least, _)| least).sum::<usize>() <= wanted;
        let mut forced = Vec::new();
        let mut open = Vec::new();
        for (state, (least, most)) in quotas.into_iter().enumerate() {
            let least = if has_room { least } else { 0 };
            forced.extend(std::iter::repeat_n(state, least));
            open.extend(std::iter::repeat_n(state, most - least));
        }
        if wanted == 0 || forced.len() + open.len() < wanted {
            let fixed = self.request.fixed.len();
            return Err(Error::Settings(format!("cannot bring {fixed} nodes up to {}", self.total())));
        }
        Ok((forced, open))
    }

    /// `count` rows of a state. A row is used again only when all are in use, and then the one furthest below n·w.
    pub fn spread(&self, state: usize, count: usize) -> Vec<usize> {
        let weights = self.weights;
        let rows: Vec<usize> = self.rows(state).iter().copied().filter(|&row| weights[row] > 0.0).collect();
        let mut uses: Vec<usize> = rows.iter().map(|&row| self.uses(row)).collect();
        let unused: Vec<usize> = (0..rows.len()).filter(|&at| uses[at] == 0).collect();
        let fresh = count.min(unused.len());
        let mut chosen = Vec::with_capacity(count);
        for pick in 0..count {
            let owed = |at: usize| weights[rows[at]] * self.total() as f64 - uses[at] as f64;
            let at = if pick < fresh {
                Some(unused[(2 * pick + 1) * unused.len() / (2 * fresh)])
            } else {
                (0..rows.len()).max_by(|&a, &b| owed(a).total_cmp(&owed(b)))
            };
            if let Some(at) = at {
                uses[at] += 1;
                chosen.push(rows[at]);
            }
        }
        chosen
    }

    fn rows(&self, state: usize) -> &[usize] {
        &self.rows[self.starts[state]..self.starts[state + 1]]
    }

    fn uses(&self, row: usize) -> usize {
        self.fixed_uses.get(&row).copied().unwrap_or(0)
    }

    /// n, the fixed and the new nodes together.
    fn total(&self) -> usize {
        self.request.fixed.len() + self.request.count
    }

    /// ⌊n·w⌋ and ⌈n·w⌉, less the fixed nodes in this state.
    fn quota(&self, state: usize) -> (usize, usize) {
        let share = self.weight(state) * self.total() as f64;
        let most = (share * (1.0 - SLACK)).ceil() as usize;
        let least = ((share + SLACK).floor() as usize).min(most);
        let taken: usize = self.rows(state).iter().map(|&row| self.uses(row)).sum();
        (least.saturating_sub(taken), most.saturating_sub(taken))
    }
}
