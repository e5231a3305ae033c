//! What every estimator yields, and the intervals that are made of it.

use gibbsquad_core::{Error, Monitor, Standardiser};
use rayon::prelude::*;
use serde::Serialize;

use crate::maxima::{Maxima, Noise};
use crate::{Band, Budget, Quantile, Sorted, check_level};

/// Means and quantiles assessed together. It bounds the memory, and keeps the matrix products efficient.
const ESTIMATES_AT_ONCE: usize = 256;

/// A way from the results at some nodes to estimates with error budgets.
pub trait Estimator: Sync {
    /// The number of nodes.
    fn nodes(&self) -> usize;

    /// The number of independent sources that its errors come from.
    fn sources(&self) -> usize;

    /// Assesses the mean and the `quantiles` of some outputs, each of which has a finite value at every node.
    fn assess(&self, outputs: &[Vec<f64>], quantiles: &[f64]) -> Vec<Assessment>;
}

/// One number, and its error.
#[derive(Debug, Clone)]
pub struct Estimand {
    /// The estimate.
    pub value: f64,
    /// The size of its error.
    pub budget: Budget,
    /// How that error loads on each of the estimator's sources. The whole has length 1, or 0 if there is no error.
    pub loadings: Vec<f64>,
}

/// What an estimator says of one output.
#[derive(Debug, Clone)]
pub struct Assessment {
    /// The mean, as a score on `scale`.
    pub mean: Estimand,
    /// The output's scale.
    pub scale: Standardiser,
    /// What its mean cannot leave.
    pub range: (f64, f64),
    /// The independent trials in which a flat output has shown no other value.
    pub trials: f64,
    /// Values of equal weight that stand for its distribution.
    pub distribution: Sorted,
    /// For each quantile, the share of those values that lie below it.
    pub shares: Vec<Estimand>,
}

/// One output's mean.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
    /// The standard error from using the nodes in place of all draws.
    pub node_se: f64,
    /// The draws' own Monte Carlo standard error.
    pub draws_se: f64,
    /// Whether the output was the same at every node, so that its interval rests on a guess of its scale.
    #[serde(skip)]
    pub is_flat: bool,
    /// The quantiles that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantiles: Vec<Quantile>,
}

/// Checks what [`intervals`] would be asked, before any run is paid for.
///
/// # Errors
///
/// If there are fewer than three nodes, or a probability is out of range.
pub fn check_request(nodes: usize, level: f64, quantiles: &[f64]) -> Result<(), Error> {
    check_level(level)?;
    if nodes < 3 {
        return Err(Error::Settings(format!("an interval needs results from at least 3 nodes, not {nodes}")));
    }
    match quantiles.iter().find(|&&p| !(p > 0.0 && p < 1.0)) {
        Some(p) => Err(Error::Settings(format!("a quantile is a probability between 0 and 1, such as 0.05, not {p}"))),
        None => Ok(()),
    }
}

/// Intervals for the mean and the `quantiles` of each output, which all hold at once with probability about `level`.
///
/// The coverage is measured, not proved.
///
/// # Errors
///
/// As [`check_request`]; if an output has not one finite value for each node; or if `monitor` cancels.
pub fn intervals(
    estimator: &dyn Estimator,
    outputs: &[Vec<f64>],
    level: f64,
    quantiles: &[f64],
    monitor: &dyn Monitor,
) -> Result<Vec<Interval>, Error> {
    let nodes = estimator.nodes();
    check_request(nodes, level, quantiles)?;
    if !outputs.iter().all(|values| values.len() == nodes && values.iter().all(|value| value.is_finite())) {
        return Err(Error::Settings(format!("each output needs a finite value at each of the {nodes} nodes")));
    }
    let per_output = 1 + quantiles.len();
    let noise = Noise::new(estimator.sources());
    let assess = |outputs: &[Vec<f64>]| {
        let mut assessments = estimator.assess(outputs, quantiles);
        // Only their maxima are needed later, and they are most of the memory.
        let loadings: Vec<Vec<f64>> = assessments.iter_mut().flat_map(Assessment::take_loadings).collect();
        let maxima = noise.maxima(&loadings.iter().map(Vec::as_slice).collect::<Vec<_>>());
        monitor.advance(outputs.len()).map(|()| (assessments, maxima))
    };
    monitor.begin("estimating", outputs.len());
    let blocks = outputs.par_chunks(ESTIMATES_AT_ONCE.div_ceil(per_output)).map(assess);
    let blocks = blocks.collect::<Result<Vec<_>, Error>>()?;

    let mut maxima = Maxima::none();
    for (_, of_block) in &blocks {
        maxima.merge(of_block);
    }
    // Flat outputs take no part in the simulation, so they keep Bonferroni's share of the risk.
    let bonferroni = Band::new(level, outputs.len() * per_output)?;
    let band = maxima.band(&bonferroni);
    let interval = |assessment: &Assessment| {
        let mean =
            if assessment.scale.is_constant() { assessment.flat(&bonferroni, nodes) } else { assessment.mean(&band) };
        Interval { quantiles: assessment.quantiles(&band, quantiles), ..mean.within(assessment.range) }
    };
    Ok(blocks.iter().flat_map(|(assessments, _)| assessments).map(interval).collect())
}

impl Assessment {
    fn take_loadings(&mut self) -> impl Iterator<Item = Vec<f64>> {
        [&mut self.mean].into_iter().chain(&mut self.shares).map(|estimand| std::mem::take(&mut estimand.loadings))
    }

    fn mean(&self, band: &Band) -> Interval {
        let Estimand { value, budget, .. } = &self.mean;
        let (below, above) = band.reach(budget);
        Interval {
            estimate: self.scale.value(*value),
            lower: self.scale.value(value - below),
            upper: self.scale.value(value + above),
            node_se: self.scale.sd() * budget.node_variance.sqrt(),
            draws_se: self.scale.sd() * budget.draws_variance.sqrt(),
            is_flat: false,
            quantiles: Vec::new(),
        }
    }

    /// Nothing shows the output's scale, so take its value, or 1 as for an event that never happened.
    fn flat(&self, band: &Band, nodes: usize) -> Interval {
        let estimate = self.scale.mean();
        let size = if estimate == 0.0 { 1.0 } else { estimate.abs() };
        let reach = size * band.unseen(self.trials);
        Interval {
            estimate,
            lower: estimate - reach,
            upper: estimate + reach,
            node_se: size / nodes as f64,
            draws_se: 0.0,
            is_flat: true,
            quantiles: Vec::new(),
        }
    }

    fn quantiles(&self, band: &Band, probabilities: &[f64]) -> Vec<Quantile> {
        let quantile =
            |(&p, share): (&f64, &Estimand)| self.distribution.quantile(p, share.value, band.reach(&share.budget));
        probabilities.iter().zip(&self.shares).map(quantile).collect()
    }
}

impl Interval {
    fn within(self, (least, most): (f64, f64)) -> Self {
        let [lower, estimate, upper] = [self.lower, self.estimate, self.upper].map(|end| end.clamp(least, most));
        Self { lower, estimate, upper, ..self }
    }
}
