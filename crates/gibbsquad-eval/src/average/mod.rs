//! The paper's estimator: the plain average over equally weighted nodes. A surrogate gives its error.

mod surrogate;
mod variances;

use std::borrow::Cow;
use std::collections::BTreeMap;

use gibbsquad_core::linalg::Mat;
use gibbsquad_core::{Error, Monitor, Points, Silent, Standardiser};
use rayon::prelude::*;

use self::surrogate::{Fit, Smoother};
use self::variances::Variances;
use crate::errors::{rescale, towards};
use crate::sites::Sites;
use crate::{
    Assessment, AverageTuning, Budget, Chance, Ends, Estimand, Estimator, Outcome, Question, RunSet, Sorted, Summary,
};

/// Means and quantiles assessed together. It bounds the memory, and keeps the matrix products efficient.
const ESTIMATES_AT_ONCE: usize = 256;

/// The average over the nodes that have results, corrected by the surrogate if some have none.
pub struct NodeAverage<'a> {
    outcomes: &'a [Outcome],
    points: &'a Points,
    /// For the nodes at which most outputs have their values.
    usual: Average<'a>,
}

impl<'a> NodeAverage<'a> {
    /// For `runs` at the summary's nodes, which are equally weighted.
    ///
    /// # Errors
    ///
    /// If one has fewer than three values, the summary is not sound, or `monitor` cancels.
    pub fn new(
        summary: &'a Summary,
        runs: &'a RunSet,
        tuning: &AverageTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        let RunSet { outcomes, points, .. } = runs;
        Outcome::check_all(outcomes, summary.nodes.len())?;
        let patterns = by_present_nodes(outcomes.iter().map(Outcome::present));
        let commonest = patterns.iter().max_by_key(|(_, outputs)| outputs.len()).filter(|_| summary.is_consistent());
        let Some((present, _)) = commonest else {
            return Err(Error::Settings("the nodes, kernels, batches and results do not fit together".into()));
        };
        Ok(Self { usual: Average::new(summary, present.clone(), tuning, monitor)?, outcomes, points })
    }

    fn outcomes_of<'b>(&self, questions: impl Iterator<Item = &'b Question>) -> Result<Vec<Cow<'a, Outcome>>, Error> {
        questions.map(|question| question.quantity.outcome(self.outcomes, self.points)).collect()
    }
}

fn by_present_nodes(present: impl Iterator<Item = Vec<usize>>) -> BTreeMap<Vec<usize>, Vec<usize>> {
    let mut patterns: BTreeMap<Vec<usize>, Vec<usize>> = BTreeMap::new();
    for (place, nodes) in present.enumerate() {
        patterns.entry(nodes).or_default().push(place);
    }
    patterns
}

impl Estimator for NodeAverage<'_> {
    /// Each node's residual, each batch of draws, and the imbalance.
    fn sources(&self) -> usize {
        self.usual.summary.nodes.len() + self.usual.summary.batches.weights.len() + 1
    }

    fn blocks(&self, questions: &[Question]) -> Result<Vec<Vec<usize>>, Error> {
        let size = ESTIMATES_AT_ONCE.div_ceil(questions.iter().map(Question::answers).max().unwrap_or(1));
        let patterns = by_present_nodes(self.outcomes_of(questions.iter())?.iter().map(|outcome| outcome.present()));
        Ok(patterns.values().flat_map(|places| places.chunks(size)).map(<[usize]>::to_vec).collect())
    }

    fn assess(&self, block: &[&Question], _among: usize) -> Result<Vec<Assessment>, Error> {
        let outcomes = self.outcomes_of(block.iter().copied())?;
        if outcomes.iter().any(|outcome| !outcome.undefined.is_empty()) {
            return Err(Error::Settings(
                "what is undefined in some runs needs the emulator, not the plain average".into(),
            ));
        }
        let present = outcomes[0].present();
        if present == self.usual.present {
            return Ok(self.usual.assess(&outcomes, block));
        }
        crate::check_nodes(present.len())?;
        Ok(Average::new(self.usual.summary, present, &self.usual.tuning, &Silent)?.assess(&outcomes, block))
    }
}

