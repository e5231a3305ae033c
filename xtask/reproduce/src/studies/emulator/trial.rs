//! One trial: draws from a known population, nodes from those, and how the estimates fare under several constants.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::Result;
use gibbsquad::core::stein::Scores;
use gibbsquad::core::{Points, Standardiser};
use gibbsquad::eval::{Assumptions, Calibration, Emulated, EmulatorTuning, Interval, Outcome, Question, intervals};
use gibbsquad::sampler::{Selector, Stream, fill_normal};
use gibbsquad::{
    Draws, EstimateSettings, EstimatorKind, Nodes, Runs, Silent, ThinSettings, estimate, steer, thin, thin_with,
};
use rand::RngExt;

use super::simulators::Simulator;
use crate::studies::chains::draws_of;

pub const DRAWS: usize = 4000;
pub const QUANTILES: [f64; 3] = [0.05, 0.5, 0.95];
const CHAINS: usize = 4;
const POPULATION: usize = 50_000;
const CORRELATION: f64 = 0.4;

/// The share of the runs that fail in a trial with gaps: those with the largest first parameter.
const FAILING: f64 = 0.15;

/// A finite population, on which each output's mean and quantiles are known exactly.
pub struct Truth {
    points: Points,
    /// The correlated normals of which the points are functions: what a sampler would call unconstrained.
    latent: Points,
    outputs: Vec<Vec<f64>>,
    known: Vec<Known>,
}

/// Some draws from it.
pub struct Trial<'a> {
    truth: &'a Truth,
    /// Each draw's row of the population.
    rows: Vec<usize>,
    draws: Draws,
    /// Each output at each draw.
    outputs: Vec<Vec<f64>>,
    own: Vec<Known>,
    seed: u64,
}

/// A way to estimate.
#[derive(Clone, Copy, PartialEq)]
pub struct Variant {
    /// `None` for the node average.
    pub calibration: Option<Calibration>,
    pub level: f64,
    pub has_gaps: bool,
}

/// How one variant did.
pub struct Score {
    /// Whether all intervals held the population's values.
    pub held: bool,
    /// For each output, the squared errors of its mean and of its quantiles against the draws' own, over one draw's.
    pub errors: Vec<[f64; 2]>,
}

/// An output's values, sorted.
struct Known {
    sorted: Vec<f64>,
    scale: Standardiser,
}

impl Known {
    fn new(mut sorted: Vec<f64>) -> Self {
        sorted.sort_unstable_by(f64::total_cmp);
        Self { scale: Standardiser::uniform(&sorted), sorted }
    }

    fn is_within(&self, interval: &Interval) -> bool {
        let has_quantiles = interval.quantiles.iter().all(|quantile| {
            let truth = self.sorted[(quantile.p * self.sorted.len() as f64) as usize];
            let [_, lower, upper] = quantile.with_ends();
            (lower..=upper).contains(&truth)
        });
        has_quantiles && (interval.lower..=interval.upper).contains(&self.scale.mean())
    }

    /// A quantile's error is measured in probability.
    fn errors(&self, interval: &Interval) -> [f64; 2] {
        let share = |rank: usize| rank as f64 / self.sorted.len() as f64;
        let mut of_quantiles = 0.0;
        for quantile in &interval.quantiles {
            let below = share(self.sorted.partition_point(|&value| value < quantile.estimate));
            let through = share(self.sorted.partition_point(|&value| value <= quantile.estimate));
            let p = quantile.p;
            of_quantiles += (p - p.clamp(below, through)).powi(2) / (p * (1.0 - p));
        }
        [self.scale.score(interval.estimate).powi(2), of_quantiles / interval.quantiles.len() as f64]
    }
}

impl Truth {
    pub fn new(simulator: &Simulator, rng: &mut Stream) -> Self {
        let mut points = Points::empty(simulator.dim);
        let mut latent = Points::empty(simulator.dim);
        let mut outputs = vec![Vec::new(); 3];
        for _ in 0..POPULATION {
            let mut normals = vec![0.0; simulator.dim + 1];
            fill_normal(rng, &mut normals);
            for k in 1..simulator.dim {
                normals[k] = CORRELATION * normals[k - 1] + (1.0 - CORRELATION * CORRELATION).sqrt() * normals[k];
            }
            let point: Vec<f64> = normals[..simulator.dim].iter().map(|&z| (simulator.marginal)(z)).collect();
            for (values, value) in outputs.iter_mut().zip((simulator.outputs)(&point, normals[simulator.dim])) {
                values.push(value);
            }
            points.push(&point);
            latent.push(&normals[..simulator.dim]);
        }
        let known = outputs.iter().cloned().map(Known::new).collect();
        Self { points, latent, outputs, known }
    }

    /// Chains that repeat their last state with the chance `stay`.
    pub fn trial(&self, stay: f64, rng: &mut Stream) -> Trial<'_> {
        let rows = chains(stay, rng);
        let draws = draws_of(&self.points.select(rows.iter().copied()), CHAINS);
        let outputs: Vec<Vec<f64>> =
            self.outputs.iter().map(|all| rows.iter().map(|&row| all[row]).collect()).collect();
        let own = outputs.iter().cloned().map(Known::new).collect();
        Trial { truth: self, rows, draws, outputs, own, seed: rng.random() }
    }
}

