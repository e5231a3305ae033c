//! What would narrow the intervals.

use gibbsquad_core::median;
use gibbsquad_eval::{Outcome, Outlook};

use super::Output;
use crate::{EstimateSettings, MAX_NODES, Nodes};

/// Gaps and noise are worth a word once they cause these shares of an estimate's variance.
const NOTABLE_GAPS: f64 = 0.1;
const NOTABLE_NOISE: f64 = 0.2;

/// The runs behind some estimates.
pub(super) struct Effort {
    /// The nodes up to the last that has a result.
    pub design: usize,
    /// Those among them that have none. A run that lacks only some outputs would lack them again.
    gaps: usize,
    /// The fewest nodes at which one output has a result.
    fewest: usize,
    /// The most nodes that the draws allow.
    pub most: usize,
    /// Whether the draws are known to come from chains.
    has_chains: bool,
    /// Whether the simulator is known to be stochastic.
    is_noisy: bool,
}

impl Effort {
    pub fn of(nodes: &Nodes, outcomes: &[Outcome], settings: &EstimateSettings) -> Self {
        let count = nodes.points().len();
        let design = outcomes.iter().map(Outcome::design_size).max().unwrap_or(count);
        Self {
            design,
            gaps: (0..design).filter(|&node| outcomes.iter().all(|outcome| !outcome.values[node].is_finite())).count(),
            fewest: outcomes.iter().map(|outcome| outcome.present().len()).min().unwrap_or(count),
            most: nodes.summary.subset_of.unwrap_or(MAX_NODES).min(MAX_NODES),
            has_chains: nodes.have_chains(),
            is_noisy: settings.noise.is_some(),
        }
    }

    /// The runs in all that would divide the nodes' variance by a `factor`, if it falls at this `rate`. They are rounded
    /// up to tens.
    pub fn runs_for(&self, factor: f64, rate: f64) -> usize {
        let runs = self.design as f64 * factor.powf(rate.recip());
        if factor > 1.0 { (runs.min(1e9) as usize + 1).next_multiple_of(10) } else { self.design }
    }
}

/// A line for each remedy that would help, and one for what no interval covers.
pub(super) fn advise(outputs: &[Output], effort: &Effort) -> String {
    let varying = outputs.iter().filter(|output| !output.interval.is_flat);
    let outlooks: Vec<&Outlook> = varying.flat_map(|output| &output.interval.outlooks).collect();
    let (by_nodes, by_draws): (Vec<&Outlook>, Vec<&Outlook>) =
        outlooks.iter().partition(|outlook| node_variance(outlook) > outlook.budget.draws_variance);
    let asked = outputs.iter().map(|output| output.interval.outlooks.len()).sum::<usize>();
    let noun = if asked > outputs.len() { "estimates" } else { "outputs" };
    let share = |part: usize| if asked == 1 { "this output".to_owned() } else { format!("{part} of {asked} {noun}") };

    let mut lines = Vec::new();
    let gap_shares = outlooks.iter().map(|outlook| outlook.budget.gap_variance / outlook.budget.variance());
    let worst = gap_shares.fold(0.0, f64::max);
    if effort.gaps > 0 && worst > NOTABLE_GAPS {
        let runs =
            if effort.gaps == 1 { "the failed run".to_owned() } else { format!("the {} failed runs", effort.gaps) };
        lines.push(format!("Repeat {runs} first: gaps cause up to {:.0}% of an error's variance.", 100.0 * worst));
    }
    if !by_nodes.is_empty() {
        let share = share(by_nodes.len());
        let plan = plan(&by_nodes, effort);
        lines.push(format!("More runs would help {share}, where the nodes' error is the larger: {plan}."));
        if effort.is_noisy || outputs.iter().any(|output| output.interval.noise > Some(0.0)) {
            lines.extend(on_noise(&by_nodes));
        }
    }
    if !by_draws.is_empty() {
        let share = share(by_draws.len());
        let plan = "four times the draws would halve it";
        let more = if effort.has_chains { "Longer chains" } else { "More draws" };
        lines.push(format!("{more} would help {share}, where the draws' own error is the larger: {plan}."));
    }
    let unseen = (300.0 / effort.fewest as f64).min(100.0);
    let digits = usize::from(unseen < 1.0) + usize::from(unseen < 0.1);
    lines.push(format!("A feature on less than about {unseen:.digits$}% of the posterior can be missed by every run."));
    lines.join("\n")
}

/// More runs against less noise in each, at the same cost. A run's noise is taken to fall as its cost rises, as with
/// more patients or particles.
fn on_noise(outlooks: &[&Outlook]) -> Option<String> {
    let noise = median(&outlooks.iter().map(|outlook| outlook.noise).collect::<Vec<_>>());
    // The noise averages out as 1/n, and the rest falls at least as fast.
    let rate = median(&outlooks.iter().map(|outlook| outlook.rate).collect::<Vec<_>>());
    let [by_runs, by_size] = [4_f64.powf(-rate), 1.0].map(|rest| 100.0 * (0.25 * noise + rest * (1.0 - noise)).sqrt());
    let verdict = if by_size > 1.2 * by_runs {
        "more runs are the better buy"
    } else {
        "the two are about even, and larger runs win if each has a fixed cost to start"
    };
    (noise > NOTABLE_NOISE).then(|| {
        format!(
            "The simulator's noise is about {:.0}% of that error's variance. Four times the runs would cut the error to \
             {by_runs:.0}%, and runs that are four times as large, to {by_size:.0}%: {verdict}.",
            100.0 * noise
        )
    })
}

/// What is left once the failed runs are repeated.
fn node_variance(outlook: &Outlook) -> f64 {
    outlook.budget.node_variance - outlook.budget.gap_variance
}

/// The runs that halve each of these errors, or make it no larger than the draws' own.
fn plan(outlooks: &[&Outlook], effort: &Effort) -> String {
    let excess = |outlook: &Outlook| node_variance(outlook) / outlook.budget.draws_variance;
    let runs_for = |outlook: &&Outlook| effort.runs_for(excess(outlook).min(4.0), outlook.rate);
    let runs = outlooks.iter().map(runs_for).max().unwrap_or(effort.design);
    let effect = match outlooks.iter().filter(|outlook| excess(outlook) > 4.0).count() {
        0 => "bring it down to the draws' own",
        all if all == outlooks.len() => "halve it",
        _ => "halve it, or bring it down to the draws' own",
    };
    if runs <= effort.most {
        format!("about {runs} runs in all would {effect}")
    } else {
        format!("these draws allow {}", effort.most)
    }
}
