//! Repeating some finished runs, to see whether they still hold.

use std::collections::{BTreeMap, VecDeque};

use gibbsquad_core::Standardiser;
use gibbsquad_io::Gathered;

use super::comparison::{Finding, Spreads, Stray};
use crate::ledger::ByNode;
use crate::{Ending, Run};

/// A repeat that fails is tried once more.
const MOST_FAILURES: usize = 2;

pub(super) struct Check {
    /// For each node, its earlier run and its repeats.
    runs: BTreeMap<usize, (Run, Vec<Run>)>,
    /// Further nodes with their runs, for a second opinion.
    spare: Vec<(usize, Run)>,
    spreads: Spreads,
    to_start: VecDeque<usize>,
    under_way: usize,
    failures: Vec<(usize, String)>,
}

pub(super) enum Verdict {
    Agrees,
    /// Each has what was seen, such as `node 7 now gives peak = 3, not 2`.
    Noise(String),
    Differs(String),
}

impl Check {
    /// Of the first `count` of these `nodes` among the `earlier` runs, whose outputs are `gathered`.
    pub fn new(nodes: &[usize], count: usize, earlier: &ByNode, gathered: &Gathered) -> Self {
        let with_run = |node: &usize| Some((*node, Run::clone(earlier.get(node)?)));
        let mut check = Self {
            runs: BTreeMap::new(),
            spare: nodes.iter().filter_map(with_run).collect(),
            spreads: Spreads::of(gathered),
            to_start: VecDeque::new(),
            under_way: 0,
            failures: Vec::new(),
        };
        check.take_up(count);
        check
    }

    fn take_up(&mut self, count: usize) {
        for (node, run) in self.spare.drain(..count.min(self.spare.len())) {
            self.runs.insert(node, (run, Vec::new()));
            self.to_start.push_back(node);
        }
    }

    /// The numbers, from 1, of its nodes.
    pub fn numbers(&self) -> Vec<usize> {
        self.runs.keys().map(|node| node + 1).collect()
    }

    /// A node to repeat now.
    pub fn start(&mut self) -> Option<usize> {
        let node = self.to_start.pop_front()?;
        self.under_way += 1;
        Some(node)
    }

    pub fn take(&mut self, node: usize, ending: Ending) {
        self.under_way -= 1;
        match (ending, self.runs.get_mut(&node)) {
            (Ok(run), Some((_, repeats))) => repeats.push(run),
            (Ok(_), None) => {}
            (Err(failure), _) => {
                self.failures.push((node, failure.cause));
                self.to_start.push_back(node);
            }
        }
    }

    /// What was seen, if the repeats keep failing.
    pub fn failure(&self) -> Option<String> {
        self.failures.get(MOST_FAILURES - 1).map(|(node, cause)| format!("node {} now fails: {cause}", node + 1))
    }

    /// `None` while repeats are still to come, which this may add to.
    pub fn verdict(&mut self) -> Option<Verdict> {
        if let Some(how) = self.failure() {
            return Some(Verdict::Differs(how));
        }
        if self.under_way > 0 || !self.to_start.is_empty() {
            return None;
        }
        let (mut noise, mut strays, mut doubts) = (None, Vec::new(), Vec::new());
        for (&node, (earlier, repeats)) in &self.runs {
            let told = |how: String| format!("node {} now {how}", node + 1);
            match self.spreads.compare(earlier, repeats) {
                Finding::Agrees => {}
                Finding::Unsure(size) => doubts.push((repeats.len(), size, node)),
                Finding::Noise(how) => noise = Some(told(how)),
                Finding::Strays(own) => strays.push((node, own)),
                Finding::Differs(how) => return Some(Verdict::Differs(told(how))),
            }
        }
        let told = |node: usize, stray: &Stray| format!("node {} now {}", node + 1, stray.how);
        let is_common = |stray: &&Stray| strays.iter().all(|(_, others)| others.iter().any(|it| it.goes_with(stray)));
        let common = strays.first().and_then(|(node, own)| own.iter().find(is_common).map(|stray| told(*node, stray)));
        // Noise at one node explains the others too, and so do nodes that stray each in their own way.
        let unexplained = strays.first().filter(|_| common.is_none()).map(|(node, own)| told(*node, &own[0]));
        if let Some(how) = noise.or(unexplained) {
            return Some(Verdict::Noise(how));
        }
        if let Some(&(.., node)) = doubts.iter().max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1))) {
            self.to_start.push_back(node);
            return None;
        }
        match common {
            None => Some(Verdict::Agrees),
            Some(_) if !self.spare.is_empty() => {
                self.take_up(1);
                None
            }
            Some(how) if strays.len() == 1 => Some(Verdict::Noise(how)),
            Some(how) => Some(Verdict::Differs(how)),
        }
    }
}

/// Of some `nodes`, the one with the highest score in any output, that with the lowest, and the next most extreme. An
/// edit that touches only some runs most often touches those.
pub(super) fn most_extreme(gathered: &Gathered, nodes: &[usize]) -> Vec<usize> {
    // Each node's highest score, and its lowest with the sign turned.
    let mut farthest = vec![[f64::MIN; 2]; nodes.len()];
    for output in &gathered.outputs {
        let values: Vec<f64> =
            nodes.iter().map(|&node| output.values[node]).filter(|value| value.is_finite()).collect();
        let scale = Standardiser::uniform(&values);
        for (&node, [high, low]) in nodes.iter().zip(&mut farthest) {
            let score = scale.score(output.values[node]);
            *high = high.max(score);
            *low = low.max(-score);
        }
    }
    let mut chosen = Vec::new();
    for sides in [0..1, 1..2, 0..2] {
        let score = |ends: &[f64; 2]| ends[sides.clone()].iter().copied().fold(f64::MIN, f64::max);
        let others = nodes.iter().zip(&farthest).filter(|(node, _)| !chosen.contains(*node));
        let best = others.max_by(|a, b| score(a.1).total_cmp(&score(b.1)));
        chosen.extend(best.map(|(&node, _)| node));
    }
    chosen
}
