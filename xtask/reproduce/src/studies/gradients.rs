//! What do the draws' scores add, against integrals that are known exactly?

use anyhow::Result;
use gibbsquad::core::stein::Scores;
use gibbsquad::eval::Coverage;
use gibbsquad::model::{FnDensity, LogDensity};
use gibbsquad::sampler::{Background, BackgroundKind, BackgroundSettings, stream};
use gibbsquad::{EstimateSettings, Runs, Sample, Silent, ThinSettings, estimate, thin};

use crate::context::{Context, row, table};

const DRAWS: usize = 4000;
const RUNS: usize = 100;

/// The posterior is that of x, where u₁ = x₁ and uₖ = xₖ − ½·xₖ₋₁ are the logarithms of independent Gamma variables.
const SHAPES: [f64; 5] = [3.0, 5.0, 8.0, 12.0, 20.0];

fn gammas(x: &[f64]) -> [f64; 5] {
    std::array::from_fn(|k| libm::exp(x[k] - if k > 0 { 0.5 * x[k - 1] } else { 0.0 }))
}

fn posterior() -> impl LogDensity {
    FnDensity::new(SHAPES.len(), |x: &[f64], gradient: &mut [f64]| {
        let gammas = gammas(x);
        let slope = |k: usize| SHAPES.get(k).map_or(0.0, |shape| shape - gammas[k]);
        for (k, slot) in gradient.iter_mut().enumerate() {
            *slot = slope(k) - 0.5 * slope(k + 1);
        }
        SHAPES.iter().zip(gammas).map(|(shape, gamma)| shape * libm::log(gamma) - gamma).sum()
    })
}

/// A function of the Gamma variables, with its exact mean and mean square.
type Output = (&'static str, fn([f64; 5]) -> f64, f64, f64);

fn outputs() -> [Output; 4] {
    let decay = |rate: f64| (1.0 + rate).powf(-SHAPES[1] - SHAPES[2]);
    [
        ("sum", |g| g.iter().sum(), 48.0, 48.0 * 49.0),
        ("product", |g| g[0] * g[3], 36.0, 12.0 * 156.0),
        ("share", |g| g[0] / (g[0] + g[4]), 3.0 / 23.0, 12.0 / (23.0 * 24.0)),
        ("decay", |g| libm::exp(-0.1 * (g[1] + g[2])), decay(0.1), decay(0.2)),
    ]
}

/// Each output's squared error and squared standard error, over its variance; and whether all intervals held.
fn trial(sample: &Sample, seed: u64) -> Result<(Vec<[f64; 2]>, bool)> {
    let nodes = thin(sample, &ThinSettings { seed, ..ThinSettings::new(RUNS) }, &Silent)?.nodes;
    let results =
        |(name, function, ..): Output| (name.into(), nodes.points().rows().map(|x| function(gammas(x))).collect());
    let estimates = estimate(&nodes, &Runs::new(outputs().map(results).into()), &EstimateSettings::default())?;
    let mut squares = Vec::new();
    let mut held = true;
    for (output, (_, _, mean, square)) in estimates.outputs.iter().zip(outputs()) {
        let interval = &output.interval;
        let errors = [interval.estimate - mean, interval.node_se.hypot(interval.draws_se)];
        squares.push(errors.map(|error| error * error / (square - mean * mean)));
        held &= (interval.lower..=interval.upper).contains(&mean);
    }
    Ok((squares, held))
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let count = context.pick(100, 2);
    let target = posterior();
    let trials = context.each("gradients", count, |seed| {
        let settings = BackgroundSettings { kind: Some(BackgroundKind::Nuts), size: Some(DRAWS), start: None };
        let plain = Background::build(&target, &settings, &mut stream(seed as u64, 0), &Silent)?.sample;
        let gradients = plain.points().map(|x| {
            let mut score = vec![0.0; x.len()];
            target.log_density_and_gradient(x, &mut score);
            score
        });
        let scored =
            plain.clone().with_scores(Scores { coordinates: plain.points().clone(), gradients }, plain.names())?;
        Ok([trial(&plain, seed as u64)?, trial(&scored, seed as u64)?])
    })?;
    let mut rows = Vec::new();
    for (arm, given) in ["no", "yes"].into_iter().enumerate() {
        let held = Coverage { hits: trials.iter().filter(|trial| trial[arm].1).count(), runs: count }.proportion();
        for (k, (name, ..)) in outputs().into_iter().enumerate() {
            let worth = |kind: usize| count as f64 / trials.iter().map(|trial| trial[arm].0[k][kind]).sum::<f64>();
            rows.push(row![given, name, worth(0).round(), worth(1).round(), held]);
        }
    }
    context.save_csv("gradients.csv", "gradients,output,worth,claimed_worth,coverage", rows.clone())?;
    Ok(format!(
        "## Gradients (`gradients`)

A skewed, correlated posterior in five dimensions, with {DRAWS} NUTS draws and {RUNS} runs, in {count} trials. *Worth* is the
number of independent draws that would come as near to the exact mean. *Held* is for all four outputs at once, at 95%.

{}
",
        table("Gradients | Output | Worth | By its standard error | Held", rows)
    ))
}
