//! Error against total time, construction included, as the integrand goes from cheap to costly.

mod frontier;
mod plots;
mod synthetic;
mod text;
mod trials;

use anyhow::Result;
use gibbsquad::core::median;
use gibbsquad::model::LogDensity;

use self::frontier::{Ladder, Outcome, frontier};
use super::problem::Problem;
use super::summary::{Mean, significant};
use crate::context::{Context, row};

const METHODS: [&str; 4] = ["gibbs", "metropolis", "nuts", "rqmc"];

/// The seconds that one evaluation of the integrand takes.
const COSTS: [f64; 6] = [1e-6, 1e-5, 1e-4, 1e-3, 1e-1, 60.0];

/// The sizes of the study.
struct Plan {
    seeds: usize,
    nodes: &'static [usize],
    /// The one of those that the verdicts are about.
    typical_nodes: usize,
    longest_metropolis: usize,
    longest_nuts: usize,
    most_rqmc: usize,
    reference_runs: usize,
    reference_size: usize,
}

/// Every method on one problem.
struct Comparison {
    problem: &'static str,
    dim: usize,
    ladders: Vec<Ladder>,
}

impl Comparison {
    fn of(&self, method: &'static str) -> impl Iterator<Item = &Ladder> {
        self.ladders.iter().filter(move |ladder| ladder.method == method)
    }

    fn title(&self) -> String {
        format!("{} (d = {})", self.problem, self.dim)
    }
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let plan = context.pick(
        Plan {
            seeds: 16,
            nodes: &[32, 100, 256],
            typical_nodes: 100,
            longest_metropolis: 1 << 19,
            longest_nuts: 1 << 17,
            most_rqmc: 1 << 15,
            reference_runs: 96,
            reference_size: 1 << 16,
        },
        Plan {
            seeds: 2,
            nodes: &[32],
            typical_nodes: 32,
            longest_metropolis: 512,
            longest_nuts: trials::SHORTEST_NUTS,
            most_rqmc: 512,
            reference_runs: 4,
            reference_size: 1 << 14,
        },
    );
    let (synthetic, reference_error) = synthetic::problem(context, plan.reference_runs, plan.reference_size)?;
    let comparisons =
        [compare(context, &plan, "paper", &Problem::paper()?)?, compare(context, &plan, "synthetic", &synthetic)?];
    save_tables(context, &comparisons)?;
    let plot = |comparison: &Comparison| {
        context.save_plot(&format!("equal-cost-{}.png", comparison.problem), &plots::frontiers(comparison))
    };
    let figures = [plot(&comparisons[0])?, plot(&comparisons[1])?];
    Ok(text::section(&plan, &comparisons, reference_error, &figures))
}

fn compare(context: &Context<'_>, plan: &Plan, name: &'static str, problem: &Problem) -> Result<Comparison> {
    let runs =
        context.each(&format!("equal-cost: {name}"), plan.seeds, |run| trials::run(plan, problem, 1 + run as u64))?;
    let mut ladders: Vec<Ladder> = Vec::new();
    for (index, trial) in runs[0].iter().enumerate() {
        let outcome = Outcome {
            count: trial.count,
            seconds: median(&runs.iter().map(|run| run[index].seconds).collect::<Vec<_>>()),
            error: Mean::of(runs.iter().map(|run| run[index].error)),
        };
        match ladders.iter_mut().find(|ladder| ladder.method == trial.method && ladder.tuning == trial.tuning) {
            Some(ladder) => ladder.outcomes.push(outcome),
            None => {
                ladders.push(Ladder { method: trial.method, tuning: trial.tuning.clone(), outcomes: vec![outcome] })
            }
        }
    }
    Ok(Comparison { problem: name, dim: problem.posterior.dim(), ladders })
}

fn save_tables(context: &Context<'_>, comparisons: &[Comparison]) -> Result<()> {
    const COLUMNS: &str = "problem,method,tuning,n,build_seconds,error,standard_error";
    let mut measured = Vec::new();
    let mut best = Vec::new();
    for comparison in comparisons {
        let cells = |ladder: &Ladder, &Outcome { count, seconds, error }: &Outcome| {
            let numbers = [(seconds, 3), (error.value, 5), (error.standard_error, 2)];
            let numbers = numbers.map(|(number, digits)| significant(number, digits)).into();
            [row![comparison.problem, ladder.method, ladder.tuning, count], numbers].concat()
        };
        for ladder in &comparison.ladders {
            measured.extend(ladder.outcomes.iter().map(|outcome| cells(ladder, outcome)));
        }
        for (cost, method) in COSTS.into_iter().flat_map(|cost| METHODS.map(|method| (cost, method))) {
            best.extend(frontier(comparison.of(method), cost).into_iter().map(|(ladder, outcome)| {
                [cells(ladder, &outcome), row![cost, significant(outcome.total_seconds(cost), 4)]].concat()
            }));
        }
    }
    context.save_csv("equal-cost.csv", &format!("{COLUMNS},integrand_seconds,total_seconds"), best)?;
    context.save_csv("equal-cost-tunings.csv", COLUMNS, measured)
}

/// A time to two significant digits, in the unit that suits it.
fn duration(seconds: f64) -> String {
    let units = [(60.0, "min"), (1.0, "s"), (1e-3, "ms")];
    let (size, unit) = units.into_iter().find(|&(size, _)| seconds >= size).unwrap_or((1e-6, "µs"));
    let rounded: f64 = format!("{:.1e}", seconds / size).parse().unwrap_or(f64::NAN);
    format!("{rounded} {unit}")
}
