//! Joint samples of the outputs: runs as the emulator would make them.

use std::collections::BTreeMap;
use std::sync::Arc;

use gibbsquad_core::Error;
use gibbsquad_core::linalg::add_scaled;
use rayon::prelude::*;

use crate::forecast::Forecast;
use crate::grid::STREAMS;
use crate::parents::Parents;
use crate::process::Process;
use crate::relations::Sum;
use crate::{Emulator, Grid, Leader, Noise, Split, Trends};

/// One output's simulated runs: for each grid, its values pass after pass.
pub type Samples = Vec<Vec<f64>>;

/// Simulated runs on some grids. Values of different outputs in the same place belong to one run.
///
/// It holds those of the leaders, and makes the others' when they are asked for.
pub struct Simulation {
    emulator: Arc<Emulator>,
    split: Split,
    grids: Vec<Arc<Grid>>,
    noise: Noise,
    trends: Trends,
    leaders: BTreeMap<usize, Samples>,
}

/// How an output depends on its own process at some points.
pub struct Sensitivity {
    /// Its slope in the process's value.
    pub slopes: Vec<f64>,
    /// The sd of that value.
    pub sds: Vec<f64>,
}

impl Simulation {
    /// By the processes that see only a `split`'s runs.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn new(
        emulator: &Arc<Emulator>,
        split: Split,
        grids: Vec<Arc<Grid>>,
        noise: Noise,
        trends: Trends,
    ) -> Result<Self, Error> {
        let mut simulation =
            Self { emulator: Arc::clone(emulator), split, grids, noise, trends, leaders: BTreeMap::new() };
        let forecast =
            |model| Ok(simulation.forecasts(Process::of_model(&emulator.training, model, split)?, &simulation.grids));
        let forecasts: Vec<_> = emulator.models.par_iter().map(forecast).collect::<Result<_, Error>>()?;
        for (stream, (model, (parents, forecasts))) in emulator.models.iter().zip(forecasts).enumerate() {
            let samples = simulation.sample(&parents, &forecasts, &[stream]);
            simulation.leaders.extend([model.output].into_iter().zip(samples));
        }
        for (&rest, sum) in &emulator.sums {
            simulation.keep_within_whole(rest, sum);
        }
        Ok(simulation)
    }

    /// Where some outputs and their `rest` are parts of a fixed whole, scales those down that would take more than it.
    fn keep_within_whole(&mut self, rest: usize, sum: &Sum) {
        let Sum { constant: whole, terms } = sum;
        let is_never_negative =
            |output: usize| self.emulator.training.outputs[output].values.iter().all(|&value| value >= 0.0);
        let is_part = |&(term, coefficient): &(usize, f64)| {
            coefficient < 0.0 && is_never_negative(term) && self.leaders.contains_key(&term)
        };
        if terms.len() < 2 || !terms.iter().all(is_part) || !is_never_negative(rest) {
            return;
        }
        let rests = self.sum(sum, |term| &self.leaders[&term], &self.grids);
        for (_, samples) in self.leaders.iter_mut().filter(|(output, _)| terms.iter().any(|(term, _)| term == *output))
        {
            for (value, rest) in samples.iter_mut().flatten().zip(rests.iter().flatten()) {
                *value *= if *rest < 0.0 { (1.0 - 1e-12) * whole / (whole - rest) } else { 1.0 };
            }
        }
    }

    /// The samples of some `outputs`, on up to so many of the `grids`.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn samples(&self, outputs: &[usize], grids: usize) -> Result<Vec<Samples>, Error> {
        let grids = &self.grids[..grids.min(self.grids.len())];
        let of_leader = |output: &usize| Some(self.leaders.get(output)?[..grids.len()].to_vec());
        let sums = &self.emulator.sums;
        let terms = outputs.iter().filter_map(|output| sums.get(output)).flat_map(|sum| &sum.terms).map(|term| term.0);
        let mut followers = self.followers(outputs.iter().copied().chain(terms), grids)?;
        let of_term = |term: usize| followers.get(&term).unwrap_or_else(|| &self.leaders[&term]);
        let of_sum = |&output: &usize| sums.get(&output).map(|sum| self.sum(sum, of_term, grids));
        let mut all: Vec<Option<Samples>> = outputs.iter().map(of_sum).collect();
        for (place, output) in outputs.iter().enumerate() {
            let earlier = || all[outputs.iter().position(|other| other == output)?].clone();
            if all[place].is_none() {
                all[place] = followers.remove(output).or_else(|| of_leader(output)).or_else(earlier);
            }
        }
        Ok(all.into_iter().flatten().map(|samples| self.averaged(samples)).collect())
    }

    /// The number of runs on one of the grids.
    pub fn runs_on(&self, grid: usize) -> usize {
        self.grids[grid].values()
    }

    /// For a `leader` on the first grid, with its parents as in the first pass.
    ///
    /// # Errors
    ///
    /// If the covariance of the sites is not finite.
    pub fn sensitivity(&self, leader: &Leader) -> Result<Sensitivity, Error> {
        let process = Process::of_model(&self.emulator.training, &self.emulator.models[leader.place], self.split)?;
        let forecast = process.forecast(self.grids[0].features.as_ref(), self.trends).remove(0);
        let parents = process.parents.latent_values(|parent| &self.leaders[&parent][0][..forecast.sds.len()]);
        let [low, high] = forecast.one_sd_either_way(&parents);
        let slopes = low.iter().zip(high).zip(&forecast.sds).map(|((low, high), sd)| (0.5 * high - 0.5 * low) / sd);
        Ok(Sensitivity { slopes: slopes.collect(), sds: forecast.sds })
    }

    /// The samples of those among some `outputs` that follow a leader.
    fn followers(
        &self,
        outputs: impl Iterator<Item = usize>,
        grids: &[Arc<Grid>],
    ) -> Result<BTreeMap<usize, Samples>, Error> {
        let Emulator { training, models, places, .. } = &*self.emulator;
        let mut groups: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for output in outputs.filter(|output| !self.leaders.contains_key(output)) {
            let runs = &training.outputs[output];
            if let Some(&place) = places.get(&output) {
                groups.entry((place, &runs.sites, &runs.counts)).or_default().push(output);
            }
        }
        let mut samples = BTreeMap::new();
        for ((place, ..), mut group) in groups {
            group.sort_unstable();
            group.dedup();
            let (parents, forecasts) =
                self.forecasts(Process::of_followers(training, &models[place], &group, self.split)?, grids);
            // No follower shares a stream with a leader, nor a row of signs with its own.
            let first = (models.len() + 1).next_multiple_of(8);
            let stream =
                |output: &usize| first + 8 * (output / 7 % ((STREAMS - first) / 8)) + (place + 1 + output % 7) % 8;
            let streams: Vec<usize> = group.iter().map(stream).collect();
            samples.extend(group.into_iter().zip(self.sample(&parents, &forecasts, &streams)));
        }
        Ok(samples)
    }

    /// For each grid, the forecast of each of the process's outputs.
    fn forecasts(&self, process: Process<'_>, grids: &[Arc<Grid>]) -> (Parents, Vec<Vec<Forecast>>) {
        let forecasts = grids.iter().map(|grid| process.forecast(grid.features.as_ref(), self.trends)).collect();
        (process.parents, forecasts)
    }

    /// For outputs that have the same `parents`, and take these `streams` of deviations.
    fn sample(&self, parents: &Parents, forecasts: &[Vec<Forecast>], streams: &[usize]) -> Vec<Samples> {
        let mut samples = vec![Samples::new(); streams.len()];
        for (place, (grid, forecasts)) in self.grids.iter().zip(forecasts).enumerate() {
            let parents = parents.latent_values(|parent| &self.leaders[&parent][place]);
            for ((samples, forecast), &stream) in samples.iter_mut().zip(forecasts).zip(streams) {
                samples.push(forecast.values(grid.deltas(forecast, stream, self.noise), &parents));
            }
        }
        samples
    }

    fn sum<'a>(&self, sum: &Sum, of_term: impl Fn(usize) -> &'a Samples, grids: &[Arc<Grid>]) -> Samples {
        let on_grid = |(place, grid): (usize, &Arc<Grid>)| {
            let mut values = vec![sum.constant; grid.values() * self.noise.repeats()];
            for &(term, coefficient) in &sum.terms {
                add_scaled(&mut values, coefficient, &of_term(term)[place]);
            }
            values
        };
        grids.iter().enumerate().map(on_grid).collect()
    }

    /// Over the repeats with other noise, if there are any.
    fn averaged(&self, samples: Samples) -> Samples {
        if self.noise == Noise::Include {
            return samples;
        }
        let on_grid = |(values, grid): (Vec<f64>, &Arc<Grid>)| {
            let mut means = vec![0.0; grid.values()];
            for repeat in values.chunks(grid.values().max(1)) {
                add_scaled(&mut means, 1.0 / self.noise.repeats() as f64, repeat);
            }
            means
        };
        samples.into_iter().zip(&self.grids).map(on_grid).collect()
    }
}
