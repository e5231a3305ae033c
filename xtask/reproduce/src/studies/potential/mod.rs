//! What it costs to replace the exact potential by an average over a background sample.

mod plots;
mod text;

use anyhow::Result;
use gibbsquad::core::WeightedPoints;
use gibbsquad::core::linalg::dot;
use gibbsquad::kernel::{BackgroundPotential, Energy, Potential, mmd};
use gibbsquad::model::LogDensity;
use gibbsquad::model::targets::Gaussian;
use gibbsquad::sampler::{BackgroundKind, FreeNodes, Request, Stream, stream};
use gibbsquad::{Sample, Silent};

use super::baselines::{Rounded, background, prefix};
use super::gibbs_chain::GibbsChain;
use super::normal;
use super::problem::Problem;
use super::summary::{Mean, significant};
use crate::context::{Context, row};

const KINDS: [(&str, Option<BackgroundKind>); 3] =
    [("metropolis", None), ("nuts", Some(BackgroundKind::Nuts)), ("rqmc", Some(BackgroundKind::Rqmc))];

/// β/n²: so cold that what remains of the error is the potential's and n's.
const BETA_FACTOR: f64 = 1e6;

/// The sizes of the study.
struct Plan {
    nodes: usize,
    sizes: &'static [usize],
    seeds: usize,
    chain: GibbsChain,
}

/// The errors with one kind of background, at each of the plan's sizes.
struct Curve {
    kind: &'static str,
    nodes: Vec<Mean>,
    /// Of the background itself, used as a quadrature.
    background: Vec<Mean>,
}

/// Every kind of background for one target.
struct Comparison {
    problem: &'static str,
    error_name: &'static str,
    curves: Vec<Curve>,
    /// The nodes' error with the exact potential, where it has a closed form.
    exact: Option<Mean>,
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let plan = context.pick(
        Plan {
            nodes: 100,
            sizes: &[256, 1024, 4096, 16_384],
            seeds: 12,
            chain: GibbsChain { warm_start: 300, steps: 40 },
        },
        Plan { nodes: 50, sizes: &[128, 4096], seeds: 3, chain: GibbsChain { warm_start: 100, steps: 40 } },
    );
    let comparisons = [on_normal(context, &plan)?, on_paper(context, &plan)?];
    let cells = |mean: &Mean| row![significant(mean.value, 5), significant(mean.standard_error, 2)];
    let mut rows = Vec::new();
    for Comparison { problem, curves, exact, .. } in &comparisons {
        rows.extend(exact.map(|exact| [row![problem, "exact", ""], cells(&exact), row!["", ""]].concat()));
        for curve in curves {
            for ((size, nodes), background) in plan.sizes.iter().zip(&curve.nodes).zip(&curve.background) {
                rows.push([row![problem, curve.kind, size], cells(nodes), cells(background)].concat());
            }
        }
    }
    let header = "problem,background,size,error,standard_error,background_error,background_standard_error";
    context.save_csv("potential.csv", header, rows)?;
    let figure = context.save_plot("potential.png", &plots::errors(&plan, &comparisons))?;
    Ok(text::section(&plan, &comparisons, &figure))
}

fn on_normal(context: &Context<'_>, plan: &Plan) -> Result<Comparison> {
    let exact = normal::potential()?;
    let kernel = exact.kernel();
    let nodes_error = |potential: &dyn Potential, rng: &mut Stream| -> Result<f64> {
        let energy = Energy::new(&kernel, potential).confined_to(normal::RADIUS);
        let start = normal::draws(plan.nodes, rng);
        let beta = BETA_FACTOR * (plan.nodes * plan.nodes) as f64;
        Ok(mmd(&kernel, &plan.chain.nodes(energy, beta, &start, rng)?, &exact))
    };
    let curves = curves(context, plan, "normal", &Gaussian::standard(normal::DIM), |background, rng| {
        let potential = BackgroundPotential { kernel: &kernel, background };
        Ok([nodes_error(&potential, rng)?, distance(&potential, &exact)])
    })?;
    let errors = context.each("potential: exact", plan.seeds, |run| nodes_error(&exact, &mut stream(0, run as u64)))?;
    Ok(Comparison { problem: "normal", error_name: "MMD", curves, exact: Some(Mean::of(errors)) })
}

/// The MMD between a weighted background and the distribution behind `exact`.
fn distance(approximate: &BackgroundPotential<'_>, exact: &dyn Potential) -> f64 {
    let points = approximate.background.points();
    let weights = approximate.background.weights();
    let cross = dot(&exact.field(points).values, weights);
    (approximate.self_energy(points.dim()) - 2.0 * cross + exact.self_energy(points.dim())).sqrt()
}

fn on_paper(context: &Context<'_>, plan: &Plan) -> Result<Comparison> {
    let problem = Problem::paper()?;
    let curves = curves(context, plan, "paper", &problem.posterior, |background, rng| {
        let sample = Sample::new(background.clone())?;
        let request = Request::new(&sample, plan.nodes).of_density(&problem.posterior);
        let nodes = request.points_of(&request.ask(&FreeNodes::default(), rng, &Silent)?.picks);
        Ok([problem.error(&nodes), problem.weighted_error(background)])
    })?;
    Ok(Comparison { problem: "paper", error_name: "worst of the ten errors", curves, exact: None })
}

/// `errors` gives those of the nodes that a background leads to, and of the background itself.
fn curves(
    context: &Context<'_>,
    plan: &Plan,
    problem: &str,
    target: &dyn LogDensity,
    errors: impl Fn(&WeightedPoints, &mut Stream) -> Result<[f64; 2]> + Sync,
) -> Result<Vec<Curve>> {
    let largest = plan.sizes[plan.sizes.len() - 1];
    let curve = |((name, kind), seed)| {
        let runs = context.each(&format!("potential: {problem} {name}"), plan.sizes.len() * plan.seeds, |job| {
            let rng = &mut stream(seed, job as u64);
            // The library lengthens chains that are too short to check, so a small background is the start of a large one.
            let sample = match kind {
                Some(kind) => background(target, kind, largest, rng)?,
                None => Rounded::new(target)?.metropolis(largest, rng)?,
            };
            errors(&prefix(&sample, plan.sizes[job / plan.seeds])?, rng)
        })?;
        let [nodes, background] =
            [0, 1].map(|k| runs.chunks(plan.seeds).map(|runs| Mean::of(runs.iter().map(|run| run[k]))).collect());
        Ok(Curve { kind: name, nodes, background })
    };
    KINDS.into_iter().zip(1..).map(curve).collect()
}

impl Plan {
    fn axis(&self) -> Vec<f64> {
        self.sizes.iter().map(|&size| size as f64).collect()
    }
}
