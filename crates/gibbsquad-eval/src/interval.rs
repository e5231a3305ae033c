//! What is said of one output, and how that follows from its assessment.

use gibbsquad_core::normal_quantile;
use gibbsquad_emulator::Bounds;
use serde::Serialize;

use crate::{Assessment, Band, Budget, Chance, Estimand, Outlier, Quantile, Question, Sorted, Unbounded};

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
    /// The largest standard error from the nodes, of the mean, a quantile or a chance, in the output's own sds. A
    /// number that never varied has none.
    #[serde(skip)]
    pub imprecision: Option<f64>,
    /// The share of the draws that are predicted to lie beyond all runs on one side.
    #[serde(skip)]
    pub unprobed: f64,
    /// A run that lies far from the others, and that the emulator did not foresee.
    #[serde(skip)]
    pub outlier: Option<Outlier>,
    /// For the mean, each quantile and each threshold, what more runs would do.
    #[serde(skip)]
    pub outlooks: Vec<Outlook>,
    /// The quantiles that were asked for.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub quantiles: Vec<Quantile>,
    /// For each [threshold](Question::thresholds), the chance of being at most that.
    #[serde(skip)]
    pub at_most: Vec<Probability>,
    /// The output's distribution, finely enough to draw it. It has no error bars.
    #[serde(skip)]
    pub outline: Sorted,
}

impl Interval {
    /// Without what describes the single runs.
    pub fn of_mean_alone(&self) -> Self {
        let Self { estimate, lower, upper, node_se, draws_se, unbounded, imprecision, .. } = *self;
        let outlooks = self.outlooks[..1].to_vec();
        Self { estimate, lower, upper, node_se, draws_se, unbounded, imprecision, outlooks, ..Self::default() }
    }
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
    /// The share of that variance that is the simulator's noise, or too rough to be told from it.
    pub noise: f64,
}

impl Assessment {
    /// An event that has not been seen may be as common as one in all the trials.
    pub(crate) fn imprecision(&self) -> Option<f64> {
        let of_unseen = self.trials.sqrt().recip();
        if self.scale.is_constant() {
            return (self.ends.bounds.width().is_finite() || !self.chances.is_empty()).then_some(of_unseen);
        }
        let of_quantile = |share: &Estimand| {
            let at = |side: f64| self.distribution.at(share.value + side * share.budget.node_variance.sqrt());
            0.5 * (self.scale.score(at(1.0)) - self.scale.score(at(-1.0)))
        };
        let of_chance = |Chance { estimand: Estimand { value, budget, .. }, trials }: &Chance| {
            let variance = value * (1.0 - value);
            if variance > 0.0 { (budget.node_variance / variance).sqrt() } else { trials.sqrt().recip() }
        };
        let others = self.shares.iter().map(of_quantile).chain(self.chances.iter().map(of_chance));
        Some(others.fold(self.mean.budget.node_variance.sqrt(), f64::max))
    }

    /// The answers to its `question`, which is one of so many.
    pub(crate) fn interval(&self, band: &Band, question: &Question, questions: usize) -> Interval {
        let mut interval = self.mean_interval(band);
        // Half of a residual's fall reaches a quantile, as it acts through the runs near a threshold.
        let shares = self.shares.iter().chain(self.chances.iter().map(|chance| &chance.estimand));
        interval.outlooks.extend(shares.map(|share| self.outlook(share, 0.5)));
        let quantile = |(&p, share): (&f64, &Estimand)| self.quantile(p, share, band);
        let probability = |(&threshold, chance): (&f64, &Chance)| self.probability(threshold, chance, band);
        Interval {
            quantiles: question.quantiles.iter().zip(&self.shares).map(quantile).collect(),
            at_most: question.thresholds.iter().zip(&self.chances).map(probability).collect(),
            outline: self.distribution.outline(if questions > MANY_OUTPUTS { OUTLINE_OF_MANY } else { OUTLINE }),
            ..interval
        }
    }

