//! Fan charts: a curve's median and the posterior's spread, with the error of the integration drawn apart.

use gibbsquad_core::extent;
use gibbsquad_quadrature::{Estimates, Output};

use super::arrangement::Curves;
use super::chances::events_along;
use super::{error_label, percent};
use crate::figure::{Colour, Panel, Series};

/// More scenarios than this get a panel each.
const MOST_OVERLAID: usize = 3;
/// The points of a curve that get error bars.
const BARS: usize = 8;

/// The probabilities below the ends of each band, from the widest in: the pairs p and 1 − p that were asked for, or else 90% and 50%.
pub(super) fn bands(output: &Output) -> Vec<(f64, f64)> {
    let mut asked: Vec<f64> = output.interval.quantiles.iter().map(|quantile| quantile.p).collect();
    asked.sort_by(f64::total_cmp);
    let mirror = |&low: &f64| asked.iter().find(|&&high| (low + high - 1.0).abs() < 1e-9).map(|&high| (low, high));
    let mut bands: Vec<(f64, f64)> = asked.iter().filter(|&&p| p < 0.5).filter_map(mirror).collect();
    match bands[..] {
        [] => bands = vec![(0.05, 0.95), (0.25, 0.75)],
        [(low, high)] if low < 0.2 && high > 0.8 => bands.push((0.25, 0.75)),
        _ => {}
    }
    bands
}

pub(super) fn band_label((low, high): (f64, f64)) -> String {
    format!("posterior, {} to {}", percent(low), percent(high))
}

/// The estimate if it was asked for, and otherwise from the outline. NaN for a result that was saved with neither.
pub(super) fn quantile(output: &Output, p: f64) -> f64 {
    let asked = output.interval.quantiles.iter().find(|one| one.p == p);
    let outline = &output.interval.outline;
    asked.map_or_else(|| if outline.values().is_empty() { f64::NAN } else { outline.at(p) }, |asked| asked.estimate)
}

pub(super) fn panels(curves: &Curves<'_>, estimates: &Estimates) -> Vec<Panel> {
    let empty = |title: String| curves.places.panel(&curves.x_label, "").title(title);
    let x = &curves.places.x;
    let is_overlaid = (2..=MOST_OVERLAID).contains(&curves.scenarios.len());
    let mut panels = Vec::new();
    let mut series = Vec::new();
    for (k, (name, outputs)) in curves.scenarios.iter().enumerate() {
        let fan = Fan { x, outputs, scenario: is_overlaid.then_some((k, name.as_str())) };
        series.extend(fan.series(estimates));
        if !is_overlaid {
            series.extend(keys(outputs, Colour::Palette(0), estimates));
            panels.push(series.drain(..).fold(empty(curves.title(name)), Panel::with));
        }
    }
    if is_overlaid {
        series.extend(keys(&curves.scenarios[0].1, Colour::Grey, estimates));
        panels.push(series.into_iter().fold(empty(curves.variable.clone()), Panel::with));
    }
    panels
}

struct Fan<'a> {
    x: &'a [f64],
    outputs: &'a [&'a Output],
    /// Its place and name among those in one panel.
    scenario: Option<(usize, &'a str)>,
}