/// The average over some of the nodes.
struct Average<'a> {
    summary: &'a Summary,
    sites: Sites,
    present: Vec<usize>,
    smoothers: Vec<Smoother>,
    /// n, their number.
    count: f64,
    /// The gaps before the last of them. The first so many nodes are a design in their own right.
    missing: f64,
    /// 1 − n/N for nodes among N draws, as the draws that are nodes leave no doubt.
    unsampled: f64,
    tuning: AverageTuning,
}

impl<'a> Average<'a> {
    fn new(
        summary: &'a Summary,
        present: Vec<usize>,
        tuning: &AverageTuning,
        monitor: &dyn Monitor,
    ) -> Result<Self, Error> {
        monitor.begin("fitting surrogates", tuning.marginal_shares.len());
        let smooth = summary.at(&summary.smooth, &present);
        let marginal = summary.at(&summary.marginal, &present);
        let smoother = |&share: &f64| {
            monitor.advance(0)?;
            let gram = &smooth.gram + &marginal.gram * share;
            let batch_sums = &smooth.batch_sums + &marginal.batch_sums * share;
            let smoother = Smoother::new(&gram, &batch_sums, &summary.batches)?;
            monitor.advance(1).map(|()| smoother)
        };
        let count = present.len() as f64;
        Ok(Self {
            summary,
            sites: Sites::of(&summary.nodes.to_points()),
            smoothers: tuning.marginal_shares.par_iter().map(smoother).collect::<Result<_, _>>()?,
            count,
            missing: present.last().map_or(0, |last| last + 1 - present.len()) as f64,
            unsampled: summary.subset_of.map_or(1.0, |draws| (1.0 - count / draws as f64).max(0.0)),
            present,
            tuning: *tuning,
        })
    }

