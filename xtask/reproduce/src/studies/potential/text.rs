//! The report's section on the approximate potential. Its verdicts are computed from the curves.

use super::{BETA_FACTOR, Comparison, Curve, Plan};
use crate::context::{row, table};
use crate::studies::normal;
use crate::studies::summary::{log_slope, significant};

/// A background is enough if the nodes' error is within this factor of that with the exact potential.
const ENOUGH: f64 = 1.25;

pub fn section(plan: &Plan, comparisons: &[Comparison; 2], figure: &str) -> String {
    let Plan { nodes, seeds, chain, .. } = plan;
    let warm_start = chain.warm_start;
    let steps = chain.steps;
    let length = normal::LENGTH;
    let [on_normal, on_paper] = comparisons
        .each_ref()
        .map(|comparison| format!("{}\n\n{}", verdict(plan, comparison), errors(plan, comparison)));
    format!(
        "## The approximate potential (`potential`)

The theorems assume the exact potential, but in practice it is an average over a background sample. Here {nodes} nodes are
drawn from backgrounds of three kinds: consecutive states of a Metropolis chain whose proposal has the shape of the
Laplace approximation, NUTS draws, and importance-weighted Sobol points (RQMC). They are compared at equal size, which
sets the cost of placing the nodes. Where the nodes' error is close to their background's own, the background limits
them; where it is far above, the number of nodes does.
Errors are means over {seeds} seeds, ± one standard error. In brackets is the background's own error.

{figure}

**`normal`.** The target is the standard normal in three dimensions, with a Gaussian kernel of length {length}. The nodes take {warm_start}
L-BFGS evaluations and {steps} MALA steps at β = {BETA_FACTOR:e}·n², and the error is their MMD from the true target.
{on_normal}

**`paper`.** The paper's posterior has no exact potential. The nodes follow the defaults of `sample`, and the error is the
worst over the ten class probabilities.
{on_paper}
"
    )
}

fn errors(plan: &Plan, comparison: &Comparison) -> String {
    let rows = comparison.curves.iter().map(|curve| {
        let pairs = curve.nodes.iter().zip(&curve.background);
        let cells = pairs.map(|(nodes, own)| format!("{nodes} ({})", significant(own.value, 2))).collect();
        [row![curve.kind], cells, row![log_slope(&plan.axis(), &curve.nodes)]].concat()
    });
    let sizes: Vec<String> = plan.sizes.iter().map(|size| format!("{size} points")).collect();
    table(&format!("Background | {} | Slope", sizes.join(" | ")), rows)
}

fn verdict(plan: &Plan, comparison: &Comparison) -> String {
    let last = plan.sizes.len() - 1;
    let for_each_kind = |describe: &dyn Fn(&Curve) -> String| {
        let phrase = |curve| format!("{} with `{}`", describe(curve), curve.kind);
        comparison.curves.iter().map(phrase).collect::<Vec<_>>().join(", ")
    };
    let pairs = comparison.curves.iter().flat_map(|curve| curve.nodes.iter().zip(&curve.background));
    let least = pairs.map(|(nodes, own)| nodes.value / own.value).fold(f64::INFINITY, f64::min);
    let inherited = format!(
        "The nodes' mean error is never below {least:.2} times their background's. At {} points that ratio is\n{}.",
        plan.sizes[last],
        for_each_kind(&|curve| format!("{:.2}", curve.nodes[last].value / curve.background[last].value))
    );
    let Some(exact) = comparison.exact else { return inherited };
    let needed = for_each_kind(&|curve| {
        let first = curve.nodes.iter().position(|error| error.value <= ENOUGH * exact.value);
        first.map_or(format!("more than {}", plan.sizes[last]), |k| plan.sizes[k].to_string())
    });
    format!(
        "{inherited} With the exact potential the error is {exact}.\n\
         The points needed to come within {ENOUGH} times that are {needed}."
    )
}
