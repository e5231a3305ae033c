//! Every method at every tuning and size, for one seed, timed on one core.

use std::time::Instant;

use anyhow::{Result, anyhow};
use gibbsquad::core::WeightedPoints;
use gibbsquad::sampler::{BackgroundKind, BackgroundSettings, Stream, stream};
use gibbsquad::{SampleSettings, Silent, sample};
use rand::RngExt;

use super::Plan;
use crate::studies::baselines::{Rounded, background, prefix};
use crate::studies::problem::Problem;

/// The steps between a chain's evaluated states. Wide ones suit a costly integrand.
const METROPOLIS_SPACINGS: [usize; 5] = [1, 4, 16, 64, 256];
const NUTS_SPACINGS: [usize; 5] = [1, 2, 4, 16, 64];

pub const WIDENINGS: [f64; 7] = [1.0, 1.1, 1.2, 1.35, 1.5, 1.75, 2.0];

/// A background that is quick to build nodes from.
pub const SMALL_BACKGROUND: usize = 2048;

/// Much shorter NUTS runs fail the library's checks, and are then lengthened.
pub const SHORTEST_NUTS: usize = 2048;

/// The size of the library's Sobol tables.
const MOST_SOBOL: usize = 1 << 16;

const FEWEST_POINTS: usize = 32;

pub const DEFAULT_TUNING: &str = "default";

pub struct Trial {
    pub method: &'static str,
    pub tuning: String,
    pub count: usize,
    pub seconds: f64,
    pub error: f64,
}

/// The trials are in the same order for every seed.
pub fn run(plan: &Plan, problem: &Problem, seed: u64) -> Result<Vec<Trial>> {
    let work = || {
        let mut bench = Bench { plan, problem, rng: stream(seed, 0), trials: Vec::new() };
        bench.gibbs()?;
        bench.metropolis()?;
        bench.nuts()?;
        bench.rqmc()?;
        Ok(bench.trials)
    };
    // A rayon worker that waits for another pool starts other seeds meanwhile, which would distort their times.
    let on_one_core = || rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(work);
    std::thread::scope(|scope| scope.spawn(on_one_core).join()).map_err(|_| anyhow!("a trial panicked"))?
}

fn timed(build: impl FnOnce() -> Result<WeightedPoints>) -> Result<(WeightedPoints, f64)> {
    let start = Instant::now();
    Ok((build()?, start.elapsed().as_secs_f64()))
}

/// `least`, four times that, and so on up to `most`.
fn sizes(least: usize, most: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(least), |size| Some(4 * size)).take_while(move |&size| size <= most)
}

struct Bench<'a> {
    plan: &'a Plan,
    problem: &'a Problem,
    rng: Stream,
    trials: Vec<Trial>,
}

impl Bench<'_> {
    fn record(&mut self, method: &'static str, tuning: String, count: usize, points: &WeightedPoints, seconds: f64) {
        self.trials.push(Trial { method, tuning, count, seconds, error: self.problem.weighted_error(points) });
    }

    fn record_thinned(&mut self, method: &'static str, spacings: &[usize], chain: &WeightedPoints, seconds: f64) {
        let length = chain.weights().len();
        for &spacing in spacings.iter().filter(|&spacing| length / spacing >= FEWEST_POINTS) {
            let states = WeightedPoints::uniform(chain.points().select((0..length).step_by(spacing)));
            self.record(method, format!("1 state in {spacing}"), length / spacing, &states, seconds);
        }
    }

    fn gibbs(&mut self) -> Result<()> {
        for size in [None, Some(SMALL_BACKGROUND)] {
            for &count in self.plan.nodes {
                let background = BackgroundSettings { size, ..BackgroundSettings::default() };
                let settings = SampleSettings { seed: self.rng.random(), background, ..SampleSettings::new(count) };
                let (nodes, seconds) = timed(|| {
                    let nodes = sample(&self.problem.posterior, &settings, &Silent)?.nodes;
                    Ok(WeightedPoints::uniform(nodes.points().clone()))
                })?;
                let tuning = size.map_or(DEFAULT_TUNING.into(), |size| format!("background of {size}"));
                self.record("gibbs", tuning, count, &nodes, seconds);
            }
        }
        Ok(())
    }

    fn metropolis(&mut self) -> Result<()> {
        for length in sizes(4 * FEWEST_POINTS, self.plan.longest_metropolis) {
            let (chain, seconds) = timed(|| Rounded::new(&self.problem.posterior)?.metropolis(length, &mut self.rng))?;
            self.record_thinned("metropolis", &METROPOLIS_SPACINGS, &chain, seconds);
        }
        Ok(())
    }

    fn nuts(&mut self) -> Result<()> {
        for length in sizes(SHORTEST_NUTS, self.plan.longest_nuts) {
            let (chains, seconds) =
                timed(|| background(&self.problem.posterior, BackgroundKind::Nuts, length, &mut self.rng))?;
            self.record_thinned("nuts", &NUTS_SPACINGS, &chains, seconds);
        }
        Ok(())
    }

    fn rqmc(&mut self) -> Result<()> {
        let target = &self.problem.posterior;
        for widening in WIDENINGS {
            for count in sizes(FEWEST_POINTS, self.plan.most_rqmc) {
                let (points, seconds) = timed(|| Rounded::new(target)?.importance(count, widening, &mut self.rng))?;
                self.record("rqmc", format!("Hammersley widened {widening}"), count, &points, seconds);
            }
        }
        for count in sizes(2 * FEWEST_POINTS, MOST_SOBOL.min(2 * self.plan.most_rqmc)) {
            // The library builds no fewer than 128 points, and the first of them are evenly spread too.
            let (points, seconds) =
                timed(|| prefix(&background(target, BackgroundKind::Rqmc, count.max(128), &mut self.rng)?, count))?;
            self.record("rqmc", "Sobol adapted".into(), count, &points, seconds);
        }
        Ok(())
    }
}
