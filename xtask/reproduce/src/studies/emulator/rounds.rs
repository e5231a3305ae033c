//! What is gained by letting the emulator choose the later runs.

use anyhow::Result;
use gibbsquad::sampler::stream;

use super::held_out::HELD_OUT;
use super::measurements::{Cell, Summary, stay};
use super::trial::Truth;
use crate::context::{Context, row, table};

/// As `gibbsquad run -n 50` has them.
const TOTALS: [usize; 3] = [20, 35, 50];

pub fn run(context: &Context<'_>) -> Result<String> {
    let runs = TOTALS[2];
    let count = context.pick(16, 1);
    let mut cells = Vec::new();
    for (simulator, seed) in HELD_OUT.iter().zip(300..).take(context.pick(HELD_OUT.len(), 2)) {
        let truth = Truth::new(simulator, &mut stream(seed, 0));
        let trial = |trial: usize| {
            let trial = truth.trial(stay(trial), &mut stream(seed, 1 + trial as u64));
            Ok(vec![trial.in_rounds(&TOTALS)?, trial.in_rounds(&[runs])?])
        };
        let trials = context.each(&format!("emulator: {}, in rounds", simulator.name), count, trial)?;
        cells.push(Cell { simulator: simulator.name, runs, trials });
    }
    let row_of = |name: &str, cells: &[Cell]| {
        [row![name], Summary::of(cells, 0).cells(), Summary::of(cells, 1).cells()].concat()
    };
    let rows: Vec<Vec<String>> =
        cells.chunks(1).map(|cell| row_of(cell[0].simulator, cell)).chain([row_of("all", &cells)]).collect();
    let header = "simulator,means,quantiles,coverage,one_round_means,one_round_quantiles,one_round_coverage";
    context.save_csv("emulator-rounds.csv", header, rows.clone())?;
    let results =
        table("Simulator | Worth of means | Of quantiles | Held | One round's means | Quantiles | Held", rows);
    Ok(format!("Three rounds, up to {TOTALS:?} runs, against one round of {runs}, in {count} trials.\n\n{results}"))
}
