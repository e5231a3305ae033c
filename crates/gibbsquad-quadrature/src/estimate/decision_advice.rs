//! Whether the runs and the draws settle a choice, and what would.

use gibbsquad_eval::Interval;

use super::Decision;
use super::advice::Effort;
use crate::wording::{named, rounded};

/// A line on the `decisions`, from what was `found` of each.
pub(super) fn advise(decisions: &[Decision], found: &[gibbsquad_eval::Decision], effort: &Effort) -> Option<String> {
    let open: Vec<_> = decisions.iter().zip(found).filter(|(decision, _)| !decision.is_decided).collect();
    let line = match (decisions, &open[..]) {
        ([], _) => return None,
        ([only], []) => format!("The runs and the draws settle the choice: {} is best.", only.best.escape_debug()),
        ([_], [(decision, found)]) => format!("The choice is not settled. {}", doubt(decision, found, effort)),
        (_, []) => "The runs and the draws settle every choice.".into(),
        (all, _) => {
            let stake = |(_, found): &&(&Decision, &gibbsquad_eval::Decision)| most_lost(found);
            let (decision, found) = open.iter().max_by(|a, b| stake(a).total_cmp(&stake(b)))?;
            let (count, place) = (open.len(), decision.place());
            let doubt = doubt(decision, found, effort);
            format!(
                "{count} of {} choices are not settled. Most is at stake at {}. {doubt}",
                all.len(),
                place.escape_debug()
            )
        }
    };
    Some(line)
}

/// By taking the option that seems best, if the intervals hold.
fn most_lost(found: &gibbsquad_eval::Decision) -> f64 {
    found.rivals().map(|rival| 0.0 - found.gaps[rival].lower).fold(0.0, f64::max)
}

fn doubt(decision: &Decision, found: &gibbsquad_eval::Decision, effort: &Effort) -> String {
    let best = decision.best.escape_debug();
    let rivals = named(found.rivals().map(|rival| &decision.options[rival].label));
    let gaps: Vec<&Interval> = found.rivals().map(|rival| &found.gaps[rival]).filter(|gap| !gap.is_flat).collect();
    match most_lost(found) {
        _ if gaps.is_empty() => format!("{best} and {rivals} are equal in every run."),
        f64::INFINITY => format!("{best} seems best, but the runs cannot bound its gap to {rivals}."),
        loss => format!(
            "{best} seems best, and loses at most {} if {rivals} is better. If the gap is as estimated, {}.",
            rounded(loss),
            remedy(&gaps, effort)
        ),
    }
}

/// What would shrink each of these `gaps`' intervals to lie above zero.
fn remedy(gaps: &[&Interval], effort: &Effort) -> String {
    // The share of its variance that may stay, and the draws' share of it now.
    let shares = |gap: &Interval| {
        let of_draws = (gap.draws_se / gap.draws_se.hypot(gap.node_se)).powi(2);
        ((gap.estimate / (gap.estimate - gap.lower)).powi(2), of_draws)
    };
    let runs_for = |gap: &Interval, share_of_nodes: f64| effort.runs_for(share_of_nodes.recip(), gap.outlooks[0].rate);
    let with_these_draws = |gap: &&Interval| {
        let (allowed, of_draws) = shares(gap);
        if allowed > of_draws { runs_for(gap, (allowed - of_draws) / (1.0 - of_draws)) } else { usize::MAX }
    };
    let runs = gaps.iter().map(with_these_draws).max().unwrap_or(0);
    if runs <= effort.most.min(10 * effort.design) {
        return format!("about {runs} runs in all would settle it");
    }

    // Each source gets half of what is allowed.
    let (mut runs, mut factor) = (0, 1.0_f64);
    for gap in gaps {
        let (allowed, of_draws) = shares(gap);
        factor = factor.max(2.0 * of_draws / allowed);
        runs = runs.max(runs_for(gap, 0.5 * allowed / (1.0 - of_draws)));
    }
    match (runs <= effort.design, factor.ceil()) {
        (_, factor) if factor > 100.0 || runs > crate::MAX_NODES => {
            "they are too close to be told apart even by 100 times the draws, or by thousands of runs".into()
        }
        (true, factor) => format!("more runs cannot settle it, but about {factor} times the draws would"),
        (false, 1.0) => format!("about {runs} runs in all would settle it"),
        (false, factor) => format!("about {runs} runs in all and {factor} times the draws would settle it"),
    }
}
