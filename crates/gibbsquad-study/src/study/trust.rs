//! When finished runs are in doubt, which of them to repeat, and what follows from the repeats.
//!
//! Each call's runs are a session in the journal. It counts only once the earlier runs are seen to hold for the same
//! simulator, so new runs can go on beside the repeats, and two simulators are never mixed.

use std::collections::BTreeSet;

use gibbsquad_core::Remedy;
use gibbsquad_quadrature::wording::{listed, named};
use gibbsquad_quadrature::{Error, Result};

use super::check::{Check, Verdict, most_extreme};
use super::collisions::{Suspicion, precise_twins};
use super::{Message, Study};
use crate::ledger::ByNode;
use crate::saved::checkpoint_v1::{Line, Standing};
use crate::{Run, Signature};

/// The runs that are repeated where the simulator may well have changed. Otherwise it is one.
const REPEATS: usize = 3;

/// What is known of the simulator, and of runs that were made before.
#[derive(Debug, Clone, Default)]
pub struct Reuse {
    /// If it is that of the ledger's runs, one of them is repeated. Otherwise, or if there is none, three are.
    pub signature: Option<Signature>,
    /// The user's word that the ledger's runs hold, so that none is repeated.
    pub is_vouched_for: bool,
    /// A sign of a change that the signature cannot show, so that three are repeated.
    pub may_have_changed: bool,
    /// Runs from elsewhere that the user vouches for. They replace the ledger's.
    pub given: Vec<GivenRun>,
}

/// A run from elsewhere.
#[derive(Debug, Clone)]
pub struct GivenRun {
    /// Its node, from 0.
    pub node: usize,
    /// Where it was made, which must be that node.
    pub point: Vec<f64>,
    /// Its outputs.
    pub run: Run,
}

pub(super) enum Doubt {
    /// The runs of earlier calls, with the parts of the simulator that are known to have changed since.
    Earlier {
        changes: Vec<String>,
        seems_unchanged: bool,
    },
    /// A session that was stopped before its own check had ended.
    Unchecked(usize),
    /// A file was edited after some runs had finished.
    Edited(String),
    /// A file was edited, or written once, while these first runs were under way.
    EditedEarly(String, Vec<usize>),
    Collision(Suspicion),
}

impl Doubt {
    /// Whether no other run may be under way during its repeats.
    pub fn needs_quiet(&self) -> bool {
        matches!(self, Self::EditedEarly(..) | Self::Collision(_))
    }
}

