//! The options' values in each run, real or simulated, and functions of those.

use std::borrow::Cow;

use gibbsquad_core::Error;
use gibbsquad_emulator::{Bounds, Noise, Samples};

use super::comparison::Comparison;
use super::{Emulated, Rows, Trial, moments};
use crate::quantity::is_rounding;
use crate::question::Wanted;
use crate::{Assessment, Operation, Quantity, RealRuns, check_nodes};

/// A kernel that is fitted to noisy runs follows some of their noise, so its predictions alone have nearly the whole spread
/// of the expected results. Only this share of its sd is added to that. Heuristic: with all of it, EVPI is too large.
const DOUBT_WITHOUT_NOISE: f64 = 0.5;

/// Each option's value in the real runs and in those of every simulation.
pub(super) struct Values<'a> {
    estimator: &'a Emulated,
    real: RealRuns,
    /// Each real run's site, as a row among the draws and then the sites.
    real_rows: Vec<usize>,
    /// By option, and then by simulation.
    simulated: Vec<Vec<Samples>>,
    pub are_linear: bool,
    /// Whether they need no output.
    are_known: bool,
}

impl<'a> Values<'a> {
    /// A run counts only if all `options` are defined in it.
    pub fn new(estimator: &'a Emulated, options: &[Quantity]) -> Result<Self, Error> {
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
    pub fn combined(&self, is_linear: bool, function: impl Fn(&[&[f64]], &Rows) -> Vec<f64>) -> Comparison<'a> {
        let real: Vec<&[f64]> = self.real.values.iter().map(Vec::as_slice).collect();
        let outcome = self.real.outcome(&function(&real, &self.real_rows));
        let of_trial = |(place, trial): (usize, &Trial)| {
            let on_grid = |(grid, rows): (usize, &Vec<usize>)| {
                function(&self.simulated.iter().map(|option| &option[place][grid][..]).collect::<Vec<_>>(), rows)
            };
            trial.rows.iter().enumerate().map(on_grid).collect()
        };
        let simulated = self.estimator.trials.iter().enumerate().map(of_trial).collect();
        Comparison::new(self.estimator, Cow::Owned(outcome), simulated, is_linear)
    }

    /// The `best` less another `option`. Its estimate is the difference of their `means`.
    pub fn gap(&self, best: usize, option: usize, means: &[f64]) -> Assessment {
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
    pub fn shortfall(&self, option: usize) -> Assessment {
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

    pub fn have_ties(&self) -> bool {
        let options: Vec<&[f64]> = self.real.values.iter().map(Vec::as_slice).collect();
        let is_tied = |(run, top): (usize, &f64)| options.iter().filter(|values| values[run] == *top).count() > 1;
        Operation::Greatest.apply(&options).iter().enumerate().any(is_tied)
    }

    /// What each option is expected to gain over the `best`, at the draws and then at the sites; and each draw's weight
    /// times the chance that they are defined there.
    pub fn expected_leads(&self, best: usize) -> (Vec<Vec<f64>>, Vec<f64>) {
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

impl Assessment {
    pub(super) fn take_as_bounded(&mut self) {
        self.ends.unbounded = [None; 2];
        if self.scale.is_constant() {
            self.ends.bounds = Bounds { lower: self.scale.mean(), upper: self.scale.mean() };
        }
    }
}
