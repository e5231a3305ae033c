//! From an estimator's assessments to intervals that hold all at once.

use gibbsquad_core::{Error, Monitor};
use rayon::prelude::*;
use serde::Serialize;

use crate::maxima::{Maxima, Noise};
use crate::{Assessment, Band, Budget, Chance, Estimand, Estimator, Quantile, Sorted, Unbounded, check_level};

/// The values in an [outline](Interval::outline). Of 50, one lies at each usual percentile.
const OUTLINE: usize = 250;
const OUTLINE_OF_MANY: usize = 50;
/// More outputs than this are many.
pub(crate) const MANY_OUTPUTS: usize = 1000;

/// One output's mean.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Interval {
    /// The estimate.
    pub estimate: f64,
    /// The lower end, which may be −∞.
    pub lower: f64,
    /// The upper end, which may be ∞.
    pub upper: f64,
    /// The standard error from using the nodes in place of all draws.
    pub node_se: f64,
    /// The draws' own Monte Carlo standard error.
    pub draws_se: f64,
    /// The share of the output's variance that the emulator explains on held-out runs.
    pub fit: Option<f64>,
    /// The share that is the simulator's noise, where replicates show it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub noise: Option<f64>,
    /// Why an end is infinite.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unbounded: Option<Unbounded>,
    /// Whether the output was the same in every run.
    #[serde(skip)]
    pub is_flat: bool,
    /// The largest standard error from the nodes, of the mean or a quantile, in the output's own sds.
    #[serde(skip)]
    pub imprecision: f64,
    /// For the mean, each quantile and each threshold, what more runs would do.
    #[serde(skip)]
    pub outlooks: Vec<Outlook>,
    /// The quantiles that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantiles: Vec<Quantile>,
    /// For each [threshold](crate::Outcome::thresholds), the chance of being at most that.
    #[serde(skip)]
    pub at_most: Vec<Probability>,
    /// The output's distribution, finely enough to draw it. It has no error bars.
    #[serde(skip)]
    pub outline: Sorted,
}

/// The chance of an event.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Probability {
    /// The estimate.
    pub estimate: f64,
    /// The lower end.
    pub lower: f64,
    /// The upper end.
    pub upper: f64,
}

impl Probability {
    /// That of the opposite event.
    pub fn complement(self) -> Self {
        Self { estimate: 1.0 - self.estimate, lower: 1.0 - self.upper, upper: 1.0 - self.lower }
    }
}

/// An estimate's error, and how it falls with more runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Outlook {
    /// The error now.
    pub budget: Budget,
    /// The nodes' variance falls as n to the minus this.
    pub rate: f64,
}

/// Checks what [`intervals`] would be asked, before any run is paid for.
///
/// # Errors
///
/// If there are fewer than three nodes, or a probability is out of range.
pub fn check_request(nodes: usize, level: f64, quantiles: &[f64]) -> Result<(), Error> {
    if nodes < 3 {
        return Err(Error::Settings(format!("an interval needs results from at least 3 nodes, not {nodes}")));
    }
    check_probabilities(level, quantiles)
}

