//! The runs of one call that failed, and when that is reason to start no more.

use std::collections::BTreeMap;
use std::ops::Range;

use gibbsquad_quadrature::{Error, Result};

use crate::ledger::ByNode;
use crate::{Failure, FailureKind, Ledger};

/// If so many runs fail at the start, the fault is in the simulator and not in the nodes.
const FIRST_RUNS: usize = 5;

#[derive(Default)]
pub(super) struct Failures {
    pub by_node: BTreeMap<usize, Failure>,
    /// The first new nodes of the round that is under way, until they have been judged.
    watched: Range<usize>,
    /// Whether the very first node must give a result.
    needs_first: bool,
}

impl Failures {
    /// The `new` nodes of a round are about to be run. Where failures are allowed and the simulator has worked before,
    /// it is not given up.
    pub fn begin_round(&mut self, new: Range<usize>, allow_missing: bool) {
        let is_watched = new.len() >= FIRST_RUNS && (new.start == 0 || !allow_missing);
        self.watched = if is_watched { new.start..new.start + FIRST_RUNS } else { 0..0 };
        self.needs_first = new.start == 0 && !allow_missing;
    }

    /// Why this one failure is enough, if it is.
    pub fn ends_the_study(&self, node: usize, failure: &Failure) -> Option<&'static str> {
        match failure.kind {
            FailureKind::Ambiguous => Some("a result is ambiguous"),
            FailureKind::Unusable if node == 0 && self.needs_first => Some("the first run left no result"),
            _ => None,
        }
    }

    /// Why to start no more runs: a result was ambiguous, the very first left none, or the round's first five have all
    /// failed or are unlike the others. The runs of this call's `session` count too.
    pub fn reason_to_give_up(&mut self, ledger: &Ledger, session: usize) -> Result<Option<Error>> {
        let stop = |what: &str, node: usize, cause: &str| {
            Some(Error::Input(format!("{what}, so no more runs were started. Node {}: {cause}", node + 1)))
        };
        for (&node, failure) in &self.by_node {
            if let Some(what) = self.ends_the_study(node, failure) {
                return Ok(stop(what, node, &failure.cause));
            }
        }
        if self.watched.is_empty() {
            return Ok(None);
        }
        let counts = |other: usize| other == session || ledger.is_trusted(other);
        let runs: ByNode = ledger.in_order(counts).collect();
        if !self.watched.clone().all(|node| self.by_node.contains_key(&node) || runs.contains_key(&node)) {
            return Ok(None);
        }
        let watched = std::mem::take(&mut self.watched);
        let misfits: BTreeMap<usize, String> = ledger.gathered(counts, watched.end)?.misfits.into_iter().collect();
        let has_no_rule = runs.range(..watched.end).count() == FIRST_RUNS && misfits.len() == FIRST_RUNS - 1;
        let cause_at = |node: usize| Some((node, self.by_node.get(&node).map(|it| &it.cause).or(misfits.get(&node))?));
        let bad: Vec<(usize, &String)> = watched.filter_map(cause_at).collect();
        let first = bad.first().filter(|_| has_no_rule || bad.len() == FIRST_RUNS);
        Ok(first.and_then(|&(node, cause)| stop("the first five new runs failed", node, cause)))
    }
}