impl Fan<'_> {
    fn series(&self, estimates: &Estimates) -> Vec<Series> {
        if is_only_a_mean(self.outputs) {
            return self.means(estimates);
        }
        let x = self.x;
        let bands = bands(self.outputs[0]);
        let colour = Colour::Palette(self.scenario.map_or(0, |(place, _)| place));
        let named = |what: &str| self.scenario.map_or(what.into(), |(_, name)| format!("{name}: {what}"));
        let at = |p: f64| self.outputs.iter().map(|output| quantile(output, p)).collect::<Vec<_>>();
        let band = |&(low, high): &(f64, f64)| {
            Series::band(x, &at(low), &at(high)).colour(colour).name(named(&band_label((low, high))))
        };
        let mut series: Vec<Series> = bands.iter().map(band).collect();
        let median = Series::line(x, &at(0.5)).colour(colour).size(2.2).name(named("median"));
        series.push(median.label(self.scenario.map_or("median".into(), |(_, name)| format!("{name}, median"))));

        let means: Vec<f64> = self.outputs.iter().map(|output| output.interval.estimate).collect();
        series.push(Series::line(x, &means).colour(Colour::Black).size(0.8).name(named("mean")));
        let of_mean = self.bars(|Output { interval, .. }| [interval.estimate, interval.lower, interval.upper]);
        series.extend(self.with_far_ends_marked(of_mean.name(named("error of the mean"))));
        for (k, asked) in self.outputs[0].interval.quantiles.iter().enumerate() {
            if asked.p != 0.5 && bands.iter().all(|&(low, high)| ![low, high].contains(&asked.p)) {
                let label = format!("quantile {}", asked.p);
                series.push(
                    Series::line(x, &at(asked.p)).colour(colour).size(0.8).name(named(&label)).label(named(&label)),
                );
            }
            let bars = self.bars(|output| output.interval.quantiles[k].with_ends());
            series.extend(self.with_far_ends_marked(bars.name(named(&format!("error of quantile {}", asked.p)))));
        }
        for events in events_along(self.outputs, estimates) {
            let line = Series::line(&[x[0], x[x.len() - 1]], &[events[0].threshold; 2]);
            series.push(line.colour(Colour::Black).dashed().size(1.0).label("threshold"));
        }
        series
    }

    fn means(&self, estimates: &Estimates) -> Vec<Series> {
        let (place, name) =
            self.scenario.unwrap_or((0, if self.outputs[0].is_of_means() { "estimate" } else { "probability" }));
        let means: Vec<f64> = self.outputs.iter().map(|output| output.interval.estimate).collect();
        let bars = self.bars(|Output { interval, .. }| [interval.estimate, interval.lower, interval.upper]);
        vec![
            Series::line(self.x, &means).colour(Colour::Palette(place)).label(name),
            bars.label(error_label(estimates.level)),
        ]
    }

    /// Overlaid scenarios take turns, so that their bars do not hide each other.
    fn bars(&self, numbers: impl Fn(&Output) -> [f64; 3]) -> Series {
        let step = self.x.len().div_ceil(BARS);
        let first = (step / 2 + self.scenario.map_or(0, |(place, _)| place * step / MOST_OVERLAID)) % step;
        let shown = || (first..self.x.len()).step_by(step);
        let x: Vec<f64> = shown().map(|point| self.x[point]).collect();
        let [y, lower, upper] = [0, 1, 2].map(|k| shown().map(|at| numbers(self.outputs[at])[k]).collect::<Vec<_>>());
        let colour = self.scenario.map_or(Colour::Black, |(place, _)| Colour::Palette(place));
        Series::error_bars(&x, &y, &lower, &upper).colour(colour).size(0.0)
    }

    /// An end that is open, or so far out that it would flatten the fan, becomes a dot on the estimate. A bar across the
    /// whole panel would be taken for a threshold.
    fn with_far_ends_marked(&self, mut bars: Series) -> Vec<Series> {
        let values = self.outputs.iter().flat_map(|output| output.interval.outline.values());
        let (least, most) = extent(&values.chain(&bars.y).copied().collect::<Vec<_>>());
        let near = least - (most - least)..=most + (most - least);
        let (mut x, mut y) = (Vec::new(), Vec::new());
        for k in 0..bars.x.len() {
            for end in [&mut bars.lower[k], &mut bars.upper[k]].into_iter().filter(|end| !near.contains(&**end)) {
                *end = bars.y[k];
                x.push(bars.x[k]);
                y.push(bars.y[k]);
            }
        }
        let marks = Series::points(&x, &y).colour(Colour::Black).size(2.5).label("error open or off the scale");
        if x.is_empty() { vec![bars] } else { vec![bars, marks] }
    }
}

/// True and false have no spread worth drawing, so their mean is the whole curve.
fn is_only_a_mean(outputs: &[&Output]) -> bool {
    let is_event = |Output { interval, .. }: &&Output| {
        let is_binary = interval.outline.values().iter().all(|&value| value == 0.0 || value == 1.0);
        is_binary && interval.lower >= 0.0 && interval.upper <= 1.0
    };
    outputs.iter().all(|output| is_event(output) || output.is_of_means())
}

/// The legend's entries that all scenarios share. Each band is as dark as it looks over the wider ones.
fn keys(outputs: &[&Output], colour: Colour, estimates: &Estimates) -> Vec<Series> {
    if is_only_a_mean(outputs) {
        return Vec::new();
    }
    let key = |(&band, depth): (&(f64, f64), i32)| {
        Series::band(&[], &[], &[]).colour(colour).opacity(1.0 - 0.8_f64.powi(depth)).label(band_label(band))
    };
    let mean = Series::line(&[], &[]).colour(Colour::Black).label("mean");
    let error = Series::error_bars(&[], &[], &[], &[]).colour(Colour::Black).size(0.0);
    bands(outputs[0]).iter().zip(1..).map(key).chain([mean, error.label(error_label(estimates.level))]).collect()
}
