//! What is said of one output, and how that follows from its assessment.

use serde::Serialize;

use crate::{Assessment, Band, Budget, Chance, Estimand, Quantile, Sorted, Unbounded};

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

impl Assessment {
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

    /// As one of so many `outputs`, with quantiles at these `probabilities`.
    pub(crate) fn interval(&self, band: &Band, probabilities: &[f64], outputs: usize) -> Interval {
        let Estimand { value, budget, .. } = &self.mean;
        let is_flat = self.scale.is_constant();
        let (below, above) = band.reach(budget);
        // An event that never or always happened has the binomial bound. Any other flat output is unbounded.
        let unseen = if is_flat { band.unseen(self.trials) + self.unexplored } else { 0.0 };
        let (least, most) = self.ends.range;
        let lower = (self.scale.value(value - below) - unseen).clamp(least, most);
        let upper = (self.scale.value(value + above) + unseen).clamp(least, most);
        let [no_lower, no_upper] = self.ends.unbounded;

        // Half of a residual's fall reaches a quantile, as it acts through the runs near a threshold.
        let decay = self.fit.map_or(0.0, |fit| fit.decay);
        let shares = self.shares.iter().chain(self.chances.iter().map(|chance| &chance.estimand));
        let of_shares = shares.map(|share| Outlook { budget: share.budget, rate: 1.0 + 0.5 * decay });
        let quantile = |(&p, share): (&f64, &Estimand)| self.distribution.quantile(p, share, band);
        Interval {
            estimate: self.scale.value(*value).clamp(least, most),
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
        let (below, above) = band.reach(budget);
        let unseen = band.unseen(chance.trials) + self.unexplored;
        Probability {
            estimate: *value,
            lower: (value - below).min(1.0 - unseen).max(0.0),
            upper: (value + above).max(unseen).min(1.0),
        }
    }
}
