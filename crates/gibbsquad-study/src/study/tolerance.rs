//! Whether some estimates are precise enough to stop.

use gibbsquad_eval::{EmulatorTuning, Interval};
use gibbsquad_quadrature::{Estimates, Output};

/// The draws beyond all runs may be this many sds from what is predicted, as past a kink. Heuristic.
const UNPROBED_ERROR: f64 = 4.0;

pub(super) struct Verdict<'a> {
    tolerance: f64,
    /// The output with the largest error from the nodes, in its own sds. A number that never varied has none.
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
        Self { tolerance, least_precise: largest(|interval| interval.imprecision), unprobed }
    }

    pub fn is_reached(&self) -> bool {
        self.unprobed.is_none() && self.least_precise.is_some_and(|(_, error)| error < self.tolerance)
    }

    /// For a study of so many `runs`.
    pub fn sentence(&self, runs: usize) -> String {
        let Some((name, error)) = self.least_precise else {
            return format!("The tolerance was not reached: no output varied in {runs} runs.");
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
