//! Whether the runs of an earlier simulator still hold for this one.

use gibbsquad_core::{Remedy, Standardiser};
use gibbsquad_io::{Array, Axis, Frame, Tabular, layout_difference, stack};

use super::ledger::RESULTS;
use super::{Ledger, Run, Signature};
use gibbsquad_quadrature::wording::listed;
use gibbsquad_quadrature::{Error, Result};

/// Two results agree within this share of the output's sd, plus this share of their size.
const SHARE_OF_SD: f64 = 1e-6;
const SHARE_OF_SIZE: f64 = 1e-12;

/// Some finished runs to repeat, because the simulator may no longer be theirs.
#[derive(Debug)]
pub struct Recheck {
    /// The nodes to run again: those with the highest result, the lowest, and the next most extreme.
    pub nodes: Vec<usize>,
    /// What has changed. `None` if the journal does not say which simulator it had.
    changes: Option<Vec<String>>,
    journal: String,
    /// The earlier runs of those nodes.
    earlier: Vec<Vec<Array>>,
    /// The sd of each output over all runs, in the order of the `first`.
    sds: Vec<f64>,
    first: Vec<Array>,
    /// Release 0.1.0 kept none.
    has_labels: bool,
}

impl Ledger {
    /// What to repeat before the runs of the first `count` nodes are reused under a simulator with this `signature`.
    ///
    /// # Errors
    ///
    /// If the runs are beyond the limits of size.
    pub fn recheck(&self, count: usize, signature: &Signature) -> Result<Option<Recheck>> {
        let changed = |old: &Signature| -> Vec<String> {
            old.iter()
                .filter(|&(part, digest)| signature.get(part) != Some(digest))
                .map(|(part, _)| part.clone())
                .collect()
        };
        let changes = self.signature.as_ref().map(changed);
        if changes.as_ref().is_some_and(Vec::is_empty) {
            return Ok(None);
        }
        let (finished, runs): (Vec<usize>, Vec<Option<Vec<Array>>>) =
            self.usual_arrays(count).into_iter().enumerate().filter(|(_, run)| run.is_some()).unzip();
        let Some(first) = runs.first().cloned().flatten() else { return Ok(None) };
        let outputs = columns(&runs)?;
        let scales: Vec<Standardiser> = outputs.iter().map(|(_, values)| Standardiser::uniform(values)).collect();
        let rows = most_extreme(&outputs, &scales, runs.len());
        Ok(Some(Recheck {
            nodes: rows.iter().map(|&row| finished[row]).collect(),
            changes,
            journal: self.name().into(),
            earlier: rows.iter().filter_map(|&row| runs[row].clone()).collect(),
            sds: scales.iter().map(Standardiser::sd).collect(),
            first,
            has_labels: finished.iter().filter_map(|&node| self.run(node)).any(|run| run.has_labels),
        }))
    }
}

impl Recheck {
    /// From each node's repeat, or why that failed: a note for the user, and whether the runs were confirmed.
    ///
    /// # Errors
    ///
    /// With [`Remedy::Resume`], if a repeat differs. Or if one fails, under a simulator that is known to have changed.
    pub fn judge(&self, repeats: &[std::result::Result<Run, String>]) -> Result<(String, bool)> {
        let doubt = match &self.changes {
            Some(changes) => {
                format!("the simulator has changed ({}) since the runs in {}", listed(changes), self.journal)
            }
            None => format!("{} does not say which simulator made its runs", self.journal),
        };
        let refuse = |node: usize, how: &str| {
            Error::Undecided(format!("{doubt}, and node {} now {how}", node + 1), Remedy::Resume)
        };
        let mut failure = None;
        for ((&node, earlier), repeat) in self.nodes.iter().zip(&self.earlier).zip(repeats) {
            match repeat {
                Ok(run) => {
                    if let Some(how) = self.difference(earlier, run)? {
                        return Err(refuse(node, &how));
                    }
                }
                Err(cause) if self.changes.is_some() => return Err(refuse(node, &format!("fails: {cause}"))),
                Err(cause) => failure = Some(format!("node {} now fails: {cause}", node + 1)),
            }
        }
        let numbers: Vec<usize> = self.nodes.iter().map(|node| node + 1).collect();
        Ok(match failure {
            Some(failure) => (format!("{doubt}. They are reused unchecked, as {failure}"), false),
            None => {
                (format!("{doubt}. Repeats of node {} agree with them, so they are reused", listed(&numbers)), true)
            }
        })
    }

    fn difference(&self, earlier: &[Array], repeat: &Run) -> Result<Option<String>> {
        let mut repeat = repeat.arrays.clone();
        if !self.has_labels {
            for axis in repeat.iter_mut().flat_map(|array| &mut array.axes) {
                *axis = Axis::plain(axis.length);
            }
        }
        if let Some(how) = layout_difference(earlier, &repeat) {
            return Ok(Some(how));
        }
        let outputs = columns(&[Some(self.first.clone()), Some(earlier.to_vec()), Some(repeat)])?;
        let differs = |((name, values), sd): ((String, Vec<f64>), &f64)| {
            let old = values[1];
            let new = values[2];
            let agrees = (new - old).abs() <= SHARE_OF_SD * sd + SHARE_OF_SIZE * old.abs();
            (!agrees).then(|| format!("gives {} = {new}, not {old}", name.escape_debug()))
        };
        Ok(outputs.into_iter().zip(&self.sds).find_map(differs))
    }
}

/// Of `count` runs, the one with the highest score in any output, that with the lowest, and the next most extreme.
fn most_extreme(outputs: &[(String, Vec<f64>)], scales: &[Standardiser], count: usize) -> Vec<usize> {
    let farthest = |row: usize, sides: &[f64]| {
        let scores = outputs.iter().zip(scales).map(|((_, values), scale)| scale.score(values[row]));
        scores.flat_map(|score| sides.iter().map(move |side| side * score)).fold(f64::MIN, f64::max)
    };
    let mut rows = Vec::new();
    for sides in [&[1.0][..], &[-1.0], &[1.0, -1.0]] {
        let others = (0..count).filter(|row| !rows.contains(row));
        let best = others.map(|row| (farthest(row, sides), row)).max_by(|a, b| a.0.total_cmp(&b.0));
        rows.extend(best.map(|(_, row)| row));
    }
    rows.sort_unstable();
    rows
}

/// Each output with its value in each run.
fn columns(runs: &[Option<Vec<Array>>]) -> Result<Vec<(String, Vec<f64>)>> {
    let frame = Frame::new(RESULTS, stack(RESULTS, "run", runs)?)?;
    frame.names().iter().enumerate().map(|(k, name)| Ok((name.clone(), frame.numbers_with_gaps(k)?))).collect()
}
