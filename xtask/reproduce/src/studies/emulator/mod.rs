//! How accurate is the emulator, do its intervals hold, and which constants should it have?

mod constants;
mod first_rounds;
mod held_out;
mod measurements;
mod rounds;
mod simulators;
mod trial;

use anyhow::Result;
use gibbsquad::eval::Calibration;
use gibbsquad::figure::Figure;

pub use self::first_rounds::run as first_rounds;
use self::held_out::HELD_OUT;
use self::measurements::{Cell, Measurements, Plan};
use self::trial::{DRAWS, QUANTILES, Variant};
use super::coverage::{self, LEVELS, share_with_ends};
use crate::context::{Context, row, table};

const USUAL: f64 = 0.95;
const AVERAGE: Variant = Variant { calibration: None, level: USUAL, has_gaps: false };

pub fn run(context: &Context<'_>) -> Result<String> {
    let counts: &[usize] = context.pick(&[15, 30, 100], &[30]);
    let trials = context.pick(40, 4);
    let plan = Plan { simulators: &HELD_OUT, first_seed: 400, counts, trials };
    let measurements = Measurements::take(context, &plan, LEVELS.map(emulator).into_iter().chain([AVERAGE]))?;
    let simulators = by_simulator(context, &measurements, counts)?;
    let levels = by_level(context, &measurements, counts)?;
    let rounds = rounds::run(context)?;
    let constants = constants::run(context)?;
    Ok(format!(
        "## The emulator (`emulator`)

Made-up simulators that played no part in choosing any constant, with three outputs each, in {trials} trials at each number
of runs. A trial thins {DRAWS} draws from a known population, every second time from sticky chains, and asks for the means
and the quantiles {QUANTILES:?}. *Worth* is the number of independent draws that would come as near to the values over all
{DRAWS}, counting their own error as that of {}. *Held* is the share of trials in which all twelve intervals held the
population's values.

{simulators}

{levels}

{rounds}

{constants}
",
        measurements::CEILING
    ))
}

fn emulator(level: f64) -> Variant {
    Variant { calibration: Some(Calibration::default()), level, has_gaps: false }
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
