//! The report's section on the theorems. Its verdicts are computed from the curves.

use super::{Comparison, Curve, LONGER, Plan, ball};
use crate::context::{row, table};
use crate::studies::normal;
use crate::studies::summary::{Mean, significant};

/// Two means differ if they are this many standard errors apart.
const CLEAR_GAP: f64 = 3.0;

pub fn section(plan: &Plan, [lipschitz, rkhs]: &[Comparison; 2], [rates, tails]: &[String; 2]) -> String {
    let Plan { seeds, tail_count, tail_seeds, chain, .. } = plan;
    let warm_start = chain.warm_start;
    let steps = chain.steps;
    let largest = plan.counts[plan.counts.len() - 1];
    let per_node = ball::POINTS_PER_NODE;
    let length = normal::LENGTH;
    let radius = normal::RADIUS;
    let slack = 100.0 * lipschitz.curves().map(|curve| curve.slack).fold(0.0, f64::max);
    let above_least = lipschitz.best().at_largest().value / ball::least_wasserstein(largest as f64);
    let [ball_rates, normal_rates] = [lipschitz, rkhs].map(|comparison| rate_table(comparison, largest));
    let [ball_verdict, normal_verdict] = [lipschitz, rkhs].map(|comparison| verdict(comparison, largest));
    let [ball_tail, normal_tail] = [lipschitz, rkhs].map(tail_table);
    format!(
        "## The three theorems (`rates`)

The theorems bound P(error > ε) by exp(−c n ε²) for independent draws, and by exp(−c β ε²) for Gibbs nodes when β ≫ n.
Their constants are unknown, so this study measures the errors, in three dimensions and with exact potentials.
`gibbs-n^k` has β = n^k: from independent draws, {warm_start} L-BFGS evaluations and then {steps} MALA steps. That is a
heuristic for the exact Gibbs draw which the theorems assume. `rqmc` is a scrambled Hammersley set mapped to the target.
Errors are means over {seeds} seeds, ± one standard error, and slopes are least-squares fits of log error on log n.
In `rates.csv`, `gibbs` repeats the rule for β that does best at n = {largest}.

{rates}

**`lipschitz` (Theorems 1 and 2).** The target is uniform on the unit ball, the kernel is Coulomb's, and the error is the
worst over 1-Lipschitz functions, which is the Wasserstein-1 distance. No n points get it below 0.75·n^(−1/3), a rate
that independent draws have too, so only a constant can be gained. {ball_verdict}
The best Gibbs error is {above_least:.2} times the lower bound.

{ball_rates}

To compute Wasserstein-1, the ball is replaced by {per_node}·n scrambled Hammersley points, and an auction solves that transport
problem to within 10⁻⁴. On average this overstates the distance. The auction's dual solution, evaluated on a fresh set of
points, understates it. The error given is the midpoint, and for no method or n is either end's mean more than {slack:.2}% from it.

**`rkhs` (Theorem 3).** The target is the standard normal, the kernel is Gaussian with length {length}, and the error is the MMD,
in closed form. The theorem assumes a bounded support; here the nodes are confined beyond radius {radius}. {normal_verdict}

{normal_rates}

**The tail against β.** Each row gives, for {tail_seeds} seeds at n = {tail_count}, the share whose error exceeds ε. The first ε is the
median error of independent draws. The last column checks the sampler with {seeds} chains that are {LONGER} times as long:
where it differs, the shorter chains have not forgotten their warm start.

{ball_tail}

{normal_tail}

{tails}
"
    )
}

fn lead(comparison: &Comparison, curve: &Curve) -> f64 {
    comparison.independent.at_largest().value / curve.at_largest().value
}

fn rate_table(comparison: &Comparison, largest: usize) -> String {
    let rows = comparison.curves().map(|curve| {
        row![curve.method.name(), curve.at_largest(), significant(lead(comparison, curve), 3), curve.slope]
    });
    table(&format!("Nodes | {} at n = {largest} | Lead over iid | Slope", comparison.setting.error_name()), rows)
}

fn verdict(comparison: &Comparison, largest: usize) -> String {
    let best = comparison.best();
    let losers = |baseline: &Curve| {
        let is_worse = |curve: &&Curve| curve.at_largest().value > baseline.at_largest().value;
        list(comparison.gibbs.iter().filter(is_worse))
    };
    format!(
        "At n = {largest} the best rule, `{}`, leads\nindependent draws by {}× and RQMC by {}×. Its slope is {:.2}, \
         against {:.2} for independent draws.\nRules that lose to independent draws: {}. Rules that lose to RQMC: {}.",
        best.method.name(),
        significant(lead(comparison, best), 3),
        significant(comparison.rqmc.at_largest().value / best.at_largest().value, 3),
        best.slope.value,
        comparison.independent.slope.value,
        losers(&comparison.independent),
        losers(&comparison.rqmc),
    )
}

fn tail_table(comparison: &Comparison) -> String {
    let thresholds = comparison.thresholds();
    let mean = |curve: &Curve| Mean::of(curve.tail.iter().copied());
    let rows = comparison.curves().map(|curve| {
        let [first, second, third] = thresholds.map(|epsilon| format!("{:.3}", curve.above(epsilon).proportion()));
        let worst = significant(curve.tail.iter().copied().fold(0.0, f64::max), 3);
        let longer = curve.after_longer_chain.map_or(String::new(), |mean| mean.to_string());
        row![curve.method.name(), first, second, third, worst, mean(curve), longer]
    });
    let epsilons = thresholds.map(|epsilon| format!("ε = {}", significant(epsilon, 3))).join(" | ");
    let header = format!("`{}` | {epsilons} | Largest error | Mean | Mean of longer chains", comparison.setting.name());
    let has_drifted = |curve: &&Curve| {
        let short = mean(curve);
        curve.after_longer_chain.is_some_and(|long| {
            (long.value - short.value).abs() > CLEAR_GAP * libm::hypot(long.standard_error, short.standard_error)
        })
    };
    let drifted = list(comparison.gibbs.iter().filter(has_drifted));
    format!(
        "{}\n\nRules whose mean moves by over {CLEAR_GAP} standard errors in the longer chains: {drifted}.",
        table(&header, rows)
    )
}

fn list<'a>(curves: impl Iterator<Item = &'a Curve>) -> String {
    let names: Vec<String> = curves.map(|curve| format!("`{}`", curve.method.name())).collect();
    if names.is_empty() { "none".into() } else { names.join(", ") }
}
