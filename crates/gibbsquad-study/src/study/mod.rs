//! Ask and tell: which runs to start, and what to do with each ending.

mod check;
mod collisions;
mod comparison;
mod failures;
mod misses;
mod report;
mod rounds;
mod schedule;
mod tolerance;
mod trust;

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::Arc;

use gibbsquad_core::{Monitor, Remedy, Sample};
use gibbsquad_quadrature::wording::listed;
use gibbsquad_quadrature::{Error, EstimateSettings, NoData, Nodes, Result, Runs};

use self::check::Check;
use self::collisions::Collisions;
use self::failures::Failures;
pub use self::report::Report;
use self::rounds::Rounds;
pub use self::rounds::StudySettings;
use self::trust::Doubt;
pub use self::trust::{GivenRun, Reuse};
use crate::ledger::ByNode;
use crate::saved::checkpoint_v1::{Line, Standing, fingerprint};
use crate::{Ending, Failure, FailureKind, Ledger, Run, Signature, Ticket};

/// The failures that are told as they happen.
const TOLD_FAILURES: usize = 3;

/// The results are first looked over after so many runs, and then whenever their number has doubled.
const FIRST_LOOK: usize = 8;

/// What to do next.
#[derive(Debug)]
pub enum Step {
    /// Start this run, and [tell](Study::tell) how it ends.
    Run(Task),
    /// Ask again once a run has ended.
    Wait,
    /// All runs are made, and the [report](Study::report) can be had.
    Done,
    /// Too many runs have [failed](Study::failures). Any that are under way can still be told.
    GiveUp(Error),
}

/// One run to make.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Task {
    /// Its place among the study's [nodes](Study::nodes), from 0.
    pub node: usize,
    /// `None` if it only repeats a finished run as a check.
    pub ticket: Option<Ticket>,
    /// When it started, by a count of starts and ends.
    start: usize,
}

/// Something to tell the user now, and not hours later.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Message {
    /// What is going well, and may be passed over.
    Summary(String),
    /// A doubt.
    Note(String),
    /// A run has failed, as the end will say again.
    Failure(String),
}

/// The state of a study's runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Tally {
    /// Those that have finished, now or before.
    pub done: usize,
    /// Those that have failed.
    pub failed: usize,
    /// What is left of the budget.
    pub left: usize,
}

/// Says which runs to make, keeps their results, and estimates from them. It starts no run itself.
///
/// The [crate's example](crate) shows it in use.
pub struct Study<'a> {
    /// `None` if the nodes were given.
    rounds: Option<Rounds<'a>>,
    settings: EstimateSettings,
    nodes: Arc<Nodes>,
    ledger: Ledger,
    /// The nodes to start in this round, those that were started in this call, and those of them that gave a result.
    waiting: VecDeque<usize>,
    tried: BTreeSet<usize>,
    made: BTreeSet<usize>,
    /// The nodes that had a result when the round began.
    finished: BTreeSet<usize>,
    under_way: BTreeMap<usize, Task>,
    clock: usize,
    next_look: usize,
    failures: Failures,
    collisions: Collisions,
    /// This call's session. The journal gets it with its first run.
    session: usize,
    standing: Standing,
    signature: Option<Signature>,
    vouched: BTreeSet<usize>,
    doubts: VecDeque<Doubt>,
    /// Of the first doubt.
    check: Option<Check>,
    messages: Vec<Message>,
    noted: BTreeSet<String>,
    units: BTreeMap<String, String>,
}

impl<'a> Study<'a> {
    /// Chooses nodes from the `sample` in rounds, going on from those that the `ledger` has got to.
    ///
    /// # Errors
    ///
    /// If a setting is wrong; if the ledger holds runs of other draws or more than the budget, or cannot be written; or
    /// if `monitor` cancels.
    pub fn new(
        sample: impl Borrow<Sample> + Send + 'a,
        settings: StudySettings,
        mut ledger: Ledger,
        reuse: Reuse,
        monitor: &dyn Monitor,
    ) -> Result<Self> {
        settings.check(sample.borrow())?;
        let estimate = settings.estimate.clone();
        let rounds = Rounds { sample: Box::new(sample), settings };
        let nodes = rounds.begin(&mut ledger, monitor)?;
        Self::begin(Some(rounds), nodes.into(), estimate, ledger, reuse)
    }

