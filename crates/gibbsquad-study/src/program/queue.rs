//! Makes the runs that a study asks for, a few at a time.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use gibbsquad_quadrature::{Error, Result};

use super::attempt::{Attempt, Started};
use super::claim::Claim;
use super::folder::{RUNS, write_nodes, write_results};
use super::input::Input;
use super::shared_files::Rewrites;
use super::sources::{Edit, Sources};
use super::tree::Processes;
use super::{Program, Watcher};
use crate::{Ledger, Message, Step, Study, Task};

/// The longest wait before a look at whether the study is cancelled, and at whether a run is stuck.
const PAUSE: Duration = Duration::from_millis(50);
const STUCK_PERIOD: Duration = Duration::from_secs(2);

/// A queue that ends a job signals its processes in turn, so a run that ended just before us may have been among them.
const SIGNAL_LAG: Duration = Duration::from_millis(100);

/// Attempts that are under way, each with what it is for, by the number that started before it.
struct Running<T> {
    attempts: BTreeMap<usize, (Attempt, Option<u32>, T)>,
    started: usize,
    sender: Sender<usize>,
    ends: Receiver<usize>,
}

impl<T> Running<T> {
    fn new() -> Self {
        let (sender, ends) = channel();
        Self { attempts: BTreeMap::new(), started: 0, sender, ends }
    }

    fn add(&mut self, attempt: Attempt, Started { keeper, wait }: Started, purpose: T) -> Result<()> {
        let (number, sender) = (self.started, self.sender.clone());
        let thread = std::thread::Builder::new().spawn(move || {
            wait();
            let _ = sender.send(number);
        });
        if let Err(cause) = thread {
            attempt.dismiss();
            return Err(Error::Os(format!("cannot start a thread: {cause}")));
        }
        self.attempts.insert(number, (attempt, keeper, purpose));
        self.started += 1;
        Ok(())
    }

    /// One that has ended, or ends within this time.
    fn next_end(&mut self, patience: Duration) -> Option<(usize, Attempt, T)> {
        let number = self.ends.recv_timeout(patience).ok()?;
        self.attempts.remove(&number).map(|(attempt, _, purpose)| (number, attempt, purpose))
    }
}

impl<T> Drop for Running<T> {
    /// Ends them all, and keeps none.
    fn drop(&mut self) {
        for (attempt, ..) in self.attempts.values() {
            attempt.dismiss();
        }
        while !self.attempts.is_empty() {
            self.next_end(PAUSE);
        }
    }
}

/// Takes in the runs that a study left in this `folder` when it was killed, and waits for those that are still going.
pub(super) fn recover(folder: &Path, program: &Program, ledger: &mut Ledger, watcher: &dyn Watcher) -> Result<()> {
    let mut running = Running::new();
    let mut ended = Vec::new();
    for attempt in Attempt::left_in(&folder.join(RUNS)) {
        let ticket = attempt.order().and_then(|order| order.ticket);
        let started = attempt.still_going();
        if ticket.is_none() {
            attempt.dismiss();
        }
        match started {
            Some(started) => running.add(attempt, started, ticket)?,
            None => ended.push((attempt, ticket)),
        }
    }
    if !running.attempts.is_empty() {
        watcher.note(&format!(
            "waiting for the runs that the last call left going ({}); Ctrl-C ends them",
            running.attempts.len()
        ));
    }
    let mut recovered = 0;
    while !(ended.is_empty() && running.attempts.is_empty()) {
        for (attempt, ticket) in ended.drain(..) {
            if let Some((ticket, run)) = ticket.zip(attempt.ending(&program.fail_on).ok()) {
                recovered += usize::from(ledger.recover(ticket, run)?);
            }
            attempt.dismiss();
        }
        let patience = if running.attempts.is_empty() { Duration::ZERO } else { PAUSE };
        ended.extend(running.next_end(patience).map(|(_, attempt, ticket)| (attempt, ticket)));
        watcher.advance(0)?;
    }
    if recovered > 0 {
        watcher.summary(&format!("recovered the runs that ended after the last call ({recovered})"));
    }
    Ok(())
}

pub(super) struct Queue<'a> {
    pub program: &'a Program,
    pub input: &'a Input,
    pub folder: &'a Path,
    pub watcher: &'a dyn Watcher,
    pub study: Study<'a>,
    pub sources: Sources,
    pub claims: Vec<Claim>,
}

/// What a [`Queue`] keeps track of while it runs.
struct Progress {
    running: Running<Task>,
    /// The node of each run that was started, unless it was a repeat.
    started: Vec<Option<usize>>,
    /// When each new result came.
    ends: Vec<(Instant, usize)>,
    rewrites: Option<Rewrites>,
    /// The nodes that the folder shows.
    shown_nodes: usize,
    last_stuck_look: Instant,
    stuck: BTreeSet<u32>,
    /// Why no more runs start.
    error: Option<Error>,
}

