//! What a study found.

use std::sync::Arc;

use gibbsquad_quadrature::{EstimateSettings, Estimates, Monitor, Nodes, Result, Runs, estimate_with};
use serde::Serialize;

use super::Study;

/// How a study ended.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Report {
    /// The estimates. With a tolerance, their advice starts by saying whether it was reached.
    #[serde(flatten)]
    pub estimates: Estimates,
    /// The number of nodes that have results.
    pub runs: usize,
    /// Whether the tolerance was reached, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tolerance_reached: Option<bool>,
    /// The nodes that were chosen.
    #[serde(skip)]
    pub nodes: Arc<Nodes>,
    /// The results at them.
    #[serde(skip)]
    pub results: Runs,
    /// The settings of the estimates, with any no-data codes that an earlier call named.
    #[serde(skip)]
    pub settings: EstimateSettings,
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
    /// As [`estimate_with`].
    pub fn report(&self, monitor: &dyn Monitor) -> Result<Report> {
        let results = self.ledger.runs(self.nodes.rows())?.without_partial_outputs(&self.settings)?.into_owned();
        let mut estimates = estimate_with(&self.nodes, &results, &self.settings, monitor)?;
        let has_result = |node: &usize| results.values.iter().any(|values| values[*node].is_finite());
        let runs = (0..self.nodes.points().len()).filter(has_result).count();
        let mut tolerance_reached = None;
        if let Some(rounds) = &self.rounds {
            estimates.notes.splice(0..0, rounds.sample().remarks.notes.iter().cloned());
            if let Some(plan) = self.ledger.plan.as_ref().filter(|plan| plan.seed != rounds.settings.seed) {
                estimates.notes.push(format!("the earlier nodes, from seed {}, were kept", plan.seed));
            }
            if let Some((is_reached, sentence)) = rounds.settings.tolerance.map(|it| verdict(&estimates, it, runs)) {
                estimates.advice = format!("{sentence}\n{}", estimates.advice);
                tolerance_reached = Some(is_reached);
            }
        }
        Ok(Report {
            estimates,
            runs,
            tolerance_reached,
            nodes: Arc::clone(&self.nodes),
            results,
            settings: self.settings.clone(),
        })
    }
}

/// The output with the largest error from the nodes, in its own sds. One that never varied has no such error.
pub(super) fn imprecision(estimates: &Estimates) -> Option<(&str, f64)> {
    let varying = estimates.outputs.iter().filter(|output| !output.interval.is_flat);
    varying.map(|output| (output.name.as_str(), output.interval.imprecision)).max_by(|a, b| a.1.total_cmp(&b.1))
}

/// Whether the tolerance was reached, and a sentence that says so.
fn verdict(estimates: &Estimates, tolerance: f64, runs: usize) -> (bool, String) {
    let Some((name, error)) = imprecision(estimates) else {
        return (false, format!("The tolerance was not reached: no output varied in {runs} runs."));
    };
    let not = if error < tolerance { "" } else { "not " };
    let largest = format!("the largest error from the nodes is {error:.4} posterior sds, in {}", name.escape_debug());
    (error < tolerance, format!("The tolerance of {tolerance} was {not}reached in {runs} runs: {largest}."))
}
