//! The finished runs, in memory and in a journal.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use gibbsquad_core::Remedy;
use gibbsquad_io::{Array, Gathered, gather};
use gibbsquad_quadrature::{Error, EstimateSettings, NoData, NodeRows, Result, Runs};
use serde::{Deserialize, Serialize};

use crate::Run;
use crate::journal::Journal;
use crate::saved::checkpoint_v1::{Line, Outputs, Plan, RunLine, Standing, fingerprint};
use crate::saved::positional::{is_keyed, keyed_like};

/// What messages call the runs together.
const RESULTS: &str = "the results";

/// The session of runs that have none.
const NO_SESSION: usize = 0;

/// A digest of each part of a simulator, such as its command and its script, by name.
pub type Signature = BTreeMap<String, String>;

/// What a run is for. Kept beside a run that is under way, it lets a later study [recover](Ledger::recover) that.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ticket {
    pub(crate) node: usize,
    pub(crate) session: usize,
    pub(crate) fingerprint: String,
}

impl Ticket {
    /// The journal's line for its `run`. A worker can leave that on the disk for [`Ledger::recover_line`].
    pub fn line_for(&self, run: &Run) -> String {
        let Self { node, session, fingerprint } = self;
        let line = RunLine { node: node + 1, fingerprint, session: *session, outputs: Outputs::of(run) };
        serde_json::to_string(&line).expect("a line holds only lists, numbers and text")
    }
}

/// The run in a `line` that was read from this `text`, if it holds a sound one.
fn run_in(line: &Line, text: &str) -> Option<(Ticket, Run)> {
    let node = line.node?.checked_sub(1)?;
    let ticket = Ticket { node, session: line.session.unwrap_or(NO_SESSION), fingerprint: line.fingerprint.clone()? };
    Some((ticket, serde_json::from_str::<Outputs>(text).ok()?.restore()?))
}

/// The runs that have finished, by node from 0. By default it is in memory alone.
#[derive(Debug, Default)]
pub struct Ledger {
    journal: Option<Journal>,
    /// In the order in which they ended, whether or not they count.
    entries: Vec<(Ticket, Run)>,
    /// Those that do not count for as long as they are seen to hold one of the `marks`.
    marked: Vec<(Ticket, Run)>,
    standings: BTreeMap<usize, Standing>,
    /// Whether it is about to be given the runs of a [resumed plan](Self::resume_plan).
    is_resumed: bool,
    /// The last line of each other kind.
    pub(crate) signature: Option<Signature>,
    pub(crate) plan: Option<Plan>,
    pub(crate) table: Option<String>,
    pub(crate) no_data: Option<Vec<f64>>,
    pub(crate) marks: Vec<String>,
    /// What was last gathered, as long curves make that slow.
    last_gathered: Mutex<Option<(Places, Gathered)>>,
}

/// For each node, the place of its run among the entries.
type Places = Vec<Option<usize>>;

/// A run for some of the nodes.
pub(crate) type ByNode<'a> = BTreeMap<usize, &'a Run>;

impl Ledger {
    /// With a journal, which is created if need be, and is closed to other processes from now on.
    ///
    /// # Errors
    ///
    /// If it cannot be opened, is in use, or is another kind of file.
    pub fn open(path: &Path) -> Result<Self> {
        let (journal, lines) = Journal::open(path)?;
        Ok(Self { journal: Some(journal), ..Self::of_lines(lines) })
    }

    /// A copy in memory of what a journal holds.
    ///
    /// # Errors
    ///
    /// If it cannot be read, or is another kind of file.
    pub fn read(path: &Path) -> Result<Self> {
        Journal::read(path).map(Self::of_lines)
    }

    fn of_lines(lines: Vec<String>) -> Self {
        let mut ledger = Self::default();
        for text in lines {
            // A line that was cut short counts as a run that did not finish.
            let Ok(line) = serde_json::from_str::<Line>(&text) else { continue };
            ledger.entries.extend(run_in(&line, &text));
            ledger.apply(line);
        }
        ledger
    }

    fn apply(&mut self, line: Line) {
        self.standings.extend(line.session.zip(line.standing));
        if line.withdrawn.is_some() || line.marks.is_some() {
            self.last_gathered = Mutex::default();
        }
        if let Some(number) = line.withdrawn {
            self.entries.retain(|(ticket, _)| ticket.node + 1 != number);
            self.marked.retain(|(ticket, _)| ticket.node + 1 != number);
        }
        if let Some((marks, numbers)) = line.marks {
            self.mark(&numbers);
            self.marks = marks;
        }
        self.signature = line.simulator.or(self.signature.take());
        self.plan = line.plan.or(self.plan.take());
        self.table = line.table.or(self.table.take());
        self.no_data = line.no_data.or(self.no_data.take());
    }