    /// Of its mean alone.
    pub(crate) fn mean_interval(&self, band: &Band) -> Interval {
        let budget = &self.mean.budget;
        let is_flat = self.scale.is_constant();
        let bounds = self.ends.bounds;
        let (lower, upper) = self.ends_of_mean(band);
        let [no_lower, no_upper] = self.ends.unbounded;
        let lower = no_lower.map_or(bounds.clamp(lower), |_| bounds.lower);
        let upper = no_upper.map_or(bounds.clamp(upper), |_| bounds.upper);
        let reason = no_upper.filter(|_| upper.is_infinite()).or(no_lower.filter(|_| lower.is_infinite()));
        Interval {
            estimate: self.estimate(),
            lower,
            upper,
            node_se: match bounds.width() {
                width if is_flat && width.is_finite() => width / self.trials,
                _ => self.scale.sd() * budget.node_variance.sqrt(),
            },
            draws_se: self.scale.sd() * budget.draws_variance.sqrt(),
            fit: self.fit.map(|fit| fit.explained),
            noise: self.fit.and_then(|fit| fit.noise),
            unbounded: reason
                .or((budget.divisor_variance > 0.0 && upper - lower == f64::INFINITY).then_some(Unbounded::Divisor)),
            is_flat,
            imprecision: self.imprecision(),
            unprobed: self.fit.map_or(0.0, |fit| fit.unprobed),
            outlier: self.fit.and_then(|fit| fit.outlier),
            outlooks: vec![self.outlook(&self.mean, 1.0)],
            ..Interval::default()
        }
    }

    fn ends_of_mean(&self, band: &Band) -> (f64, f64) {
        let Estimand { value, budget, .. } = &self.mean;
        let (estimate, bounds) = (self.estimate(), self.ends.bounds);
        let unseen = || band.unseen(self.trials) + self.unexplored;
        if self.scale.is_constant() {
            // As many draws as all runs could have missed may lie on either bound.
            return (estimate + unseen() * (bounds.lower - estimate), estimate + unseen() * (bounds.upper - estimate));
        }
        let (below, above) = band.reach(budget);
        let (lower, upper) = (self.scale.value(value - below), self.scale.value(value + above));
        if !self.is_event {
            return (lower, upper);
        }
        // Either outcome may be as common as all runs could have missed, and one that none has had may never happen.
        let (least, most) = self.ends.checked;
        (if most < 1.0 { 0.0 } else { lower.min(1.0 - unseen()) }, if least > 0.0 { 1.0 } else { upper.max(unseen()) })
    }

    /// For an `estimand` that this `share` of the fall in the residuals reaches.
    fn outlook(&self, estimand: &Estimand, share: f64) -> Outlook {
        let (decay, noise) = self.fit.map_or((0.0, 0.0), |fit| (fit.decay, fit.noise_in_error));
        Outlook { budget: estimand.budget, rate: 1.0 + share * decay, noise }
    }

    /// How far a value that no run shows may be off, if this `share` lies below it. That is as far as a straight line
    /// through the runs would be there.
    fn unobserved_error(&self, share: f64, band: &Band) -> f64 {
        if self.is_observed {
            return 0.0;
        }
        let (below, above) = band.reach(&Budget { draws_variance: 0.0, ..self.mean.budget });
        self.scale.sd() * below.max(above) * normal_quantile(share.clamp(1e-3, 1.0 - 1e-3)).hypot(1.0)
    }

    fn quantile(&self, p: f64, share: &Estimand, band: &Band) -> Quantile {
        let Quantile { estimate, lower, upper, .. } =
            self.distribution.quantile(p, share, band, &self.ends, self.trials);
        let error = self.unobserved_error(p, band);
        let [least, most] = [estimate - error, estimate + error].map(|end| self.ends.bounds.clamp(end));
        Quantile { p, estimate, lower: lower.map(|end| end.min(least)), upper: upper.map(|end| end.max(most)) }
    }

    /// Either outcome may be as common as all the trials could have missed, and may fill a cluster of gaps. One that
    /// no run has had may never happen.
    pub(crate) fn probability(&self, threshold: f64, chance: &Chance, band: &Band) -> Probability {
        let Bounds { lower: floor, upper: ceiling } = self.ends.bounds;
        if threshold < floor || threshold >= ceiling {
            let certain = f64::from(threshold >= ceiling);
            return Probability { estimate: certain, lower: certain, upper: certain };
        }
        let Estimand { value, budget, .. } = &chance.estimand;
        let (least, most) = self.ends.checked;
        let (mut below, mut above) = band.reach(budget);
        if !self.is_observed {
            let error = self.unobserved_error(*value, band);
            below = below.max(value - self.distribution.share_up_to(threshold - error));
            above = above.max(self.distribution.share_up_to(threshold + error) - value);
        }
        let is_checked = (least..most).contains(&threshold);
        let unseen = band.unseen(if is_checked { chance.trials } else { self.trials }) + self.unexplored;
        Probability {
            estimate: *value,
            lower: if threshold < least { 0.0 } else { (value - below).min(1.0 - unseen).max(0.0) },
            upper: if threshold >= most { 1.0 } else { (value + above).max(unseen).min(1.0) },
        }
    }
}
