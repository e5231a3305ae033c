//! One output's results, as estimators take them.

use gibbsquad_core::{Error, Standardiser};

use crate::check_nodes;

/// An output's results.
#[derive(Debug, Clone, Copy, Default)]
pub struct Outcome<'a> {
    /// A value for each node. One that is not finite marks a gap.
    pub values: &'a [f64],
    /// Further finite values at nodes that have one: each with its node, in node order.
    pub replicates: &'a [(usize, f64)],
    /// Whether it was given as true and false, so that it is a probability even if it never varied.
    pub is_logical: bool,
    /// Whether its gaps lie together in the parameters, so that they share their error.
    pub has_clustered_gaps: bool,
    /// The nodes that were sent to where an emulator was unsure, in order. The others are equally weighted.
    pub steered: &'a [usize],
    /// Whether it may have either sign even if the runs show only one, as a difference may.
    pub may_change_sign: bool,
    /// Values for which the chance of being at most that is wanted.
    pub thresholds: &'a [f64],
}

impl<'a> Outcome<'a> {
    /// A number from one run at each node.
    pub fn of(values: &'a [f64]) -> Self {
        Self { values, ..Self::default() }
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

    /// The nodes that have a value.
    pub fn present(&self) -> Vec<usize> {
        (0..self.values.len()).filter(|&node| self.values[node].is_finite()).collect()
    }

    /// The number of nodes up to the last that has a value. They are a design in their own right.
    pub fn design_size(&self) -> usize {
        self.values.iter().rposition(|value| value.is_finite()).map_or(0, |last| last + 1)
    }

    /// A node's values.
    pub(crate) fn at(&self, node: usize) -> impl Iterator<Item = f64> + Clone + 'a {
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
    pub(crate) fn all(&self) -> Vec<f64> {
        (0..self.values.len()).flat_map(|node| self.at(node)).collect()
    }

    /// The nodes of the design that stand for the draws, with a value or without.
    pub(crate) fn balanced(&self) -> Vec<usize> {
        let design = 0..self.design_size();
        let balanced: Vec<usize> = design.clone().filter(|node| self.steered.binary_search(node).is_err()).collect();
        if balanced.iter().any(|&node| self.values[node].is_finite()) { balanced } else { design.collect() }
    }

    /// The nodes whose values show what is usual: the balanced ones, unless only the others show any spread.
    pub(crate) fn typical(&self) -> Vec<usize> {
        let mut nodes = self.balanced();
        nodes.retain(|&node| self.values[node].is_finite());
        let varies = nodes.iter().any(|&node| self.values[node] != self.values[nodes[0]]);
        if varies { nodes } else { self.present() }
    }

    /// Its mean and sd. Each typical node counts alike, however often it was run.
    pub(crate) fn scale(&self) -> Standardiser {
        let present = self.typical();
        let weighted = |&node: &usize| {
            let weight = 1.0 / (present.len() * self.at(node).count()) as f64;
            self.at(node).map(move |value| (value, weight))
        };
        Standardiser::of(present.iter().flat_map(weighted))
    }

    /// The share of the design that lies in a cluster of gaps.
    pub(crate) fn unexplored(&self) -> f64 {
        if self.has_clustered_gaps { 1.0 - self.present().len() as f64 / self.design_size() as f64 } else { 0.0 }
    }

    /// Whether its mean is a probability.
    pub(crate) fn is_event(&self) -> bool {
        let all = self.all();
        let has_both = all.contains(&0.0) && all.contains(&1.0);
        (self.is_logical || has_both) && all.iter().all(|&value| value == 0.0 || value == 1.0)
    }
}
