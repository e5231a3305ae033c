//! Notes on answers that the runs cannot bound, and on runs that do not fit the others.

use std::collections::BTreeMap;

use gibbsquad_eval::{Decision, Outlier};

use super::{Output, drivers};
use crate::wording::{named, rounded};

/// The most notes on outliers.
const SHOWN: usize = 5;

/// The functions of means that are `undefined` are not among the `outputs`.
pub(super) fn of(outputs: &[Output], undefined: &[Output], decisions: &[Decision]) -> Vec<String> {
    let mut notes = [outliers(outputs), open_means(outputs), open_quantiles(outputs)].concat();
    notes.extend(drivers::caveat(outputs));
    if !undefined.is_empty() {
        notes.push(format!("{}: left out, as that has no value, like 0/0", named(undefined.iter().map(|it| &it.name))));
    }
    if decisions.iter().any(|decision| decision.has_ties) {
        notes.push(
            "options tie for the best in some runs. Each counts as best there, so the chances sum to over 1".into(),
        );
    }
    notes
}

/// One for each node.
fn outliers(outputs: &[Output]) -> Vec<String> {
    let mut by_node: BTreeMap<usize, Vec<(&String, Outlier)>> = BTreeMap::new();
    for (name, outlier) in outputs.iter().filter_map(|output| Some((&output.name, output.interval.outlier?))) {
        by_node.entry(outlier.node).or_default().push((name, outlier));
    }
    let note = |all: &Vec<(&String, Outlier)>| {
        let (name, Outlier { node, result, predicted }) = all[0];
        let others =
            if all.len() > 1 { format!(", and {} more outputs are as far off", all.len() - 1) } else { String::new() };
        format!(
            "{}: node {} gave {}, where the other runs predict {}{others}. The intervals allow for more such \
             results; check that this run is sound",
            name.escape_debug(),
            node + 1,
            rounded(result),
            rounded(predicted)
        )
    };
    by_node.values().take(SHOWN).map(note).collect()
}

fn open_means(outputs: &[Output]) -> Vec<String> {
    let mut names: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for Output { name, interval, .. } in outputs {
        if let Some(reason) = interval.unbounded {
            names.entry(reason).or_default().push(name);
        }
    }
    names
        .iter()
        .map(|(reason, names)| format!("{}: the runs cannot bound the mean, as {reason}", named(names)))
        .collect()
}

/// One for each quantile.
fn open_quantiles(outputs: &[Output]) -> Vec<String> {
    let mut open: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for Output { column, interval, .. } in outputs.iter().filter(|output| !output.interval.is_flat) {
        for (place, quantile) in interval.quantiles.iter().enumerate() {
            let ends = match (quantile.lower, quantile.upper) {
                (None, None) => "no ends",
                (None, Some(_)) => "no lower end",
                (Some(_), None) => "no upper end",
                (Some(_), Some(_)) => continue,
            };
            let variables = open.entry((place, quantile.p.to_string(), ends)).or_default();
            if variables.last() != Some(&column.variable.as_str()) {
                variables.push(&column.variable);
            }
        }
    }
    let note = |((_, p, ends), variables): (&(usize, String, &str), &Vec<&str>)| {
        let cause = "as it may lie beyond the results so far; more runs or a known bound would close it";
        format!("{}: the interval of quantile {p} has {ends}, {cause}", named(variables))
    };
    open.iter().map(note).collect()
}
