//! Would a cited method be a better first round for the emulator?

use anyhow::Result;
use gibbsquad::kernel::RadialKernel;
use gibbsquad::sampler::{LeverageSampling, Selector, Subset, VolumeSampling, stream};

use super::simulators::SIMULATORS;
use super::trial::Truth;
use super::{Cell, Summary, stay};
use crate::context::{Context, row, table};

const RUNS: usize = 30;
const POOL: usize = 400;
const NAMES: [&str; 5] = ["gibbs", "volume, short", "volume, long", "leverage, short", "leverage, long"];

pub fn run(context: &Context<'_>) -> Result<String> {
    let count = context.pick(8, 1);
    let mut cells = Vec::new();
    for (simulator, seed) in SIMULATORS.iter().zip(500..).take(context.pick(SIMULATORS.len(), 1)) {
        let truth = Truth::new(simulator, &mut stream(seed, 0));
        let [short, long] =
            [0.7, 2.0].map(|factor| RadialKernel::Gaussian { length: factor * (simulator.dim as f64).sqrt() });
        let trial = |trial: usize| {
            let trial = truth.trial(stay(trial), &mut stream(seed, 1 + trial as u64));
            let volume = [&short, &long].map(|kernel| VolumeSampling { kernel, pool: POOL });
            let leverage = [&short, &long].map(|kernel| LeverageSampling { kernel, regularisation: 1e-3, pool: POOL });
            let selectors: [&dyn Selector; 5] =
                [&Subset::default(), &volume[0], &volume[1], &leverage[0], &leverage[1]];
            selectors.into_iter().map(|selector| trial.chosen_by(selector, RUNS)).collect()
        };
        let trials = context.each(&format!("cited: {}, first round", simulator.name), count, trial)?;
        cells.push(Cell { simulator: simulator.name, runs: RUNS, trials });
    }
    let rows: Vec<_> =
        NAMES.iter().enumerate().map(|(k, name)| [row![name], Summary::of(&cells, k).cells()].concat()).collect();
    context.save_csv("cited-first-round.csv", "method,means,quantiles,coverage", rows.clone())?;
    Ok(format!(
        "As the emulator's first {RUNS} runs, on the made-up simulators of the study `emulator`, in {count} trials each. The \
         Gaussian kernel's length is 0.7·√d or 2·√d. Stein nodes would need scores, which most draws lack.\n\n{}",
        table("Nodes | Worth of means | Of quantiles | Held", rows)
    ))
}
