//! When the runs cannot bound an answer.

use std::fmt;

use gibbsquad_core::{Standardiser, extent};
use gibbsquad_emulator::{Bounds, Limits, Observations};
use serde::Serialize;

use crate::{Outcome, Sorted};

/// Why an end of an interval is unbounded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Unbounded {
    /// A number that was the same in every run shows nothing of its scale.
    NeverVaried,
    /// One or two nodes carry nearly the whole spread.
    FewNodes,
    /// The tail is so heavy that draws beyond those seen may carry the mean.
    HeavyTail,
    /// It is a ratio, or is under a condition, and the divisor or the condition's chance may be zero.
    Divisor,
}

impl fmt::Display for Unbounded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NeverVaried => "the output is the same in all of them; if it is an event, give it as true and false",
            Self::FewNodes => "one or two nodes carry the whole spread",
            Self::HeavyTail => "the tail is too heavy",
            Self::Divisor => "its divisor, or the chance of its condition, may be near zero",
        })
    }
}

/// From this tail index on, a mean has no usable error (Vehtari et al., 2024).
const HEAVY: f64 = 0.7;

/// Two runs carry the spread if the sd falls by this factor without them.
const CARRIED: f64 = 10.0;

/// An output with fewer different values has steps, not a tail.
const LEAST_VALUES: usize = 8;

/// How far a quantity is known to range, and how far the runs have followed it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ends {
    /// What it cannot leave.
    pub bounds: Bounds,
    /// The outermost runs. What is said of values beyond them has not been checked.
    pub checked: (f64, f64),
    /// Why the runs give its mean no lower bound, and why no upper one.
    pub unbounded: [Option<Unbounded>; 2],
}

impl Ends {
    /// Of a quantity that was the same in every run. Between two bounds, that limits how often it can differ.
    pub(crate) fn of_flat(outcome: &Outcome) -> Self {
        let bounds = outcome.known_bounds();
        let unbounded = [bounds.lower, bounds.upper].map(|end| end.is_infinite().then_some(Unbounded::NeverVaried));
        Self { bounds, checked: extent(&outcome.all()), unbounded }
    }

    /// From the `runs` at each distinct point, and from the `distribution` over all draws where an emulator gives one.
    /// Only typical sites show how heavy the tails are.
    pub(crate) fn of(
        outcome: &Outcome,
        runs: &Observations,
        is_typical: impl Fn(usize) -> bool,
        distribution: Option<&Sorted>,
    ) -> Self {
        let scale = Standardiser::uniform(runs.values());
        let (bounds, checked) = (outcome.known_bounds(), extent(runs.values()));
        if scale.is_constant() {
            return Self::of_flat(outcome);
        }
        if outcome.is_event() {
            return Self { bounds, checked, unbounded: [None; 2] };
        }
        let mean_score = |(_, values): (usize, &[f64])| {
            values.iter().map(|&value| scale.score(value)).sum::<f64>() / values.len() as f64
        };
        let typical: Vec<f64> = runs.iter().filter(|&(site, _)| is_typical(site)).map(mean_score).collect();
        let of_runs = Sorted::new(&typical).into_values();
        let of_draws = distribution.map(|all| scale.scores(all.values().to_vec()));
        let is_carried = [-1.0, 1.0].map(|side| is_carried(&outwards(&of_runs, side)));
        // An emulator that was fitted to a spike says nothing of the tails.
        let of_draws = of_draws.filter(|_| is_carried == [false; 2]);
        let has_tails = of_runs.chunk_by(|a, b| a == b).count() >= LEAST_VALUES;
        let is_heavy = |side: f64| {
            has_tails && [&of_runs].into_iter().chain(&of_draws).any(|scores| has_heavy_tail(&outwards(scores, side)))
        };
        let reason = |side: f64, is_carried: bool, limit: Option<f64>| {
            if is_carried {
                Some(Unbounded::FewNodes)
            } else {
                (limit.is_none() && is_heavy(side)).then_some(Unbounded::HeavyTail)
            }
        };
        let Limits { floor, ceiling, .. } = Limits::of(runs.values(), bounds);
        let unbounded = [reason(-1.0, is_carried[0], floor), reason(1.0, is_carried[1], ceiling)];
        Self { bounds, checked, unbounded }
    }
}

/// What the outermost `share` of a `distribution` adds to its mean by going on beyond its own edge, on one `side`, if the
/// tail is Pareto's. With an index γ and an edge x, that is share·x·γ/(1 − γ). It is infinite if there is clearly no mean.
///
/// Well below an index of ½ the tail has a variance, the usual error covers it, and nothing is added.
pub(crate) fn beyond_the_draws(distribution: &Sorted, side: f64, share: f64) -> f64 {
    /// An index of 1 leaves no mean. The first is two standard errors more, and the second the most that is used.
    const INDICES: (f64, f64) = (1.25, 0.85);
    let values = outwards(distribution.values(), side);
    let Some(Tail { index, count, edge }) = Tail::of(&values) else { return 0.0 };
    if index > INDICES.0 + 2.0 / count as f64 {
        return f64::INFINITY;
    }
    // One standard error to the safe side.
    let index = (index * (1.0 + (count as f64).sqrt().recip())).min(INDICES.1);
    let edge = edge * (count as f64 / values.len() as f64 / share).max(1.0).powf(index);
    share * edge * index / (1.0 - index) * ((index - 0.3) / 0.2).clamp(0.0, 1.0)
}

/// Sorted scores, from the farthest on one `side` inwards, with that side positive.
fn outwards(sorted: &[f64], side: f64) -> Vec<f64> {
    if side > 0.0 { sorted.iter().rev().copied().collect() } else { sorted.iter().map(|score| -score).collect() }
}

/// For scores from the largest down. Among a handful of nodes any two carry much, so those do not count.
fn is_carried(scores: &[f64]) -> bool {
    let all = Standardiser::uniform(scores);
    scores.len() >= 8 && CARRIED * Standardiser::uniform(&scores[2..]).sd() < all.sd() && all.score(scores[0]) > 1.0
}

/// For scores from the largest down. The fewer values its index rests on, the more it must show.
fn has_heavy_tail(scores: &[f64]) -> bool {
    Tail::of(scores).is_some_and(|Tail { index, count, .. }| index > HEAVY + 2.0 / count as f64)
}

/// The top tenth of the excesses over the median.
struct Tail {
    /// Hill's estimate.
    index: f64,
    count: usize,
    /// The largest excess that is not among them.
    edge: f64,
}

impl Tail {
    /// For values from the largest down, unless they are too few.
    ///
    /// In a tail of index γ, each gap between the logarithms, times its rank, has the mean γ. One wide gap below several
    /// values is a second mode, so the widest counts only as much as the next.
    fn of(scores: &[f64]) -> Option<Self> {
        let median = scores[scores.len() / 2];
        let above = scores.partition_point(|&score| score > median);
        let count = (above / 10).max(3);
        if 4 * count > above {
            return None;
        }
        let gap = |rank: usize| rank as f64 * ((scores[rank - 1] - median) / (scores[rank] - median)).ln();
        let mut gaps: Vec<f64> = (1..=count).map(gap).collect();
        let widest = (0..count).max_by(|&a, &b| gaps[a].total_cmp(&gaps[b])).unwrap_or(0);
        if widest > 0 {
            gaps[widest] = 0.0;
            gaps[widest] = gaps.iter().copied().fold(0.0, f64::max);
        }
        Some(Self { index: gaps.iter().sum::<f64>() / count as f64, count, edge: scores[count] - median })
    }
}