    /// The runs of other nodes that were marked count again, unless they have been replaced.
    fn mark(&mut self, numbers: &[usize]) {
        let mut all = std::mem::take(&mut self.marked);
        all.append(&mut self.entries);
        (self.marked, self.entries) = all.into_iter().partition(|(ticket, _)| numbers.contains(&(ticket.node + 1)));
    }

    /// The nodes that have a run that counts, or would but for a mark.
    pub(crate) fn markable(&self) -> BTreeSet<usize> {
        self.marked.iter().map(|(ticket, _)| ticket.node).chain(self.finished().into_keys()).collect()
    }

    /// Takes any line but a run's. It counts in memory also if it cannot be written.
    pub(crate) fn record(&mut self, line: Line) -> Result<()> {
        let text = serde_json::to_string(&line).expect("a line holds only lists, numbers and text");
        self.apply(line);
        self.journal.as_ref().map_or(Ok(()), |journal| journal.append(&text))
    }

    /// Lets other processes have the journal. Runs that end late can still be kept.
    pub fn release(&mut self) {
        if let Some(journal) = &mut self.journal {
            journal.release();
        }
    }

    /// Keeps a run from elsewhere, in place of any other that the node has, and returns once it is on the disk.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written. The run is then still in memory.
    pub fn keep(&mut self, rows: &NodeRows, node: usize, run: Run) -> Result<()> {
        self.add(Ticket { node, session: NO_SESSION, fingerprint: fingerprint(rows, node) }, run)
    }

    /// Keeps a run that ended after its study had gone, and says whether it was new.
    ///
    /// # Errors
    ///
    /// As [`keep`](Self::keep).
    pub fn recover(&mut self, ticket: Ticket, run: Run) -> Result<bool> {
        let is_wanted = self.standings.get(&ticket.session).is_some_and(|&standing| standing != Standing::Refuted);
        let is_new = is_wanted && self.entries.iter().all(|(other, _)| *other != ticket);
        if is_new {
            self.add(ticket, run)?;
        }
        Ok(is_new)
    }

    /// The same from a [line](Ticket::line_for) that a worker left. Any other text is passed over.
    ///
    /// # Errors
    ///
    /// As [`keep`](Self::keep).
    pub fn recover_line(&mut self, text: &str) -> Result<bool> {
        let left = serde_json::from_str(text).ok().and_then(|line| run_in(&line, text));
        left.map_or(Ok(false), |(ticket, run)| self.recover(ticket, run))
    }

    pub(crate) fn add(&mut self, ticket: Ticket, run: Run) -> Result<()> {
        let written = self.journal.as_ref().map_or(Ok(()), |journal| journal.append(&ticket.line_for(&run)));
        self.entries.push((ticket, run));
        written
    }

    pub(crate) fn withdraw(&mut self, node: usize) -> Result<()> {
        self.record(Line { withdrawn: Some(node + 1), ..Line::default() })
    }

    pub(crate) fn standing(&self, session: usize) -> Option<Standing> {
        if session == NO_SESSION { Some(Standing::Trusted) } else { self.standings.get(&session).copied() }
    }

    pub(crate) fn set_standing(&mut self, session: usize, standing: Standing) -> Result<()> {
        if self.standing(session) == Some(standing) {
            return Ok(());
        }
        self.record(Line { session: Some(session), standing: Some(standing), ..Line::default() })
    }

    pub(crate) fn next_session(&self) -> usize {
        self.standings.last_key_value().map_or(NO_SESSION, |(&session, _)| session).saturating_add(1)
    }

    pub(crate) fn unchecked_sessions(&self) -> Vec<usize> {
        self.standings
            .iter()
            .filter(|(_, standing)| **standing == Standing::Unchecked)
            .map(|(&session, _)| session)
            .collect()
    }

    /// The runs of the sessions that `count`, in the order in which they ended.
    pub(crate) fn in_order(&self, count: impl Fn(usize) -> bool) -> impl DoubleEndedIterator<Item = (usize, &Run)> {
        self.entries.iter().filter(move |(ticket, _)| count(ticket.session)).map(|(ticket, run)| (ticket.node, run))
    }

    pub(crate) fn is_trusted(&self, session: usize) -> bool {
        self.standing(session) == Some(Standing::Trusted)
    }

    /// Each node's latest run that counts.
    pub fn finished(&self) -> BTreeMap<usize, &Run> {
        self.in_order(|session| self.is_trusted(session)).collect()
    }

