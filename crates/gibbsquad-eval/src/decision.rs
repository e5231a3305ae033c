//! The best of some options, and what it would be worth to know more before choosing.

use gibbsquad_core::{Error, Monitor};
use rayon::prelude::*;

use crate::ends::beyond_the_draws;
use crate::maxima::{Bands, Risk};
use crate::{Assessment, Choice, Detail, Estimator, Inquiry, Interval, Probability, Quantity};

/// Where an option that seemed best is not, it is taken to lose this many sds of its lead. That is the mean excess of a
/// normal variable beyond its 1% quantile. Heuristic.
const UNSEEN_LOSS: f64 = 0.35;

/// The answer to a [`Choice`].
#[derive(Debug, Clone, PartialEq)]
pub struct Decision {
    /// The option with the best estimated mean.
    pub best: usize,
    /// For each option, by how much its mean is worse than that one's.
    pub gaps: Vec<Interval>,
    /// For each option, the chance that no other is better at a draw.
    pub chances: Vec<Probability>,
    /// Whether some run had two options tied for the best, so that the chances sum to more than 1.
    pub has_ties: bool,
    /// The expected gain from knowing every parameter before choosing.
    pub evpi: Interval,
    /// The greatest [imprecision](Interval::imprecision) of a gap or a chance.
    pub imprecision: Option<f64>,
    /// The same as `evpi` for each of the inquiry's [sets of parameters](Inquiry::parameters).
    pub evppi: Vec<Interval>,
}

impl Decision {
    /// The other options that may be as good as the best. With none, the choice is settled.
    pub fn rivals(&self) -> impl Iterator<Item = usize> {
        (0..self.gaps.len()).filter(|&option| option != self.best && self.gaps[option].lower <= 0.0)
    }
}

/// Options of which the greatest is best.
#[derive(Debug, Clone)]
pub struct Options {
    /// Each one's value in a run.
    pub values: Vec<Quantity>,
    /// Their estimated means.
    pub means: Vec<f64>,
    /// The place of the greatest of those.
    pub best: usize,
}

/// What an estimator says of some [`Options`].
#[derive(Debug, Clone)]
pub struct Weighed {
    /// The place of the best.
    pub best: usize,
    /// The independent draws that the target is worth.
    pub effective_draws: f64,
    /// For each option, the mean of the best less it.
    pub gaps: Vec<Assessment>,
    /// For each option, the best of the others less it, with the chance that this is at most 0.
    pub shortfalls: Vec<Assessment>,
    /// As in [`Decision`].
    pub has_ties: bool,
    /// The mean of the greatest value in a run, less that of the best option.
    pub regret: Assessment,
    /// For each set of parameters, the mean gain from choosing by them, and the gain if the gaps erred against the best.
    pub gains: Vec<(Assessment, f64)>,
}

/// Weighs any number of [`Options`], with what they share prepared once.
pub trait Judge: Sync {
    /// For intervals at about this `level`.
    ///
    /// # Errors
    ///
    /// If the results admit no estimate.
    fn weigh(&self, options: &Options, level: f64) -> Result<Weighed, Error>;
}

impl Weighed {
    /// Each choice of an `inquiry`, whose questions have these `assessments`. The sets of parameters have a risk apart.
    pub(crate) fn all(
        estimator: &dyn Estimator,
        inquiry: &Inquiry,
        assessments: &[Assessment],
        [risk, of_parameters]: [&Risk; 2],
        monitor: &dyn Monitor,
    ) -> Result<Vec<Self>, Error> {
        monitor.begin("weighing the options", inquiry.choices.len());
        let judge = estimator.judge(&inquiry.parameters)?;
        let weigh = |Choice { options, is_loss }: &Choice| {
            let sign = if *is_loss { -1.0 } else { 1.0 };
            let values = options.iter().map(|&k| inquiry.questions[k].quantity.clone().times(sign)).collect();
            let means: Vec<f64> = options.iter().map(|&k| sign * assessments[k].estimate()).collect();
            let best = (0..means.len()).fold(0, |best, other| if means[other] > means[best] { other } else { best });
            let mut weighed = judge.weigh(&Options { values, means, best }, risk.level())?;
            weighed.share(risk, of_parameters);
            monitor.advance(1).map(|()| weighed)
        };
        inquiry.choices.par_iter().map(weigh).collect()
    }

