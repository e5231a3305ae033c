//! Quantiles of an output, with intervals from those of an indicator's mean (Woodruff's method).

use gibbsquad_emulator::Bounds;
use serde::Serialize;

use crate::{Band, Ends, Estimand};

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

impl Quantile {
    /// The estimate and its two ends, which are infinite where they have no bound.
    pub fn with_ends(&self) -> [f64; 3] {
        [self.estimate, self.lower.unwrap_or(f64::NEG_INFINITY), self.upper.unwrap_or(f64::INFINITY)]
    }
}

/// Values of equal weight, from the smallest up.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Sorted(Vec<f64>);

impl Sorted {
    /// Sorts a copy.
    pub fn new(values: &[f64]) -> Self {
        let mut sorted = values.to_vec();
        sorted.sort_unstable_by(f64::total_cmp);
        Self(sorted)
    }

    /// So many `levels` that stand for values with weights.
    pub(crate) fn of_weighted(mut weighted: Vec<(f64, f64)>, levels: usize) -> Self {
        weighted.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let total: f64 = weighted.iter().map(|(_, weight)| weight).sum();
        let mut values = Vec::with_capacity(levels);
        let mut reached = 0.0;
        for (value, weight) in weighted {
            reached += weight * levels as f64 / total;
            values.resize(((reached + 0.5) as usize).min(levels), value);
        }
        Self(values)
    }

    /// The values.
    pub fn values(&self) -> &[f64] {
        &self.0
    }

    pub(crate) fn into_values(self) -> Vec<f64> {
        self.0
    }

    /// The number of values below this one, and up to it.
    pub(crate) fn ranks_of(&self, value: f64) -> [usize; 2] {
        [self.0.partition_point(|&other| other < value), self.0.partition_point(|&other| other <= value)]
    }

    /// The middle of the part of the probability that holds this share, where no two values are blended.
    pub(crate) fn snap(&self, share: f64) -> f64 {
        let count = self.0.len() as f64;
        ((share * count).floor() + 0.5) / count
    }

    /// The function that is 1 below the `p` quantile and 0 above. At it, it is what brings its mean to `p`.
    pub(crate) fn indicator(&self, p: f64) -> impl Fn(f64) -> f64 + use<> {
        let wanted = p * self.0.len() as f64;
        let cut = self.0[(wanted as usize).min(self.0.len() - 1)];
        let [below, through] = self.ranks_of(cut);
        let share = (wanted - below as f64) / (through - below) as f64;
        move |value| if value == cut { share } else { f64::from(value < cut) }
    }

    /// The value with this share below it. Each value stands for the middle of its part of the probability.
    ///
    /// # Panics
    ///
    /// If there are no values.
    pub fn at(&self, share: f64) -> f64 {
        let count = self.0.len() as f64;
        let position = (share * count - 0.5).clamp(0.0, count - 1.0);
        let low = self.0[position.floor() as usize];
        let high = self.0[position.ceil() as usize];
        (low * (1.0 - position.fract()) + high * position.fract()).clamp(low, high)
    }

    /// The share that lies up to `value`: the inverse of [`at`](Self::at).
    pub fn share_up_to(&self, value: f64) -> f64 {
        let count = self.0.len();
        let [_, through] = self.ranks_of(value);
        if through == 0 || through == count {
            return f64::from(through > 0);
        }
        let low = self.0[through - 1];
        let high = self.0[through];
        (through as f64 - 0.5 + (value - low) / (high - low)) / count as f64
    }

    /// At most so many of the values, evenly spaced in rank.
    pub(crate) fn outline(&self, most: usize) -> Self {
        let count = self.0.len().min(most);
        Self((0..count).map(|level| self.0[(2 * level + 1) * self.0.len() / (2 * count)]).collect())
    }

    /// A threshold beside the `p` quantile that no value lies on. Where many values are that quantile, the doubt is all
    /// in the nearer end of their pile.
    pub(crate) fn edge_near(&self, p: f64) -> f64 {
        let wanted = p * self.0.len() as f64;
        let pile = self.0[(wanted as usize).min(self.0.len() - 1)];
        let inner = self.ranks_of(pile).into_iter().filter(|&rank| 0 < rank && rank < self.0.len());
        let nearer = inner.min_by(|&a, &b| (a as f64 - wanted).abs().total_cmp(&(b as f64 - wanted).abs()));
        nearer.map_or(pile, |rank| self.0[rank - 1].midpoint(self.0[rank]))
    }

    /// The quantile for `p`, given the `share` of the values that lie below it, and so many `runs` with these `ends`.
    ///
    /// No run has checked a value beyond the outermost, so an interval that reaches there is open or ends on a bound.
    pub(crate) fn quantile(&self, p: f64, share: &Estimand, band: &Band, ends: &Ends, runs: f64) -> Quantile {
        let count = self.0.len() as f64;
        let (less, more) = band.reach(&share.budget);
        let (least, most) = ends.checked;
        let ranked = |rank: f64| (0.0..count).contains(&rank).then(|| self.0[rank as usize]);
        let (lowest, highest) = (share.value - less, share.value + more);
        let lower = ranked((lowest * count).ceil().min(count) - 1.0);
        let upper = ranked((highest * count).floor().max(0.0));
        // Runs that pile up on one value do not show that none of the draws passes it.
        let missed = 0.5 / runs;
        let lower = lower.filter(|&end| end > least || (end == least && lowest > missed));
        let upper = upper.filter(|&end| end < most || (end == most && highest < 1.0 - missed));
        let Bounds { lower: floor, upper: ceiling } = ends.bounds;
        Quantile {
            p,
            estimate: ends.bounds.clamp(self.at(share.value)),
            lower: lower.map(|end| end.min(most)).or(floor.is_finite().then_some(floor)),
            upper: upper.map(|end| end.max(least)).or(ceiling.is_finite().then_some(ceiling)),
        }
    }
}
