//! The integrals of a decision: each is a function of the options' values in one run, real or simulated.

use std::borrow::Cow;

use gibbsquad_core::{Error, vectorised};
use gibbsquad_emulator::{Bounds, Noise, Samples};
use rayon::prelude::*;

use super::comparison::Comparison;
use super::{Emulated, Rows, moments};
use crate::drivers::Smoother;
use crate::quantity::is_rounding;
use crate::question::Wanted;
use crate::{Assessment, Band, Judge, Operation, Options, Quantity, RealRuns, Weighed, check_nodes};

/// The weight of a point that takes no part in a regression, but needs its fitted value.
const NEGLIGIBLE: f64 = 1e-14;

/// A kernel that is fitted to noisy runs follows some of their noise, so its predictions alone have nearly the whole spread
/// of the expected results. Only this share of its sd is added to that. Heuristic: with all of it, EVPI is too large.
const DOUBT_WITHOUT_NOISE: f64 = 0.5;

/// A policy that switches at two or three draws would get the t of so few, though its error is bounded by the gaps'.
const LEAST_FREEDOM: f64 = 10.0;

pub(super) struct EmulatedJudge<'a> {
    estimator: &'a Emulated,
    parameters: Vec<Vec<usize>>,
    /// For each of those sets, under the weights of all draws.
    smoothers: Vec<Smoother>,
}

/// Each option's value in the real runs and in those of every simulation.
struct Values<'a> {
    estimator: &'a Emulated,
    real: RealRuns,
    /// Each real run's site, as a row among the draws and then the sites.
    real_rows: Vec<usize>,
    /// By option, and then by simulation.
    simulated: Vec<Vec<Samples>>,
    are_linear: bool,
    /// Whether they need no output.
    are_known: bool,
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
            runs.columns[column]
                .levels
                .as_ref()
                .map_or_else(|| vec![values.clone()], |it| (0..it.len()).map(is_level).collect())
        };
        let smoother = |columns: &Vec<usize>| {
            Smoother::new(
                &columns.iter().flat_map(functions).collect::<Vec<_>>(),
                &weights,
                total * target.effective_draws,
            )
        };
        self.parameters.par_iter().map(smoother).collect()
    }

    /// For each set of parameters, the gain from taking the option that a regression on them says is best. The `gaps`
    /// to the best option may be too large by their `errors`.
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

impl<'a> Values<'a> {
    /// A run counts only if all `options` are defined in it.
    fn new(estimator: &'a Emulated, options: &[Quantity]) -> Result<Self, Error> {
        let Emulated { runs, sites, draws, .. } = estimator;
        let options: Vec<&Quantity> = options.iter().collect();
        let real = RealRuns::of(&options, &runs.outcomes, &runs.points)?;
        let total = Operation::Sum.apply(&real.values.iter().map(Vec::as_slice).collect::<Vec<_>>());
        check_nodes(real.outcome(&total).present().len())?;
        if real.values.iter().any(|values| values.iter().map(|it| it.is_nan()).ne(total.iter().map(|it| it.is_nan()))) {
            let cause = "some options are undefined in runs where others are not, so their means cannot be compared";
            return Err(Error::Settings(format!("{cause}; give them a value there, or a condition that they share")));
        }
        let mut simulated = estimator.simulate_all(&options, |_| usize::MAX)?;
        if estimator.noise == Noise::Exclude {
            for (trial, samples) in simulated.iter_mut().flat_map(|option| estimator.trials.iter().zip(option)) {
                for (values, rows) in samples.iter_mut().zip(&trial.rows) {
                    moments::narrow(values, rows.len(), DOUBT_WITHOUT_NOISE);
                }
            }
        }
        Ok(Self {
            estimator,
            real_rows: real.nodes.iter().map(|&node| draws.weights.len() + sites.of_nodes[node]).collect(),
            real,
            simulated,
            are_known: options.iter().all(|option| option.is_known()),
            are_linear: options.iter().all(|option| option.is_linear()),
        })
    }

