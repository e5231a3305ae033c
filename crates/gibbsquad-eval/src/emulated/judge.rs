//! The integrals of a decision: the gaps, the chances of being best, and the gains from knowing parameters.

use gibbsquad_core::{Error, vectorised};
use rayon::prelude::*;

use super::Emulated;
use super::comparison::Comparison;
use super::options::Values;
use crate::drivers::Smoother;
use crate::question::Wanted;
use crate::{Assessment, Band, Judge, Operation, Options, Weighed};

/// The weight of a point that takes no part in a regression, but needs its fitted value.
const NEGLIGIBLE: f64 = 1e-14;

/// A policy that switches at two or three draws would get the t of so few, though its error is bounded by the gaps'.
const LEAST_FREEDOM: f64 = 10.0;

pub(super) struct EmulatedJudge<'a> {
    estimator: &'a Emulated,
    parameters: Vec<Vec<usize>>,
    /// For each of those sets, under the weights of all draws.
    smoothers: Vec<Smoother>,
}

impl<'a> EmulatedJudge<'a> {
    pub fn new(estimator: &'a Emulated, parameters: &[Vec<usize>]) -> Result<Self, Error> {
        let mut judge = Self { estimator, parameters: parameters.to_vec(), smoothers: Vec::new() };
        judge.smoothers = judge.smoothers_under(&estimator.draws.weights)?;
        Ok(judge)
    }

    /// Over the draws with these `weights`, and then the sites.
    fn smoothers_under(&self, weights: &[f64]) -> Result<Vec<Smoother>, Error> {
        let Emulated { runs, draws, sites, target, .. } = self.estimator;
        let total: f64 = weights.iter().sum();
        let mut weights: Vec<f64> = weights.iter().map(|weight| (weight / total).max(NEGLIGIBLE)).collect();
        weights.resize(weights.len() + sites.points.len(), NEGLIGIBLE);
        // A category's levels have no order, so each is a function of its own.
        let functions = |&column: &usize| {
            let values = [draws.points.column(column), sites.points.column(column)].concat();
            let is_level = |level: usize| values.iter().map(|&value| f64::from(value == level as f64)).collect();
            match &runs.columns[column].levels {
                Some(levels) => (0..levels.len()).map(is_level).collect(),
                None => vec![values],
            }
        };
        let smoother = |columns: &Vec<usize>| {
            let functions: Vec<Vec<f64>> = columns.iter().flat_map(functions).collect();
            Smoother::new(&functions, &weights, total * target.effective_draws)
        };
        self.parameters.par_iter().map(smoother).collect()
    }

    /// For each set of parameters, the gain from taking the option that a regression on them says is best. The gaps
    /// to the `best` option may be too large by their `errors`.
    fn gains(&self, values: &Values<'_>, best: usize, errors: &[f64]) -> Result<Vec<(Assessment, f64)>, Error> {
        let (leads, weights) = values.expected_leads(best);
        let is_conditional = weights != self.estimator.draws.weights;
        let own = is_conditional.then(|| self.smoothers_under(&weights)).transpose()?;
        let gain = |smoother: &Smoother| {
            let fitted: Vec<Vec<f64>> = leads.iter().map(|leads| smoother.smooth(leads)).collect();
            let Policy { choices, at_worst } = Policy::new(&fitted, best, errors, smoother.widenings());
            let runs = values.combined(values.are_linear, |options, rows| {
                let runs = rows.iter().cycle().zip(options[best]).enumerate();
                runs.map(|(run, (&row, of_best))| options[choices[row]][run] - of_best).collect()
            });
            let mut gain = mean_of(&runs);
            gain.mean.budget.freedom = gain.mean.budget.freedom.max(LEAST_FREEDOM);
            (gain, smoother.average(&at_worst))
        };
        Ok(own.as_ref().unwrap_or(&self.smoothers).par_iter().map(gain).collect())
    }
}

/// What is best to do at each row, by a regression on some parameters.
struct Policy {
    choices: Vec<usize>,
    /// The greatest lead, if each is larger by its error.
    at_worst: Vec<f64>,
}

impl Policy {
    /// From each option's `fitted` lead over the `best`. Its error is multiplied by the `widenings` of the rows.
    fn new(fitted: &[Vec<f64>], best: usize, errors: &[f64], widenings: &[f64]) -> Self {
        let rows = widenings.len();
        let mut policy = Self { choices: vec![best; rows], at_worst: vec![0.0; rows] };
        let mut tops = vec![0.0; rows];
        for (option, (leads, error)) in fitted.iter().zip(errors).enumerate() {
            vectorised!(for ((choice, top), &lead) in policy.choices.iter_mut().zip(&mut tops).zip(leads) {
                (*choice, *top) = if lead > *top { (option, lead) } else { (*choice, *top) };
            });
            vectorised!(for ((top, lead), widening) in policy.at_worst.iter_mut().zip(leads).zip(widenings) {
                *top = top.max(lead + widening * error);
            });
        }
        policy
    }
}

impl Judge for EmulatedJudge<'_> {
    fn weigh(&self, options: &Options, level: f64) -> Result<Weighed, Error> {
        let Options { means, best, .. } = options;
        let values = Values::new(self.estimator, &options.values)?;
        let gap = |option: usize| values.gap(*best, option, means);
        let gaps: Vec<Assessment> = (0..means.len()).into_par_iter().map(gap).collect();
        let band = Band::new(level, means.len())?;
        let errors: Vec<f64> = gaps.iter().map(|gap| gap.scale.sd() * band.reach(&gap.mean.budget).0).collect();
        let regret = values.combined(false, |options, _| {
            Operation::Difference.apply(&[&Operation::Greatest.apply(options), options[*best]])
        });
        Ok(Weighed {
            best: *best,
            effective_draws: self.estimator.target.effective_draws,
            shortfalls: (0..means.len()).into_par_iter().map(|option| values.shortfall(option)).collect(),
            has_ties: values.have_ties(),
            regret: mean_of(&regret),
            gains: self.gains(&values, *best, &errors)?,
            gaps,
        })
    }
}

/// Of something that is zero in most runs. Whether its tails leave it unbounded is judged on the gaps.
fn mean_of(runs: &Comparison<'_>) -> Assessment {
    let mut assessment = runs.assess(&Wanted::MEAN, None, 1);
    assessment.take_as_bounded();
    assessment
}