    /// One round of these `nodes`.
    ///
    /// # Errors
    ///
    /// If a setting is wrong, or the ledger holds runs of other nodes or cannot be written.
    pub fn of_nodes(nodes: Arc<Nodes>, settings: EstimateSettings, ledger: Ledger, reuse: Reuse) -> Result<Self> {
        settings.check(&nodes)?;
        Self::begin(None, nodes, settings, ledger, reuse)
    }

    fn begin(
        rounds: Option<Rounds<'a>>,
        nodes: Arc<Nodes>,
        settings: EstimateSettings,
        mut ledger: Ledger,
        reuse: Reuse,
    ) -> Result<Self> {
        ledger.check_nodes(nodes.rows())?;
        if let NoData::Codes(codes) = &settings.no_data
            && ledger.no_data.as_ref() != Some(codes)
        {
            ledger.record(Line { no_data: Some(codes.clone()), ..Line::default() })?;
        }
        let mut study = Self {
            rounds,
            settings: ledger.with_known_codes(settings),
            nodes,
            session: ledger.next_session(),
            ledger,
            waiting: VecDeque::new(),
            tried: BTreeSet::new(),
            made: BTreeSet::new(),
            finished: BTreeSet::new(),
            under_way: BTreeMap::new(),
            clock: 0,
            next_look: FIRST_LOOK,
            failures: Failures::default(),
            collisions: Collisions::default(),
            standing: Standing::Trusted,
            signature: None,
            vouched: BTreeSet::new(),
            doubts: VecDeque::new(),
            check: None,
            messages: Vec::new(),
            noted: BTreeSet::new(),
            units: BTreeMap::new(),
        };
        study.reuse(reuse)?;
        study.begin_round()?;
        if !study.finished.is_empty() {
            study.look_over()?;
            study.say(Message::Summary(format!("reusing {} finished runs", study.finished.len())));
        }
        Ok(study)
    }

    /// The next run to start, if there is one. Call it whenever there is room for another.
    ///
    /// # Errors
    ///
    /// If repeats show that runs do not hold, the results leave something undecided, the ledger cannot be written, or
    /// `monitor` cancels. Runs that are under way can still be told, if they [would count](Self::would_keep).
    pub fn ask(&mut self, monitor: &dyn Monitor) -> Result<Step> {
        loop {
            self.settle_doubts()?;
            let needs_quiet = self.doubts.front().is_some_and(Doubt::needs_quiet);
            if (!needs_quiet || self.under_way.is_empty())
                && let Some(node) = self.check.as_mut().and_then(Check::start)
            {
                return Ok(Step::Run(self.start(node, None)));
            }
            if let Some(reason) = self.failures.reason_to_give_up(&self.ledger, self.session)? {
                return Ok(Step::GiveUp(reason));
            }
            if (self.made.len() >= self.next_look || self.collisions.is_urgent()) && self.doubts.is_empty() {
                self.next_look = self.next_look.max(2 * self.made.len());
                self.look_over()?;
                continue;
            }
            if !needs_quiet && let Some(node) = self.waiting.pop_front() {
                let ticket = self.ticket(node)?;
                self.tried.insert(node);
                return Ok(Step::Run(self.start(node, Some(ticket))));
            }
            if !self.under_way.is_empty() {
                return Ok(Step::Wait);
            }
            if let Some(last) = self.end_round(monitor)? {
                return Ok(last);
            }
        }
    }

