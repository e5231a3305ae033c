//! Whether some estimates are precise enough to stop.

use gibbsquad_eval::{EmulatorTuning, Interval};
use gibbsquad_quadrature::{Estimates, Output};

/// The draws beyond all runs may be this many sds from what is predicted, as past a kink. Heuristic.
const UNPROBED_ERROR: f64 = 4.0;

pub(super) struct Verdict<'a> {
    tolerance: f64,
    /// The answer with the largest error from the nodes, in its own sds. There is none until an output has varied.
    least_precise: Option<(&'a str, f64)>,
    /// The one with the largest share of the draws beyond all runs, if that share is too large.
    unprobed: Option<(&'a str, f64)>,
}

impl<'a> Verdict<'a> {
    pub fn of(estimates: &'a Estimates, tolerance: f64) -> Self {
        let largest = |of: fn(&Interval) -> Option<f64>| {
            let named = |Output { name, interval, .. }: &'a Output| Some((name.as_str(), of(interval)?));
            estimates.outputs.iter().filter_map(named).max_by(|a, b| a.1.total_cmp(&b.1))
        };
        let allowed = EmulatorTuning::default().steering.probed.max(tolerance / UNPROBED_ERROR);
        let unprobed = largest(|interval| Some(interval.unprobed)).filter(|&(_, share)| share > allowed);
        let events = estimates.probabilities.iter().filter_map(|it| Some((it.event.as_str(), it.imprecision?)));
        let decisions = estimates.decisions.iter().filter_map(|it| Some((it.objective.as_str(), it.imprecision?)));
        let of_outputs = largest(|interval| interval.imprecision);
        let least_precise =
            of_outputs.map(|first| events.chain(decisions).fold(first, |a, b| if b.1 > a.1 { b } else { a }));
        Self { tolerance, least_precise, unprobed }
    }

    pub fn is_reached(&self) -> bool {
        self.unprobed.is_none() && self.least_precise.is_some_and(|(_, error)| error < self.tolerance)
    }

    /// For a study of so many `runs`.
    pub fn sentence(&self, runs: usize) -> String {
        let Some((name, error)) = self.least_precise else {
            return format!(
                "The tolerance was not reached: no output varied in {runs} runs, or too few met the condition."
            );
        };
        let cause = match self.unprobed.filter(|_| error < self.tolerance) {
            Some((name, share)) => {
                format!("{:.1}% of the draws may lie beyond all results for {}", 100.0 * share, name.escape_debug())
            }
            None => format!(
                "the largest error from the nodes is {error:.4} posterior sds, in an answer about {}",
                name.escape_debug()
            ),
        };
        let not = if self.is_reached() { "" } else { "not " };
        format!("The tolerance of {} was {not}reached in {runs} runs: {cause}.", self.tolerance)
    }
}
