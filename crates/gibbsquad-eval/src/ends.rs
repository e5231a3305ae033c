//! When the runs cannot bound a mean.

use std::fmt;

use gibbsquad_core::Standardiser;
use gibbsquad_emulator::Limits;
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
}

impl fmt::Display for Unbounded {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::NeverVaried => "the output is the same in all of them; if it is an event, give it as true and false",
            Self::FewNodes => "one or two nodes carry the whole spread",
            Self::HeavyTail => "the tail is too heavy",
        })
    }
}

/// From this tail index on, a mean has no usable error (Vehtari et al., 2024).
const HEAVY: f64 = 0.7;

/// Two runs carry the spread if the sd falls by this factor without them.
const CARRIED: f64 = 10.0;

/// What the runs say of a mean's range.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ends {
    /// What the mean cannot leave.
    pub range: (f64, f64),
    /// Why it has no lower bound, and why no upper one.
    pub unbounded: [Option<Unbounded>; 2],
}

impl Ends {
    /// From the runs, and from the output's `distribution` over all draws where an emulator gives one.
    pub fn of(outcome: &Outcome<'_>, distribution: Option<&Sorted>) -> Self {
        if outcome.is_event() {
            return Self { range: (0.0, 1.0), unbounded: [None; 2] };
        }
        let runs = Sorted::new(&outcome.all());
        let scale = Standardiser::uniform(runs.values());
        if scale.is_constant() {
            return Self { range: (f64::NEG_INFINITY, f64::INFINITY), unbounded: [Some(Unbounded::NeverVaried); 2] };
        }
        let Limits { floor, ceiling, .. } = Limits::of(runs.values());
        let reason = |side: f64, limit: Option<f64>| {
            let outwards = |sorted: &Sorted| {
                let mut scores: Vec<f64> = sorted.values().iter().map(|&value| side * scale.score(value)).collect();
                if side > 0.0 {
                    scores.reverse();
                }
                scores
            };
            let runs = outwards(&runs);
            let is_heavy = || has_heavy_tail(&runs) || distribution.is_some_and(|all| has_heavy_tail(&outwards(all)));
            if is_carried(&runs) {
                Some(Unbounded::FewNodes)
            } else {
                (limit.is_none() && is_heavy()).then_some(Unbounded::HeavyTail)
            }
        };
        let unbounded = [reason(-1.0, floor), reason(1.0, ceiling)];
        let least = floor.filter(|_| unbounded[0].is_none()).unwrap_or(f64::NEG_INFINITY);
        let most = ceiling.filter(|_| unbounded[1].is_none()).unwrap_or(f64::INFINITY);
        Self { range: (least, most), unbounded }
    }
}

/// For standard scores from the largest down. Among a handful of runs any two carry much, so those do not count.
fn is_carried(scores: &[f64]) -> bool {
    scores.len() >= 8 && CARRIED * Standardiser::uniform(&scores[2..]).sd() < 1.0 && scores[0] > 1.0
}

/// By Hill's estimate from the top tenth of the excesses over the median, for scores from the largest down. The fewer
/// those are, the more it must show.
fn has_heavy_tail(scores: &[f64]) -> bool {
    let median = scores[scores.len() / 2];
    let above = scores.partition_point(|&score| score > median);
    let count = (above / 10).max(3);
    let log_excess = |score: &f64| ((score - median) / (scores[count] - median)).ln();
    4 * count <= above && scores[..count].iter().map(log_excess).sum::<f64>() > HEAVY * count as f64 + 2.0
}
