//! Choosing each output's form: its warp, its parents and its prior.

use gibbsquad_core::{Error, Monitor};
use rayon::prelude::*;

use crate::forecast::Trends;
use crate::learning::{Learnt, learn};
use crate::process::Process;
use crate::stepwise::Stepwise;
use crate::training::{Form, Split, Training};
use crate::warp::Base;

/// So many runs' worth of belief that a kernel's sds are right, and the most sds that one wild run may count.
const PRIOR_RUNS: f64 = 4.0;
const WILDEST: f64 = 5.0;

/// The prior for noise misses what is rough but real. So it is taken if its squared error is below the first multiple of
/// the other's where that fits perfectly, and the second where that explains nothing or there is known to be noise.
const ALLOWED: (f64, f64) = (0.7, 1.4);

/// An output that has kernels of its own.
#[derive(Debug, Clone)]
pub(crate) struct Model {
    pub output: usize,
    pub form: Form,
    /// For each split.
    pub learnt: Vec<Learnt>,
    /// A kernel that was fitted to few runs is too sure of itself, so its sds are multiplied by this: the square root
    /// of the factor that its folds call for, as the whole factor makes quantiles too wide.
    pub widening: f64,
    /// The share of the variance on the latent scale that the folds miss, given the parents.
    pub misfit: f64,
}

/// A form, with what all runs say under it.
struct Candidate {
    output: usize,
    form: Form,
    whole: Learnt,
}

/// What the folds say of the runs that they did not see, given the parents' results there.
#[derive(Default)]
struct HeldOut {
    results: Vec<f64>,
    predicted: Vec<f64>,
    /// The errors, in the sds that were forecast.
    surprises: Vec<f64>,
    /// The mean square of δ's errors.
    misfit: f64,
}

pub(crate) struct Chooser<'a> {
    pub training: &'a Training,
    /// Whether the simulator is known to be stochastic.
    pub is_noisy: bool,
    pub monitor: &'a dyn Monitor,
}

