//! Summaries of one column of numbers.

use statrs::distribution::{ContinuousCDF, Normal};

/// The standard normal quantile of `p`, which must lie in [0, 1].
pub fn normal_quantile(p: f64) -> f64 {
    Normal::standard().inverse_cdf(p)
}

/// The middle value, or NaN if there is none.
pub fn median(values: &[f64]) -> f64 {
    if values.is_empty() {
        return f64::NAN;
    }
    let mut values = values.to_vec();
    let count = values.len();
    let mut nth = |rank: usize| *values.select_nth_unstable_by(rank, f64::total_cmp).1;
    nth((count - 1) / 2).midpoint(nth(count / 2))
}

/// The least and the greatest value. Without any, the least is the greater.
pub fn extent(values: &[f64]) -> (f64, f64) {
    values.iter().fold((f64::MAX, f64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
}

/// The weighted mean and standard deviation of a column, kept in a form that neither overflows nor underflows.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Standardiser {
    /// About the largest magnitude. The other two fields are in this unit.
    unit: f64,
    mean: f64,
    sd: f64,
}

impl Standardiser {
    /// From finite values with weights that sum to 1.
    pub fn of(column: impl Iterator<Item = (f64, f64)> + Clone) -> Self {
        let column = column.filter(|&(_, weight)| weight > 0.0);
        let largest = column.clone().fold(0.0, |largest: f64, (value, _)| largest.max(value.abs()));
        // A power of two divides without rounding.
        let unit = if largest > 0.0 { libm::scalbn(1.0, libm::ilogb(largest)) } else { 1.0 };
        // Measuring from a member makes the spread of a constant column exactly zero.
        let origin = column.clone().next().map_or(0.0, |(value, _)| value / unit);
        let gaps = column.map(|(value, weight)| (value / unit - origin, weight));
        let shift: f64 = gaps.clone().map(|(gap, weight)| weight * gap).sum();
        let variance: f64 = gaps.map(|(gap, weight)| weight * (gap - shift) * (gap - shift)).sum();
        Self { unit, mean: origin + shift, sd: variance.sqrt() }
    }

    /// The same from two lists.
    pub fn weighted(values: &[f64], weights: &[f64]) -> Self {
        Self::of(values.iter().copied().zip(weights.iter().copied()))
    }

    /// From finite values of equal weight.
    pub fn uniform(values: &[f64]) -> Self {
        Self::of(values.iter().map(|&value| (value, 1.0 / values.len() as f64)))
    }

    /// From a power of two near the largest magnitude, and the mean and the sd in that unit.
    pub fn from_parts([unit, mean, sd]: [f64; 3]) -> Self {
        Self { unit, mean, sd }
    }

    /// What [`from_parts`](Self::from_parts) takes.
    pub fn parts(&self) -> [f64; 3] {
        [self.unit, self.mean, self.sd]
    }

    /// The mean.
    pub fn mean(&self) -> f64 {
        self.mean * self.unit
    }

    /// The population standard deviation.
    pub fn sd(&self) -> f64 {
        self.sd * self.unit
    }

    /// Whether all values are equal.
    pub fn is_constant(&self) -> bool {
        self.sd == 0.0
    }

    /// (value − mean)/sd, or 0 in a constant column.
    pub fn score(&self, value: f64) -> f64 {
        if self.is_constant() { 0.0 } else { (value / self.unit - self.mean) / self.sd }
    }

    /// The [`score`](Self::score) of each value, to within rounding.
    pub fn scores(&self, mut values: Vec<f64>) -> Vec<f64> {
        let inverse = if self.is_constant() { 0.0 } else { 1.0 / self.sd };
        for value in &mut values {
            *value = (*value / self.unit - self.mean) * inverse;
        }
        values
    }

    /// The value that has this score.
    pub fn value(&self, score: f64) -> f64 {
        (self.mean + score * self.sd) * self.unit
    }
}
