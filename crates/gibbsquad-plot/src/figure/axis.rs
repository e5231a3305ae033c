//! From the data's values to numbers that kuva can draw.
//!
//! kuva writes NaN into a path where a value is not finite, and rounds its ticks to seven digits. So values are
//! checked here, and those of a very narrow, large or small range are shifted and scaled, which the label then says.

use std::sync::Arc;

use kuva::render::datetime::{DateTimeAxis, DateUnit};
use kuva::render::layout::TickFormat;
use kuva::render::render_utils::compute_tick_step;

use super::panel::AxisOptions;

/// The ticks to aim for.
pub(super) const TICKS: usize = 5;
const PADDING: f64 = 0.04;

pub(super) struct Axis<'a> {
    pub options: &'a AxisOptions,
    /// kuva gets (value − origin)/10^exponent.
    origin: f64,
    exponent: i32,
    /// The ends, as kuva gets them.
    pub ends: (f64, f64),
}

impl<'a> Axis<'a> {
    /// For these values, with a margin unless it `is_flush`.
    pub fn fit(options: &'a AxisOptions, values: &[f64], is_flush: bool) -> Self {
        if !options.categories.is_empty() {
            // kuva counts categories from 1.
            return Self { options, origin: -1.0, exponent: 0, ends: (0.5, options.categories.len() as f64 + 0.5) };
        }
        let can_show = |value: &f64| value.is_finite() && (!options.is_log || *value > 0.0);
        let shown = || values.iter().copied().filter(can_show);
        let (first, last) = options.range.unwrap_or((f64::NAN, f64::NAN));
        let first = Some(first).filter(can_show);
        let last = Some(last).filter(can_show);
        let low = first.or(shown().reduce(f64::min)).or(last).unwrap_or(1.0);
        let high = last.or(shown().reduce(f64::max)).unwrap_or(low).max(low);
        let padding = [first, last].map(|end| if low < high && (is_flush || end.is_some()) { 0.0 } else { PADDING });
        if options.is_log {
            Self::logarithmic(options, low, high, padding)
        } else {
            Self::linear(options, low, high, padding)
        }
    }

    fn linear(options: &'a AxisOptions, low: f64, high: f64, [below, above]: [f64; 2]) -> Self {
        let mut axis = Self { options, origin: 0.0, exponent: 0, ends: (low, high) };
        if !options.is_time && low < high && high - low < 1e-5 * low.abs() {
            // The shortest decimal that is close by.
            let rounded = (0..17).filter_map(|digits| format!("{low:.digits$e}").parse::<f64>().ok());
            axis.origin = rounded.into_iter().find(|near| (near - low).abs() <= 10.0 * (high - low)).unwrap_or(low);
        }
        let largest = (low - axis.origin).abs().max((high - axis.origin).abs());
        if !options.is_time && largest > 0.0 && !(1e-3..1e6).contains(&largest) {
            axis.exponent = 3 * (largest.log10() / 3.0).floor() as i32;
        }
        let low = axis.scaled(low);
        let high = axis.scaled(high);
        let span = if low < high { high - low } else { low.abs().max(1.0) };
        Self { ends: (low - below * span, high + above * span), ..axis }
    }

    /// kuva has no logarithmic ticks below 10⁻¹⁰.
    fn logarithmic(options: &'a AxisOptions, low: f64, high: f64, [below, above]: [f64; 2]) -> Self {
        let low = low.max(high * 1e-100);
        let exponent = if low < 1e-9 || high > 1e100 { low.log10().floor() as i32 } else { 0 };
        let axis = Self { options, origin: 0.0, exponent, ends: (low, high) };
        let low = axis.scaled(low);
        let high = axis.scaled(high);
        // Narrower than this, there might be no tick.
        let spare = (5.0 * low / high).max(1.0).sqrt();
        Self { ends: (low / spare / (high / low).powf(below), high * spare * (high / low).powf(above)), ..axis }
    }

