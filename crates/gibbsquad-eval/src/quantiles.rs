//! Quantiles of an output, with intervals from those of an indicator's mean (Woodruff's method).

use serde::Serialize;

/// One quantile of an output.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Quantile {
    /// The probability below it.
    pub p: f64,
    /// The estimate.
    pub estimate: f64,
    /// The interval's lower end, unless the nodes cannot bound it.
    pub lower: Option<f64>,
    /// The interval's upper end, unless the nodes cannot bound it.
    pub upper: Option<f64>,
}

/// Values of equal weight, from the smallest up.
#[derive(Debug, Clone)]
pub struct Sorted(Vec<f64>);

impl Sorted {
    /// Sorts a copy.
    pub fn new(values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        Self(sorted)
    }

    /// 1 for the values below the `p` quantile and 0 for those above. Those at it share what brings the mean to `p`.
    pub(crate) fn indicator(&self, values: &[f64], p: f64) -> Vec<f64> {
        let wanted = p * self.0.len() as f64;
        let cut = self.0[(wanted as usize).min(self.0.len() - 1)];
        let (below, through) = (self.0.partition_point(|&v| v < cut), self.0.partition_point(|&v| v <= cut));
        let share = (wanted - below as f64) / (through - below) as f64;
        values.iter().map(|&value| if value == cut { share } else { f64::from(value < cut) }).collect()
    }

    /// The quantile for `p`, given that the share of nodes below it is `share`, less or more by these margins.
    pub(crate) fn quantile(&self, p: f64, share: f64, (less, more): (f64, f64)) -> Quantile {
        let count = self.0.len() as f64;
        // Each node stands for the middle of its 1/n of the probability.
        let position = (share * count - 0.5).clamp(0.0, count - 1.0);
        let (low, high) = (self.0[position.floor() as usize], self.0[position.ceil() as usize]);
        let estimate = (low * (1.0 - position.fract()) + high * position.fract()).clamp(low, high);
        let at = |rank: f64| (0.0..count).contains(&rank).then(|| self.0[rank as usize]);
        let (fewest, most) = (((share - less) * count).ceil(), ((share + more) * count).floor());
        Quantile { p, estimate, lower: at(fewest.min(count) - 1.0), upper: at(most.max(0.0)) }
    }
}
