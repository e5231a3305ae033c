//! The paper's Figure 1: how often all ten estimates are within δ of the truth.

mod plots;
mod text;

use anyhow::Result;
use gibbsquad::core::Points;
use gibbsquad::eval::Coverage;
use gibbsquad::io::Table;
use gibbsquad::paper::{Recipe, metropolis};
use gibbsquad::sampler::{self, Metropolis, Schedule, Stream, stream};
use gibbsquad::{FitSettings, Silent, fit};

use super::problem::{Problem, RADIUS, START, fixture};
use crate::context::{Context, row};

const DELTAS: [f64; 5] = [0.006, 0.016, 0.026, 0.036, 0.046];
const LEVEL: f64 = 0.95;
const NODES: usize = 100;

/// The steps between the `iid` states: many times the chain's memory.
const SPACING: usize = 500;

#[derive(Clone, Copy)]
enum Method {
    Metropolis(usize),
    Independent,
    Published(&'static str, Recipe),
    Default,
}

/// One method's realisations.
struct Curve {
    method: &'static str,
    count: usize,
    /// Each realisation's worst error.
    errors: Vec<f64>,
    /// The first realisation.
    example: Points,
}

impl Curve {
    fn label(&self) -> String {
        format!("{} {}", self.method, self.count)
    }

    fn coverage(&self, delta: f64) -> Coverage {
        Coverage::of(&self.errors, delta)
    }
}

/// A point of the authors' figure, or of an independent implementation's.
struct Published {
    source: String,
    method: String,
    count: usize,
    delta: f64,
    coverage: Coverage,
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let problem = Problem::paper()?;
    let shortened = |recipe: Recipe| Recipe { steps: context.pick(recipe.steps, 500), ..recipe };
    let methods = [100, 1000, 5000, 10_000].map(Method::Metropolis).into_iter().chain([
        Method::Independent,
        Method::Published("gibbs-paper", shortened(Recipe::PAPER)),
        Method::Published("gibbs-notebook", shortened(Recipe::NOTEBOOK)),
        Method::Default,
    ]);
    let curves =
        methods.zip(1..).map(|(method, seed)| curve(context, &problem, method, seed)).collect::<Result<Vec<_>>>()?;
    let steps = context.pick(10_000_000, 100_000);
    let long_chain =
        context.each("reference chain", 1, |_| spaced_states(&problem, 0.25, steps, 1, &mut stream(0, 0)))?.remove(0);

    let points = curves.iter().flat_map(|curve| DELTAS.map(|delta| (curve, delta, curve.coverage(delta))));
    let rows = points.map(|(curve, delta, coverage)| {
        let (lower, upper) = coverage.gaussian_band(LEVEL, DELTAS.len());
        row![curve.method, curve.count, delta, coverage.proportion(), format!("{lower:.6}"), format!("{upper:.6}")]
    });
    context.save_csv("figure1.csv", "method,n,delta,proportion,lower,upper", rows)?;
    let runs = curves
        .iter()
        .flat_map(|curve| curve.errors.iter().zip(1..).map(|(error, run)| row![curve.method, curve.count, run, error]));
    context.save_csv("figure1-errors.csv", "method,n,realisation,error", runs)?;
    let published = published()?;
    let figures = [
        context.save_plot("figure1.png", &plots::coverage(&curves, &published))?,
        context.save_plot("figure1-log.png", &plots::log_coverage(&curves))?,
        context.save_plot("figure1-nodes.png", &plots::nodes(&curves, &long_chain))?,
    ];
    Ok(text::section(&curves, &published, steps, problem.error(&long_chain), &figures))
}

fn curve(context: &Context<'_>, problem: &Problem, method: Method, seed: u64) -> Result<Curve> {
    let (name, count) = match method {
        Method::Metropolis(count) => ("metropolis", count),
        Method::Independent => ("iid", NODES),
        Method::Published(name, _) => (name, NODES),
        Method::Default => ("gibbs", NODES),
    };
    let mut runs = context.each(&format!("figure1: {name} {count}"), context.pick(50, 3), |realisation| {
        let posterior = &problem.posterior;
        let rng = &mut stream(seed, realisation as u64);
        Ok(match method {
            Method::Metropolis(count) => metropolis(posterior, &START, count, rng, &Silent)?.states,
            Method::Independent => spaced_states(problem, 0.3, NODES * SPACING, SPACING, rng)?,
            Method::Published(_, recipe) => recipe.nodes(posterior, &START, RADIUS, NODES, rng, &Silent)?.0,
            Method::Default => {
                let settings = FitSettings {
                    seed: realisation as u64,
                    standardize: false,
                    radius: Some(RADIUS),
                    ..FitSettings::new(NODES)
                };
                fit(&problem.data, &settings, &Silent)?.nodes().clone()
            }
        })
    })?;
    Ok(Curve {
        method: name,
        count,
        errors: runs.iter().map(|nodes| problem.error(nodes)).collect(),
        example: runs.swap_remove(0),
    })
}

fn spaced_states(
    problem: &Problem,
    acceptance: f64,
    steps: usize,
    keep_every: usize,
    rng: &mut Stream,
) -> Result<Points> {
    let mut chain = Metropolis::new(&problem.posterior, START.to_vec(), 0.1)?;
    Ok(sampler::run(&mut chain, &Schedule { tune: 5000, acceptance, steps, keep_every }, rng, &Silent)?.states)
}

fn published() -> Result<Vec<Published>> {
    let table = Table::read(&fixture("figure1.csv"))?;
    let numbers = |name: &str| table.numbers(table.require(name)?);
    let counts = numbers("n")?;
    let runs = numbers("realisations")?;
    let deltas = numbers("delta")?;
    let shares = numbers("proportion")?;
    let names = table.texts(table.require("source")?)?.into_iter().zip(table.texts(table.require("method")?)?);
    let point = |(row, (source, method)): (usize, (String, String))| {
        let coverage = Coverage { hits: (shares[row] * runs[row]).round() as usize, runs: runs[row] as usize };
        Published { source, method, count: counts[row] as usize, delta: deltas[row], coverage }
    };
    Ok(names.enumerate().map(point).collect())
}

impl Published {
    fn of<'a>(all: &'a [Self], source: &str, curve: &Curve) -> Vec<&'a Self> {
        all.iter()
            .filter(|point| point.source == source && point.method == curve.method && point.count == curve.count)
            .collect()
    }
}