impl Queue<'_> {
    /// Until the study is done. After an error no more runs start, and it is returned when the others have ended.
    pub fn run(&mut self) -> Result<()> {
        let mut progress = Progress {
            running: Running::new(),
            started: Vec::new(),
            ends: Vec::new(),
            rewrites: (self.program.jobs > 1).then(|| Rewrites::new(self.sources.paths())),
            shown_nodes: 0,
            last_stuck_look: Instant::now(),
            stuck: BTreeSet::new(),
            error: None,
        };
        let mut is_waiting = false;
        loop {
            let has_room =
                progress.running.attempts.len() < self.program.jobs && progress.error.is_none() && !is_waiting;
            // What has ended is handed over first, as it may be a reason to start no more.
            let end = progress.running.next_end(if has_room { Duration::ZERO } else { PAUSE });
            if self.watcher.advance(0).is_err() || progress.error == Some(Error::Cancelled) {
                end.inspect(|(_, attempt, _)| attempt.dismiss());
                return self.cancel(&progress);
            }
            let step = match end {
                Some((number, attempt, task)) => {
                    is_waiting = false;
                    self.take(&mut progress, number, &attempt, &task)
                }
                None if has_room => match self.start_next(&mut progress) {
                    Ok(Some(Step::Done)) => {
                        self.pass_on_messages();
                        return Ok(());
                    }
                    Ok(Some(Step::GiveUp(reason))) | Err(reason) => Err(reason),
                    Ok(step) => {
                        is_waiting = step.is_some();
                        Ok(())
                    }
                },
                None => {
                    self.look_for_stuck(&mut progress);
                    Ok(())
                }
            };
            self.pass_on_messages();
            progress.error = progress.error.take().or(step.err());
            let is_over = progress.running.attempts.is_empty() || !self.study.would_keep();
            match progress.error.take_if(|error| is_over && *error != Error::Cancelled) {
                Some(error) => return Err(error),
                None => continue,
            }
        }
    }

    /// `None` if there may be more to start.
    fn start_next(&mut self, progress: &mut Progress) -> Result<Option<Step>> {
        self.look_at_files(progress)?;
        let step = self.study.ask(self.watcher)?;
        if self.study.nodes().points().len() > progress.shown_nodes {
            progress.shown_nodes = self.study.nodes().points().len();
            write_nodes(self.folder, &self.study)?;
            write_results(self.folder, &mut self.study, self.watcher)?;
        }
        match step {
            Step::Run(task) => {
                self.watcher.advance(0)?;
                let attempt = Attempt::create(&self.folder.join(RUNS), &task)?;
                let started = attempt.start(self.program, self.input, self.study.nodes().rows(), &task)?;
                progress.started.push(task.ticket.is_some().then_some(task.node));
                progress.running.add(attempt, started, task)?;
                Ok(None)
            }
            Step::Done => {
                let edits = self.sources.finish();
                if edits.is_empty() { Ok(Some(Step::Done)) } else { self.pass_on_edits(edits, progress).map(|()| None) }
            }
            other => Ok(Some(other)),
        }
    }

    /// A run that cannot be written to the journal keeps its order, so that the next call recovers it.
    fn take(&mut self, progress: &mut Progress, number: usize, attempt: &Attempt, task: &Task) -> Result<()> {
        let looked = self.look_at_files(progress);
        if !self.claims.is_empty() && attempt.has_written_outside() {
            self.claims.iter().try_for_each(Claim::insist).inspect_err(|_| attempt.dismiss())?;
        }
        let ending = attempt.ending(&self.program.fail_on);
        // A run that fails may not have got to write its files.
        let edits = self.sources.run_ended(number, ending.is_ok());
        let looked = looked.and(self.pass_on_edits(edits, progress));
        if ending.is_ok() && task.ticket.is_some() {
            progress.ends.push((Instant::now(), task.node));
        }
        self.study.tell(task, ending)?;
        attempt.dismiss();
        looked.and_then(|()| self.study.sign(self.sources.signature()))
    }

    fn look_at_files(&mut self, progress: &mut Progress) -> Result<()> {
        for file in progress.rewrites.iter_mut().flat_map(Rewrites::look) {
            self.study.rewritten(file);
        }
        let edits = self.sources.look(progress.started.len());
        self.pass_on_edits(edits, progress)
    }

    /// Files that are saved together are one edit.
    fn pass_on_edits(&mut self, edits: Vec<Edit>, progress: &Progress) -> Result<()> {
        let mut names = Vec::new();
        for edit in edits {
            match edit {
                Edit::Now(name) => names.push(name),
                Edit::Early(name, started) => {
                    self.study.edited_early(&name, progress.started[..started].iter().flatten().copied().collect())?;
                }
            }
        }
        if names.is_empty() { Ok(()) } else { self.study.edited(&names.join(", ")) }
    }

    /// The runs under way are ended as `progress` is dropped.
    fn cancel(&mut self, progress: &Progress) -> Result<()> {
        let is_recent = |&&(end, _): &&(Instant, usize)| self.watcher.is_terminated() && end.elapsed() < SIGNAL_LAG;
        let spoilt: Vec<usize> = progress.ends.iter().filter(is_recent).map(|&(_, node)| node).collect();
        for node in spoilt {
            self.study.withdraw(node)?;
        }
        Err(Error::Cancelled)
    }

    /// A keeper sees only its run's first process stop, and not one below `timeout` or the like.
    fn look_for_stuck(&self, progress: &mut Progress) {
        if progress.last_stuck_look.elapsed() < STUCK_PERIOD {
            return;
        }
        progress.last_stuck_look = Instant::now();
        let processes = Processes::now();
        for (_, keeper, task) in progress.running.attempts.values() {
            let tree = processes.within(keeper.as_slice());
            if let Some(process) = tree.iter().rev().find(|it| it.is_stopped && progress.stuck.insert(it.id)) {
                progress.stuck.extend(tree.iter().map(|it| it.id));
                self.watcher.note(&format!(
                    "node {} is not running: its process {} ({}) is stopped, as when it asks for a password at the terminal",
                    task.node + 1,
                    process.id,
                    process.name
                ));
            }
        }
    }

    fn pass_on_messages(&mut self) {
        for message in self.study.messages() {
            match message {
                Message::Summary(summary) => self.watcher.summary(&summary),
                Message::Note(note) | Message::Failure(note) => self.watcher.note(&note),
            }
        }
        self.watcher.tally(self.study.tally());
    }
}
