//! The finished runs, in memory and in a journal.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use gibbsquad_core::Remedy;
use gibbsquad_io::{Array, Frame, layout_difference, stack};

use super::Run;
use super::journal::Journal;
use crate::saved::checkpoint_v1::{Line, Plan, fingerprint};
use gibbsquad_quadrature::{Error, NodeRows, Nodes, Result, Runs};

/// What messages call the runs together.
pub(super) const RESULTS: &str = "the results";

/// If so many runs fail at the start, the fault is in the simulator and not in the nodes.
pub(super) const FIRST_RUNS: usize = 5;

/// A digest of each part of a simulator, such as its command and its script, by name.
pub type Signature = BTreeMap<String, String>;

/// The runs that have finished, by node from 0. By default it is in memory alone.
#[derive(Debug, Default)]
pub struct Ledger {
    journal: Option<Journal>,
    /// Each with the fingerprint of its node.
    runs: BTreeMap<usize, (String, Run)>,
    /// Whether it is about to be given the runs of a [resumed plan](Self::resume_plan).
    is_resumed: bool,
    /// The first new nodes of the round that is under way.
    watched: Vec<usize>,
    /// Whether the very first node must give a result.
    needs_first: bool,
    pub(super) signature: Option<Signature>,
    pub(super) plan: Option<Plan>,
}

impl Ledger {
    /// With a journal, which is created if need be, and is closed to other processes from now on.
    ///
    /// # Errors
    ///
    /// If it cannot be opened, is in use, or is another kind of file.
    pub fn open(path: &Path) -> Result<Self> {
        let (journal, lines) = Journal::open(path)?;
        let mut ledger = Self { journal: Some(journal), ..Self::default() };
        for text in lines {
            // A line that was cut short counts as a run that did not finish.
            let Ok(line) = serde_json::from_str::<Line>(&text) else { continue };
            ledger.signature = line.simulator.or(ledger.signature);
            ledger.plan = line.plan.or(ledger.plan);
            if let (Some(number @ 1..), Some(fingerprint), Ok(run)) =
                (line.node, line.fingerprint, Run::from_json(text))
            {
                ledger.runs.insert(number - 1, (fingerprint, run));
            }
        }
        Ok(ledger)
    }

    /// Lets other processes have the journal. Runs that end late can still be kept.
    pub fn release(&mut self) {
        if let Some(journal) = &mut self.journal {
            journal.release();
        }
    }

    /// Whether no run has finished.
    pub fn is_empty(&self) -> bool {
        self.runs.is_empty()
    }

    /// A node's latest run.
    pub fn run(&self, node: usize) -> Option<&Run> {
        self.runs.get(&node).map(|(_, run)| run)
    }

    /// The nodes that have no run, or one that is [unlike most](Self::misfits).
    ///
    /// # Errors
    ///
    /// If the runs come from other nodes.
    pub fn waiting(&self, rows: &NodeRows) -> Result<Vec<usize>> {
        let count = rows.points.len();
        if let Some((node, _)) = self.runs.range(..count).find(|&(&node, (saved, _))| *saved != fingerprint(rows, node))
        {
            let cause = format!("{} holds runs of other nodes (node {} differs)", self.name(), node + 1);
            return Err(Error::Undecided(cause, Remedy::Elsewhere));
        }
        let (usual, _) = self.by_layout(count);
        Ok((0..count).filter(|node| !usual.contains_key(node)).collect())
    }

    /// Keeps a run, and returns once it is on the disk.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written. The run is then still in memory.
    pub fn keep(&mut self, rows: &NodeRows, node: usize, run: Run) -> Result<()> {
        let fingerprint = fingerprint(rows, node);
        let written = self.journal.as_ref().map_or(Ok(()), |journal| {
            let mut line: serde_json::Map<_, _> = serde_json::from_str(run.json()).unwrap_or_default();
            line.shift_insert(0, "node".into(), (node + 1).into());
            line.shift_insert(1, "fingerprint".into(), fingerprint.as_str().into());
            journal.append(&serde_json::Value::from(line).to_string())
        });
        self.runs.insert(node, (fingerprint, run));
        written
    }

    /// Takes a run from elsewhere, in place of any other that the node has.
    ///
    /// # Errors
    ///
    /// As [`keep`](Self::keep).
    pub fn resume(&mut self, rows: &NodeRows, node: usize, run: Run) -> Result<()> {
        if self.run(node).is_some_and(|own| own.arrays == run.arrays) { Ok(()) } else { self.keep(rows, node, run) }
    }

    /// Says which simulator the runs come from.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written.
    pub fn sign(&mut self, signature: Signature) -> Result<()> {
        if self.signature.as_ref() != Some(&signature) {
            self.append(&Line { simulator: Some(signature.clone()), ..Line::default() })?;
            self.signature = Some(signature);
        }
        Ok(())
    }

    /// The nodes that rounds have chosen, in a form that [`resume_plan`](Self::resume_plan) takes.
    pub fn plan_json(&self) -> Option<String> {
        serde_json::to_string(self.plan.as_ref()?).ok()
    }