    /// Takes a run's ending, and returns once that is on the disk.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written. The run is then still in memory.
    pub fn tell(&mut self, task: &Task, ending: Ending) -> Result<()> {
        let Some(Task { node, ticket, start }) = self.under_way.remove(&task.start) else { return Ok(()) };
        self.clock += 1;
        match (ticket, ending.and_then(|run| self.with_same_units(run))) {
            (None, ending) => {
                if let Some(check) = &mut self.check {
                    check.take(node, ending);
                }
                Ok(())
            }
            (Some(_), Err(failure)) => {
                self.fail(node, failure);
                Ok(())
            }
            (Some(_), Ok(mut run)) => {
                // A misreading is best seen before the budget is spent.
                if self.made.is_empty() && self.finished.is_empty() {
                    self.say(Message::Summary(format!("node {} gave {}", node + 1, run.glimpse())));
                }
                for note in std::mem::take(&mut run.notes) {
                    self.note_once(note);
                }
                self.made.insert(node);
                self.failures.by_node.remove(&node);
                self.collisions.add_run(node, start..self.clock);
                // An edit since its start has begun another session.
                let ticket = self.ticket(node)?;
                self.ledger.add(ticket, run)
            }
        }
    }

    /// Some programs choose a unit to suit each number.
    fn with_same_units(&mut self, run: Run) -> Ending {
        for (name, unit) in &run.units {
            let first = self.units.entry(name.clone()).or_insert_with(|| unit.clone());
            if first.trim_end_matches('s') != unit.trim_end_matches('s') {
                let cause = format!("it gives {name:?} in {unit:?}, and an earlier run in {first:?}");
                return Err(Failure { cause, kind: FailureKind::Ambiguous });
            }
        }
        Ok(run)
    }

    /// Takes back a node's result, which may have been spoilt.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written.
    pub fn withdraw(&mut self, node: usize) -> Result<()> {
        self.ledger.withdraw(node)
    }

    fn start(&mut self, node: usize, ticket: Option<Ticket>) -> Task {
        self.clock += 1;
        let task = Task { node, ticket, start: self.clock };
        self.under_way.insert(task.start, task.clone());
        task
    }

    fn ticket(&mut self, node: usize) -> Result<Ticket> {
        self.ledger.set_standing(self.session, self.standing)?;
        Ok(Ticket { node, session: self.session, fingerprint: fingerprint(self.nodes.rows(), node) })
    }

    fn fail(&mut self, node: usize, failure: Failure) {
        if self.failures.by_node.len() < TOLD_FAILURES && self.failures.ends_the_study(node, &failure).is_none() {
            self.say(Message::Failure(format!("node {} failed: {}", node + 1, failure.cause)));
        }
        self.failures.by_node.insert(node, failure);
    }

    /// Queues the nodes that have no usable run and were not tried in this call.
    fn begin_round(&mut self) -> Result<()> {
        let count = self.nodes.points().len();
        let counts = |session: usize| self.ledger.standing(session) != Some(Standing::Refuted);
        let runs: ByNode = self.ledger.in_order(counts).filter(|(node, _)| *node < count).collect();
        let misfits = self.ledger.gathered(counts, count)?.misfits;
        self.finished = runs.keys().copied().filter(|node| misfits.iter().all(|(other, _)| other != node)).collect();
        self.waiting = (0..count).filter(|node| !self.finished.contains(node) && !self.tried.contains(node)).collect();
        let first_new =
            self.finished.last().map_or(0, |node| node + 1).max(self.tried.last().map_or(0, |node| node + 1));
        self.failures.begin_round(first_new..count, self.settings.allow_missing);
        Ok(())
    }

    /// With nothing under way. `None` if there is more to start.
    fn end_round(&mut self, monitor: &dyn Monitor) -> Result<Option<Step>> {
        let runs = self.look_over()?;
        self.begin_round()?;
        if !(self.doubts.is_empty() && self.waiting.is_empty()) {
            return Ok(None);
        }
        let runs = runs.without_codes(&self.settings.no_data)?;
        if runs.are_enough() {
            self.settings.check_runs(&runs, self.nodes.rows())?;
        }
        // Outputs that will not be estimated must not steer.
        let runs = runs
            .without_partial_outputs(&self.settings, self.nodes.rows())
            .unwrap_or_else(|_| runs.clone())
            .into_owned();
        let next = self.rounds.as_ref().map(|rounds| rounds.next(&self.nodes, runs.clone(), &mut self.ledger, monitor));
        match next.transpose()?.flatten() {
            Some(nodes) => self.nodes = nodes.into(),
            None => match self.collisions.last_suspicion(&self.nodes, &runs, monitor)? {
                Some(suspicion) => self.suspend(Doubt::Collision(suspicion))?,
                None => return self.last_step().map(Some),
            },
        }
        self.begin_round()?;
        Ok(None)
    }