impl Chooser<'_> {
    /// The models of these `outputs`, each after its parents. The most predictable come first.
    ///
    /// A child's kernel suits only what its parents leave. So where others are to take the kernels, none `may_link`.
    pub fn models(&self, outputs: &[usize], may_link: bool) -> Result<Vec<Model>, Error> {
        self.monitor.begin("learning the simulator", 2 * outputs.len());
        let fit = |&output: &usize| self.alone(output).and_then(|alone| self.monitor.advance(1).map(|()| alone));
        let mut alone: Vec<Candidate> = outputs.par_iter().map(fit).collect::<Result<_, _>>()?;
        alone.sort_by(|a, b| b.whole.predictability.total_cmp(&a.whole.predictability));
        let order: Vec<usize> = alone.iter().map(|candidate| candidate.output).collect();
        let model = |(place, alone): (usize, Candidate)| {
            let model =
                self.with_best_prior(self.with_parents(alone, if may_link { &order[..place] } else { &[] })?)?;
            self.monitor.advance(1).map(|()| model)
        };
        alone.into_par_iter().enumerate().map(model).collect()
    }

    /// How far off an `output` that is fitted alone would be, in its own sds and up to a common factor.
    pub fn difficulty(&self, output: usize) -> Result<f64, Error> {
        Ok((-self.alone(output)?.whole.predictability).exp())
    }

    fn candidate(&self, output: usize, form: Form) -> Result<Candidate, Error> {
        Ok(Candidate { output, whole: learn(self.training, output, &form, Split::Whole, self.monitor)?, form })
    }

    /// Under a power, or in logits if those explain it better. Runs on a limit have no logit.
    fn alone(&self, output: usize) -> Result<Candidate, Error> {
        let Training { outputs, limits, tuning, .. } = self.training;
        let form = Form { base: Base::Magnitude, power: None, parents: Vec::new(), is_noisy: false };
        let mut best = self.candidate(output, form.clone())?;
        let has_limit = limits[output].floor.or(limits[output].ceiling).is_some();
        if Base::odds_between(&outputs[output]).is_some() && !has_limit {
            let logits = self.candidate(output, Form { base: Base::Odds, power: Some(0.0), ..form })?;
            let is_comparable = self.training.warps(output, &outputs[output], Base::Magnitude).has_power();
            if is_comparable && logits.whole.log_posterior + tuning.log_odds_of_share > best.whole.log_posterior {
                best = logits;
            }
        }
        Ok(best)
    }

    /// Regressed on some of the `earlier` outputs, if that raises the posterior by much more than a lucky choice could.
    fn with_parents(&self, alone: Candidate, earlier: &[usize]) -> Result<Candidate, Error> {
        let Some(form) = self.least_squares(&alone, earlier) else { return Ok(alone) };
        let Training { outputs, tuning, .. } = self.training;
        let sites = outputs[alone.output].sites.len().min(tuning.sites_to_learn) as f64;
        let price = form.parents.len() as f64 * (earlier.len() as f64).ln() + sites * tuning.least_link;
        let linked = self.candidate(alone.output, form)?;
        Ok(if linked.whole.log_posterior - price > alone.whole.log_posterior { linked } else { alone })
    }

    /// The parents and the power under which a regression has the highest likelihood. Outputs tend to differ by a term
    /// or by a factor, so the powers 1 and 0 are tried beside the output's own.
    fn least_squares(&self, alone: &Candidate, earlier: &[usize]) -> Option<Form> {
        let Training { tuning, limits, .. } = self.training;
        let Candidate { output, form, whole } = alone;
        let runs = &self.training.seen(*output, Split::Whole, tuning.sites_to_learn);
        let most_parents =
            if limits[*output].is_two_valued { 0 } else { tuning.most_parents.min(runs.sites.len() / 6) };
        let regress = |(base, power): (Base, f64)| {
            let warped = self.training.warps(*output, runs, base).under(power);
            let as_parent = |&other: &usize| Some((other, self.training.as_parent(other, runs, base, power)?.values));
            let others: Vec<(usize, Vec<f64>)> = earlier.iter().filter_map(as_parent).collect();
            let mut regression = Stepwise::new(&warped.values, others.iter().map(|(_, values)| &values[..]).collect());
            while regression.chosen.len() < most_parents && regression.step(tuning.least_explained) {}
            let parents: Vec<usize> = regression.chosen.iter().map(|&place| others[place].0).collect();
            let log_likelihood = warped.log_jacobian - 0.5 * warped.uncensored * regression.left().ln();
            (!parents.is_empty()).then_some((log_likelihood, Form { base, power: Some(power), parents, ..*form }))
        };
        let mut warps = vec![(Base::Magnitude, 1.0)];
        if self.training.warps(*output, runs, form.base).has_power() {
            warps.extend([(Base::Magnitude, 0.0), (form.base, whole.power)]);
        }
        warps.into_iter().filter_map(regress).max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, form)| form)
    }

    /// The prior for an exact simulator makes the process pass through noise, which only held-out runs show.
    fn with_best_prior(&self, exact: Candidate) -> Result<Model, Error> {
        let output = exact.output;
        let runs = &self.training.outputs[output];
        let warp = self.training.warps(output, runs, exact.form.base).under(exact.whole.power).warp;
        let square = |held_out: &HeldOut| {
            let [results, predicted] = [&held_out.results, &held_out.predicted].map(|all| warp.forward(all.clone()));
            let squares = results.iter().zip(predicted).map(|(result, predicted)| (result - predicted).powi(2));
            squares.map(|square| square.min(WILDEST * WILDEST)).sum::<f64>() / results.len() as f64
        };
        let noisy = Form { is_noisy: true, ..exact.form.clone() };
        let (mut model, mut held_out) = self.with_folds(exact)?;
        if self.is_noisy || held_out.misfit > self.training.tuning.least_noise {
            let other = self.with_folds(self.candidate(output, noisy)?)?;
            let (of_noisy, of_exact) = (square(&other.1), square(&held_out));
            let unexplained = if self.is_noisy { 1.0 } else { held_out.misfit.min(1.0) };
            let allowed = ALLOWED.0 + (ALLOWED.1 - ALLOWED.0) * unexplained;
            if of_noisy < allowed * of_exact {
                (model, held_out) = other;
            }
        }
        model.misfit = square(&held_out);
        model.learnt[Split::Half.place()] = learn(self.training, output, &model.form, Split::Half, self.monitor)?;
        Ok(model)
    }

    fn with_folds(&self, Candidate { output, form, whole }: Candidate) -> Result<(Model, HeldOut), Error> {
        let folds: Vec<Split> = self.training.folds().collect();
        let of_fold = |&fold: &Split| learn(self.training, output, &form, fold, self.monitor);
        let of_folds: Vec<Learnt> = folds.par_iter().map(of_fold).collect::<Result<_, _>>()?;
        let learnt = [vec![whole; 2], of_folds].concat();
        let mut model = Model { output, form, learnt, widening: 1.0, misfit: 0.0 };
        let held_out = self.held_out(&model)?;
        let squares: f64 = held_out.surprises.iter().map(|surprise| surprise.abs().min(WILDEST).powi(2)).sum();
        let mean_square = (squares + PRIOR_RUNS) / (held_out.surprises.len() as f64 + PRIOR_RUNS);
        model.widening = mean_square.sqrt().sqrt();
        Ok((model, held_out))
    }

    fn held_out(&self, model: &Model) -> Result<HeldOut, Error> {
        let Training { outputs, limits, tuning, .. } = self.training;
        let mut held_out = HeldOut::default();
        for fold in self.training.folds() {
            let runs = outputs[model.output].select(|site| self.training.holds_out(fold, site), tuning.sites_to_learn);
            let sites: Vec<usize> = runs.iter().flat_map(|(site, values)| vec![site; values.len()]).collect();
            let process = Process::of_model(self.training, model, fold)?;
            let forecast = process.forecast(self.training.features_at(&sites).as_ref(), Trends::Damped).remove(0);
            let in_runs = |&parent: &usize| Some((parent, outputs[parent].in_runs_of(&runs)?.values));
            let of_parents: std::collections::BTreeMap<_, _> = model.form.parents.iter().filter_map(in_runs).collect();
            let parents = process.parents.latent_values(|parent| &of_parents[&parent]);

            let errors = forecast.errors(runs.values(), &parents);
            for ((error, sd), &value) in errors.into_iter().zip(&forecast.sds).zip(runs.values()) {
                if limits[model.output].side_of(value).is_none() && error.is_finite() {
                    held_out.surprises.push(error / sd);
                    held_out.misfit += error * error;
                }
            }
            let [low, high] = forecast.one_sd_either_way(&parents);
            held_out.predicted.extend(low.iter().zip(high).map(|(low, high)| low.midpoint(high)));
            held_out.results.extend(runs.values());
        }
        held_out.misfit /= held_out.surprises.len().max(1) as f64;
        Ok(held_out)
    }
}
