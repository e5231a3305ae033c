//! Signs that runs side by side got each other's results, as through a work file that they share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use gibbsquad_core::Points;
use gibbsquad_io::Gathered;

use super::comparison::is_precise;

/// The outputs that are searched for twins.
const OUTPUTS: usize = 64;

/// The most times that runs are repeated alone, if they are seen to share a file. Without one it is once.
const MOST_CHECKS: usize = 3;

#[derive(Default)]
pub(super) struct Collisions {
    /// When each of this call's runs was under way, by a count of starts and ends.
    spans: BTreeMap<usize, Range<usize>>,
    /// Those that were repeated alone.
    cleared: BTreeSet<usize>,
    checks: usize,
    /// The files that were rewritten while several runs were under way, and how often.
    rewrites: BTreeMap<String, usize>,
}

/// Some runs to repeat alone.
pub(super) struct Suspicion {
    pub nodes: Vec<usize>,
    /// Whether they have the same results.
    pub are_twins: bool,
    pub files: Vec<String>,
}

impl Collisions {
    pub fn add_run(&mut self, node: usize, span: Range<usize>) {
        self.spans.insert(node, span);
    }

    pub fn add_rewrite(&mut self, file: String) {
        *self.rewrites.entry(file).or_default() += 1;
    }

    fn overlap(&self, a: usize, b: usize) -> bool {
        a != b && self.spans.get(&a).zip(self.spans.get(&b)).is_some_and(|(a, b)| a.start < b.end && b.start < a.end)
    }

    /// The first run that had another beside it.
    pub fn first_accompanied(&self) -> Option<usize> {
        self.spans.iter().find(|(_, span)| span.len() > 1).map(|(&node, _)| node)
    }

    /// `points` are the nodes.
    pub fn suspicion(&mut self, gathered: &Gathered, points: &Points) -> Option<Suspicion> {
        let first = self.first_accompanied()?;
        // A file that is rewritten once may be one run's own.
        let is_file_shared = self.rewrites.values().any(|&count| count > 1);
        if self.checks >= if is_file_shared { MOST_CHECKS } else { 1 } {
            return None;
        }
        let twins = self.twins(gathered, points, is_file_shared);
        let are_twins = twins.is_some();
        let nodes = twins.map(Vec::from).or_else(|| (is_file_shared && self.checks == 0).then(|| vec![first]))?;
        self.checks += 1;
        self.cleared.extend(&nodes);
        let files = self.rewrites.iter().filter(|(_, count)| **count > usize::from(is_file_shared));
        Some(Suspicion { nodes, are_twins, files: files.map(|(file, _)| file.clone()).collect() })
    }

    /// Two runs at different points that overlapped, and have the same value in most outputs that vary.
    fn twins(&self, gathered: &Gathered, points: &Points, is_file_shared: bool) -> Option<[usize; 2]> {
        let mut votes: BTreeMap<[usize; 2], usize> = BTreeMap::new();
        let mut varying = 0;
        for output in gathered.outputs.iter().step_by(gathered.outputs.len().div_ceil(OUTPUTS).max(1)) {
            let mut by_value: HashMap<u64, Vec<usize>> = HashMap::new();
            for (node, value) in output.values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
                by_value.entry(value.to_bits()).or_default().push(node);
            }
            if by_value.len() < 2 && !is_file_shared {
                continue;
            }
            varying += 1;
            for (value, nodes) in by_value.iter().filter(|(_, nodes)| nodes.len() > 1) {
                // A value that comes also in runs far apart, such as a cap, is the simulator's own.
                let has_company = |&a: &usize| nodes.iter().any(|&b| self.overlap(a, b));
                let is_telling =
                    (is_file_shared || is_precise(f64::from_bits(*value))) && nodes.iter().all(has_company);
                let other = nodes.iter().find(|&&other| points.row(other) != points.row(nodes[0]));
                if let Some(&other) =
                    other.filter(|_| is_telling && !nodes.iter().any(|node| self.cleared.contains(node)))
                {
                    *votes.entry([nodes[0], other]).or_default() += 1;
                }
            }
        }
        votes.into_iter().find(|&(_, count)| 2 * count >= varying).map(|(twins, _)| twins)
    }
}
