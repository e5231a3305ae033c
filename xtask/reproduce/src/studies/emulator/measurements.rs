//! Trials of several simulators and ways to estimate, and their summaries.

use anyhow::Result;
use gibbsquad::eval::Coverage;
use gibbsquad::sampler::stream;

use super::simulators::Simulator;
use super::trial::{Score, Truth, Variant};
use crate::context::{Context, row};

/// Precision beyond that of so many draws earns nothing, as the draws themselves do not hold it.
pub const CEILING: f64 = 10_000.0;

/// In every second trial, the chance that a chain repeats its last state.
const STICKY: f64 = 0.7;

/// The trials of one simulator at one number of runs, each with a score for each variant.
pub struct Cell {
    pub simulator: &'static str,
    pub runs: usize,
    pub trials: Vec<Vec<Score>>,
}

pub struct Measurements {
    variants: Vec<Variant>,
    pub cells: Vec<Cell>,
}

/// How a variant did. Worths are in independent draws, as geometric means over the outputs.
pub struct Summary {
    pub coverage: Coverage,
    pub means: f64,
    pub quantiles: f64,
}

/// Which trials to make.
pub struct Plan<'a> {
    pub simulators: &'a [Simulator],
    pub first_seed: u64,
    /// The numbers of runs, and the trials at each.
    pub counts: &'a [usize],
    pub trials: usize,
}

pub fn stay(trial: usize) -> f64 {
    if trial % 2 == 1 { STICKY } else { 0.0 }
}

impl Measurements {
    pub fn take(context: &Context<'_>, plan: &Plan<'_>, wanted: impl IntoIterator<Item = Variant>) -> Result<Self> {
        let mut variants = Vec::new();
        for variant in wanted {
            if !variants.contains(&variant) {
                variants.push(variant);
            }
        }
        let mut cells = Vec::new();
        for (simulator, seed) in plan.simulators.iter().zip(plan.first_seed..) {
            let truth = Truth::new(simulator, &mut stream(seed, 0));
            for &runs in plan.counts {
                let trial = |trial: usize| {
                    truth.trial(stay(trial), &mut stream(seed, (1000 * runs + trial) as u64)).under(&variants, runs)
                };
                let trials = context.each(&format!("emulator: {}, n = {runs}", simulator.name), plan.trials, trial)?;
                cells.push(Cell { simulator: simulator.name, runs, trials });
            }
        }
        Ok(Self { variants, cells })
    }

    pub fn summary(&self, variant: Variant, is_wanted: impl Fn(&Cell) -> bool) -> Summary {
        let place = self.variants.iter().position(|&other| other == variant).expect("each variant is measured");
        Summary::of(self.cells.iter().filter(|cell| is_wanted(cell)), place)
    }
}

impl Summary {
    /// Of the scores at one `place` in each trial.
    pub fn of<'a>(cells: impl IntoIterator<Item = &'a Cell>, place: usize) -> Self {
        let mut coverage = Coverage { hits: 0, runs: 0 };
        let mut log_worths = [Vec::new(), Vec::new()];
        for cell in cells {
            let scores: Vec<&Score> = cell.trials.iter().map(|trial| &trial[place]).collect();
            coverage.hits += scores.iter().filter(|score| score.held).count();
            coverage.runs += scores.len();
            for output in 0..scores[0].errors.len() {
                for (kind, logs) in log_worths.iter_mut().enumerate() {
                    let error =
                        scores.iter().map(|score| score.errors[output][kind]).sum::<f64>() / scores.len() as f64;
                    logs.push(-(error + 1.0 / CEILING).ln());
                }
            }
        }
        let [means, quantiles] = log_worths.map(|logs| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
        Self { coverage, means, quantiles }
    }

    pub fn cells(&self) -> Vec<String> {
        row![self.means.round(), self.quantiles.round(), format!("{:.3}", self.coverage.proportion())]
    }
}
