//! The report's section on Figure 1. Its verdicts are computed from the curves.

use gibbsquad::core::{median, normal_quantile};
use gibbsquad::eval::Coverage;

use super::{Curve, DELTAS, LEVEL, Published};
use crate::context::{row, table};

pub fn section(
    curves: &[Curve],
    published: &[Published],
    chain_steps: usize,
    chain_error: f64,
    figures: &[String; 3],
) -> String {
    let shares = |points: &[&Published]| {
        points.iter().map(|point| format!("{:.2}", point.coverage.proportion())).collect::<Vec<_>>().join(" ")
    };
    let rows = curves.iter().map(|curve| {
        let ours = DELTAS.map(|delta| format!("{:.2}", curve.coverage(delta).proportion())).join(" ");
        let [authors, independent] =
            ["authors", "independent"].map(|source| shares(&Published::of(published, source, curve)));
        row![curve.label(), format!("{:.5}", median(&curve.errors)), ours, authors, independent]
    });
    let results = table("Nodes | Median worst error | Ours | Authors' | Independent implementation", rows);
    let [independent, authors] = ["independent", "authors"].map(|source| compare(curves, published, source));
    let typical = |method: &str, count: usize| {
        curves
            .iter()
            .find(|curve| curve.method == method && curve.count == count)
            .map_or(f64::NAN, |curve| median(&curve.errors))
    };
    let verdicts = ["gibbs-paper", "gibbs-notebook", "gibbs"].map(|method| {
        let [first, second] = [(100, 1.0), (10_000, 0.8)].map(|(states, needed)| {
            let ratio = typical("metropolis", states) / typical(method, 100);
            format!("{} ({ratio:.2})", if ratio > needed { "holds" } else { "fails" })
        });
        row![method, first, second]
    });
    let verdicts =
        table("Recipe | 100 Gibbs nodes beat 100 Metropolis states | They do about as well as 10,000", verdicts);
    let runs = curves[0].errors.len();
    let [linear, log, nodes] = figures;
    format!(
        "## The paper's experiment (`figure1`)

Ten class probabilities under a logistic posterior in three dimensions. The table gives the share of {runs} realisations
whose ten errors are all within δ = {DELTAS:?}. Errors are against the exact integrals; a
Metropolis chain of {chain_steps} steps, run as a cross-check, differs from those by at most {chain_error:.5}.
`gibbs-paper` follows the printed settings, `gibbs-notebook` the authors' notebook, and `gibbs` is this tool's default.

{results}

{linear}

**Against the independent implementation:** {independent}

**Against the authors:** {authors} Their Gibbs curve comes from the notebook's settings, not the printed ones, whose
narrow kernel forces steps so small that the nodes end little better than they start. Their longer Metropolis
curves are too low, because the notebook compares exp(mean log p) with the same quantity from a 9,500-step chain, whose
own error then sets a floor.

**The paper's two claims.** In brackets is Metropolis's median error over the recipe's. \"About as well\" is taken as 0.8 or more.

{verdicts}

{log}

{nodes}
"
    )
}

/// Two-proportion z tests at every shared point, at 95% with Bonferroni's correction.
fn compare(curves: &[Curve], published: &[Published], source: &str) -> String {
    let pairs: Vec<(&Curve, &Published)> = curves
        .iter()
        .flat_map(|curve| Published::of(published, source, curve).into_iter().map(move |point| (curve, point)))
        .collect();
    let critical = -normal_quantile(0.5 * (1.0 - LEVEL) / pairs.len() as f64);
    let differs = |(curve, point): &&(&Curve, &Published)| {
        let ours = curve.coverage(point.delta);
        let theirs = point.coverage;
        let pooled = Coverage { hits: ours.hits + theirs.hits, runs: ours.runs + theirs.runs }.proportion();
        let spread = 1.0 / ours.runs as f64 + 1.0 / theirs.runs as f64;
        // With Yates's correction, as some of the counts are tiny.
        (ours.proportion() - theirs.proportion()).abs() - 0.5 * spread
            > critical * (pooled * (1.0 - pooled) * spread).sqrt()
    };
    let different: Vec<String> = pairs
        .iter()
        .filter(differs)
        .map(|(curve, point)| format!("{} at δ = {}", curve.label(), point.delta))
        .collect();
    if different.is_empty() {
        format!("all {} shared points agree within sampling error.", pairs.len())
    } else {
        format!(
            "{} of {} shared points differ beyond sampling error: {}.",
            different.len(),
            pairs.len(),
            different.join("; ")
        )
    }
}
