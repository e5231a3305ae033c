//! Outputs that have no value in some runs, which have their other outputs all the same.

use std::borrow::Cow;
use std::collections::HashMap;

use gibbsquad_core::Remedy;

use super::Runs;
use crate::wording::{listed, named};
use crate::{Error, EstimateSettings, NodeRows, Result};

impl Runs {
    /// Without no-data codes and, unless gaps are allowed, without the outputs that have any in runs that finished.
    /// Those that are [undefined](EstimateSettings::undefined) there stay.
    ///
    /// # Errors
    ///
    /// As [`without_codes`](Self::without_codes), and if that would leave no output, or not one that is asked about.
    pub fn without_partial_outputs(&self, settings: &EstimateSettings, rows: &NodeRows) -> Result<Cow<'_, Self>> {
        let runs = self.without_codes(&settings.no_data)?;
        let finished = runs.finished();
        let are_undefined = runs.are_undefined(settings)?;
        let is_whole = |&k: &usize| settings.allow_missing || are_undefined[k] || runs.gaps_of(k, &finished).is_empty();
        let (whole, partial): (Vec<usize>, Vec<usize>) = (0..runs.values.len()).partition(is_whole);
        if partial.is_empty() {
            return Ok(runs);
        }
        let has_gap = |&&node: &&usize| partial.iter().any(|&k| !runs.values[k][node].is_finite());
        let numbers: Vec<usize> = finished.iter().filter(has_gap).map(|node| node + 1).collect();
        let names = named(partial.iter().map(|&k| &runs.names[k]));
        let gaps = format!("no value in {} of {} runs (node {})", numbers.len(), finished.len(), listed(&numbers));
        let mut kept = runs.only(&whole);
        settings.check_runs(&runs, rows)?;
        if whole.is_empty() || settings.check_runs(&kept, rows).is_err() {
            return Err(Error::Undecided(format!("{names}: {gaps}"), Remedy::AllowGaps));
        }
        kept.notes.push(format!("{names}: not estimated, with {gaps}; allow missing runs to estimate from the others"));
        Ok(Cow::Owned(kept))
    }

    /// For each output, whether it is undefined in the finished runs that lack it, and has not failed there.
    ///
    /// Gaps that come from the bookkeeping say nothing about the parameters: a row that is absent, or an output that
    /// only the first runs or the last ones have.
    pub(crate) fn are_undefined(&self, settings: &EstimateSettings) -> Result<Vec<bool>> {
        let mut are_declared = vec![false; self.names.len()];
        let places: HashMap<&String, usize> = self.names.iter().zip(0..).collect();
        for name in &settings.undefined {
            for output in places.get(name).map_or_else(|| self.select(name), |&place| Ok(vec![place]))? {
                are_declared[output] = true;
            }
        }
        let finished = self.finished();
        let is_undefined = |output: usize| {
            let gaps = self.gaps_of(output, &finished);
            let is_one_stretch = gaps.len() > 1 && (finished.starts_with(&gaps) || finished.ends_with(&gaps));
            let has_failed = self.has_failures.get(output) == Some(&true)
                || self.failed_replicates.get(output).is_some_and(|&count| count > 0)
                || self.values[output].iter().any(|value| value.is_infinite());
            !gaps.is_empty() && (are_declared[output] || !(settings.allow_missing || is_one_stretch || has_failed))
        };
        Ok((0..self.names.len()).map(is_undefined).collect())
    }

    /// The nodes at which some output has a value.
    pub fn finished(&self) -> Vec<usize> {
        (0..self.values.first().map_or(0, Vec::len)).filter(|&node| self.has_result(node)).collect()
    }

    fn gaps_of(&self, output: usize, finished: &[usize]) -> Vec<usize> {
        finished.iter().copied().filter(|&node| !self.values[output][node].is_finite()).collect()
    }

    fn only(&self, outputs: &[usize]) -> Self {
        fn of<T: Clone>(all: &[T], outputs: &[usize]) -> Vec<T> {
            outputs.iter().filter_map(|&k| all.get(k).cloned()).collect()
        }
        Self {
            names: of(&self.names, outputs),
            columns: of(&self.columns, outputs),
            axis_names: self.axis_names.clone(),
            values: of(&self.values, outputs),
            replicates: of(&self.replicates, outputs),
            failed_replicates: of(&self.failed_replicates, outputs),
            has_failures: of(&self.has_failures, outputs),
            is_logical: of(&self.is_logical, outputs),
            notes: self.notes.clone(),
        }
    }
}
