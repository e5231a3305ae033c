//! What is left to estimate from where runs are missing, and what the user should know of that.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use gibbsquad_core::Remedy;
use gibbsquad_eval::{Noise, Outcome, check_nodes};

use super::gaps::{Gaps, failed_or_missing};
use crate::wording::named;
use crate::{Error, EstimateSettings, NodeRows, Result, Runs};

/// The most notes of one kind.
const SHOWN: usize = 5;

pub(super) struct Usable {
    /// Of the outputs that have enough values, and of whether those that are sometimes undefined are defined.
    pub outcomes: Vec<Outcome>,
    /// For each of the runs' outputs.
    pub places: Vec<Places>,
    /// The numbers, from 1, of the nodes at which one of those has no result.
    pub missing: Vec<usize>,
    pub notes: Vec<String>,
}

/// Where an output is among the usable outcomes.
#[derive(Clone, Copy)]
pub(super) struct Places {
    /// Unless it has too few values.
    pub value: Option<usize>,
    /// If it is undefined in some runs.
    pub is_defined: Option<usize>,
}

impl Usable {
    pub fn of(runs: &Runs, settings: &EstimateSettings, rows: &NodeRows) -> Result<Self> {
        let mut usable = Self::select(runs, settings)?;
        // A run in which an output is undefined has a result for it.
        let watched = |(name, places): (&String, &Places)| Some((name.clone(), places.is_defined.or(places.value)?));
        let (names, places): (Vec<String>, Vec<usize>) =
            runs.names.iter().zip(&usable.places).filter_map(watched).unzip();
        let outcomes: Vec<&Outcome> = places.iter().map(|&place| &usable.outcomes[place]).collect();
        let count = rows.points.len();
        let failed_replicates = failed_replicates(runs);
        usable.missing = missing(&outcomes, count);
        if !settings.allow_missing {
            let of_rare = runs.values.iter().zip(&usable.places).filter(|(_, it)| it.is_defined.or(it.value).is_none());
            let rare: Vec<Outcome> = of_rare.map(|(values, _)| Outcome::of(values)).collect();
            let missing = missing(&outcomes.iter().copied().chain(&rare).collect::<Vec<_>>(), count);
            let gaps = (!missing.is_empty()).then(|| failed_or_missing(&missing, count));
            if let Some(cause) = gaps.or(failed_replicates.clone()) {
                return Err(Error::Undecided(cause, Remedy::AllowMissing));
            }
        }
        if outcomes.is_empty() {
            let name = &runs.names[0];
            return Err(Error::Input(match runs.counts().next().unwrap_or(0) {
                0 => format!("output {name:?} has no value at any node"),
                count => format!("output {name:?}: an interval needs results from at least 3 nodes, not {count}"),
            }));
        }

        let gaps = Gaps::all_of(&outcomes, rows);
        let clustered = gaps.iter().filter(|gaps| gaps.cluster.is_some()).flat_map(|gaps| &gaps.outputs);
        let clustered: Vec<usize> = clustered.map(|&output| places[output]).collect();
        usable.notes.extend(gap_notes(gaps, &names, rows));
        usable.notes.extend(shorter_designs(&outcomes, &names));
        usable.notes.extend(
            failed_replicates.map(|cause| format!("{cause}. Failures that depend on the result bias the estimates")),
        );
        for place in clustered {
            usable.outcomes[place].has_clustered_gaps = true;
        }
        Ok(usable)
    }

    fn select(runs: &Runs, settings: &EstimateSettings) -> Result<Self> {
        let finished = runs_at_finished_nodes(runs);
        let is_without_noise = settings.noise == Some(Noise::Exclude);
        let mut outcomes = Vec::new();
        let mut keep = |outcome: Outcome| {
            let place = check_nodes(outcome.present().len()).is_ok().then_some(outcomes.len());
            outcomes.extend(place.map(|_| outcome));
            place
        };
        let mut places = Vec::new();
        let mut undefined = Vec::new();
        let all = settings.outcomes_of(runs)?.into_iter().zip(runs.are_undefined(settings)?);
        for ((outcome, is_undefined), name) in all.zip(&runs.names) {
            let is_defined = is_undefined.then(|| whether_defined(&outcome, &finished));
            // Without the noise, it would be defined with some probability at each draw.
            let value = if is_undefined && is_without_noise { None } else { keep(outcome) };
            places.push(Places { value, is_defined: is_defined.and_then(&mut keep) });
            undefined.extend(is_undefined.then_some(name));
        }
        let note = if is_without_noise {
            "undefined in some runs, so there is no result without noise; include the noise"
        } else {
            "taken as undefined in the runs that gave no value, so the answers are for where there is one. If those runs \
             failed, repeat them or allow missing runs"
        };
        let is_news = !undefined.is_empty() && (settings.undefined.is_empty() || is_without_noise);
        let notes = Vec::from_iter(is_news.then(|| format!("{}: {note}", named(&undefined))));
        Ok(Self { outcomes, places, missing: Vec::new(), notes })
    }
}

/// Each node that has a result, with the most runs that any output has there.
fn runs_at_finished_nodes(runs: &Runs) -> BTreeMap<usize, usize> {
    let mut counts: BTreeMap<usize, usize> = runs.finished().into_iter().map(|node| (node, 1)).collect();
    for of_node in runs.replicates.iter().flat_map(|replicates| replicates.chunk_by(|a, b| a.0 == b.0)) {
        counts.entry(of_node[0].0).and_modify(|count| *count = (1 + of_node.len()).max(*count));
    }
    counts
}

/// True or false in each run of the `finished` nodes.
fn whether_defined(outcome: &Outcome, finished: &BTreeMap<usize, usize>) -> Outcome {
    let mut whether = Outcome { is_logical: true, ..Outcome::of(&vec![f64::NAN; outcome.values.len()]) };
    for (&node, &runs) in finished {
        whether.values[node] = outcome.values[node].is_finite().into();
        whether.replicates.extend(std::iter::repeat_n((node, whether.values[node]), runs - 1));
    }
    whether
}

fn names_of(outputs: &[usize], names: &[String]) -> String {
    named(outputs.iter().map(|&output| &names[output]))
}

fn missing(outcomes: &[&Outcome], count: usize) -> Vec<usize> {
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
fn shorter_designs(outcomes: &[&Outcome], names: &[String]) -> Vec<String> {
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