impl Trial<'_> {
    /// How the default estimates do, from nodes that are chosen in rounds up to these `totals`.
    pub fn in_rounds(&self, totals: &[usize]) -> Result<Score> {
        let mut nodes = self.thin(totals[0], None)?;
        for &total in &totals[1..] {
            nodes = self.thin(total, Some(&nodes))?;
        }
        self.by_default(&nodes)
    }

    /// The exact score at each draw, in the latent coordinates.
    pub fn scores(&self) -> Scores {
        let coordinates = self.truth.latent.select(self.rows.iter().copied());
        Scores { gradients: coordinates.map(latent_score), coordinates }
    }

    /// How they do from `count` nodes of any `selector`.
    pub fn chosen_by(&self, selector: &dyn Selector, count: usize) -> Result<Score> {
        let settings = ThinSettings { seed: self.seed, ..ThinSettings::new(count) };
        self.by_default(&thin_with(&self.draws, &settings, selector, &Silent)?.nodes)
    }

    fn by_default(&self, nodes: &Nodes) -> Result<Score> {
        let settings = EstimateSettings { quantiles: QUANTILES.into(), ..EstimateSettings::default() };
        let outputs = estimate(nodes, &self.runs(nodes), &settings)?.outputs;
        Ok(self.score(&outputs.into_iter().map(|output| output.interval).collect::<Vec<_>>()))
    }

    /// How each variant does, from one round of `count` nodes.
    pub fn under(&self, variants: &[Variant], count: usize) -> Result<Vec<Score>> {
        let nodes = self.thin(count, None)?;
        let runs = self.runs(&nodes);
        let with_gaps = without_largest(&runs, &nodes.points().column(0));

        let clustered = |outcome| Outcome { has_clustered_gaps: true, ..outcome };
        let outcomes = |has_gaps: bool| {
            if has_gaps { with_gaps.outcomes().into_iter().map(clustered).collect() } else { runs.outcomes() }
        };
        let mut emulators = BTreeMap::new();
        let questions = Question::of_each(runs.names.len(), &QUANTILES);

        let mut scores = Vec::new();
        for &Variant { calibration, level, has_gaps } in variants {
            let intervals = if let Some(calibration) = calibration {
                let emulator = match emulators.entry(has_gaps) {
                    Entry::Occupied(entry) => entry.into_mut(),
                    Entry::Vacant(entry) => entry.insert(learn(&nodes, outcomes(has_gaps))?),
                };
                emulator.recalibrate(calibration);
                intervals(emulator, &questions, level, &Silent)?
            } else {
                let estimator = Some(EstimatorKind::Average);
                let settings = EstimateSettings {
                    level,
                    quantiles: QUANTILES.into(),
                    allow_missing: true,
                    estimator,
                    ..Default::default()
                };
                let estimates = estimate(&nodes, if has_gaps { &with_gaps } else { &runs }, &settings)?;
                estimates.outputs.into_iter().map(|output| output.interval).collect()
            };
            scores.push(self.score(&intervals));
        }
        Ok(scores)
    }

    fn thin(&self, count: usize, earlier: Option<&Nodes>) -> Result<Nodes> {
        let rows = earlier.map(|nodes| nodes.rows().clone());
        let settings = ThinSettings { seed: self.seed, earlier: rows, ..ThinSettings::new(count) };
        let thinned = match earlier {
            Some(nodes) => steer(&self.draws, &settings, &self.runs(nodes), &Silent)?,
            None => thin(&self.draws, &settings, &Silent)?,
        };
        Ok(thinned.nodes)
    }

    fn runs(&self, nodes: &Nodes) -> Runs {
        let at_nodes = |values: &Vec<f64>| nodes.rows().draws.iter().flatten().map(|&draw| values[draw]).collect();
        Runs::new(self.outputs.iter().map(|values| (String::new(), at_nodes(values))).collect())
    }

    fn score(&self, intervals: &[Interval]) -> Score {
        Score {
            held: self.truth.known.iter().zip(intervals).all(|(known, interval)| known.is_within(interval)),
            errors: self.own.iter().zip(intervals).map(|(own, interval)| own.errors(interval)).collect(),
        }
    }
}

/// The gradient of the log density of standard normals, each of which depends on the one before it.
fn latent_score(normals: &[f64]) -> Vec<f64> {
    let mut score = vec![0.0; normals.len()];
    score[0] = -normals[0];
    for k in 1..normals.len() {
        let pull = (normals[k] - CORRELATION * normals[k - 1]) / (1.0 - CORRELATION * CORRELATION);
        score[k] -= pull;
        score[k - 1] += CORRELATION * pull;
    }
    score
}

fn learn(nodes: &Nodes, outcomes: Vec<Outcome>) -> Result<Emulated> {
    let (assumptions, tuning) = (Assumptions::default(), EmulatorTuning::default());
    Ok(Emulated::new(nodes.run_set(outcomes), nodes.target()?, &assumptions, &tuning, &Silent)?)
}

/// Each draw's row of the population.
fn chains(stay: f64, rng: &mut Stream) -> Vec<usize> {
    let mut row = 0;
    let step = |draw: usize| {
        if draw.is_multiple_of(DRAWS / CHAINS) || !rng.random_bool(stay) {
            row = rng.random_range(0..POPULATION as u32) as usize;
        }
        row
    };
    (0..DRAWS).map(step).collect()
}

/// The runs, with gaps at the nodes where a `parameter` is largest.
fn without_largest(runs: &Runs, parameter: &[f64]) -> Runs {
    let mut order: Vec<usize> = (0..parameter.len()).collect();
    order.sort_by(|&a, &b| parameter[b].total_cmp(&parameter[a]));
    let mut runs = runs.clone();
    for &node in &order[..(FAILING * order.len() as f64) as usize] {
        for values in &mut runs.values {
            values[node] = f64::NAN;
        }
    }
    runs
}
