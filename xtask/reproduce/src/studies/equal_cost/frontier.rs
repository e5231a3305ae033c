//! From measured errors and construction times to what is best at a given cost of the integrand.

use crate::studies::summary::Mean;

/// Total times within this factor of each other count as equal.
const SAME_TIME: f64 = 1.1;

/// One way to build one size of quadrature, over all seeds.
#[derive(Debug, Clone, Copy)]
pub struct Outcome {
    /// The evaluations of the integrand.
    pub count: usize,
    /// The time to build the points.
    pub seconds: f64,
    pub error: Mean,
}

impl Outcome {
    pub fn total_seconds(&self, cost: f64) -> f64 {
        self.seconds + self.count as f64 * cost
    }
}

/// One tuning of one method, at rising sizes.
pub struct Ladder {
    pub method: &'static str,
    pub tuning: String,
    pub outcomes: Vec<Outcome>,
}

impl Ladder {
    /// The evaluations and construction time at which the error first falls to `error`, interpolated on log axes.
    fn effort_for(&self, error: f64) -> Option<(f64, f64)> {
        let index = self.outcomes.iter().position(|outcome| outcome.error.value <= error)?;
        let before = self.outcomes[index.saturating_sub(1)];
        let after = self.outcomes[index];
        let fall = |to: f64| libm::log(before.error.value / to);
        let share = if index == 0 { 0.0 } else { fall(error) / fall(after.error.value) };
        let between = |from: f64, to: f64| from * libm::pow(to / from, share);
        Some((between(before.count as f64, after.count as f64), between(before.seconds, after.seconds)))
    }
}

/// The outcomes that no other beats in the same time or less, fastest first.
pub fn frontier<'a>(ladders: impl Iterator<Item = &'a Ladder>, cost: f64) -> Vec<(&'a Ladder, Outcome)> {
    let mut all: Vec<_> = ladders.flat_map(|ladder| ladder.outcomes.iter().map(move |&at| (ladder, at))).collect();
    all.sort_by(|(_, a), (_, b)| a.total_seconds(cost).total_cmp(&b.total_seconds(cost)));
    let is_beaten = |outcome: &Outcome| {
        let limit = SAME_TIME * outcome.total_seconds(cost);
        all.iter().any(|(_, other)| other.total_seconds(cost) <= limit && other.error.value < outcome.error.value)
    };
    all.iter().copied().filter(|(_, outcome)| !is_beaten(outcome)).collect()
}

/// Which of Gibbs nodes and a rival reaches the nodes' error sooner.
#[derive(Debug, Clone, Copy, PartialEq, PartialOrd)]
pub enum BreakEven {
    /// No run of the rival reached it.
    Unmatched,
    /// The nodes do, if one evaluation costs more than this many seconds.
    Above(f64),
    /// The rival needs no more evaluations than the nodes.
    Never,
}

/// The break-even against whichever of the `rivals` holds out longest.
pub fn break_even<'a>(gibbs: &Outcome, rivals: impl Iterator<Item = &'a Ladder>) -> BreakEven {
    let against = |(count, seconds): (f64, f64)| {
        let saved = count - gibbs.count as f64;
        if saved > 0.0 { BreakEven::Above(((gibbs.seconds - seconds) / saved).max(0.0)) } else { BreakEven::Never }
    };
    let each = rivals.filter_map(|ladder| ladder.effort_for(gibbs.error.value)).map(against);
    each.fold(BreakEven::Unmatched, |latest, next| if next > latest { next } else { latest })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outcome(count: usize, seconds: f64, error: f64) -> Outcome {
        Outcome { count, seconds, error: Mean::of([error; 2]) }
    }

    /// Its error is 1/√n, and each point takes `seconds`.
    fn monte_carlo(seconds: f64) -> Ladder {
        let outcomes = [100, 10_000].map(|count| outcome(count, seconds * count as f64, 1.0 / (count as f64).sqrt()));
        Ladder { method: "rival", tuning: String::new(), outcomes: outcomes.into() }
    }

    #[test]
    fn the_break_even_is_where_the_total_times_meet() {
        let rivals = [monte_carlo(1e-3), monte_carlo(1e-4)];
        let at = |seconds, error| break_even(&outcome(100, seconds, error), rivals.iter());
        // An error of 0.02 takes 2,500 points, which the faster rival builds in 0.25 s.
        assert!(matches!(at(1.0, 0.02), BreakEven::Above(cost) if (cost - 0.75 / 2400.0).abs() < 1e-12));
        assert_eq!(at(0.1, 0.02), BreakEven::Above(0.0));
        assert_eq!((at(1.0, 0.001), at(1.0, 0.2)), (BreakEven::Unmatched, BreakEven::Never));
    }

    #[test]
    fn the_frontier_depends_on_the_cost() {
        let nodes = Ladder { method: "gibbs", tuning: String::new(), outcomes: vec![outcome(100, 2.0, 0.02)] };
        let ladders = [nodes, monte_carlo(1e-4)];
        let methods = |cost| frontier(ladders.iter(), cost).iter().map(|(ladder, _)| ladder.method).collect::<Vec<_>>();
        assert_eq!(methods(1e-6), ["rival", "rival"]);
        assert_eq!(methods(0.1), ["rival", "gibbs", "rival"]);
        // Construction now adds only 2% to the same 100 evaluations.
        assert_eq!(methods(1.0), ["gibbs", "rival"]);
    }
}
