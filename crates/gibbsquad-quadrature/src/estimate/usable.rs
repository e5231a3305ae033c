//! What is left to estimate from where runs are missing, and what the user should know of that.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gibbsquad_core::Remedy;
use gibbsquad_eval::{Outcome, check_nodes};

use super::gaps::{Gaps, failed_or_missing};
use crate::wording::named;
use crate::{Error, NodeRows, Result, Runs};

/// The most notes of one kind.
const SHOWN: usize = 5;

pub(super) struct Usable {
    /// The outputs that have enough values.
    pub outputs: Vec<usize>,
    pub outcomes: Vec<Outcome>,
    /// The numbers, from 1, of the nodes at which one of those has none.
    pub missing: Vec<usize>,
    pub notes: Vec<String>,
}

impl Usable {
    /// From `all` outcomes of the `runs`.
    pub fn of(runs: &Runs, all: Vec<Outcome>, rows: &NodeRows, allow_missing: bool) -> Result<Self> {
        let count = rows.points.len();
        let failed_replicates = failed_replicates(runs);
        if !allow_missing {
            let missing = missing(&all, count);
            let gaps = (!missing.is_empty()).then(|| failed_or_missing(&missing, count));
            if let Some(cause) = gaps.or(failed_replicates.clone()) {
                return Err(Error::Undecided(cause, Remedy::AllowMissing));
            }
        }
        let counts: Vec<usize> = runs.counts().collect();
        let has_enough = |&output: &usize| check_nodes(counts[output]).is_ok();
        let (outputs, mut outcomes): (Vec<usize>, Vec<Outcome>) =
            (0..).zip(all).filter(|(output, _)| has_enough(output)).unzip();
        if outputs.is_empty() {
            let name = &runs.names[0];
            return Err(Error::Input(match counts[0] {
                0 => format!("output {name:?} has no value at any node"),
                count => format!("output {name:?}: an interval needs results from at least 3 nodes, not {count}"),
            }));
        }
        let gaps = Gaps::all_of(&outcomes, rows);
        for &output in gaps.iter().filter(|gaps| gaps.cluster.is_some()).flat_map(|gaps| &gaps.outputs) {
            outcomes[output].has_clustered_gaps = true;
        }

        let names: Vec<String> = outputs.iter().map(|&output| runs.names[output].clone()).collect();
        let mut notes = gap_notes(gaps, &names, rows);
        notes.extend(shorter_designs(&outcomes, &names));
        notes.extend(
            failed_replicates.map(|cause| format!("{cause}. Failures that depend on the result bias the estimates")),
        );
        Ok(Self { missing: missing(&outcomes, count), outputs, outcomes, notes })
    }
}

fn names_of(outputs: &[usize], names: &[String]) -> String {
    named(outputs.iter().map(|&output| &names[output]))
}

fn missing(outcomes: &[Outcome], count: usize) -> Vec<usize> {
    (1..=count).filter(|number| outcomes.iter().any(|outcome| !outcome.values[number - 1].is_finite())).collect()
}

fn failed_replicates(runs: &Runs) -> Option<String> {
    let counts = runs.failed_replicates.iter().take(runs.names.len());
    let outputs: Vec<usize> = counts.enumerate().filter(|&(_, &count)| count > 0).map(|(output, _)| output).collect();
    let most = outputs.iter().map(|&output| runs.failed_replicates[output]).max()?;
    let bound = if outputs.len() > 1 { "up to " } else { "" };
    Some(format!("{bound}{most} of the replicates failed for {}", names_of(&outputs, &runs.names)))
}

/// The few that matter most: clusters first, and then those that touch the most outputs.
fn gap_notes(mut gaps: Vec<Gaps>, names: &[String], rows: &NodeRows) -> Vec<String> {
    gaps.sort_by_key(|gaps| Reverse((gaps.cluster.is_some(), gaps.outputs.len())));
    let mut notes: Vec<String> = gaps.iter().take(SHOWN).map(|gaps| gaps.note(names, rows)).collect();
    let others: usize = gaps.iter().skip(SHOWN).map(|gaps| gaps.outputs.len()).sum();
    notes.extend((others > 0).then(|| format!("{others} more outputs have gaps")));
    notes
}

/// The outputs whose results stop before the others'.
fn shorter_designs(outcomes: &[Outcome], names: &[String]) -> Vec<String> {
    let mut by_size: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
    for (output, outcome) in outcomes.iter().enumerate() {
        by_size.entry(outcome.design_size()).or_default().push(output);
    }
    by_size.pop_last();
    let note = |(size, outputs): (&usize, &Vec<usize>)| {
        format!("{}: from the first {size} nodes only", names_of(outputs, names))
    };
    by_size.iter().take(SHOWN).map(note).collect()
}
