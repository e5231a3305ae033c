//! Outputs that are undefined in some runs, which have their other outputs all the same.

use std::borrow::Cow;

use gibbsquad_core::Remedy;

use super::Runs;
use crate::wording::{listed, named};
use crate::{Error, EstimateSettings, Result};

impl Runs {
    /// Without no-data codes and, unless gaps are allowed, without the outputs that have any in runs that finished.
    ///
    /// # Errors
    ///
    /// As [`without_codes`](Self::without_codes), and if that would leave no output, or not one that is asked about.
    pub fn without_partial_outputs(&self, settings: &EstimateSettings) -> Result<Cow<'_, Self>> {
        let runs = self.without_codes(&settings.no_data)?;
        let finished: Vec<usize> =
            (0..runs.values.first().map_or(0, Vec::len)).filter(|&node| runs.has_result(node)).collect();
        let is_whole =
            |&k: &usize| settings.allow_missing || finished.iter().all(|&node| runs.values[k][node].is_finite());
        let (whole, partial): (Vec<usize>, Vec<usize>) = (0..runs.values.len()).partition(is_whole);
        if partial.is_empty() {
            return Ok(runs);
        }
        let has_gap = |&&node: &&usize| partial.iter().any(|&k| !runs.values[k][node].is_finite());
        let numbers: Vec<usize> = finished.iter().filter(has_gap).map(|node| node + 1).collect();
        let names = named(partial.iter().map(|&k| &runs.names[k]));
        let gaps = format!("no value in {} of {} runs (node {})", numbers.len(), finished.len(), listed(&numbers));
        let mut kept = runs.only(&whole);
        settings.check_runs(&runs)?;
        if whole.is_empty() || settings.check_runs(&kept).is_err() {
            return Err(Error::Undecided(format!("{names}: {gaps}"), Remedy::AllowGaps));
        }
        kept.notes.push(format!("{names}: not estimated, with {gaps}; allow missing runs to estimate from the others"));
        Ok(Cow::Owned(kept))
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
            is_logical: of(&self.is_logical, outputs),
            notes: self.notes.clone(),
        }
    }
}
