//! Runs a program at some nodes, a few at a time.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use super::process::{Ending, Failure, Process};
use super::program::Prepared;
use crate::{Error, Monitor, NodeRows, Result};

/// The pause between two looks at the runs grows from the first of these to the second while nothing happens.
const PAUSES: (Duration, Duration) = (Duration::from_micros(300), Duration::from_millis(50));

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

impl Watcher for crate::Silent {}

pub(super) struct Queue<'a> {
    pub prepared: &'a Prepared<'a>,
    /// Where each run gets its folder.
    pub runs: &'a Path,
    pub watcher: &'a dyn Watcher,
}

impl Queue<'_> {
    /// Starts the `nodes` in their order, and hands over each as it ends. Once `on_end` breaks, no more are started,
    /// and its first error is returned when the others have ended.
    pub fn run(
        &self,
        rows: &NodeRows,
        nodes: &[usize],
        mut on_end: impl FnMut(usize, Ending) -> ControlFlow<Error>,
    ) -> Result<()> {
        let (mut waiting, mut running) = (nodes.iter(), Vec::<(usize, Process)>::new());
        let (mut error, mut last_event) = (None, Instant::now());
        loop {
            let mut ended = Vec::new();
            running.retain_mut(|(node, process)| process.poll().map(|ending| ended.push((*node, ending))).is_none());
            let is_cancelled = self.watcher.advance(0).is_err();
            let has_room = ended.is_empty() && running.len() < self.prepared.program.jobs;
            if has_room && waiting.len() > 0 && error.is_none() {
                error = self.prepared.sources.edited().map(|name| {
                    Error::Input(format!(
                        "{name} was changed, so no more runs were started; the same command checks it and goes on"
                    ))
                });
            }
            if has_room
                && !is_cancelled
                && error.is_none()
                && let Some(&node) = waiting.next()
            {
                match Process::start(self.prepared, rows, node, self.runs) {
                    Ok(process) => running.push((node, process)),
                    Err(cause) => ended
                        .push((node, Err(Failure { cause: format!("it cannot start: {cause}"), is_unusable: false }))),
                }
                last_event = Instant::now();
            } else if ended.is_empty() && !running.is_empty() {
                std::thread::sleep((last_event.elapsed() / 8).clamp(PAUSES.0, PAUSES.1));
            }
            for (node, ending) in ended {
                error = error.or(on_end(node, ending).break_value());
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
}

fn end_all(mut running: Vec<(usize, Process)>) {
    running.iter_mut().for_each(|(_, process)| process.ask_to_end());
    while !running.is_empty() {
        std::thread::sleep(PAUSES.1);
        running.retain_mut(|(_, process)| process.poll().is_none());
    }
}