    fn share(&mut self, risk: &Risk, of_parameters: &Risk) {
        let Self { gaps, shortfalls, regret, gains, .. } = self;
        let means = gaps.iter_mut().chain([regret]);
        let chances = shortfalls.iter_mut().map(|shortfall| (Detail::Chances, shortfall));
        risk.share(means.map(|mean| (Detail::Mean, mean)).chain(chances));
        of_parameters.share(gains.iter_mut().map(|(gain, _)| (Detail::Mean, gain)));
    }

    pub(crate) fn decision(&self, bands: &Bands, of_parameters: &Bands) -> Decision {
        let mut gaps: Vec<Interval> = self.gaps.iter().map(|gap| gap.mean_interval(bands.of(gap))).collect();
        let chances = self.chances(bands);
        let mut evpi = value_of_information(&self.regret, &gaps, bands);

        // The best option may lose in more draws than the runs have shown.
        let unseen_loss = UNSEEN_LOSS * self.shortfalls[self.best].scale.sd();
        let Probability { estimate, lower, .. } = chances[self.best];
        evpi.upper = evpi.upper.max(evpi.estimate + (estimate - lower) * unseen_loss);

        // And it may lose by more than any draw has. A few draws can carry a heavy tail's whole value.
        let mut of_tails = 0.0_f64;
        for (interval, gap) in gaps.iter_mut().zip(&self.gaps) {
            let share = bands.of(gap).unseen(self.effective_draws);
            let [below, above] = [-1.0, 1.0].map(|side| beyond_the_draws(&gap.distribution, side, share));
            (interval.lower, interval.upper) = (interval.lower - below, interval.upper + above);
            of_tails = of_tails.max(below);
        }
        evpi.upper += of_tails;

        // To know some parameters is worth no more than to know all.
        let of_part = |(gain, at_worst): &(Assessment, f64)| {
            let part = value_of_information(gain, &gaps, of_parameters);
            let upper = (part.upper.max(*at_worst) + of_tails).min(evpi.upper);
            Interval { estimate: part.estimate.min(evpi.estimate), lower: part.lower.min(evpi.estimate), upper, ..part }
        };
        let evppi = self.gains.iter().map(of_part).collect();
        let others = self.gaps.iter().chain(&self.shortfalls).filter(|it| !it.scale.is_constant());
        let imprecision = others.filter_map(Assessment::imprecision).reduce(f64::max);
        Decision { imprecision, best: self.best, gaps, chances, has_ties: self.has_ties, evpi, evppi }
    }

    fn chances(&self, bands: &Bands) -> Vec<Probability> {
        let chance = |shortfall: &Assessment| shortfall.probability(0.0, &shortfall.chances[0], bands.of(shortfall));
        let mut chances: Vec<Probability> = self.shortfalls.iter().map(chance).collect();
        let total: f64 = chances.iter().map(|chance| chance.estimate).sum();
        for chance in chances.iter_mut().filter(|_| !self.has_ties && total > 0.0) {
            chance.estimate /= total;
            chance.lower = chance.lower.min(chance.estimate);
            chance.upper = chance.upper.max(chance.estimate);
        }
        chances
    }
}

/// From the `gain` over the option that seems best. If another is best in truth, the value is less by that one's lead.
fn value_of_information(gain: &Assessment, gaps: &[Interval], bands: &Bands) -> Interval {
    let mut value = gain.mean_interval(bands.of(gain));
    let reach = value.estimate - value.lower;
    for gap in gaps.iter().filter(|gap| gap.lower < 0.0) {
        value.lower = value.lower.min(value.estimate + gap.estimate - reach.hypot(gap.estimate - gap.lower));
    }
    Interval { estimate: value.estimate.max(0.0), lower: value.lower.max(0.0), upper: value.upper.max(0.0), ..value }
}
