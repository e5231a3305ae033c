//! Coverage where it should be hardest: few or many nodes, heavy tails, noise, rare events and quantiles.

use anyhow::Result;
use gibbsquad::core::linalg::{add_scaled, dot};
use gibbsquad::core::{Points, Standardiser};
use gibbsquad::model::sigmoid;
use gibbsquad::sampler::{Stream, fill_normal, stream};
use gibbsquad::{EstimateSettings, Silent, ThinSettings, thin};
use rand::RngExt;

use super::outcome::{Outcome, Summary};
use crate::context::{Context, row, table};
use crate::studies::chains::draws_of;
use crate::studies::coverage::share_with_ends;

const DIM: usize = 6;
const DRAWS: usize = 4000;

type Shape = fn(f64) -> f64;

const MIXED: &[Shape] =
    &[|t| t, |t| sigmoid(2.0 * t - 1.0), |t| libm::exp(-t * t), |t| (t - 0.5).max(0.0), |t| f64::from(t > 1.0)];

struct Case {
    name: &'static str,
    nodes: usize,
    /// The draws are normal, divided by the root mean square of this many more normals if any: Student's t.
    freedom: usize,
    /// The outputs are these functions of random projections.
    shapes: &'static [Shape],
    noise: f64,
    quantiles: &'static [f64],
}

const USUAL: Case = Case { name: "mixed outputs", nodes: 100, freedom: 0, shapes: MIXED, noise: 0.0, quantiles: &[] };

const CASES: [Case; 9] = [
    USUAL,
    Case { nodes: 20, ..USUAL },
    Case { nodes: 500, ..USUAL },
    Case { name: "heavy tails (t with 3 degrees of freedom)", freedom: 3, ..USUAL },
    Case { name: "noise of sd 0.1", noise: 0.1, ..USUAL },
    Case { name: "noise of sd 1", noise: 1.0, ..USUAL },
    Case { name: "skewed (log-normal, σ = 1.5)", shapes: &[|t| libm::exp(1.5 * t)], ..USUAL },
    Case { name: "rare events (0.5%)", shapes: &[|t| f64::from(t > 2.576)], ..USUAL },
    Case { name: "means and quantiles 0.05, 0.5, 0.95", quantiles: &[0.05, 0.5, 0.95], ..USUAL },
];

pub fn run(context: &Context<'_>) -> Result<String> {
    let mut rows = Vec::new();
    for (case, seed) in CASES.iter().zip(100..).filter(|(case, _)| case.nodes <= context.pick(500, 20)) {
        let truth = Truth::new(case, &mut stream(seed, 0));
        let count = context.pick(if case.nodes > 100 { 100 } else { 200 }, 2);
        let name = format!("intervals: {}, n = {}", case.name, case.nodes);
        let outcomes = context.each(&name, count, |trial| truth.trial(case, &mut stream(seed, trial as u64 + 1)))?;
        let [share, lower, upper] = share_with_ends(Summary::of(outcomes).coverage).map(|share| format!("{share:.3}"));
        rows.push(row![case.name, case.nodes, count, share, lower, upper]);
    }
    context.save_csv("intervals-stress.csv", "case,n,trials,coverage,lower,upper", rows.clone())?;
    let results = table("Case | n | Trials | All held | Wilson lower | Wilson upper", rows);
    Ok(format!(
        "Harder cases, at the 95% level. Each trial thins {DRAWS} draws from a known population in {DIM} dimensions and asks for
20 outputs. Mixed outputs are lines, sigmoids, bumps, kinks and thresholds of random projections.

{results}"
    ))
}

/// A finite population, on which every output's mean and quantiles are known exactly.
struct Truth {
    population: Points,
    directions: Points,
    values: Vec<f64>,
}

impl Truth {
    fn new(case: &Case, rng: &mut Stream) -> Self {
        let mut point = |freedom: usize| {
            let mut normals = vec![0.0; DIM + freedom];
            fill_normal(rng, &mut normals);
            let (point, rest) = normals.split_at(DIM);
            let scale = if rest.is_empty() { 1.0 } else { (freedom as f64 / dot(rest, rest)).sqrt() };
            point.iter().map(|x| x * scale).collect::<Vec<f64>>()
        };
        let population = Points::from_rows(DIM, (0..200_000).map(|_| point(case.freedom)));
        let directions =
            Points::from_rows(DIM, (0..20).map(|_| point(0))).map(|a| a.iter().map(|x| x / dot(a, a).sqrt()).collect());
        let mut truth = Self { population, directions, values: Vec::new() };
        for mut values in truth.outputs(case, &truth.population) {
            truth.values.push(Standardiser::uniform(&values).mean());
            for p in case.quantiles {
                let rank = (p * values.len() as f64) as usize;
                truth.values.push(*values.select_nth_unstable_by(rank, f64::total_cmp).1);
            }
        }
        truth
    }

    fn outputs(&self, case: &Case, points: &Points) -> Vec<Vec<f64>> {
        let shaped = self.directions.rows().zip(case.shapes.iter().cycle());
        shaped.map(|(direction, shape)| points.rows().map(|x| shape(dot(x, direction))).collect()).collect()
    }

    fn trial(&self, case: &Case, rng: &mut Stream) -> Result<Outcome> {
        let picks =
            self.population.select((0..DRAWS).map(|_| rng.random_range(0..self.population.len() as u32) as usize));
        let settings = ThinSettings { seed: rng.random(), ..ThinSettings::new(case.nodes) };
        let nodes = thin(&draws_of(&picks, 4), &settings, &Silent)?.nodes;
        let mut outputs = self.outputs(case, nodes.points());
        let mut noise = vec![0.0; case.nodes];
        for values in &mut outputs {
            fill_normal(rng, &mut noise);
            add_scaled(values, case.noise, &noise);
        }
        let settings = EstimateSettings { quantiles: case.quantiles.to_vec(), ..EstimateSettings::default() };
        Outcome::of_average(&nodes, &outputs, settings, &self.values)
    }
}
