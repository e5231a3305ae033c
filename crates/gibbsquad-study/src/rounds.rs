//! The rounds of a study: which nodes come next, and when to stop.

use gibbsquad_core::{Remedy, Sample};
use gibbsquad_eval::check_request;
use serde::Serialize;
use sha2::{Digest, Sha256};

use super::{Ledger, schedule};
use crate::saved::checkpoint_v1::{Plan, hex};
use gibbsquad_quadrature::{
    DEFAULT_SEED, Error, EstimateSettings, Estimates, EstimatorKind, Monitor, Nodes, Result, Runs, ThinSettings,
    estimate_with, thin,
};

/// How to spend a budget of runs.
#[derive(Debug, Clone, PartialEq)]
pub struct StudySettings {
    /// The most runs.
    pub budget: usize,
    /// By default three, or towards a tolerance as many as it takes.
    pub rounds: Option<usize>,
    /// Stops once every estimate's error from the nodes is below so many of its output's sds.
    pub tolerance: Option<f64>,
    /// The seed.
    pub seed: u64,
    /// What to estimate. Under the plain average, all rounds keep the nodes equally weighted.
    pub estimate: EstimateSettings,
}

impl StudySettings {
    /// The defaults for this many runs.
    pub fn new(budget: usize) -> Self {
        Self { budget, rounds: None, tolerance: None, seed: DEFAULT_SEED, estimate: EstimateSettings::default() }
    }
}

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
    pub nodes: Nodes,
    /// The results at them.
    #[serde(skip)]
    pub results: Runs,
}

/// Chooses nodes round by round. All that it must remember is in a [`Ledger`].
pub struct Study<'a> {
    sample: &'a Sample,
    settings: &'a StudySettings,
}

impl<'a> Study<'a> {
    /// Checks all settings, before any run is paid for.
    ///
    /// # Errors
    ///
    /// If one is out of range, or the draws cannot give so many nodes.
    pub fn new(sample: &'a Sample, settings: &'a StudySettings) -> Result<Self> {
        ThinSettings::new(settings.budget).check(sample)?;
        check_request(settings.budget, settings.estimate.level, &settings.estimate.quantiles)?;
        if settings.estimate.drivers {
            settings.estimate.check_emulator("drivers")?;
        }
        if settings.rounds == Some(0) {
            return Err(Error::Input("there must be at least one round".into()));
        }
        match settings.tolerance {
            Some(tolerance) if !(tolerance > 0.0 && tolerance.is_finite()) => {
                Err(Error::Input(format!("the tolerance is a share of a posterior sd, such as 0.02, not {tolerance}")))
            }
            _ => Ok(Self { sample, settings }),
        }
    }

    /// The nodes that the ledger has got to, or else those of the first round.
    ///
    /// # Errors
    ///
    /// If it holds runs of other draws or more than the budget, cannot be written, or `monitor` cancels.
    pub fn begin(&self, ledger: &mut Ledger, monitor: &dyn Monitor) -> Result<Nodes> {
        let Some(plan) = ledger.plan.clone().filter(|_| ledger.is_under_way()) else {
            let settings = ThinSettings { seed: self.settings.seed, ..ThinSettings::new(self.totals()[0]) };
            return self.choose(&settings, ledger, monitor);
        };
        if plan.draws != self.digest() {
            let cause = format!("{} holds runs of other draws, or of other columns of them", ledger.name());
            return Err(Error::Undecided(cause, Remedy::Elsewhere));
        }
        if plan.rows.len() > self.settings.budget {
            let name = ledger.name();
            let count = plan.rows.len();
            return Err(Error::Input(format!("{name} has {count} nodes already: give a budget of at least that")));
        }
        let nodes = Nodes::of_rows(self.sample, &plan.rows, plan.steered);
        let nodes = nodes.map_err(|cause| Error::Input(format!("{}: {cause}", ledger.name())))?;
        self.settings.estimate.check(&nodes)?;
        Ok(nodes)
    }

