//! Would a cited method be a better first round for the emulator?

use anyhow::Result;
use gibbsquad::core::stein::Scores;
use gibbsquad::core::{Error, Monitor};
use gibbsquad::kernel::{RadialKernel, SteinKernel};
use gibbsquad::sampler::{
    LeverageSampling, Request, Selection, Selector, SteinNodes, Stream, Subset, VolumeSampling, stream,
};

use super::measurements::{Cell, Summary, stay};
use super::simulators::SIMULATORS;
use super::trial::{Score, Trial, Truth};
use crate::context::{Context, table};

const RUNS: usize = 30;
const POOL: usize = 400;

/// The kernels' lengths, over the root of the dimension.
const LENGTHS: [f64; 3] = [0.7, 2.0, 5.0];
const METHODS: [&str; 3] = ["stein", "volume", "leverage"];

/// Stein nodes from scores that the estimates never see, so that all methods differ in their nodes alone.
struct WithScores<'a> {
    nodes: SteinNodes<'a>,
    scores: Scores,
}

impl Selector for WithScores<'_> {
    fn select(&self, request: &Request<'_>, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Selection, Error> {
        let scored = request.sample.clone().with_scores(self.scores.clone(), request.sample.names())?;
        self.nodes.select(&Request::new(&scored, request.count), rng, monitor)
    }
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let count = context.pick(8, 1);
    let mut cells = Vec::new();
    for (simulator, seed) in SIMULATORS.iter().zip(500..).take(context.pick(SIMULATORS.len(), 1)) {
        let truth = Truth::new(simulator, &mut stream(seed, 0));
        let trial = |trial: usize| {
            by_each_method(&truth.trial(stay(trial), &mut stream(seed, 1 + trial as u64)), simulator.dim)
        };
        let trials = context.each(&format!("cited: {}, first round", simulator.name), count, trial)?;
        cells.push(Cell { simulator: simulator.name, runs: RUNS, trials });
    }
    let cited = LENGTHS.into_iter().flat_map(|length| METHODS.map(|method| format!("{method} at length {length}·√d")));
    let names = ["gibbs".to_owned()].into_iter().chain(cited);
    let rows: Vec<_> =
        names.enumerate().map(|(k, name)| [vec![name], Summary::of(&cells, k).cells()].concat()).collect();
    context.save_csv("cited-first-round.csv", "method,means,quantiles,coverage", rows.clone())?;
    Ok(format!(
        "As the emulator's first {RUNS} runs, on the simulators that set the constants of the study `emulator`, in {count} trials each. Stein \
         nodes are given exact scores, which no estimate uses.\n\n{}",
        table("Nodes | Worth of means | Of quantiles | Held", rows)
    ))
}

/// The default's score, and then each cited method's at each length.
fn by_each_method(trial: &Trial<'_>, dim: usize) -> Result<Vec<Score>> {
    let mut scores = vec![trial.chosen_by(&Subset::default(), RUNS)?];
    for length in LENGTHS.map(|factor| factor * (dim as f64).sqrt()) {
        let kernel = &RadialKernel::Gaussian { length };
        let nodes = SteinNodes { kernel: SteinKernel { length }, ..SteinNodes::default() };
        let selectors: [&dyn Selector; METHODS.len()] = [
            &WithScores { nodes, scores: trial.scores() },
            &VolumeSampling { kernel, pool: POOL },
            &LeverageSampling { kernel, regularisation: 1e-3, pool: POOL },
        ];
        for selector in selectors {
            scores.push(trial.chosen_by(selector, RUNS)?);
        }
    }
    Ok(scores)
}
