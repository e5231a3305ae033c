//! Runs a program at some nodes, a few at a time.

use std::path::Path;
use std::time::{Duration, Instant};

use super::process::{Ending, Failure, Process};
use super::program::Prepared;
use gibbsquad_quadrature::{Error, Monitor, NodeRows, Result};

/// The pause between two looks at the runs grows from the first of these to the second while nothing happens.
const SHORTEST_PAUSE: Duration = Duration::from_micros(300);
const LONGEST_PAUSE: Duration = Duration::from_millis(50);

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

/// Follows a study. Its monitor can cancel, which ends the runs that are under way.
pub trait Watcher: Monitor {
    /// A run has ended, or some are about to start.
    fn tally(&self, _tally: Tally) {}

    /// What is going well, and may be passed over.
    fn summary(&self, _summary: &str) {}

    /// Something that the user should know now, and not hours later.
    fn note(&self, _note: &str) {}
}

impl Watcher for gibbsquad_core::Silent {}

pub(super) struct Queue<'a> {
    pub prepared: &'a Prepared<'a>,
    /// Where each run gets its folder.
    pub runs: &'a Path,
    pub watcher: &'a dyn Watcher,
}

impl Queue<'_> {
    /// Starts the `nodes` in their order, and hands over each as it ends. Once `on_end` fails, no more are started,
    /// and its first error is returned when the others have ended.
    pub fn run(
        &self,
        rows: &NodeRows,
        nodes: &[usize],
        mut on_end: impl FnMut(usize, Ending) -> Result<()>,
    ) -> Result<()> {
        let mut waiting = nodes.iter().copied();
        let mut running: Vec<(usize, Process)> = Vec::new();
        let mut error = None;
        let mut last_start = Instant::now();
        loop {
            let mut ended = take_ended(&mut running);
            let is_cancelled = self.watcher.advance(0).is_err();
            // What has ended is handed over first, as it may be a reason to start no more.
            let has_room = ended.is_empty() && running.len() < self.prepared.program.jobs;
            if has_room && waiting.len() > 0 && error.is_none() {
                error = self.check_sources().err();
            }
            let may_start = has_room && !is_cancelled && error.is_none();
            if may_start && let Some(node) = waiting.next() {
                match Process::start(self.prepared, rows, node, self.runs) {
                    Ok(process) => running.push((node, process)),
                    Err(cause) => {
                        let failure = Failure { cause: format!("it cannot start: {cause}"), is_unusable: false };
                        ended.push((node, Err(failure)));
                    }
                }
                last_start = Instant::now();
            } else if ended.is_empty() && !running.is_empty() {
                std::thread::sleep((last_start.elapsed() / 8).clamp(SHORTEST_PAUSE, LONGEST_PAUSE));
            }
            for (node, ending) in ended {
                error = error.or(on_end(node, ending).err());
            }
            if is_cancelled {
                end_all(running);
                return Err(Error::Cancelled);
            }
            if running.is_empty() && (error.is_some() || waiting.len() == 0) {
                return error.map_or(Ok(()), Err);
            }
        }
    }

    fn check_sources(&self) -> Result<()> {
        let Some(name) = self.prepared.sources.edited() else { return Ok(()) };
        let remedy = "the same command checks it and goes on";
        Err(Error::Input(format!("{name} was changed, so no more runs were started; {remedy}")))
    }
}

fn take_ended(running: &mut Vec<(usize, Process)>) -> Vec<(usize, Ending)> {
    let mut ended = Vec::new();
    running.retain_mut(|(node, process)| match process.poll() {
        Some(ending) => {
            ended.push((*node, ending));
            false
        }
        None => true,
    });
    ended
}

fn end_all(mut running: Vec<(usize, Process)>) {
    for (_, process) in &mut running {
        process.ask_to_end();
    }
    while !running.is_empty() {
        std::thread::sleep(LONGEST_PAUSE);
        take_ended(&mut running);
    }
}
