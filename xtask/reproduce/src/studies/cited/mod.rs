//! Gibbs nodes beside the methods that the paper cites, on the paper's problem.

mod methods;

use anyhow::{Context as _, Result};
use gibbsquad::Silent;
use gibbsquad::figure::{Colour, Figure, Panel};
use gibbsquad::sampler::{Background, BackgroundSettings, stream};

use self::methods::Bench;
use super::emulator;
use super::problem::Problem;
use super::summary::{Mean, significant, with_means};
use crate::context::{Context, row, table};

const METHODS: [&str; 5] = ["iid", "gibbs", "stein", "volume", "leverage"];
const WEIGHTS: [&str; 2] = ["equal", "optimal"];

/// A method at the tuning that did best.
struct Best {
    method: &'static str,
    weights: &'static str,
    count: usize,
    tuning: String,
    error: Mean,
}

pub fn run(context: &Context<'_>) -> Result<String> {
    let counts: &[usize] = context.pick(&[25, 50, 100], &[25]);
    let seeds = context.pick(10, 2);
    let pool = context.pick(600, 100);
    let mut all = Vec::new();
    for &count in counts {
        all.extend(best_tunings(context, count, pool, seeds)?);
    }
    let cells = |best: &Best| row![best.method, best.weights, best.count, significant(best.error.value, 4)];
    context.save_csv("cited.csv", "method,weights,n,error", all.iter().map(cells))?;

    let most = counts[counts.len() - 1];
    let last: Vec<&Best> = all.iter().filter(|best| best.count == most).collect();
    let results = table(
        "Nodes | Weights | Error | Best tuning",
        last.iter().map(|best| row![best.method, best.weights, best.error, best.tuning]),
    );
    let figure = context.save_plot("cited.png", &plot(&all))?;
    let verdict = verdict(&all);
    let first_rounds = emulator::first_rounds(context)?;
    Ok(format!(
        "## The methods that the paper cites (`cited`)

The worst of the ten errors on the paper's problem, as a mean over {seeds} seeds. Each method has the tuning that does best
on those very errors, which flatters the ones with many tunings. `gibbs` with equal weights is the default of
`sample`, and has none. Optimal weights sum to 1. They are those of a Gaussian kernel, or for `stein` of its own, which needs no
background. Volume and leverage nodes come from a pool of {pool} points. At n = {most}:

{results}

{verdict}

{figure}

{first_rounds}
"
    ))
}

fn best_tunings(context: &Context<'_>, count: usize, pool: usize, seeds: usize) -> Result<Vec<Best>> {
    let problem = Problem::paper()?;
    let runs = context.each(&format!("cited: {count} nodes"), seeds, |seed| {
        let rng = &mut stream(seed as u64, count as u64);
        let background = Background::build(&problem.posterior, &BackgroundSettings::default(), rng, &Silent)?;
        Bench::run(&problem, &background.sample, count, pool, rng)
    })?;
    let best = |(method, weights): (&'static str, &'static str)| {
        let own = runs[0].iter().enumerate().filter(|(_, trial)| (trial.method, trial.weights) == (method, weights));
        let errors = own.map(|(k, trial)| (trial.tuning.clone(), Mean::of(runs.iter().map(|run| run[k].error))));
        let (tuning, error) = errors.min_by(|a, b| a.1.value.total_cmp(&b.1.value)).context("a method was not run")?;
        Ok(Best { method, weights, count, tuning, error })
    };
    METHODS.into_iter().flat_map(|method| WEIGHTS.map(|weights| (method, weights))).map(best).collect()
}

/// Where the default loses by more than two standard errors.
fn verdict(all: &[Best]) -> String {
    let mut losses = Vec::new();
    for ours in all.iter().filter(|best| (best.method, best.weights) == ("gibbs", "equal")) {
        for theirs in all.iter().filter(|best| best.count == ours.count && best.method != "gibbs") {
            let lead = ours.error.value - theirs.error.value;
            let doubt = ours.error.standard_error.hypot(theirs.error.standard_error);
            let Best { method, weights, count, error, .. } = theirs;
            let ratio = ours.error.value / error.value;
            if lead > 2.0 * doubt {
                losses.push(format!("to `{method}` with {weights} weights at n = {count}, by {ratio:.1}×"));
            }
        }
    }
    if losses.is_empty() {
        "No other method beats the default beyond doubt.".into()
    } else {
        format!("The default loses {}.", losses.join("; "))
    }
}

fn plot(all: &[Best]) -> Figure {
    let panel = |weights: &str| {
        let empty =
            Panel::new("nodes n", "worst of the ten errors").title(format!("{weights} weights")).log_x().log_y();
        METHODS.into_iter().enumerate().fold(empty, |panel, (index, method)| {
            let own = all.iter().filter(|best| (best.method, best.weights) == (method, weights));
            let (counts, errors): (Vec<f64>, Vec<Mean>) = own.map(|best| (best.count as f64, best.error)).unzip();
            with_means(panel, method, Colour::Palette(index), &counts, &errors)
        })
    };
    Figure::new(WEIGHTS.map(panel).into(), 2).title("Mean error at each method's best tuning, with 95% intervals")
}
