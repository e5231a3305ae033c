//! Which runs are missing, and whether they lie together in the parameters.

use std::collections::BTreeMap;

use gibbsquad_eval::Outcome;

use crate::NodeRows;
use crate::wording::{listed, named, rounded};

/// Failures at random are taken for a cluster about this often.
const FALSE_ALARMS: f64 = 0.02;

/// The nodes at which some outputs have no value, before the last at which they have one.
pub(super) struct Gaps {
    pub nodes: Vec<usize>,
    pub outputs: Vec<usize>,
    pub cluster: Option<Cluster>,
}

/// One end of a column, where failures are too common for chance.
pub(super) struct Cluster {
    column: usize,
    is_above: bool,
    edge: f64,
    /// The failures and the nodes from the edge outwards.
    failed: usize,
    nodes: usize,
    log_chance: f64,
}

impl Gaps {
    /// One for each set of gaps that an output has.
    pub fn all_of(outcomes: &[&Outcome], rows: &NodeRows) -> Vec<Self> {
        let mut patterns: BTreeMap<(Vec<usize>, usize), Vec<usize>> = BTreeMap::new();
        for (output, outcome) in outcomes.iter().enumerate() {
            let design = outcome.design_size();
            let gaps: Vec<usize> = (0..design).filter(|&node| !outcome.values[node].is_finite()).collect();
            if !gaps.is_empty() {
                patterns.entry((gaps, design)).or_default().push(output);
            }
        }
        let gaps = |((nodes, design), outputs): ((Vec<usize>, usize), _)| Self {
            cluster: Cluster::find(rows, &nodes, design),
            nodes,
            outputs,
        };
        patterns.into_iter().map(gaps).collect()
    }

    /// What the user should know, given all outputs' `names`.
    pub fn note(&self, names: &[String], rows: &NodeRows) -> String {
        let numbers: Vec<usize> = self.nodes.iter().map(|node| node + 1).collect();
        let total = rows.points.len();
        let note = if self.outputs.len() < names.len() {
            let outputs = named(self.outputs.iter().map(|&k| &names[k]));
            format!("{} of {total} runs have no value for {outputs} (node {})", numbers.len(), listed(&numbers))
        } else {
            failed_or_missing(&numbers, total)
        };
        let Some(Cluster { column, is_above, edge, failed, nodes, .. }) = &self.cluster else {
            return note + ". The estimates correct for the gaps, but failures that depend on the result can bias them";
        };
        let name = rows.names[*column].escape_debug();
        let relation = if *is_above { '≥' } else { '≤' };
        let edge = rounded(*edge);
        format!(
            "{note}. They cluster where {name} {relation} {edge}: {failed} of the {nodes} runs there have no value. The \
             intervals are widened for that, but the results there are extrapolated"
        )
    }
}

/// For the nodes with these `numbers`, among a `total`.
pub(super) fn failed_or_missing(numbers: &[usize], total: usize) -> String {
    format!("{} of {total} runs failed or are missing (node {})", numbers.len(), listed(numbers))
}

impl Cluster {
    /// The least likely excess of `failures` beyond any edge, if chance would seldom give one so unlikely.
    fn find(rows: &NodeRows, failures: &[usize], design: usize) -> Option<Self> {
        let mut candidates = Vec::new();
        for column in (0..rows.points.dim()).filter(|&column| rows.columns[column].levels.is_none()) {
            let values = &rows.points.column(column)[..design];
            for is_above in [true, false] {
                let outwards = |node: usize| if is_above { values[node] } else { -values[node] };
                for &failure in failures {
                    let is_beyond = |&node: &usize| outwards(node) >= outwards(failure);
                    let failed = failures.iter().copied().filter(is_beyond).count();
                    let nodes = (0..design).filter(is_beyond).count();
                    let log_chance = log_chance_of_at_least(failed, nodes, failures.len(), design);
                    candidates.push(Self { column, is_above, edge: values[failure], failed, nodes, log_chance });
                }
            }
        }
        // The edges of one column overlap so much that they count as about the root of their number.
        let tests = (2 * rows.points.dim()) as f64 * (failures.len() as f64).sqrt();
        let best = candidates.into_iter().min_by(|a, b| a.log_chance.total_cmp(&b.log_chance));
        best.filter(|cluster| cluster.log_chance < (FALSE_ALARMS / tests).ln())
    }
}

/// The hypergeometric tail: that `chosen` of `total` nodes hold at least `hits` of the `failures`.
fn log_chance_of_at_least(hits: usize, chosen: usize, failures: usize, total: usize) -> f64 {
    if hits * total <= chosen * failures {
        return 0.0;
    }
    let log_factorial = |n: usize| libm::lgamma(n as f64 + 1.0);
    let log_choose = |n: usize, k: usize| log_factorial(n) - log_factorial(k) - log_factorial(n - k);
    let first = log_choose(failures, hits) + log_choose(total - failures, chosen - hits) - log_choose(total, chosen);
    let mut term = 1.0;
    let mut sum = 1.0;
    for k in hits..failures.min(chosen) {
        term *= ((failures - k) * (chosen - k)) as f64 / ((k + 1) * (total + k + 1 - failures - chosen)) as f64;
        sum += term;
    }
    first + f64::ln(sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tail_matches_enumeration() {
        // The first 4 of 12 nodes fail, and each mask chooses 5.
        let masks: Vec<u32> = (0..1 << 12).filter(|mask: &u32| mask.count_ones() == 5).collect();
        for hits in 2..=4 {
            let count = masks.iter().filter(|&&mask| (mask & 0b1111).count_ones() as usize >= hits).count();
            let chance = log_chance_of_at_least(hits, 5, 4, 12).exp();
            assert!((chance - count as f64 / masks.len() as f64).abs() < 1e-12);
        }
    }
}
