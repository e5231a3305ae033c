//! Do the node average's simultaneous intervals hold as often as they claim, and how narrow are they?

mod outcome;
mod stress;
mod trial;

use anyhow::Result;
use gibbsquad::figure::{Colour, Figure, Panel, Series};

use self::outcome::Summary;
use self::trial::{METHODS, NODES};
use super::coverage::{self, LEVELS, share_with_ends};
use super::problem::Problem;
use crate::context::{Context, row, table};

/// The places of 0.95 among the levels, and of `iid` among the methods.
const USUAL: usize = 3;
const INDEPENDENT: usize = 2;

/// For each method and level.
type Summaries = [[Summary; LEVELS.len()]; METHODS.len()];

pub fn run(context: &Context<'_>) -> Result<String> {
    let problem = Problem::paper()?;
    let trials = context.each("intervals", context.pick(200, 2), |seed| trial::run(&problem, seed as u64))?;
    let summaries: Summaries = std::array::from_fn(|method| {
        std::array::from_fn(|level| Summary::of(trials.iter().map(|trial| trial[method][level])))
    });
    save_rows(context, &summaries)?;
    let plot = context.save_plot("intervals.png", &figure(&summaries))?;
    let results = by_method(&summaries);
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

fn save_rows(context: &Context<'_>, summaries: &Summaries) -> Result<()> {
    let mut rows = Vec::new();
    for (method, by_level) in METHODS.into_iter().zip(summaries) {
        for (level, summary) in LEVELS.into_iter().zip(by_level) {
            let [share, lower, upper] = share_with_ends(summary.coverage);
            rows.push(row![method, level, share, lower, upper, summary.width]);
        }
    }
    context.save_csv("intervals.csv", "method,level,coverage,lower,upper,width", rows)
}

fn figure(summaries: &Summaries) -> Figure {
    let mut lines = Vec::new();
    let mut widths = Panel::new("nominal level", "median width").log_y();
    for (place, (method, by_level)) in METHODS.into_iter().zip(summaries).enumerate() {
        lines.push((method.to_owned(), by_level.map(|summary| summary.coverage)));
        let line = Series::line_with_markers(&LEVELS, &by_level.map(|summary| summary.width));
        widths = widths.with(line.colour(Colour::Palette(place)).label(method));
    }
    let held = coverage::panel("share of trials in which all ten held", &lines);
    Figure::new(vec![held, widths], 2).title("Intervals from 100 evaluations")
}

fn by_method(summaries: &Summaries) -> String {
    let rows = METHODS.into_iter().zip(summaries).map(|(method, by_level)| {
        let shares = by_level.map(|summary| format!("{:.2}", summary.coverage.proportion())).join(" ");
        let width = by_level[USUAL].width;
        let ratio = width / summaries[INDEPENDENT][USUAL].width;
        row![method, shares, format!("{width:.4}"), format!("{ratio:.3}")]
    });
    table("Nodes | All held | Median width at 0.95 | Over `iid`'s", rows)
}