fn check_probabilities(level: f64, quantiles: &[f64]) -> Result<(), Error> {
    check_level(level)?;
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
/// If a probability is out of range, the estimator fails, or `monitor` cancels.
pub fn intervals(
    estimator: &dyn Estimator,
    level: f64,
    quantiles: &[f64],
    monitor: &dyn Monitor,
) -> Result<Vec<Interval>, Error> {
    check_probabilities(level, quantiles)?;
    let (assessments, maxima) = assess(estimator, quantiles, monitor)?;
    // Flat outputs take no part in the simulation, so they keep Bonferroni's share of the risk.
    let bonferroni = Band::new(level, assessments.iter().map(|one| 1 + one.shares.len() + one.chances.len()).sum())?;
    let band = maxima.band(&bonferroni);
    let interval = |assessment: &Assessment| {
        let band = if assessment.scale.is_constant() { &bonferroni } else { &band };
        assessment.interval(band, quantiles, assessments.len())
    };
    Ok(assessments.iter().map(interval).collect())
}

/// As [`intervals`], but each holds with probability about `level` by itself.
///
/// # Errors
///
/// The same.
pub fn pointwise_intervals(
    estimator: &dyn Estimator,
    level: f64,
    quantiles: &[f64],
    monitor: &dyn Monitor,
) -> Result<Vec<Interval>, Error> {
    check_probabilities(level, quantiles)?;
    let (band, (assessments, _)) = (Band::new(level, 1)?, assess(estimator, quantiles, monitor)?);
    Ok(assessments.iter().map(|assessment| assessment.interval(&band, quantiles, assessments.len())).collect())
}

/// Each output's assessment, and the largest of all their errors in each simulated trial.
fn assess(
    estimator: &dyn Estimator,
    quantiles: &[f64],
    monitor: &dyn Monitor,
) -> Result<(Vec<Assessment>, Maxima), Error> {
    let (blocks, noise) = (estimator.blocks(quantiles.len()), Noise::new(estimator.sources()));
    let assess = |block: &Vec<usize>| {
        let mut assessments = estimator.assess(block, quantiles)?;
        // Only their maxima are needed later, and they are most of the memory.
        let loadings: Vec<Vec<f64>> = assessments.iter_mut().flat_map(Assessment::take_loadings).collect();
        let maxima = noise.maxima(&loadings.iter().map(Vec::as_slice).collect::<Vec<_>>());
        monitor.advance(block.len()).map(|()| (assessments, maxima))
    };
    let outputs = blocks.iter().map(Vec::len).sum();
    monitor.begin("estimating", outputs);
    let assessed = blocks.par_iter().map(assess).collect::<Result<Vec<_>, Error>>()?;

    let mut maxima = Maxima::none();
    for (_, of_block) in &assessed {
        maxima.merge(of_block);
    }
    let mut assessments: Vec<(&usize, Assessment)> =
        blocks.iter().flatten().zip(assessed.into_iter().flat_map(|(assessments, _)| assessments)).collect();
    assessments.sort_unstable_by_key(|&(output, _)| output);
    Ok((assessments.into_iter().map(|(_, assessment)| assessment).collect(), maxima))
}

impl Assessment {
    fn take_loadings(&mut self) -> impl Iterator<Item = Vec<f64>> {
        let chances = self.chances.iter_mut().map(|chance| &mut chance.estimand);
        [&mut self.mean]
            .into_iter()
            .chain(&mut self.shares)
            .chain(chances)
            .map(|estimand| std::mem::take(&mut estimand.loadings))
    }

    fn imprecision(&self) -> f64 {
        let of_quantile = |share: &Estimand| {
            let at = |side: f64| self.distribution.at(share.value + side * share.budget.node_variance.sqrt());
            0.5 * (self.scale.score(at(1.0)) - self.scale.score(at(-1.0)))
        };
        let of_chance = |Chance { estimand: Estimand { value, budget, .. }, .. }: &Chance| {
            let variance = value * (1.0 - value);
            if variance > 0.0 { (budget.node_variance / variance).sqrt() } else { 0.0 }
        };
        self.shares
            .iter()
            .map(of_quantile)
            .chain(self.chances.iter().map(of_chance))
            .fold(self.mean.budget.node_variance.sqrt(), f64::max)
    }

    fn interval(&self, band: &Band, probabilities: &[f64], outputs: usize) -> Interval {
        let Estimand { value, budget, .. } = &self.mean;
        let is_flat = self.scale.is_constant();
        let (below, above) = band.reach(budget);
        // An event that never or always happened has the binomial bound. Any other flat output is unbounded.
        let unseen = if is_flat { band.unseen(self.trials) + self.unexplored } else { 0.0 };
        let ends = [
            self.scale.value(value - below) - unseen,
            self.scale.value(*value),
            self.scale.value(value + above) + unseen,
        ];
        let [lower, estimate, upper] = ends.map(|end| end.clamp(self.ends.range.0, self.ends.range.1));
        let [no_lower, no_upper] = self.ends.unbounded;

        // Half of a residual's fall reaches a quantile, as it acts through the runs near a threshold.
        let decay = self.fit.map_or(0.0, |fit| fit.decay);
        let shares = self.shares.iter().chain(self.chances.iter().map(|chance| &chance.estimand));
        let of_shares = shares.map(|share| Outlook { budget: share.budget, rate: 1.0 + 0.5 * decay });
        let quantile = |(&p, share): (&f64, &Estimand)| self.distribution.quantile(p, share, band);
        Interval {
            estimate,
            lower: no_lower.map_or(lower, |_| f64::NEG_INFINITY),
            upper: no_upper.map_or(upper, |_| f64::INFINITY),
            node_se: match (is_flat, no_upper) {
                (true, None) => 1.0 / self.trials,
                _ => self.scale.sd() * budget.node_variance.sqrt(),
            },
            draws_se: self.scale.sd() * budget.draws_variance.sqrt(),
            fit: self.fit.map(|fit| fit.explained),
            noise: self.fit.and_then(|fit| fit.noise),
            unbounded: no_upper.or(no_lower),
            is_flat,
            imprecision: self.imprecision(),
            outlooks: [Outlook { budget: *budget, rate: 1.0 + decay }].into_iter().chain(of_shares).collect(),
            quantiles: probabilities.iter().zip(&self.shares).map(quantile).collect(),
            at_most: self.chances.iter().map(|chance| self.probability(chance, band)).collect(),
            outline: self.distribution.outline(if outputs > MANY_OUTPUTS { OUTLINE_OF_MANY } else { OUTLINE }),
        }
    }

    /// Either outcome may be as common as all the trials could have missed, and may fill a cluster of gaps.
    fn probability(&self, chance: &Chance, band: &Band) -> Probability {
        let Estimand { value, budget, .. } = &chance.estimand;
        let ((below, above), unseen) = (band.reach(budget), band.unseen(chance.trials) + self.unexplored);
        Probability {
            estimate: *value,
            lower: (value - below).min(1.0 - unseen).max(0.0),
            upper: (value + above).max(unseen).min(1.0),
        }
    }
}