    /// The outputs of the latest runs at the first so many `nodes`, among the sessions that `count`.
    pub(crate) fn gathered(&self, count: impl Fn(usize) -> bool, nodes: usize) -> Result<Gathered> {
        let mut places: Places = vec![None; nodes];
        for (place, (ticket, _)) in self.entries.iter().enumerate() {
            if ticket.node < nodes && count(ticket.session) {
                places[ticket.node] = Some(place);
            }
        }
        let mut last = self.last_gathered.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, gathered)) = last.as_ref().filter(|(known, _)| *known == places) {
            return Ok(gathered.clone());
        }
        let gathered = gathered_rows(&Vec::from_iter(places.iter().map(|&place| Some(&self.entries[place?].1))))?;
        Ok(last.insert((places, gathered)).1.clone())
    }

    /// The same for the runs that count.
    pub(crate) fn trusted_outputs(&self, nodes: usize) -> Result<Gathered> {
        self.gathered(|session| self.is_trusted(session), nodes)
    }

    /// The results at these nodes, on common times. A run that cannot be matched with most is left out.
    ///
    /// # Errors
    ///
    /// If no run has finished, they come from other nodes, or their times have nothing in common.
    pub fn runs(&self, rows: &NodeRows) -> Result<Runs> {
        self.check_nodes(rows)?;
        let gathered = self.trusted_outputs(rows.points.len())?;
        if gathered.outputs.is_empty() {
            return Err(Error::Input(format!("{RESULTS}: no run has finished")));
        }
        Ok(gathered.into())
    }

    pub(crate) fn check_nodes(&self, rows: &NodeRows) -> Result<()> {
        let tickets = self.entries.iter().map(|(ticket, _)| ticket).filter(|ticket| ticket.node < rows.points.len());
        let mut counted = tickets.filter(|ticket| self.standing(ticket.session) != Some(Standing::Refuted));
        match counted.find(|ticket| ticket.fingerprint != fingerprint(rows, ticket.node)) {
            Some(Ticket { node, .. }) => {
                let cause = format!("{} holds runs of other nodes (node {} differs)", self.name(), node + 1);
                Err(Error::Undecided(cause, Remedy::Elsewhere))
            }
            None => Ok(()),
        }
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
        if !self.is_under_way() {
            self.set_plan(plan)?;
            self.is_resumed = true;
        }
        Ok(())
    }

    /// Whether it has runs, or is about to be given some.
    pub(crate) fn is_under_way(&self) -> bool {
        self.is_resumed || self.in_order(|session| self.standing(session) != Some(Standing::Refuted)).next().is_some()
    }

    pub(crate) fn set_plan(&mut self, plan: Plan) -> Result<()> {
        if self.plan.as_ref() == Some(&plan) {
            Ok(())
        } else {
            self.record(Line { plan: Some(plan), ..Line::default() })
        }
    }

    /// If the settings name no codes for missing data, with those that an earlier call did.
    pub fn with_known_codes(&self, settings: EstimateSettings) -> EstimateSettings {
        match (&settings.no_data, &self.no_data) {
            (NoData::Undecided, Some(codes)) => EstimateSettings { no_data: NoData::Codes(codes.clone()), ..settings },
            _ => settings,
        }
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        self.journal.as_ref().map_or("the earlier study", |journal| &journal.name)
    }
}

pub(crate) fn gathered_rows(runs: &[Option<&Run>]) -> Result<Gathered> {
    // Runs without labels take the others', if those all have theirs in one order.
    let labelled = || runs.iter().flatten().copied().filter(|run| run.has_labels);
    let are_alike = |a: &Run, b: &Run| a.arrays.iter().map(|it| &it.axes).eq(b.arrays.iter().map(|it| &it.axes));
    let is_needed = runs.iter().flatten().any(|run| !run.has_labels);
    let like = labelled().next().filter(|first| is_needed && labelled().all(|run| are_alike(first, run)));
    let mut arrays: Vec<Option<Cow<[Array]>>> = runs.iter().map(|run| run.map(|run| run.labelled_like(like))).collect();
    if let Some(keyed) = labelled().rfind(|run| run.arrays.iter().any(is_keyed)) {
        let count = |arrays: &[Array]| arrays.iter().filter(|array| is_keyed(array)).count();
        for own in arrays.iter_mut().flatten().filter(|own| count(own) < count(&keyed.arrays)) {
            *own = keyed_like(own, &keyed.arrays).into();
        }
    }
    Ok(gather(RESULTS, &Vec::from_iter(arrays.iter().map(Option::as_deref)))?)
}
