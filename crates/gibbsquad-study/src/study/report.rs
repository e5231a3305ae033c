//! What a study found.

use std::sync::Arc;

use gibbsquad_quadrature::{Analysis, Estimates, Monitor, Result, Runs};
use serde::Serialize;

use super::Study;
use super::tolerance::Verdict;

/// How a study ended.
#[derive(Clone, Serialize)]
pub struct Report {
    /// The estimates. With a tolerance, their advice starts by saying whether it was reached.
    #[serde(flatten)]
    pub estimates: Estimates,
    /// The number of nodes that have results.
    pub runs: usize,
    /// Whether the tolerance was reached, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance_reached: Option<bool>,
    /// The nodes that were chosen with the fit to their runs, for further questions.
    #[serde(skip)]
    pub analysis: Arc<Analysis>,
    /// The results at them.
    #[serde(skip)]
    pub results: Runs,
}

impl Study<'_> {
    /// The results so far, with gaps for any no-data codes that the user has named.
    ///
    /// # Errors
    ///
    /// As [`crate::Ledger::runs`].
    pub fn results(&self) -> Result<Runs> {
        let runs = self.ledger.runs(self.nodes.rows())?;
        let marked = runs.without_codes(&self.settings.no_data).map(|runs| runs.into_owned());
        Ok(marked.unwrap_or(runs))
    }

    /// The estimates from the runs so far.
    ///
    /// # Errors
    ///
    /// As [`Analysis::new`].
    pub fn report(&self, monitor: &dyn Monitor) -> Result<Report> {
        let results = self
            .ledger
            .runs(self.nodes.rows())?
            .without_partial_outputs(&self.settings, self.nodes.rows())?
            .into_owned();
        let analysis = Arc::new(Analysis::new(&self.nodes, &results, &self.settings, monitor)?);
        let mut estimates = analysis.estimates(monitor)?;
        let runs = results.finished().len();
        let mut tolerance_reached = None;
        if let Some(rounds) = &self.rounds {
            estimates.notes.splice(0..0, rounds.sample().remarks.notes.iter().cloned());
            if let Some(plan) = self.ledger.plan.as_ref().filter(|plan| plan.seed != rounds.settings.seed) {
                estimates.notes.push(format!("the earlier nodes, from seed {}, were kept", plan.seed));
            }
            if let Some(verdict) = rounds.settings.tolerance.map(|tolerance| Verdict::of(&estimates, tolerance)) {
                tolerance_reached = Some(verdict.is_reached());
                estimates.advice = format!("{}\n{}", verdict.sentence(runs), estimates.advice);
            }
        }
        Ok(Report { estimates, runs, tolerance_reached, analysis, results })
    }
}