impl Study<'_> {
    pub(super) fn reuse(&mut self, Reuse { signature, is_vouched_for, may_have_changed, given }: Reuse) -> Result<()> {
        let count = self.nodes.points().len();
        let given: Vec<GivenRun> = given.into_iter().filter(|given| given.node < count).collect();
        if given.iter().any(|given| given.point != self.nodes.points().row(given.node)) {
            return Err(Error::Input("these runs are stale: they come from other nodes".into()));
        }
        self.vouched = given.iter().map(|given| given.node).collect();
        let earlier = self.ledger.finished();
        if !is_vouched_for && earlier.range(..count).any(|(node, _)| !self.vouched.contains(node)) {
            let changes = self.ledger.signature.as_ref().zip(signature.as_ref()).map(|(old, new)| changes(old, new));
            let seems_unchanged = !may_have_changed && changes.as_ref().is_some_and(Vec::is_empty);
            self.doubts.push_back(Doubt::Earlier { changes: changes.unwrap_or_default(), seems_unchanged });
            self.standing = Standing::Unchecked;
        }
        let is_new = |given: &GivenRun| earlier.get(&given.node).is_none_or(|own| own.arrays != given.run.arrays);
        let given: Vec<GivenRun> = given.into_iter().filter(is_new).collect();
        for session in self.ledger.unchecked_sessions() {
            if is_vouched_for {
                self.ledger.set_standing(session, Standing::Trusted)?;
            } else if self.ledger.in_order(|other| other == session).any(|(node, _)| node < count) {
                self.doubts.push_back(Doubt::Unchecked(session));
            }
        }
        for GivenRun { node, run, .. } in given {
            let ticket = self.ticket(node)?;
            self.ledger.add(ticket, run)?;
        }
        signature.map_or(Ok(()), |signature| self.sign(signature))
    }

    /// Says what the simulator consists of now. The journal gets it once that is seen to hold for its runs.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written.
    pub fn sign(&mut self, signature: Signature) -> Result<()> {
        self.signature = Some(signature);
        self.record_signature()
    }

    fn record_signature(&mut self) -> Result<()> {
        if self.standing == Standing::Trusted && self.signature.is_some() && self.signature != self.ledger.signature {
            self.ledger.record(Line { simulator: self.signature.clone(), ..Line::default() })?;
        }
        Ok(())
    }

    /// Says that a file of the simulator has just changed. Runs that end from now on count only if the earlier ones
    /// still hold.
    ///
    /// # Errors
    ///
    /// If other runs are in doubt already, as it could not be told which simulator their repeats had.
    pub fn edited(&mut self, file: &str) -> Result<()> {
        if self.doubts.is_empty() && self.ledger.finished().is_empty() {
            let nodes = self.under_way.values().map(|run| run.node).collect();
            return self.edited_early(file, nodes);
        }
        // A run that is under way may have read either version, so a stop before the verdict must lose it.
        self.session = self.ledger.next_session().max(self.session + 1);
        self.standing = Standing::Refuted;
        if !self.doubts.is_empty() {
            let remedy = "the same command checks it and goes on";
            return Err(Error::Input(format!("{file} was changed, so no more runs were started; {remedy}")));
        }
        self.doubts.push_back(Doubt::Edited(file.to_owned()));
        Ok(())
    }

    /// Says that a file changed while this call's first runs, at these `nodes`, were under way.
    ///
    /// # Errors
    ///
    /// If the journal cannot be written.
    pub fn edited_early(&mut self, file: &str, nodes: Vec<usize>) -> Result<()> {
        self.suspend(Doubt::EditedEarly(file.to_owned(), nodes))
    }

    /// Says that a file outside the runs' own folders was rewritten while several were under way.
    pub fn rewritten(&mut self, file: String) {
        self.collisions.add_rewrite(file);
    }

    /// Puts this session's own runs in doubt.
    pub(super) fn suspend(&mut self, doubt: Doubt) -> Result<()> {
        self.doubts.push_back(doubt);
        if self.standing == Standing::Trusted { self.set_standing(Standing::Unchecked) } else { Ok(()) }
    }

    fn set_standing(&mut self, standing: Standing) -> Result<()> {
        self.standing = standing;
        if self.ledger.standing(self.session).is_some() {
            self.ledger.set_standing(self.session, standing)?;
        }
        self.record_signature()
    }

    /// Begins the check of the first doubt, and acts on each verdict that has come.
    pub(super) fn settle_doubts(&mut self) -> Result<()> {
        while let Some(doubt) = self.doubts.front() {
            let check = match &mut self.check {
                Some(check) => check,
                None if doubt.needs_quiet() && !self.under_way.is_empty() => return Ok(()),
                None => self.check.insert(self.check_of(doubt)?),
            };
            // A verdict would set paid runs aside, for what may be a passing fault.
            if let Some(how) = check.failure().filter(|_| matches!(doubt, Doubt::Collision(_) | Doubt::Unchecked(_))) {
                return Err(Error::Undecided(
                    format!("the finished runs could not be checked, as {how}"),
                    Remedy::Resume,
                ));
            }
            let Some(verdict) = check.verdict() else { return Ok(()) };
            let numbers = listed(&check.numbers());
            self.check = None;
            if let Some(doubt) = self.doubts.pop_front() {
                self.follow(doubt, verdict, &numbers)?;
            }
            if self.doubts.iter().all(|doubt| matches!(doubt, Doubt::Unchecked(_))) {
                self.set_standing(Standing::Trusted)?;
            }
        }
        Ok(())
    }

    fn check_of(&self, doubt: &Doubt) -> Result<Check> {
        let count = self.nodes.points().len();
        let is_meant = |session: usize| match doubt {
            Doubt::Earlier { .. } | Doubt::Edited(_) => self.ledger.is_trusted(session),
            Doubt::Unchecked(unchecked) => session == *unchecked,
            Doubt::EditedEarly(..) | Doubt::Collision(_) => self.ledger.is_trusted(session) || session == self.session,
        };
        let runs: ByNode = self.ledger.in_order(is_meant).filter(|(node, _)| *node < count).collect();
        let gathered = self.ledger.gathered(is_meant, count)?;
        let is_usable =
            |node: &usize| runs.contains_key(node) && gathered.misfits.iter().all(|(other, _)| other != node);
        let in_order = self.ledger.in_order(is_meant).map(|(node, _)| node).filter(is_usable);
        let candidates: Vec<usize> = in_order.filter(|node| !self.vouched.contains(node)).collect();
        // Runs that collided and were stopped before that could show.
        let twins = precise_twins(&gathered, self.nodes.points(), &candidates).map_or(Vec::new(), Vec::from);
        let (nodes, at_first) = match doubt {
            Doubt::Earlier { seems_unchanged, .. } => {
                let extreme = most_extreme(&gathered, &candidates);
                // A stop may have spoilt the last run, and an edit on the way leaves the first behind.
                let last = candidates.last().filter(|_| *seems_unchanged && runs.len() < count);
                let first = candidates.first();
                let in_turn = twins.iter().chain(last).chain(extreme.iter().take(2)).chain(first).chain(&extreme);
                (in_turn.copied().collect(), if *seems_unchanged { twins.len().max(1) } else { REPEATS })
            }
            Doubt::Edited(_) => {
                // Runs that were only vouched for may never have agreed with the simulator.
                let made: Vec<usize> = candidates.iter().copied().filter(|node| self.made.contains(node)).collect();
                (most_extreme(&gathered, if made.is_empty() { &candidates } else { &made }), REPEATS)
            }
            Doubt::Unchecked(_) => ([&twins[..], &candidates].concat(), twins.len().max(1)),
            Doubt::EditedEarly(_, nodes) => (nodes.iter().copied().filter(is_usable).collect(), REPEATS),
            Doubt::Collision(suspicion) => (suspicion.nodes.clone(), REPEATS),
        };
        let mut seen = BTreeSet::new();
        let nodes: Vec<usize> = nodes.into_iter().filter(|&node| seen.insert(node)).take(REPEATS).collect();
        Ok(Check::new(&nodes, at_first, &runs, &gathered))
    }

    /// `numbers` are those of the nodes that were repeated.
    fn follow(&mut self, doubt: Doubt, verdict: Verdict, numbers: &str) -> Result<()> {
        let journal = self.ledger.name().to_owned();
        match doubt {
            Doubt::Earlier { changes, .. } if changes.is_empty() => match verdict {
                Verdict::Agrees => {
                    self.say(Message::Summary(format!("a repeat of node {numbers} agrees with the earlier runs")))
                }
                Verdict::Noise(how) => self.say(Message::Note(format!(
                    "{how}, but its repeats differ too. The earlier runs are reused, though a change that is smaller \
                     than that noise would not show; seed the simulator with the node's number to rule that out"
                ))),
                Verdict::Differs(how) => {
                    return self.refuse(format!("the simulator has changed since the runs in {journal}: {how}"));
                }
            },
            Doubt::Earlier { changes, .. } => {
                let what = format!("the simulator has changed ({}) since the runs in {journal}", listed(&changes));
                self.follow_change(&what, verdict, numbers)?;
            }
            Doubt::Edited(file) => {
                self.follow_change(&format!("{file} was changed during the study"), verdict, numbers)?
            }
            Doubt::Unchecked(session) => self.follow_unchecked(session, verdict)?,
            Doubt::EditedEarly(file, nodes) => {
                if !matches!(verdict, Verdict::Agrees) {
                    self.say(Message::Note(format!(
                        "{file} was changed during the first runs, so those are made again"
                    )));
                    for node in nodes {
                        self.ledger.withdraw(node)?;
                        self.waiting.push_back(node);
                    }
                }
            }
            Doubt::Collision(suspicion) => self.follow_collision(&suspicion, verdict, numbers)?,
        }
        Ok(())
    }

    fn follow_change(&mut self, what: &str, verdict: Verdict, numbers: &str) -> Result<()> {
        match verdict {
            Verdict::Agrees => {
                self.say(Message::Note(format!(
                    "{what}. Repeats of node {numbers} agree with the earlier runs, so those are kept"
                )));
                Ok(())
            }
            Verdict::Noise(how) => {
                self.refuse(format!("{what}, and {how}; its noise hides whether the change matters"))
            }
            Verdict::Differs(how) => self.refuse(format!("{what}, and {how}")),
        }
    }

    fn refuse(&mut self, cause: String) -> Result<()> {
        self.set_standing(Standing::Refuted)?;
        Err(Error::Undecided(cause, Remedy::Resume))
    }

    fn follow_unchecked(&mut self, session: usize, verdict: Verdict) -> Result<()> {
        let Verdict::Differs(how) = verdict else { return self.ledger.set_standing(session, Standing::Trusted) };
        self.say(Message::Note(format!("the runs of a call that was stopped are made again, as {how}")));
        self.ledger.set_standing(session, Standing::Refuted)
    }

    fn follow_collision(
        &mut self,
        Suspicion { are_twins, files, .. }: &Suspicion,
        verdict: Verdict,
        numbers: &str,
    ) -> Result<()> {
        let shared = format!("runs side by side all write {}", named(files));
        let how = match verdict {
            Verdict::Agrees if files.is_empty() => return Ok(()),
            Verdict::Noise(_) if files.is_empty() && !are_twins => return Ok(()),
            Verdict::Agrees => {
                self.note_once(format!(
                    "{shared}. Node {numbers} gives the same alone, so that is taken to be harmless"
                ));
                return Ok(());
            }
            Verdict::Noise(_) if !are_twins => {
                self.note_once(format!(
                    "{shared}, and the simulator's noise hides whether they get each other's results"
                ));
                return Ok(());
            }
            Verdict::Noise(how) | Verdict::Differs(how) => how,
        };
        self.set_standing(Standing::Refuted)?;
        let what = if files.is_empty() {
            "runs side by side collide, as through a work file".to_owned()
        } else {
            format!("{shared}, and collide")
        };
        Err(Error::Undecided(format!("{what}: made alone, {how}. Their results are set aside"), Remedy::OneAtATime))
    }
}

/// The parts that the earlier simulator had, and that differ now.
fn changes(old: &Signature, new: &Signature) -> Vec<String> {
    old.iter().filter(|&(part, digest)| new.get(part) != Some(digest)).map(|(part, _)| part.clone()).collect()
}
