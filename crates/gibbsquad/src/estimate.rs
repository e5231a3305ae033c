//! Estimates with simultaneous intervals, and what would narrow them.

use gibbsquad_core::{Column, Remedy, median};
use gibbsquad_eval::{AverageTuning, Interval, NodeAverage, check_request, intervals};
use serde::Serialize;

use crate::error::listed;
use crate::{Error, MAX_NODES, Monitor, Nodes, Result, Runs, Silent};

/// What to estimate.
#[derive(Debug, Clone, PartialEq)]
pub struct EstimateSettings {
    /// The chance that all intervals hold at once. By default 0.95.
    pub level: f64,
    /// The probabilities of the quantiles to estimate, besides the means.
    pub quantiles: Vec<f64>,
    /// Corrects for failed runs, which are otherwise an error.
    pub allow_missing: bool,
}

impl Default for EstimateSettings {
    fn default() -> Self {
        Self { level: 0.95, quantiles: Vec::new(), allow_missing: false }
    }
}

impl EstimateSettings {
    /// Checks that these nodes could give such estimates, before any run is paid for.
    ///
    /// # Errors
    ///
    /// If a probability is out of range, or there are fewer than three nodes.
    pub fn check(&self, nodes: &Nodes) -> Result<()> {
        Ok(check_request(nodes.points().len(), self.level, &self.quantiles)?)
    }
}

/// What [`estimate`] returns.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Estimates {
    /// The level of the intervals.
    pub level: f64,
    /// The outputs, in the order given.
    pub outputs: Vec<Output>,
    /// The numbers, from 1, of the nodes whose run failed or is missing.
    pub missing: Vec<usize>,
    /// Whether more runs or longer chains would help.
    pub advice: String,
    /// What else the user should know.
    pub notes: Vec<String>,
}

/// One output.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Output {
    /// Its name.
    pub name: String,
    /// What that name stands for.
    #[serde(skip)]
    pub column: Column,
    /// Its mean and quantiles.
    #[serde(flatten)]
    pub interval: Interval,
}

/// Each output's mean under the distribution behind the nodes, with intervals that hold for all outputs at once.
///
/// The intervals cover the error of the nodes and of the draws. Their coverage is measured, not proved.
///
/// # Errors
///
/// If the settings are out of range, there is not one value for each node, runs are missing and that is not allowed,
/// or fewer than three are left.
pub fn estimate(nodes: &Nodes, runs: &Runs, settings: &EstimateSettings) -> Result<Estimates> {
    estimate_with(nodes, runs, settings, &Silent)
}

/// As [`estimate`], reporting to a `monitor`.
///
/// # Errors
///
/// As [`estimate`], and if `monitor` cancels.
pub fn estimate_with(
    nodes: &Nodes,
    runs: &Runs,
    settings: &EstimateSettings,
    monitor: &dyn Monitor,
) -> Result<Estimates> {
    let count = nodes.points().len();
    settings.check(nodes)?;
    runs.check(count)?;
    let (present, absent): (Vec<usize>, Vec<usize>) = (0..count).partition(|&node| runs.is_complete(node));
    let missing: Vec<usize> = absent.iter().map(|node| node + 1).collect();
    let gaps = format!("{} of {count} runs failed or are missing (node {})", missing.len(), listed(&missing));
    if !missing.is_empty() && !settings.allow_missing {
        return Err(Error::Undecided(gaps, Remedy::AllowMissing));
    }

    let estimator = NodeAverage::new(&nodes.summary, &present, &AverageTuning::default(), monitor)?;
    let intervals = intervals(&estimator, &runs.at(&present), settings.level, &settings.quantiles, monitor)?;
    let columns = Column::complete(&runs.names, |k| runs.columns.get(k).cloned());
    let described = runs.names.iter().cloned().zip(columns).zip(intervals);
    let outputs: Vec<Output> = described.map(|((name, column), interval)| Output { name, column, interval }).collect();

    let mut notes = [&runs.notes[..], &nodes.warnings].concat();
    if !missing.is_empty() {
        let caveat = "The estimates correct for the gaps, but failures that depend on the parameters can bias them";
        notes.push(format!("{gaps}. {caveat}"));
    }
    notes.extend(flatness(&outputs));
    let advice = advise(&outputs, count, nodes.summary.subset_of.unwrap_or(MAX_NODES).min(MAX_NODES));
    Ok(Estimates { level: settings.level, outputs, missing, advice, notes })
}

fn flatness(outputs: &[Output]) -> Option<String> {
    let flat: Vec<_> =
        outputs.iter().filter(|output| output.interval.is_flat).map(|output| output.name.escape_debug()).collect();
    let allowance = "The interval allows for a rare change the size of that value, or of 1 from 0";
    (!flat.is_empty()).then(|| format!("{}: the same at every node. {allowance}", listed(&flat)))
}

/// Assumes that the nodes' variance falls as 1/n. For smooth outputs it falls faster, so fewer runs may do.
fn advise(outputs: &[Output], count: usize, most: usize) -> String {
    let ratio = |output: &Output| (output.interval.node_se / output.interval.draws_se).powi(2);
    let (by_nodes, by_draws): (Vec<f64>, Vec<f64>) = outputs.iter().map(ratio).partition(|&ratio| ratio > 1.0);
    let share = |part: &[f64]| match (part.len(), outputs.len()) {
        (_, 1) => "this output".to_owned(),
        (part, all) => format!("{part} of {all} outputs"),
    };
    let mut advice = Vec::new();
    if !by_nodes.is_empty() {
        let (balanced, halved) = (count as f64 * median(&by_nodes), 4 * count);
        let (runs, effect) = if balanced <= halved as f64 {
            ((balanced as usize + 1).next_multiple_of(10), "bring it down to the draws' own")
        } else {
            (halved, "halve it")
        };
        let plan = if runs <= most {
            format!("about {runs} runs in all would {effect}")
        } else {
            format!("these draws allow {most}")
        };
        advice
            .push(format!("More runs would help {}, where the nodes' error is the larger: {plan}.", share(&by_nodes)));
    }
    if !by_draws.is_empty() {
        let plan = "four times the draws would halve it, and more runs would change little";
        advice.push(format!(
            "Longer chains would help {}, where the draws' own error is the larger: {plan}.",
            share(&by_draws)
        ));
    }
    advice.join("\n")
}
