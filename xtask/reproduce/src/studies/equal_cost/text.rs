//! The report's section on equal cost. Its verdicts are computed from the measurements.

use super::frontier::{BreakEven, Ladder, Outcome, break_even, frontier};
use super::synthetic::{CORRELATION, FEATURES, ROWS};
use super::trials::{DEFAULT_TUNING, SHORTEST_NUTS, SMALL_BACKGROUND, WIDENINGS};
use super::{Comparison, METHODS, Plan, duration};
use crate::context::{row, table};
use crate::studies::summary::significant;

pub fn section(plan: &Plan, comparisons: &[Comparison; 2], reference_error: f64, figures: &[String; 2]) -> String {
    let Plan { seeds, reference_runs, reference_size, .. } = plan;
    let verdicts: Vec<String> = comparisons.iter().filter_map(|comparison| verdict(plan, comparison)).collect();
    let verdicts = verdicts.join("\n");
    let [paper_figure, synthetic_figure] = figures;
    let [paper, synthetic] = comparisons.each_ref().map(break_evens);
    let outcomes = comparisons[1].ladders.iter().flat_map(|ladder| &ladder.outcomes);
    let margin = outcomes.map(|outcome| outcome.error.value).fold(f64::INFINITY, f64::min) / reference_error;
    let reference_error = significant(reference_error, 2);
    let narrowest = WIDENINGS[0];
    let widest = WIDENINGS[WIDENINGS.len() - 1];
    format!(
        "## Equal cost (`equal-cost`)

Gibbs nodes take time to build and save evaluations, so they pay only when the integrand is costly. Total time is the
construction time, measured on one core, plus the number of points times an assumed cost of evaluating all outputs at
one point. The break-even is the cost above which the nodes reach their error sooner than a rival at its best tuning.

{verdicts}

The error is the worst over ten class probabilities, as a mean over {seeds} seeds ± one standard error; times are medians.
A rival's effort is interpolated between its measured sizes. Break-evens vary with the machine and the seeds, so read
them as orders of magnitude. Both posteriors are cheap, smooth and close to Gaussian, which suits importance sampling;
a costlier density lengthens every method's construction.

| Method | Tunings tried |
|---|---|
| `gibbs` | `sample` with its defaults, or with a background of {SMALL_BACKGROUND} points. Its time includes the background. |
| `metropolis` | From the mode, with the Laplace approximation's shape and the step 2.38/√d, thinned to several degrees. |
| `nuts` | The library's chains, thinned likewise. Their warm-up and a minimum of {SHORTEST_NUTS} draws overcharge the shortest runs. |
| `rqmc` | Importance sampling: Hammersley points from the Laplace approximation widened {narrowest} to {widest} times, or the library's Sobol points from an adapted proposal. |

The plots and `equal-cost.csv` keep, for each method and cost, the runs that no other beats in about the same time or
less. Choosing them on the same seeds flatters the rivals, which have more tunings. A chain's curve ends at its longest
run. `equal-cost-tunings.csv` has every run. Where a rival never reached the nodes' error, the tables give its best.

**The paper's problem.**

{paper}

{paper_figure}

**A synthetic problem.** A logistic regression with a standard normal prior, on {ROWS} seeded rows of {FEATURES} normal features with
correlation {CORRELATION}. The reference averages {reference_runs} independent RQMC samples of {reference_size} points. Its standard error is at most
{reference_error}, which is {margin:.0} times below the smallest error plotted.

{synthetic}

{synthetic_figure}
"
    )
}

fn gibbs_runs(comparison: &Comparison) -> impl Iterator<Item = (&Ladder, &Outcome)> {
    comparison.of("gibbs").flat_map(|ladder| ladder.outcomes.iter().map(move |outcome| (ladder, outcome)))
}

fn verdict(plan: &Plan, comparison: &Comparison) -> Option<String> {
    let (_, nodes) = gibbs_runs(comparison)
        .find(|(ladder, outcome)| ladder.tuning == DEFAULT_TUNING && outcome.count == plan.typical_nodes)?;
    let (rival, cost) = METHODS[1..]
        .iter()
        .map(|&rival| (rival, break_even(nodes, comparison.of(rival))))
        .reduce(|latest, next| if next.1 > latest.1 { next } else { latest })?;
    let advice = match cost {
        BreakEven::Unmatched => "No run of any rival reached that error.".into(),
        BreakEven::Above(0.0) => "No rival reached that error sooner, at any cost.".into(),
        BreakEven::Above(cost) => format!("**Below {} per evaluation, use `{rival}` instead.**", duration(cost)),
        BreakEven::Never => format!("**`{rival}` does as well with no more evaluations, so use it instead.**"),
    };
    let title = comparison.title();
    let count = nodes.count;
    let seconds = duration(nodes.seconds);
    Some(format!(
        "- {title}: {count} default nodes take {seconds} and err by {}. {advice}",
        significant(nodes.error.value, 2)
    ))
}

fn break_evens(comparison: &Comparison) -> String {
    let rivals = &METHODS[1..];
    let rows = gibbs_runs(comparison).map(|(ladder, nodes)| {
        let against = |&rival: &&'static str| match break_even(nodes, comparison.of(rival)) {
            BreakEven::Unmatched => {
                let best = frontier(comparison.of(rival), 0.0).pop().map(|(_, best)| best);
                best.map_or(String::new(), |best| {
                    format!("not reached ({} in {})", significant(best.error.value, 2), duration(best.seconds))
                })
            }
            BreakEven::Above(0.0) => "nodes win at any cost".into(),
            BreakEven::Above(cost) => duration(cost),
            BreakEven::Never => "nodes lose".into(),
        };
        let own = row![nodes.count, ladder.tuning, duration(nodes.seconds), nodes.error];
        [own, rivals.iter().map(against).collect()].concat()
    });
    let against: Vec<String> = rivals.iter().map(|rival| format!("Break-even with `{rival}`")).collect();
    table(&format!("Nodes | Tuning | Construction | Error | {}", against.join(" | ")), rows)
}
