//! Do the node average's simultaneous intervals hold as often as they claim, and how narrow are they?

mod stress;

use anyhow::Result;
use gibbsquad::core::Standardiser;
use gibbsquad::core::{Batches, MeanError, median};
use gibbsquad::eval::{Coverage, student_critical};
use gibbsquad::figure::{Colour, Figure, Panel, Series};
use gibbsquad::kernel::Points;
use gibbsquad::model::Logistic;
use gibbsquad::paper::metropolis;
use gibbsquad::sampler::{Background, BackgroundKind, BackgroundSettings, stream};
use gibbsquad::{
    Draws, EstimateSettings, EstimatorKind, Nodes, Results, SampleSettings, Silent, ThinSettings, estimate, sample,
    thin,
};

use super::problem::{Problem, START};
use crate::context::{Context, row, table};

const LEVELS: [f64; 5] = [0.5, 0.8, 0.9, 0.95, 0.99];
const USUAL: usize = 3;
const NODES: usize = 100;
const METHODS: [&str; 4] = ["sample", "thin", "iid", "metropolis"];

/// Whether all intervals held, and their median width.
type Outcome = (bool, f64);

pub fn run(context: &Context<'_>) -> Result<String> {
    let problem = Problem::paper()?;
    let trials = context.each("intervals", context.pick(200, 2), |trial| trial_of(&problem, trial as u64))?;
    let summary = |method: usize, level: usize| summarise(trials.iter().map(|trial| trial[method][level]));
    let cells = (0..METHODS.len()).flat_map(|method| (0..LEVELS.len()).map(move |level| (method, level)));
    let rows = cells.map(|(method, level)| {
        let (coverage, width) = summary(method, level);
        let (lower, upper) = coverage.wilson_band(0.95, 1);
        row![METHODS[method], LEVELS[level], coverage.proportion(), lower, upper, width]
    });
    context.save_csv("intervals.csv", "method,level,coverage,lower,upper,width", rows)?;

    let diagonal = Series::line(&LEVELS, &LEVELS).colour(Colour::Grey).dashed();
    let mut held = Panel::new("nominal level", "share of trials in which all ten held").with(diagonal);
    let mut widths = Panel::new("nominal level", "median width").log_y();
    for (method, name) in METHODS.into_iter().enumerate() {
        let (coverages, width): (Vec<Coverage>, Vec<f64>) =
            (0..LEVELS.len()).map(|level| summary(method, level)).unzip();
        let (lower, upper): (Vec<f64>, Vec<f64>) =
            coverages.iter().map(|coverage| coverage.wilson_band(0.95, 1)).unzip();
        let shares: Vec<f64> = coverages.iter().map(Coverage::proportion).collect();
        held = held.with(Series::band(&LEVELS, &lower, &upper).opacity(0.12).colour(Colour::Palette(method)));
        held = held.with(Series::line_with_markers(&LEVELS, &shares).colour(Colour::Palette(method)).label(name));
        widths = widths.with(Series::line_with_markers(&LEVELS, &width).colour(Colour::Palette(method)).label(name));
    }
    let plot = context
        .save_plot("intervals.png", &Figure::new(vec![held, widths], 2).title("Intervals from 100 evaluations"))?;

    let rows = METHODS.iter().enumerate().map(|(method, name)| {
        let shares = (0..LEVELS.len()).map(|level| format!("{:.2}", summary(method, level).0.proportion()));
        let width = summary(method, USUAL).1;
        row![
            name,
            shares.collect::<Vec<_>>().join(" "),
            format!("{width:.4}"),
            format!("{:.3}", width / summary(2, USUAL).1)
        ]
    });
    let results = table("Nodes | All held | Median width at 0.95 | Over `iid`'s", rows);
    let count = trials.len();
    let stress = stress::run(context)?;
    Ok(format!(
        "## The node average's intervals (`intervals`)

The paper's ten probabilities from {NODES} evaluations, over {count} trials, at the levels {LEVELS:?}. `sample` draws free
nodes from the density, and `thin` picks them from 4,000 NUTS draws; both use the node average. `iid` (draws far apart) and
`metropolis` (consecutive states, allowing for their autocorrelation) use Student's t with Bonferroni's correction.
Coverage is measured, not proved. The ten outputs are almost the same function, so Bonferroni's intervals over-cover.

{results}

{plot}

{stress}
"
    ))
}

