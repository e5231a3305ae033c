//! One axis: its range, and where a value lies along it.

use super::ticks::{self, Ticks};

#[derive(Debug, Clone, Default)]
pub(super) struct AxisOptions {
    pub label: String,
    pub is_log: bool,
    pub range: Option<(f64, f64)>,
    pub categories: Vec<String>,
}

pub(super) struct Axis<'a> {
    options: &'a AxisOptions,
    is_log: bool,
    /// Finite and apart; logarithms on a logarithmic axis.
    lo: f64,
    hi: f64,
}

/// The least and greatest finite value.
pub(super) fn extent(values: impl Iterator<Item = f64>) -> Option<(f64, f64)> {
    values.filter(|value| value.is_finite()).map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

/// 0 at `from` and 1 at `to`, even if their difference overflows.
pub(super) fn share(value: f64, from: f64, to: f64) -> f64 {
    let scale = if (to - from).is_finite() { 1.0 } else { 0.5 };
    (value * scale - from * scale) / (to * scale - from * scale)
}

impl<'a> Axis<'a> {
    /// Each series gives its values, and whether it should touch the lower and the upper end.
    pub fn fit(options: &'a AxisOptions, series: impl Iterator<Item = (impl Iterator<Item = f64>, [bool; 2])>) -> Self {
        let is_log = options.is_log && options.categories.is_empty();
        let mut axis = Self { options, is_log, lo: 0.0, hi: 1.0 };
        let extents: Vec<_> = series
            .filter_map(|(values, flush)| Some((extent(values.map(|value| axis.scaled(value)))?, flush)))
            .collect();
        let (mut lo, mut hi) = extent(extents.iter().flat_map(|((lo, hi), _)| [*lo, *hi])).unwrap_or((0.0, 1.0));
        let padding = 0.05 * hi - 0.05 * lo;
        if is_log || !extents.iter().any(|(ends, flush)| flush[0] && ends.0 == lo) {
            lo = (lo - padding).max(f64::MIN);
        }
        if !extents.iter().any(|(ends, flush)| flush[1] && ends.1 == hi) {
            hi = (hi + padding).min(f64::MAX);
        }
        if !options.categories.is_empty() {
            (lo, hi) = (-0.5, options.categories.len() as f64 - 0.5);
        }
        if let Some((from, to)) = options.range {
            let or = |end, fitted| Some(axis.scaled(end)).filter(|end| end.is_finite()).unwrap_or(fitted);
            (lo, hi) = (or(from, lo), or(to, hi));
        }
        if is_log {
            (lo, hi) = (lo.clamp(-322.0, 308.0), hi.clamp(-322.0, 308.0));
        }
        // Closer than this, doubles are too coarse to put ticks between the ends.
        let finest = if is_log { 1e-9 } else { (1e-14 * lo.abs()).max(1e-322) };
        if (hi - lo).abs() < finest {
            let half = match lo {
                _ if is_log => 0.25,
                _ if lo != hi => finest,
                0.0 => 1.0,
                _ => (0.1 * lo.abs()).max(finest),
            };
            (lo, hi) = ((lo - half).max(f64::MIN), (hi + half).min(f64::MAX));
        }
        (axis.lo, axis.hi) = (lo, hi);
        axis
    }

    fn scaled(&self, value: f64) -> f64 {
        match self.is_log {
            true if value <= 0.0 => f64::NEG_INFINITY,
            true => libm::log10(value),
            false => value,
        }
    }

    /// 0 at the start of the axis and 1 at its end. Infinite or NaN for a value that it cannot show.
    pub fn share(&self, value: f64) -> f64 {
        let scaled = self.scaled(value);
        let share = share(scaled, self.lo, self.hi);
        if scaled.is_finite() { share.clamp(-1e6, 1e6) } else { share }
    }

    /// About `most` ticks, or fewer.
    pub fn ticks(&self, most: usize) -> Ticks {
        let (lo, hi) = (self.lo.min(self.hi), self.lo.max(self.hi));
        let mut ticks = if self.has_categories() {
            ticks::categories(&self.options.categories, most)
        } else if self.is_log {
            ticks::logarithmic(lo, hi, most)
        } else {
            ticks::linear(lo, hi, most)
        };
        let is_inside = |value| (-1e-9..=1.0 + 1e-9).contains(&self.share(value));
        ticks.labelled.retain(|&(value, _)| is_inside(value));
        ticks.minor.retain(|&value| is_inside(value));
        ticks
    }

    pub fn has_categories(&self) -> bool {
        !self.options.categories.is_empty()
    }

    /// The label, and whatever the ticks leave out of their values.
    pub fn label(&self, ticks: &Ticks) -> String {
        match (&ticks.offset, self.options.label.as_str()) {
            (None, label) => label.to_owned(),
            (Some(offset), "") => format!("value {offset}"),
            (Some(offset), label) => format!("{label} {offset}"),
        }
    }
}