    /// In two steps, as 10³²⁰ is no double.
    fn scaled(&self, value: f64) -> f64 {
        let half = self.exponent / 2;
        (value - self.origin) / 10_f64.powi(half) / 10_f64.powi(self.exponent - half)
    }

    /// Where a value is drawn, unless it cannot be. One that is infinite or far outside goes just beyond the edge.
    pub fn place(&self, value: f64) -> Option<f64> {
        let (low, high) = self.ends;
        let (least, most) =
            if self.options.is_log { (low / 10.0, high * 10.0) } else { (2.0 * low - high, 2.0 * high - low) };
        let is_shown = !value.is_nan() && (!self.options.is_log || value > 0.0);
        is_shown.then(|| self.scaled(value).clamp(least, most))
    }

    pub fn label(&self) -> String {
        let mut label = self.options.label.clone();
        if self.origin != 0.0 && self.options.categories.is_empty() {
            let sign = if self.origin > 0.0 { '−' } else { '+' };
            label += &format!(" {sign} {}", gibbsquad_io::spell_number(self.origin.abs()));
        }
        if self.exponent == 0 { label } else { format!("{label} (×1e{})", self.exponent) }
    }

    pub fn tick_format(&self) -> TickFormat {
        if self.options.is_log { self.logarithmic_ticks() } else { self.linear_ticks() }
    }

    /// One style for the whole axis. kuva's own puts 1e-3 next to 0.0020.
    fn logarithmic_ticks(&self) -> TickFormat {
        // kuva leaves room for its own labels only, and 0.0001 would touch the title.
        let is_plain = self.ends.0 > 1e-4 && self.ends.1 < 1e7;
        TickFormat::Custom(Arc::new(move |tick| {
            // Ticks are 1, 2 or 5 times a power of ten.
            let scientific = format!("{tick:.0e}");
            if is_plain { scientific.parse().unwrap_or(tick).to_string() } else { scientific }
        }))
    }

    /// As many decimals as the step has. kuva's own format stops at three, and so repeats labels.
    fn linear_ticks(&self) -> TickFormat {
        let step = compute_tick_step(self.ends.0, self.ends.1, TICKS);
        let is_whole = |decimals: &i32| {
            let steps = step * 10_f64.powi(*decimals);
            (steps - steps.round()).abs() < 1e-6 * steps
        };
        let decimals = (0..12).find(is_whole).unwrap_or(12) as usize;
        TickFormat::Custom(Arc::new(move |tick| format!("{tick:.decimals$}").replace('-', "−")))
    }

    /// At most so many ticks. Left to itself, kuva labels each of up to 90 days.
    pub fn time_ticks(&self, most: usize) -> DateTimeAxis {
        const DAY: f64 = 86_400.0;
        let units: [(DateUnit, f64, &[usize], &str); 6] = [
            (DateUnit::Second, 1.0, &[1, 5, 15, 30], "%H:%M:%S"),
            (DateUnit::Minute, 60.0, &[1, 5, 15, 30], "%H:%M"),
            (DateUnit::Hour, 3600.0, &[1, 3, 6, 12], "%-d %b %Hh"),
            (DateUnit::Day, DAY, &[1, 2, 4], "%-d %b %Y"),
            (DateUnit::Week, 7.0 * DAY, &[1, 2], "%-d %b %Y"),
            (DateUnit::Month, 30.4 * DAY, &[1, 2, 3, 6], "%b %Y"),
        ];
        let least = (self.ends.1 - self.ends.0) / most as f64;
        for (unit, seconds, steps, format) in units {
            if let Some(&step) = steps.iter().find(|&&step| step as f64 * seconds >= least) {
                return DateTimeAxis { unit, step, format: format.into() };
            }
        }
        DateTimeAxis::years("%Y").with_step((least / (365.25 * DAY)).ceil() as usize)
    }
}