fn average() -> EstimateSettings {
    EstimateSettings { estimator: Some(EstimatorKind::Average), ..EstimateSettings::default() }
}

fn summarise(outcomes: impl Iterator<Item = Outcome>) -> (Coverage, f64) {
    let (held, widths): (Vec<bool>, Vec<f64>) = outcomes.unzip();
    (Coverage { hits: held.iter().filter(|&&held| held).count(), runs: held.len() }, median(&widths))
}

fn judge(intervals: &[(f64, f64)], truths: &[f64]) -> Outcome {
    let held = intervals.iter().zip(truths).all(|(&(lower, upper), truth)| (lower..=upper).contains(truth));
    (held, median(&intervals.iter().map(|(lower, upper)| upper - lower).collect::<Vec<_>>()))
}

fn draws_of(points: &Points, chains: usize) -> Draws {
    Draws {
        names: (0..points.dim()).map(|k| format!("x{k}")).collect(),
        values: points.values().to_vec(),
        chains: Some((0..points.len()).map(|row| (row * chains / points.len()) as i64).collect()),
        ..Draws::default()
    }
}

/// For each method and level.
fn trial_of(problem: &Problem, seed: u64) -> Result<[Vec<Outcome>; 4]> {
    let outputs = |nodes: &Points| -> Vec<Vec<f64>> {
        problem.test.rows().map(|x| nodes.rows().map(|theta| Logistic::probability(theta, x)).collect()).collect()
    };
    let ours = |nodes: &Nodes| -> Result<Vec<Outcome>> {
        let results = Results::new(outputs(nodes.points()).into_iter().map(|values| (String::new(), values)).collect());
        let at = |level: f64| {
            let outputs = estimate(nodes, &results, &EstimateSettings { level, ..average() })?.outputs;
            Ok(judge(
                &outputs.iter().map(|output| (output.interval.lower, output.interval.upper)).collect::<Vec<_>>(),
                &problem.reference,
            ))
        };
        LEVELS.into_iter().map(at).collect()
    };
    let weights = [1.0 / NODES as f64; NODES];
    let classical = |nodes: &Points, is_independent: bool| {
        let batches = Batches::new(None, &weights, NODES);
        let mean = |values: &Vec<f64>| {
            let (mean, correlated) = batches.mean(&weights, |node| values[node]);
            let freedom = NODES as f64 - 1.0;
            let plain = MeanError { variance: Standardiser::uniform(values).sd().powi(2) / freedom, freedom };
            (mean, if is_independent { plain } else { correlated })
        };
        let means: Vec<_> = outputs(nodes).iter().map(mean).collect();
        let at = |level: f64| {
            let interval = |(mean, error): &(f64, MeanError)| {
                let half = student_critical((1.0 - level) / means.len() as f64, error.freedom) * error.variance.sqrt();
                (mean - half, mean + half)
            };
            judge(&means.iter().map(interval).collect::<Vec<_>>(), &problem.reference)
        };
        LEVELS.map(at).to_vec()
    };

    let nuts = BackgroundSettings { kind: Some(BackgroundKind::Nuts), size: Some(4000), start: None };
    let nuts = Background::build(&problem.posterior, &nuts, &mut stream(seed, 1), &Silent)?.sample;
    let sampled = sample(&problem.posterior, &SampleSettings { seed, ..SampleSettings::new(NODES) }, &Silent)?;
    let thinned = thin(&draws_of(nuts.points(), 8), &ThinSettings { seed, ..ThinSettings::new(NODES) }, &Silent)?;
    let chain = metropolis(&problem.posterior, &START, NODES, &mut stream(seed, 2), &Silent)?.states;
    let apart = nuts.points().select((0..4000).step_by(4000 / NODES));
    Ok([ours(&sampled.nodes)?, ours(&thinned.nodes)?, classical(&apart, true), classical(&chain, false)])
}