    /// A `function` of each option's values in some runs, whose points are these rows in every pass.
    fn combined(&self, is_linear: bool, function: impl Fn(&[&[f64]], &Rows) -> Vec<f64>) -> Comparison<'a> {
        let real: Vec<&[f64]> = self.real.values.iter().map(Vec::as_slice).collect();
        let outcome = self.real.outcome(&function(&real, &self.real_rows));
        let of_simulation = |(place, simulation): (usize, &super::Trial)| {
            let on_grid = |(grid, rows): (usize, &Vec<usize>)| {
                function(&self.simulated.iter().map(|option| &option[place][grid][..]).collect::<Vec<_>>(), rows)
            };
            simulation.rows.iter().enumerate().map(on_grid).collect()
        };
        let simulated = self.estimator.trials.iter().enumerate().map(of_simulation).collect();
        Comparison::new(self.estimator, Cow::Owned(outcome), simulated, is_linear)
    }

    /// The `best` less another `option`. Its estimate is the difference of their `means`.
    fn gap(&self, best: usize, option: usize, means: &[f64]) -> Assessment {
        let runs = self.combined(self.are_linear, |all, _| Operation::Difference.apply(&[all[best], all[option]]));
        let mut gap = runs.assess(&Wanted::MEAN, None, 1);
        if is_rounding(gap.scale.sd(), means[best]) {
            gap.take_as_bounded();
        }
        if !gap.scale.is_constant() {
            gap.mean.value = gap.scale.score(means[best] - means[option]);
        }
        gap
    }

    /// The best of the others less this `option`.
    fn shortfall(&self, option: usize) -> Assessment {
        let runs = self.combined(false, |all, _| {
            let others = [&all[..option], &all[option + 1..]].concat();
            Operation::Difference.apply(&[&Operation::Greatest.apply(&others), all[option]])
        });
        let mut shortfall = runs.assess(&Wanted::SIGN, None, 1);
        if self.are_known {
            shortfall.take_as_known(self.estimator.target.effective_draws);
        }
        shortfall
    }

    fn have_ties(&self) -> bool {
        let options: Vec<&[f64]> = self.real.values.iter().map(Vec::as_slice).collect();
        let is_tied = |(run, top): (usize, &f64)| options.iter().filter(|values| values[run] == *top).count() > 1;
        Operation::Greatest.apply(&options).iter().enumerate().any(is_tied)
    }

    /// What each option is expected to gain over the `best`, at the draws and then at the sites; and each draw's weight
    /// times the chance that they are defined there.
    fn expected_leads(&self, best: usize) -> (Vec<Vec<f64>>, Vec<f64>) {
        const SITES: usize = 0;
        const DRAWS: usize = 2;
        let Emulated { trials, draws, .. } = self.estimator;
        let whole = |option: usize, grid: usize| &self.simulated[option][0][grid][..];
        let lead = |option: usize| {
            let on_grid = |grid: usize| {
                let leads = Operation::Difference.apply(&[whole(option, grid), whole(best, grid)]);
                moments::means(&leads, trials[0].rows[grid].len())
            };
            [DRAWS, SITES].into_iter().flat_map(on_grid).map(|lead| if lead.is_nan() { 0.0 } else { lead }).collect()
        };
        let chances = moments::chances_of_being_defined(whole(best, DRAWS), draws.weights.len());
        let weights = draws.weights.iter().zip(chances).map(|(weight, chance)| weight * chance).collect();
        ((0..self.simulated.len()).map(lead).collect(), weights)
    }
}

/// Of something that is zero in most runs. Whether its tails leave it unbounded is judged on the gaps.
fn mean_of(runs: &Comparison<'_>) -> Assessment {
    let mut assessment = runs.assess(&Wanted::MEAN, None, 1);
    assessment.take_as_bounded();
    assessment
}

impl Assessment {
    fn take_as_bounded(&mut self) {
        self.ends.unbounded = [None; 2];
        if self.scale.is_constant() {
            self.ends.bounds = Bounds { lower: self.scale.mean(), upper: self.scale.mean() };
        }
    }
}