    fn assess(&self, outcomes: &[Cow<'_, Outcome>], questions: &[&Question]) -> Vec<Assessment> {
        // The functions whose means are needed: each output standardised, and then an indicator for each quantile.
        let mut columns: Vec<Vec<f64>> = Vec::new();
        let mut descriptions = Vec::new();
        for (outcome, Question { quantiles, thresholds, .. }) in outcomes.iter().zip(questions) {
            // Each node counts alike, however often it was run.
            let most = self.present.iter().map(|&node| outcome.at(node).count()).max().unwrap_or(1);
            let values: Vec<f64> = self.present.iter().flat_map(|&node| outcome.at(node).cycle().take(most)).collect();
            let scale = Standardiser::uniform(&values);
            let sorted = Sorted::new(&values);
            let column = |function: &dyn Fn(f64) -> f64| {
                self.present.iter().map(|&node| outcome.mean_at(node, function)).collect()
            };
            columns.push(column(&|value| scale.score(value)));
            columns.extend(quantiles.iter().map(|&p| column(&sorted.indicator(p))));
            columns.extend(thresholds.iter().map(|&threshold| column(&|value| f64::from(value <= threshold))));
            descriptions.push((outcome, scale, sorted));
        }
        let matrix = Mat::from_fn(self.present.len(), columns.len(), |node, column| columns[column][node]);
        let fits = Smoother::best_fits(&self.smoothers, matrix.as_ref(), &self.tuning.ridges);

        let mut first = 0;
        let mut assessments = Vec::with_capacity(outcomes.len());
        for ((outcome, scale, distribution), question) in descriptions.into_iter().zip(questions) {
            let quantiles = &question.quantiles;
            let thresholds = first + 1 + quantiles.len()..first + question.answers();
            let share = |(&p, at): (&f64, usize)| self.share_below(p, &fits[at], &columns[at], outcome);
            let mut mean = self.correction(&fits[first], &columns[first], outcome);
            if !outcome.replicates.is_empty() {
                mean.value += columns[first].iter().sum::<f64>() / self.count;
            }
            assessments.push(Assessment {
                mean,
                scale,
                ends: Ends::of(outcome, &self.sites.observe(outcome), |_| true, None),
                unexplored: outcome.unexplored(),
                trials: self.count.min(self.summary.effective_draws),
                distribution,
                shares: quantiles.iter().zip(first + 1..).map(share).collect(),
                chances: thresholds.clone().map(|at| self.chance(&fits[at], &columns[at], outcome)).collect(),
                is_observed: true,
                is_event: question.quantity.as_operation().is_some() && outcome.is_logical,
                fit: None,
            });
            first = thresholds.end;
        }
        assessments
    }

    /// The mean of a standardised output or an indicator, less its node average.
    fn correction(&self, fit: &Fit, column: &[f64], outcome: &Outcome) -> Estimand {
        let variances = Variances::new(self, fit, column, outcome.has_clustered_gaps);
        let total = variances.total();
        let mut loadings = variances.loadings(self, fit);
        // The third cumulant of a sum of independent terms, over its variance. The last source is not such a term.
        let seen_skew = loadings[..loadings.len() - 1].iter().map(|term| term.powi(3)).sum::<f64>() / total;
        let unseen_skew = self.unseen_tail(column) / self.count;
        rescale(&mut loadings, f64::from(total > 0.0));
        let budget = Budget {
            node_variance: variances.rough_nodes + variances.imbalance,
            gap_variance: if self.missing > 0.0 { variances.imbalance } else { 0.0 },
            draws_variance: variances.smooth_draws.variance + variances.rough_draws,
            misfit_variance: 0.0,
            divisor_variance: 0.0,
            freedom: variances.freedom(self.count),
            growth: (-seen_skew.min(unseen_skew).min(0.0), seen_skew.max(unseen_skew).max(0.0)),
        };
        Estimand { value: if self.missing > 0.0 { fit.gap } else { 0.0 }, budget, loadings }
    }

    /// The share of the nodes below the true `p` quantile, from the indicator of being below the nodes' own.
    fn share_below(&self, p: f64, fit: &Fit, indicator: &[f64], outcome: &Outcome) -> Estimand {
        let Estimand { value: correction, mut budget, loadings } = self.correction(fit, indicator, outcome);
        // However well the surrogate does, about one node is in doubt.
        let least = (p * (1.0 - p) / self.count).min(0.5 / (self.count * self.count));
        budget.node_variance += (least - budget.variance()).max(0.0);
        // A count of rare events is skewed; a third of the binomial growth is Cornish and Fisher's correction.
        let growth = (1.0 - 2.0 * p) / self.count / 3.0;
        budget.growth = towards(growth);
        Estimand { value: p - correction, budget, loadings }
    }

    /// The mean of an indicator. Its error is that of a share, with the whole binomial growth.
    fn chance(&self, fit: &Fit, indicator: &[f64], outcome: &Outcome) -> Chance {
        let seen = indicator.iter().sum::<f64>() / self.count;
        let Estimand { value, mut budget, loadings } = self.share_below(seen, fit, indicator, outcome);
        let trials = self.count.min(self.summary.effective_draws);
        if seen == 0.0 || seen == 1.0 {
            return Chance::never_seen(seen, trials, loadings.len());
        }
        budget.growth = (3.0 * budget.growth.0, 3.0 * budget.growth.1);
        let estimand = Estimand { value: (2.0 * seen - value).clamp(0.0, 1.0), budget, loadings };
        Chance { estimand, trials }
    }

    /// The skewness of a standardised output, as far as it hints at a tail that the nodes do not reach.
    ///
    /// The surrogate can fit such an output well at every node and still miss much of its mean. Mild skewness is no
    /// such hint, and nor is that of an output with only two values, whose kurtosis is its squared skewness plus 1.
    fn unseen_tail(&self, scores: &[f64]) -> f64 {
        let moment = |power: i32| scores.iter().map(|score| score.powi(power)).sum::<f64>() / self.count;
        let skewness = moment(3);
        let has_tail = moment(4) > skewness * skewness + 1.01;
        if has_tail { skewness * (skewness.abs() - self.tuning.mild_skewness).clamp(0.0, 1.0) } else { 0.0 }
    }
}
