//! How accurate is the emulator, do its intervals hold, and which constants should it have?

mod constants;
mod first_rounds;
mod rounds;
mod simulators;
mod trial;

use anyhow::Result;
use gibbsquad::eval::{Calibration, Coverage};
use gibbsquad::figure::Figure;
use gibbsquad::sampler::stream;

use self::constants::CONSTANTS;
pub use self::first_rounds::run as first_rounds;
use self::simulators::SIMULATORS;
use self::trial::{DRAWS, QUANTILES, Score, Truth, Variant};
use super::coverage::{self, LEVELS, share_with_ends};
use crate::context::{Context, row, table};

const USUAL: f64 = 0.95;
const AVERAGE: Variant = Variant { calibration: None, level: USUAL, has_gaps: false };

/// Precision beyond that of so many draws earns nothing, as the draws themselves do not hold it.
const CEILING: f64 = 10_000.0;

/// In every second trial, the chance that a chain repeats its last state.
const STICKY: f64 = 0.7;

/// The trials of one simulator at one number of runs, each with a score for each variant.
struct Cell {
    simulator: &'static str,
    runs: usize,
    trials: Vec<Vec<Score>>,
}

struct Measurements {
    variants: Vec<Variant>,
    cells: Vec<Cell>,
}

/// How a variant did. Worths are in independent draws, as geometric means over the outputs.
struct Summary {
    coverage: Coverage,
    means: f64,
    quantiles: f64,
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let counts: &[usize] = context.pick(&[30, 100], &[30]);
    let measurements = Measurements::take(context, counts)?;
    let trials = measurements.cells[0].trials.len();
    let simulators = by_simulator(context, &measurements, counts)?;
    let levels = by_level(context, &measurements, counts)?;
    let rounds = rounds::run(context)?;
    let constants = by_constant(context, &measurements)?;
    Ok(format!(
        "## The emulator (`emulator`)

Made-up simulators with three outputs each, in {trials} trials at each number of runs. A trial thins {DRAWS} draws from a known
population, every second time from sticky chains, and asks for the means and the quantiles {QUANTILES:?}. *Worth* is the
number of independent draws that would come as near to the values over all {DRAWS}, counting their own error as that of
{CEILING}. *Held* is the share of trials in which all twelve intervals held the population's values.

{simulators}

{levels}

{rounds}

Each calibrated constant is varied alone, over all trials. Where failures cluster, the runs with the largest first
parameter fail.

{constants}
"
    ))
}

fn stay(trial: usize) -> f64 {
    if trial % 2 == 1 { STICKY } else { 0.0 }
}

fn emulator(level: f64) -> Variant {
    Variant { calibration: Some(Calibration::default()), level, has_gaps: false }
}

impl Measurements {
    fn take(context: &Context<'_>, counts: &[usize]) -> Result<Self> {
        let mut variants = vec![AVERAGE];
        let tried = CONSTANTS.iter().flat_map(|constant| constant.values.iter().map(|&value| constant.variant(value)));
        for variant in LEVELS.map(emulator).into_iter().chain(tried) {
            if !variants.contains(&variant) {
                variants.push(variant);
            }
        }
        let mut cells = Vec::new();
        for (simulator, seed) in SIMULATORS.iter().zip(200..).take(context.pick(SIMULATORS.len(), 3)) {
            let truth = Truth::new(simulator, &mut stream(seed, 0));
            for &runs in counts {
                let trial = |trial: usize| {
                    truth.trial(stay(trial), &mut stream(seed, (1000 * runs + trial) as u64)).under(&variants, runs)
                };
                let name = format!("emulator: {}, n = {runs}", simulator.name);
                let trials = context.each(&name, context.pick(24, 2), trial)?;
                cells.push(Cell { simulator: simulator.name, runs, trials });
            }
        }
        Ok(Self { variants, cells })
    }

    fn summary(&self, variant: Variant, is_wanted: impl Fn(&Cell) -> bool) -> Summary {
        let place = self.variants.iter().position(|&other| other == variant).expect("each variant is measured");
        Summary::of(self.cells.iter().filter(|cell| is_wanted(cell)), place)
    }
}

impl Summary {
    /// Of the scores at one `place` in each trial.
    fn of<'a>(cells: impl IntoIterator<Item = &'a Cell>, place: usize) -> Self {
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

    fn cells(&self) -> Vec<String> {
        row![self.means.round(), self.quantiles.round(), format!("{:.3}", self.coverage.proportion())]
    }
}

fn by_simulator(context: &Context<'_>, measurements: &Measurements, counts: &[usize]) -> Result<String> {
    let mut rows = Vec::new();
    for &runs in counts {
        let names = measurements.cells.iter().filter(|cell| cell.runs == runs).map(|cell| cell.simulator);
        for name in names.chain(["all"]) {
            let is_wanted = |cell: &Cell| cell.runs == runs && [cell.simulator, "all"].contains(&name);
            let [ours, plain] = [emulator(USUAL), AVERAGE].map(|variant| measurements.summary(variant, is_wanted));
            rows.push([row![name, runs], ours.cells(), plain.cells()].concat());
        }
    }
    let header = "simulator,n,means,quantiles,coverage,average_means,average_quantiles,average_coverage";
    context.save_csv("emulator.csv", header, rows.clone())?;
    Ok(table("Simulator | Runs | Worth of means | Of quantiles | Held | The average's means | Quantiles | Held", rows))
}

fn by_level(context: &Context<'_>, measurements: &Measurements, counts: &[usize]) -> Result<String> {
    let mut rows = Vec::new();
    let mut lines = Vec::new();
    for &runs in counts {
        let coverages = LEVELS.map(|level| measurements.summary(emulator(level), |cell| cell.runs == runs).coverage);
        for (level, [share, lower, upper]) in LEVELS.into_iter().zip(coverages.map(share_with_ends)) {
            rows.push(row![runs, level, share, lower, upper]);
        }
        lines.push((format!("{runs} runs"), coverages));
    }
    let panel = coverage::panel("share of trials in which all twelve held", &lines);
    context.save_csv("emulator-coverage.csv", "n,level,coverage,lower,upper", rows)?;
    context.save_plot("emulator.png", &Figure::new(vec![panel], 1).title("The emulator's intervals"))
}

fn by_constant(context: &Context<'_>, measurements: &Measurements) -> Result<String> {
    let summary = |variant: Variant| measurements.summary(variant, |_| true);
    let mut tried = Vec::new();
    let mut chosen = Vec::new();
    for constant in &CONSTANTS {
        let row_of = |&value: &f64| [row![constant.name, value], summary(constant.variant(value)).cells()].concat();
        tried.extend(constant.values.iter().map(row_of));
        let value = constant.choose(summary).map_or("none".into(), |value| value.to_string());
        chosen.push(row![format!("`{}`", constant.name), constant.rule.text(), value, constant.in_use()]);
    }
    context.save_csv("emulator-constants.csv", "constant,value,means,quantiles,coverage", tried.clone())?;
    let tried = table("Constant | Value | Worth of means | Of quantiles | Held", tried);
    Ok(format!("{tried}\n\n{}", table("Constant | Rule | Found here | In use", chosen)))
}
