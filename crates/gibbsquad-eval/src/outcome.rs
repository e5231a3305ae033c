//! Runs, as estimators take them.

use gibbsquad_core::{Column, Error, Points};
use gibbsquad_emulator::Bounds;

use crate::check_nodes;

/// Points with their results and gaps. They need be no draws, nor have been chosen in any particular way.
#[derive(Debug, Clone)]
pub struct RunSet {
    /// The points, in an order in which any first part is well spread.
    pub points: Points,
    /// What their coordinates stand for.
    pub columns: Vec<Column>,
    /// The points that do not stand for the draws, in order. The others do so with equal weights.
    pub steered: Vec<usize>,
    /// Each output's results.
    pub outcomes: Vec<Outcome>,
}

/// An output's results.
#[derive(Debug, Clone, Default)]
pub struct Outcome {
    /// A value for each node. One that is not finite marks a gap.
    pub values: Vec<f64>,
    /// Further finite values at nodes that have one: each with its node, in node order.
    pub replicates: Vec<(usize, f64)>,
    /// The node of each run that finished, but in which it is undefined. Only a formula has any.
    pub undefined: Vec<usize>,
    /// Whether some replicates failed, so that the others cannot be matched with another output's.
    pub lacks_replicates: bool,
    /// Whether it was given as true and false, so that it is a probability even if it never varied.
    pub is_logical: bool,
    /// Whether its gaps lie together in the parameters, so that they share their error.
    pub has_clustered_gaps: bool,
    /// What it is known never to leave.
    pub bounds: Bounds,
}

impl RunSet {
    /// Those at the first `count` points.
    pub fn first(&self, count: usize) -> Self {
        Self {
            points: self.points.select(0..count),
            columns: self.columns.clone(),
            steered: self.steered.iter().copied().filter(|&node| node < count).collect(),
            outcomes: self.outcomes.iter().map(|outcome| outcome.first(count)).collect(),
        }
    }

    /// The nodes of an `outcome`'s design that stand for the draws, with a value or without.
    pub(crate) fn balanced(&self, outcome: &Outcome) -> Vec<usize> {
        let design = 0..outcome.design_size();
        let balanced: Vec<usize> = design.clone().filter(|node| self.steered.binary_search(node).is_err()).collect();
        if balanced.iter().any(|&node| outcome.values[node].is_finite()) { balanced } else { design.collect() }
    }
}

impl Outcome {
    /// A number from one run at each node.
    pub fn of(values: &[f64]) -> Self {
        Self { values: values.to_vec(), ..Self::default() }
    }

    pub(crate) fn check_all(outcomes: &[Self], nodes: usize) -> Result<(), Error> {
        for outcome in outcomes {
            let Self { values, replicates, .. } = outcome;
            let is_sound =
                |&(node, value): &(usize, f64)| node < nodes && values[node].is_finite() && value.is_finite();
            if values.len() != nodes || !replicates.iter().all(is_sound) || !replicates.is_sorted_by_key(|run| run.0) {
                return Err(Error::Settings(format!("the results do not fit the {nodes} nodes")));
            }
            check_nodes(outcome.present().len())?;
        }
        Ok(())
    }

    fn first(&self, count: usize) -> Self {
        let replicates = self.replicates.iter().copied().filter(|&(node, _)| node < count).collect();
        let undefined = self.undefined.iter().copied().filter(|&node| node < count).collect();
        Self { values: self.values[..count].to_vec(), replicates, undefined, ..*self }
    }

    /// The nodes that have a value.
    pub fn present(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&node| self.values[node].is_finite()).collect()
    }

    /// The number of nodes up to the last that has a result. They are a design in their own right.
    pub fn design_size(&self) -> usize {
        let last = self.values.iter().rposition(|value| value.is_finite()).max(self.undefined.last().copied());
        last.map_or(0, |last| last + 1)
    }

    /// A node's values.
    pub(crate) fn at(&self, node: usize) -> impl Iterator<Item = f64> + Clone {
        let from = self.replicates.partition_point(|&(other, _)| other < node);
        let replicates = self.replicates[from..].iter().take_while(move |&&(other, _)| other == node);
        [self.values[node]].into_iter().filter(|value| value.is_finite()).chain(replicates.map(|&(_, value)| value))
    }

    /// The mean of a function over the runs of a node that has some.
    pub(crate) fn mean_at(&self, node: usize, function: impl Fn(f64) -> f64) -> f64 {
        let count = self.at(node).count() as f64;
        self.at(node).map(|value| function(value) / count).sum()
    }

    /// Every value, node after node.
    pub fn all(&self) -> Vec<f64> {
        (0..self.values.len()).flat_map(|node| self.at(node)).collect()
    }

    /// The share of the design that lies in a cluster of gaps.
    pub(crate) fn unexplored(&self) -> f64 {
        if !self.has_clustered_gaps {
            return 0.0;
        }
        let is_gap = |node: &usize| !self.values[*node].is_finite() && self.undefined.binary_search(node).is_err();
        (0..self.design_size()).filter(is_gap).count() as f64 / self.design_size() as f64
    }

    /// Whether its mean is a probability.
    pub(crate) fn is_event(&self) -> bool {
        let all = || self.values.iter().chain(self.replicates.iter().map(|run| &run.1)).filter(|it| it.is_finite());
        let has_both = || all().any(|&value| value == 0.0) && all().any(|&value| value == 1.0);
        all().all(|&value| value == 0.0 || value == 1.0) && (self.is_logical || has_both())
    }

    /// Those that were given, or else those of an event.
    pub(crate) fn known_bounds(&self) -> Bounds {
        if self.bounds == Bounds::default() && self.is_event() { Bounds::UNIT } else { self.bounds }
    }
}
