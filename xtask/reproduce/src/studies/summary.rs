//! Means over seeds, their error bars, and slopes on logarithmic axes.

use gibbsquad::eval::student_critical;
use gibbsquad::figure::{Colour, Panel, Series};

pub const LEVEL: f64 = 0.95;

/// A mean over independent seeds.
#[derive(Debug, Clone, Copy)]
pub struct Mean {
    pub value: f64,
    pub standard_error: f64,
    pub seeds: usize,
}

impl Mean {
    pub fn of(values: impl IntoIterator<Item = f64>) -> Self {
        let values: Vec<f64> = values.into_iter().collect();
        let count = values.len() as f64;
        let value = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|x| (x - value) * (x - value)).sum::<f64>() / (count - 1.0);
        Self { value, standard_error: (variance / count).sqrt(), seeds: values.len() }
    }

    /// Student's interval for the logarithm of a positive mean, so that a log axis can show it.
    fn interval(&self) -> (f64, f64) {
        let critical = student_critical(1.0 - LEVEL, self.seeds as f64 - 1.0);
        let factor = libm::exp(critical * self.standard_error / self.value);
        (self.value / factor, self.value * factor)
    }
}

impl std::fmt::Display for Mean {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let decimals = decimals(self.standard_error, 1).max(decimals(self.value, 2));
        write!(f, "{:.decimals$} ± {:.decimals$}", self.value, self.standard_error)
    }
}

fn decimals(value: f64, digits: usize) -> usize {
    (digits as f64 - 1.0 - libm::log10(value.abs()).floor()).clamp(0.0, 12.0) as usize
}

/// `value` with at least this many significant digits, and no exponent.
pub fn significant(value: f64, digits: usize) -> String {
    format!("{value:.*}", decimals(value, digits))
}

/// The least-squares slope of log mean on log size. The means must be independent.
pub fn log_slope(sizes: &[f64], means: &[Mean]) -> Mean {
    let logs: Vec<f64> = sizes.iter().map(|&size| libm::log(size)).collect();
    let centre = logs.iter().sum::<f64>() / logs.len() as f64;
    let spread: f64 = logs.iter().map(|log| (log - centre) * (log - centre)).sum();
    let terms = || logs.iter().map(|log| (log - centre) / spread).zip(means);
    let variance: f64 = terms().map(|(weight, mean)| (weight * mean.standard_error / mean.value).powi(2)).sum();
    Mean {
        value: terms().map(|(weight, mean)| weight * libm::log(mean.value)).sum(),
        standard_error: variance.sqrt(),
        seeds: means.iter().map(|mean| mean.seeds).sum(),
    }
}

/// Adds a line through `means`, with their intervals.
pub fn with_means(panel: Panel, label: &str, colour: Colour, x: &[f64], means: &[Mean]) -> Panel {
    let y: Vec<f64> = means.iter().map(|mean| mean.value).collect();
    let (lower, upper): (Vec<f64>, Vec<f64>) = means.iter().map(Mean::interval).unzip();
    panel
        .with(Series::line(x, &y).colour(colour).label(label))
        .with(Series::error_bars(x, &y, &lower, &upper).colour(colour).size(2.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mean_has_the_textbook_standard_error() {
        let mean = Mean::of([1.0, 2.0, 3.0, 6.0]);
        assert!((mean.standard_error - (14.0_f64 / 12.0).sqrt()).abs() < 1e-12);
        assert_eq!(mean.to_string(), "3.0 ± 1.1");
        // Student's t with three degrees of freedom is 3.1824.
        assert!((libm::log(mean.interval().1 / 3.0) - 3.1824 * mean.standard_error / 3.0).abs() < 1e-4);
    }

    #[test]
    fn the_slope_of_a_power_law_is_its_exponent() {
        let sizes = [1.0, 4.0, 16.0];
        let slope = log_slope(&sizes, &sizes.map(|size| Mean::of([0.9, 1.1].map(|noise| noise / size.sqrt()))));
        assert!((slope.value + 0.5).abs() < 1e-12);
        assert!((slope.standard_error - 0.1 * 2.0_f64.sqrt() / libm::log(16.0)).abs() < 1e-12);
    }
}