    /// Goes on from another ledger's nodes, unless this one has runs of its own.
    ///
    /// # Errors
    ///
    /// If that is no plan, or the journal cannot be written.
    pub fn resume_plan(&mut self, json: &str) -> Result<()> {
        let plan = serde_json::from_str(json).map_err(|cause| Error::Input(format!("the plan is damaged: {cause}")))?;
        if self.is_empty() {
            self.set_plan(plan)?;
            self.is_resumed = true;
        }
        Ok(())
    }

    /// Whether it has runs, or is about to be given some.
    pub(super) fn is_under_way(&self) -> bool {
        self.is_resumed || !self.is_empty()
    }

    pub(super) fn set_plan(&mut self, plan: Plan) -> Result<()> {
        if self.plan.as_ref() != Some(&plan) {
            self.append(&Line { plan: Some(plan.clone()), ..Line::default() })?;
            self.plan = Some(plan);
        }
        Ok(())
    }

    /// Says that the waiting ones of `count` nodes are about to be run.
    ///
    /// Where failures are allowed and the simulator has worked before, it is not [given up](Self::gives_up).
    pub fn begin_round(&mut self, count: usize, allow_missing: bool) {
        let first_new = self.by_layout(count).0.last_key_value().map_or(0, |(node, _)| node + 1);
        let is_watched = first_new + FIRST_RUNS <= count && (first_new == 0 || !allow_missing);
        self.watched = if is_watched { (first_new..first_new + FIRST_RUNS).collect() } else { Vec::new() };
        self.needs_first = first_new == 0 && !allow_missing;
    }

    /// Whether to start no more runs: if the very first returned something unusable, or the round's first five new
    /// ones have all `failed` or have outputs unlike the others'. It gives the node that shows why.
    pub fn gives_up(&self, failed: impl Fn(usize) -> bool, is_first_unusable: bool) -> Option<usize> {
        let Self { watched, needs_first, .. } = self;
        if *needs_first && is_first_unusable {
            return Some(0);
        }
        let &last = watched.last()?;
        if !watched.iter().all(|&node| failed(node) || self.runs.contains_key(&node)) {
            return None;
        }
        let (usual, others) = self.by_layout(last + 1);
        let has_no_rule = usual.len() == 1 && others.len() == FIRST_RUNS - 1;
        let bad: Vec<usize> = watched.iter().copied().filter(|node| !usual.contains_key(node)).collect();
        bad.first().copied().filter(|_| has_no_rule || bad.len() == FIRST_RUNS)
    }

    /// The runs among the first `count` whose outputs, labels or shapes are not those of most, and how they differ.
    pub fn misfits(&self, count: usize) -> Vec<(usize, String)> {
        let (usual, others) = self.by_layout(count);
        let Some((first, like)) = usual.first_key_value() else { return Vec::new() };
        let describe = |(node, run): (usize, Cow<'_, Run>)| {
            let how = layout_difference(&like.arrays, &run.arrays).unwrap_or_default();
            (node, format!("its result {how}, unlike that of node {}", first + 1))
        };
        others.into_iter().map(describe).collect()
    }

    /// The results at the `nodes`, with gaps for the misfits.
    ///
    /// # Errors
    ///
    /// If no run has finished.
    pub fn runs(&self, nodes: &Nodes) -> Result<Runs> {
        let arrays = stack(RESULTS, "node", &self.usual_arrays(nodes.points().len()))?;
        Runs::from_frames(&[Frame::new(RESULTS, arrays)?], nodes)
    }

    /// For each of the first `count` nodes, its outputs unless it is waiting.
    pub(super) fn usual_arrays(&self, count: usize) -> Vec<Option<Vec<Array>>> {
        let (usual, _) = self.by_layout(count);
        (0..count).map(|node| usual.get(&node).map(|run| run.arrays.clone())).collect()
    }

    /// What messages call it.
    pub(super) fn name(&self) -> &str {
        self.journal.as_ref().map_or("the earlier study", |journal| &journal.name)
    }

    /// The runs that have the commonest layout, or the earliest of those in a tie; and the others.
    fn by_layout(&self, count: usize) -> (BTreeMap<usize, Cow<'_, Run>>, BTreeMap<usize, Cow<'_, Run>>) {
        let runs = || self.runs.range(..count).map(|(&node, (_, run))| (node, run));
        // Runs without labels take the others', if those all have theirs in one order.
        let labelled: Vec<&Run> = runs().map(|(_, run)| run).filter(|run| run.has_labels).collect();
        let is_alike = |run: &&Run| run.arrays.iter().map(|a| &a.axes).eq(labelled[0].arrays.iter().map(|a| &a.axes));
        let like = labelled.first().filter(|_| labelled.iter().all(is_alike));
        let runs: Vec<(usize, Cow<'_, Run>)> =
            runs().map(|(node, run)| (node, run.labelled_like(like.copied()))).collect();
        let mut votes: HashMap<u64, (usize, Reverse<usize>)> = HashMap::new();
        for (node, run) in &runs {
            votes.entry(run.layout).or_insert((0, Reverse(*node))).0 += 1;
        }
        let commonest = votes.into_iter().max_by_key(|&(_, votes)| votes).map(|(layout, _)| layout);
        runs.into_iter().partition(|(_, run)| Some(run.layout) == commonest)
    }

    fn append(&self, line: &Line) -> Result<()> {
        let text = serde_json::to_string(line).expect("a line holds only lists, numbers and text");
        self.journal.as_ref().map_or(Ok(()), |journal| journal.append(&text))
    }
}
