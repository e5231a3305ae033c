//! Signs that runs side by side got each other's results, as through a work file that they share.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use gibbsquad_core::Points;
use gibbsquad_io::{Gathered, GatheredOutput};
use gibbsquad_quadrature::{Monitor, Nodes, Result, Runs};

use super::comparison::is_precise;
use super::misses::misses;

/// The outputs that are searched for twins.
const OUTPUTS: usize = 64;

/// Where more runs share a value, that is a cap of the simulator's own.
const MOST_TWINS: usize = 4;

/// The most times that runs are repeated alone, if they are seen to share a file. Without one it is once.
const MOST_CHECKS: usize = 3;

/// A fit that misses this share of the variance may hide collisions: in general, and where runs share a file.
const POOR_FIT: [f64; 2] = [0.1, 0.001];
const NO_FIT: f64 = 0.5;

/// Fewer runs seldom fit well anyway.
const FEWEST_RUNS: usize = 10;

#[derive(Default)]
pub(super) struct Collisions {
    /// When each of this call's runs was under way, by a count of starts and ends.
    spans: BTreeMap<usize, Range<usize>>,
    /// Those that were repeated alone.
    cleared: BTreeSet<usize>,
    checks: usize,
    has_judged_fit: bool,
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

    fn first_pair(&self) -> Option<[usize; 2]> {
        let (&first, _) = self.spans.iter().find(|(_, span)| span.len() > 1)?;
        self.spans.keys().find(|&&other| self.overlap(first, other)).map(|&other| [first, other])
    }

    /// A file that is rewritten once may be one run's own.
    fn is_file_shared(&self) -> bool {
        self.rewrites.values().any(|&count| count > 1)
    }

    /// Whether there is reason to look at the results at once.
    pub fn is_urgent(&self) -> bool {
        self.checks == 0 && self.is_file_shared() && self.first_pair().is_some()
    }

    /// `points` are the nodes.
    pub fn suspicion(&mut self, gathered: &Gathered, points: &Points) -> Option<Suspicion> {
        let pair = self.first_pair()?;
        let is_file_shared = self.is_file_shared();
        if self.checks >= if is_file_shared { MOST_CHECKS } else { 1 } {
            return None;
        }
        let twins = self.twins(gathered, points, is_file_shared);
        // Of two runs that collide, one may have the right result.
        let nodes = twins.or((is_file_shared && self.checks == 0).then_some(pair))?;
        Some(self.suspect(nodes.into(), twins.is_some()))
    }

    /// After the last run: the one that the others predict worst, if the fit is poor. A run that got part of another's
    /// input has no twin, and its work file may be anywhere.
    pub fn last_suspicion(&mut self, nodes: &Nodes, runs: &Runs, monitor: &dyn Monitor) -> Result<Option<Suspicion>> {
        if std::mem::replace(&mut self.has_judged_fit, true)
            || self.spans.len() < FEWEST_RUNS
            || self.first_pair().is_none()
        {
            return Ok(None);
        }
        let accompanied: Vec<usize> =
            self.spans.iter().filter(|(_, span)| span.len() > 1).map(|(&node, _)| node).collect();
        let misses = misses(nodes, runs, &accompanied, monitor)?;
        let missed: f64 = misses.values().sum();
        // Where most runs are wrong, the worst may be a right one. Two that start together cannot both be.
        if let Some(pair) = self.first_pair().filter(|_| missed > NO_FIT && self.checks == 0) {
            return Ok(Some(self.suspect(pair.into(), false)));
        }
        let is_poor = missed > POOR_FIT[usize::from(self.is_file_shared())];
        let others = misses.into_iter().filter(|(node, _)| is_poor && !self.cleared.contains(node));
        let worst = others.max_by(|a, b| a.1.total_cmp(&b.1));
        Ok(worst.map(|(node, _)| self.suspect(vec![node], false)))
    }

    fn suspect(&mut self, nodes: Vec<usize>, are_twins: bool) -> Suspicion {
        self.checks += 1;
        self.cleared.extend(&nodes);
        let files = self.rewrites.iter().filter(|(_, count)| **count > 1);
        Suspicion { nodes, are_twins, files: files.map(|(file, _)| file.clone()).collect() }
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

/// Two of these `nodes` that are different `points`, and yet share the first output that varies to many digits.
pub(super) fn precise_twins(gathered: &Gathered, points: &Points, nodes: &[usize]) -> Option<[usize; 2]> {
    let varies = |output: &&GatheredOutput| nodes.iter().any(|&node| output.values[node] != output.values[nodes[0]]);
    let values = &gathered.outputs.iter().find(varies).or(gathered.outputs.first())?.values;
    let mut sorted: Vec<usize> = nodes.iter().copied().filter(|&node| is_precise(values[node])).collect();
    sorted.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
    let mut groups = sorted.chunk_by(|&a, &b| values[a] == values[b]);
    groups.find_map(|group| match *group {
        [one, other, ..] if group.len() <= MOST_TWINS && points.row(one) != points.row(other) => Some([one, other]),
        _ => None,
    })
}