    /// Once the `nodes` have been run: those with the next round's added, unless it is time to stop.
    ///
    /// # Errors
    ///
    /// If the ledger cannot be written, or `monitor` cancels.
    pub fn next(&self, nodes: &Nodes, ledger: &mut Ledger, monitor: &dyn Monitor) -> Result<Option<Nodes>> {
        let Some(total) = self.totals().into_iter().find(|&total| total > nodes.points().len()) else {
            return Ok(None);
        };
        let runs = ledger.runs(nodes).ok().filter(Runs::are_enough);
        if let Some(runs) = &runs {
            self.settings.estimate.check_names(runs)?;
            if self.has_reached_tolerance(nodes, runs, monitor)? {
                return Ok(None);
            }
        }
        let settings = ThinSettings {
            seed: self.settings.seed,
            earlier: Some(nodes.rows().clone()),
            runs: runs.filter(|_| self.settings.estimate.estimator != Some(EstimatorKind::Average)),
            ..ThinSettings::new(total)
        };
        self.choose(&settings, ledger, monitor).map(Some)
    }

    /// The estimates from the ledger's runs at the `nodes`.
    ///
    /// # Errors
    ///
    /// As [`estimate_with`].
    pub fn report(&self, nodes: &Nodes, ledger: &Ledger, monitor: &dyn Monitor) -> Result<Report> {
        let results = ledger.runs(nodes)?;
        let mut estimates = estimate_with(nodes, &results, &self.settings.estimate, monitor)?;
        estimates.notes.splice(0..0, self.sample.remarks.notes.iter().cloned());
        if let Some(Plan { seed, .. }) = ledger.plan.as_ref().filter(|plan| plan.seed != self.settings.seed) {
            estimates.notes.push(format!("the earlier nodes, from seed {seed}, were kept"));
        }
        let runs = nodes.points().len() - estimates.missing.len();
        let verdict = self.settings.tolerance.map(|tolerance| verdict(&estimates, tolerance, runs));
        if let Some((_, sentence)) = &verdict {
            estimates.advice = format!("{sentence}\n{}", estimates.advice);
        }
        Ok(Report {
            estimates,
            runs,
            tolerance_reached: verdict.map(|(is_reached, _)| is_reached),
            nodes: nodes.clone(),
            results,
        })
    }

    fn has_reached_tolerance(&self, nodes: &Nodes, runs: &Runs, monitor: &dyn Monitor) -> Result<bool> {
        let Some(tolerance) = self.settings.tolerance else { return Ok(false) };
        let settings = EstimateSettings { allow_missing: true, drivers: false, ..self.settings.estimate.clone() };
        let estimates = estimate_with(nodes, runs, &settings, monitor)?;
        Ok(imprecision(&estimates).is_some_and(|(_, error)| error < tolerance))
    }

    fn totals(&self) -> Vec<usize> {
        schedule::totals(self.settings.budget, self.settings.rounds, self.settings.tolerance.is_some())
    }

    fn choose(&self, settings: &ThinSettings, ledger: &mut Ledger, monitor: &dyn Monitor) -> Result<Nodes> {
        let nodes = thin(self.sample, settings, monitor)?.nodes;
        ledger.waiting(nodes.rows())?;
        let seed = ledger.plan.as_ref().filter(|_| settings.earlier.is_some()).map_or(settings.seed, |plan| plan.seed);
        let rows = nodes.rows().draws.iter().flatten().copied().collect();
        ledger.set_plan(Plan { draws: self.digest(), seed, rows, steered: nodes.rows().steered.clone() })?;
        Ok(nodes)
    }

    fn digest(&self) -> String {
        let mut hasher = Sha256::new_with_prefix(self.sample.names().join("\n"));
        for values in self.sample.points().values().chunks(1 << 12) {
            hasher.update(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
        }
        // The last bits of weights may depend on the machine.
        for &weight in self.sample.weights() {
            hasher.update((weight as f32).to_le_bytes());
        }
        hex(hasher)
    }
}

/// The output with the largest error from the nodes, in its own sds. One that never varied has no such error.
fn imprecision(estimates: &Estimates) -> Option<(&str, f64)> {
    let varying = estimates.outputs.iter().filter(|output| !output.interval.is_flat);
    varying.map(|output| (output.name.as_str(), output.interval.imprecision)).max_by(|a, b| a.1.total_cmp(&b.1))
}

fn verdict(estimates: &Estimates, tolerance: f64, runs: usize) -> (bool, String) {
    let Some((name, error)) = imprecision(estimates) else {
        return (false, format!("The tolerance was not reached: no output varied in {runs} runs."));
    };
    let not = if error < tolerance { "" } else { "not " };
    let largest = format!("the largest error from the nodes is {error:.4} posterior sds, in {}", name.escape_debug());
    (error < tolerance, format!("The tolerance of {tolerance} was {not}reached in {runs} runs: {largest}."))
}