    /// The results so far, once they show no collision and no code for missing data.
    fn look_over(&mut self) -> Result<Runs> {
        let gathered = self.ledger.trusted_outputs(self.nodes.points().len())?;
        if let Some(suspicion) = self.collisions.suspicion(&gathered, self.nodes.points()) {
            self.suspend(Doubt::Collision(suspicion))?;
        }
        let runs = Runs::from(gathered);
        if self.finished.len() + self.made.len() >= FIRST_LOOK {
            runs.without_codes(&self.settings.no_data)?;
        }
        Ok(runs)
    }

    fn last_step(&mut self) -> Result<Step> {
        let count = self.nodes.points().len();
        for (node, how) in self.ledger.trusted_outputs(count)?.misfits {
            if !self.failures.by_node.contains_key(&node) {
                self.fail(node, Failure::new(how));
            }
        }
        let numbers: Vec<usize> = self.failures.by_node.keys().map(|node| node + 1).collect();
        let cause = format!("{} of {count} runs failed (node {})", numbers.len(), listed(&numbers));
        if numbers.len() == count {
            return Ok(Step::GiveUp(Error::Input(cause)));
        } else if !numbers.is_empty() && !self.settings.allow_missing {
            return Ok(Step::GiveUp(Error::Undecided(cause, Remedy::AllowMissing)));
        }
        // The estimates note only the gaps before the last result.
        if numbers.last() == Some(&count) {
            self.note_once(cause);
        }
        Ok(Step::Done)
    }

    fn say(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// Notes that differ only in their numbers are the same.
    fn note_once(&mut self, note: String) {
        let is_about_a_name = note.starts_with('"') || note.starts_with('\'');
        let gist = if is_about_a_name {
            note.clone()
        } else {
            note.replace(|c: char| c.is_ascii_digit() || "-+.e".contains(c), "")
        };
        if self.noted.insert(gist) {
            self.say(Message::Note(note));
        }
    }

    /// What has come up since the last call.
    pub fn messages(&mut self) -> Vec<Message> {
        std::mem::take(&mut self.messages)
    }

    /// The nodes so far. Each round adds to them.
    pub fn nodes(&self) -> &Arc<Nodes> {
        &self.nodes
    }

    /// The finished runs.
    pub fn ledger(&self) -> &Ledger {
        &self.ledger
    }

    /// The same, to [release](Ledger::release) its journal.
    pub fn ledger_mut(&mut self) -> &mut Ledger {
        &mut self.ledger
    }

    /// The runs that failed in this call, and those that cannot be matched with most, by node.
    pub fn failures(&self) -> BTreeMap<usize, String> {
        let misfits = self.ledger.trusted_outputs(self.nodes.points().len()).map(|all| all.misfits);
        let failed = self.failures.by_node.iter().map(|(&node, failure)| (node, failure.cause.clone()));
        misfits.unwrap_or_default().into_iter().chain(failed).collect()
    }

    /// Whether a run that ends now counts at once.
    pub fn is_trusted(&self) -> bool {
        self.standing == Standing::Trusted
    }

    /// Whether a run that ends now could ever count, if this call goes no further.
    pub fn would_keep(&self) -> bool {
        self.standing != Standing::Refuted
    }

    /// How far it has got.
    pub fn tally(&self) -> Tally {
        let budget = self.rounds.as_ref().map_or(self.nodes.points().len(), |rounds| rounds.settings.budget);
        let done = self.finished.union(&self.made).count();
        let failed = self.failures.by_node.keys().filter(|node| !self.made.contains(node)).count();
        Tally { done, failed, left: budget.saturating_sub(done + failed) }
    }
}
