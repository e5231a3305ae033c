//! The rounds of a study: which nodes come next, and when to stop.

use std::borrow::Borrow;

use gibbsquad_core::{Monitor, Remedy, Sample};
use gibbsquad_quadrature::{
    Analysis, DEFAULT_SEED, Error, EstimateSettings, EstimatorKind, LearntRound, Nodes, Result, Runs, ThinSettings,
    thin, thin_with,
};
use sha2::{Digest, Sha256};

use super::schedule;
use super::tolerance::Verdict;
use crate::Ledger;
use crate::saved::checkpoint_v1::{Plan, hex};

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

    /// Checks them all, before any run is paid for.
    ///
    /// # Errors
    ///
    /// If one is out of range, or the draws cannot give so many nodes.
    pub fn check(&self, sample: &Sample) -> Result<()> {
        ThinSettings::new(self.budget).check(sample)?;
        self.estimate.check_for(self.budget)?;
        if self.rounds == Some(0) {
            return Err(Error::Input("there must be at least one round".into()));
        }
        match self.tolerance.filter(|tolerance| !(*tolerance > 0.0 && tolerance.is_finite())) {
            Some(tolerance) => {
                Err(Error::Input(format!("the tolerance is a share of a posterior sd, such as 0.02, not {tolerance}")))
            }
            None => Ok(()),
        }
    }
}

/// Chooses nodes round by round. All that it must remember is in a [`Ledger`].
pub(super) struct Rounds<'a> {
    pub sample: Box<dyn Borrow<Sample> + Send + 'a>,
    pub settings: StudySettings,
}

impl Rounds<'_> {
    pub fn sample(&self) -> &Sample {
        (*self.sample).borrow()
    }

    /// The nodes that the ledger has got to, or else those of the first round.
    pub fn begin(&self, ledger: &mut Ledger, monitor: &dyn Monitor) -> Result<Nodes> {
        let Some(plan) = ledger.plan.clone().filter(|_| ledger.is_under_way()) else {
            let settings = ThinSettings { seed: self.settings.seed, ..ThinSettings::new(self.totals()[0]) };
            return self.record(thin(self.sample(), &settings, monitor)?.nodes, self.settings.seed, ledger);
        };
        let name = ledger.name();
        if plan.draws != self.digest() {
            let cause = format!("{name} holds runs of other draws, or of other columns of them");
            return Err(Error::Undecided(cause, Remedy::Elsewhere));
        }
        let count = plan.rows.len();
        if count > self.settings.budget {
            return Err(Error::Input(format!("{name} has {count} nodes already: give a budget of at least that")));
        }
        let nodes = Nodes::of_rows(self.sample(), &plan.rows, plan.steered);
        let nodes = nodes.map_err(|cause| Error::Input(format!("{name}: {cause}")))?;
        self.settings.estimate.check(&nodes)?;
        Ok(nodes)
    }

    /// From the `runs` at the `nodes`: those with the next round's added, unless it is time to stop.
    pub fn next(&self, nodes: &Nodes, runs: Runs, ledger: &mut Ledger, monitor: &dyn Monitor) -> Result<Option<Nodes>> {
        let Some(total) = self.totals().into_iter().find(|&total| total > nodes.points().len()) else {
            return Ok(None);
        };
        let settings =
            ThinSettings { seed: self.settings.seed, earlier: Some(nodes.rows().clone()), ..ThinSettings::new(total) };
        let StudySettings { tolerance, estimate, .. } = &self.settings;
        let may_steer = LearntRound::can_steer(total) && estimate.estimator != Some(EstimatorKind::Average);
        let thinned = if runs.are_enough() && (may_steer || tolerance.is_some()) {
            let analysis = Analysis::new(nodes, &runs, &estimate.for_steering(&runs)?, monitor)?;
            if let Some(tolerance) = *tolerance
                && Verdict::of(&analysis.estimates(monitor)?, tolerance).is_reached()
            {
                return Ok(None);
            }
            thin_with(self.sample(), &settings, &LearntRound::new(&analysis, &settings)?, monitor)?
        } else {
            thin(self.sample(), &settings, monitor)?
        };
        let first_seed = ledger.plan.as_ref().map_or(settings.seed, |plan| plan.seed);
        self.record(thinned.nodes, first_seed, ledger).map(Some)
    }

    fn totals(&self) -> Vec<usize> {
        schedule::totals(self.settings.budget, self.settings.rounds, self.settings.tolerance.is_some())
    }

    fn record(&self, nodes: Nodes, seed: u64, ledger: &mut Ledger) -> Result<Nodes> {
        self.settings.estimate.check(&nodes)?;
        ledger.check_nodes(nodes.rows())?;
        let rows = nodes.rows().draws.iter().flatten().copied().collect();
        ledger.set_plan(Plan { draws: self.digest(), seed, rows, steered: nodes.rows().steered.clone() })?;
        Ok(nodes)
    }

    fn digest(&self) -> String {
        let sample = self.sample();
        let mut hasher = Sha256::new_with_prefix(sample.names().join("\n"));
        for values in sample.points().values().chunks(1 << 12) {
            hasher.update(values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<u8>>());
        }
        for levels in sample.columns().iter().filter_map(|column| column.levels.as_ref()) {
            hasher.update(levels.join("\n"));
        }
        // The last bits of weights may depend on the machine.
        for &weight in sample.weights() {
            hasher.update((weight as f32).to_le_bytes());
        }
        hex(hasher)
    }
}
