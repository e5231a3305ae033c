//! Each series as kuva's plots.

use std::sync::Arc;

use kuva::plot::heatmap::ColorMap;
use kuva::plot::legend::{LegendEntry, LegendShape};
use kuva::plot::{BandPlot, BarPlot, ContourPlot, Heatmap, Histogram, LinePlot, ScatterPlot};
use kuva::render::plots::Plot;

use super::axis::Axis;
use super::series::{Kind, Series};
use super::text::short;

const LONGEST_LABEL: usize = 52;

/// A panel's axes, and that of its colour bar.
pub(super) struct Plane<'a> {
    pub x: Axis<'a>,
    pub y: Axis<'a>,
    pub z: Axis<'a>,
}

impl Plane<'_> {
    /// `is_on_shade` gives dots a white rim.
    pub fn plots(&self, series: &Series, is_on_shade: bool) -> Vec<Plot> {
        match series.kind {
            Kind::Line => self.lines(series),
            Kind::LineWithMarkers => self.lines(series).into_iter().chain([self.dots(series).into()]).collect(),
            Kind::Points if is_on_shade => {
                let rim = self.dots(series).with_color("white").with_size(series.size + 1.2);
                vec![rim.into(), self.dots(series).into()]
            }
            Kind::Points => vec![self.dots(series).into()],
            Kind::Band => self.bands(series),
            Kind::ErrorBars | Kind::HorizontalBars => vec![self.error_bars(series).into()],
            Kind::Bars => vec![self.bars(series).into()],
            Kind::Histogram => self.histogram(series).into_iter().collect(),
            Kind::Shade => self.shade(series).into_iter().collect(),
            Kind::Contour { level } => self.contour(series, level).into_iter().collect(),
        }
    }

    fn point(&self, (&x, &y): (&f64, &f64)) -> Option<(f64, f64)> {
        self.x.place(x).zip(self.y.place(y))
    }

    fn lines(&self, series: &Series) -> Vec<Plot> {
        let points: Vec<_> = series.x.iter().zip(&series.y).map(|point| self.point(point)).collect();
        let width = if series.kind == Kind::Line { series.size } else { series.size / 2.0 };
        let line = |piece: &[Option<(f64, f64)>]| {
            let line = LinePlot::new().with_data(piece.iter().flatten().copied());
            let line = line.with_color(series.hex(series.opacity)).with_stroke_width(width);
            if series.is_dashed { line.with_dashed() } else { line }.into()
        };
        points.split(Option::is_none).map(line).collect()
    }

    fn dots(&self, series: &Series) -> ScatterPlot {
        let finite = series.x.iter().zip(&series.y).filter(|(x, y)| x.is_finite() && y.is_finite());
        let dots = ScatterPlot::new().with_data(finite.filter_map(|point| self.point(point)));
        dots.with_color(series.hex(1.0)).with_size(series.size).with_marker_opacity(series.opacity)
    }

    fn bands(&self, series: &Series) -> Vec<Plot> {
        let slice = |((&x, &lower), &upper): ((&f64, &f64), &f64)| {
            Some([self.x.place(x)?, Self::end(&self.y, lower)?, Self::end(&self.y, upper)?])
        };
        let slices: Vec<_> = series.x.iter().zip(&series.lower).zip(&series.upper).map(slice).collect();
        let band = |piece: &[Option<[f64; 3]>]| {
            let [x, lower, upper] = [0, 1, 2].map(|k| piece.iter().flatten().map(move |slice| slice[k]));
            BandPlot::new(x, lower, upper).with_color(series.hex(1.0)).with_opacity(series.opacity).into()
        };
        slices.split(Option::is_none).map(band).collect()
    }

    /// An interval that reaches zero goes off a logarithmic axis.
    fn end(axis: &Axis<'_>, value: f64) -> Option<f64> {
        axis.place(if axis.options.is_log && value <= 0.0 { f64::MIN_POSITIVE } else { value })
    }

    fn error_bars(&self, series: &Series) -> ScatterPlot {
        let is_upright = series.kind == Kind::ErrorBars;
        let bar = |(point, (&lower, &upper))| {
            let (x, y) = self.point(point)?;
            let (axis, middle) = if is_upright { (&self.y, y) } else { (&self.x, x) };
            Some(((x, y), (middle - Self::end(axis, lower)?, Self::end(axis, upper)? - middle)))
        };
        let bars = series.x.iter().zip(&series.y).zip(series.lower.iter().zip(&series.upper)).filter_map(bar);
        let (points, arms): (Vec<_>, Vec<_>) = bars.unzip();
        let dots = ScatterPlot::new().with_data(points).with_color(series.hex(series.opacity)).with_size(series.size);
        if is_upright { dots.with_y_err_asymmetric(arms) } else { dots.with_x_err_asymmetric(arms) }
    }

    fn bars(&self, series: &Series) -> BarPlot {
        let lengths = series.x.iter().map(|&length| ("", self.x.place(length).unwrap_or(0.0)));
        BarPlot::new().with_bars(lengths).with_color(series.hex(series.opacity)).with_horizontal(true)
    }

    fn histogram(&self, series: &Series) -> Option<Plot> {
        let count = series.y.len().min(series.x.len().checked_sub(1)?);
        let edges = placed(&self.x, &series.x[..=count])?;
        let heights = placed(&self.y, &series.y[..count])?;
        (count > 0).then(|| Histogram::from_bins(edges, heights).with_color(series.hex(series.opacity)).into())
    }

    fn shade(&self, series: &Series) -> Option<Plot> {
        let cells = |centres: Vec<f64>| {
            let first = centres[0];
            let last = centres[centres.len() - 1];
            let half = if centres.len() > 1 { 0.5 * (last - first) / (centres.len() - 1) as f64 } else { 0.5 };
            (first - half, last + half)
        };
        let rows = rows_of(series, &placed(&self.z, &series.z)?)?;
        let (left, right) = cells(placed(&self.x, &series.x)?);
        let (foot, top) = cells(placed(&self.y, &series.y)?);
        let tint = Series::line(&[], &[]).colour(series.colour?);
        let colours = ColorMap::Custom(Arc::new(move |share| tint.hex(0.04 + 0.86 * share.clamp(0.0, 1.0))));
        let grid = Heatmap::new().with_data(rows).with_x_range(left, right).with_y_range(foot, top);
        Some(grid.with_color_map(colours).with_cell_size(1.0).into())
    }

    fn contour(&self, series: &Series, level: f64) -> Option<Plot> {
        let is_sound = series.z.iter().chain([&level]).all(|value| value.abs() < 1e300);
        let rows = rows_of(series, &series.z).filter(|_| is_sound)?;
        let grid = ContourPlot::new().with_grid(rows, placed(&self.x, &series.x)?, placed(&self.y, &series.y)?);
        Some(grid.with_levels(&[level]).with_line_color(series.hex(1.0)).with_line_width(series.size).into())
    }
}

fn placed(axis: &Axis<'_>, values: &[f64]) -> Option<Vec<f64>> {
    values.iter().map(|&value| axis.place(value)).collect()
}

/// `None` unless the values fill the series' grid.
fn rows_of(series: &Series, values: &[f64]) -> Option<Vec<Vec<f64>>> {
    let fills = !values.is_empty() && values.len() == series.x.len() * series.y.len();
    fills.then(|| values.chunks(series.x.len()).map(<[f64]>::to_vec).collect())
}

/// One entry for each label. kuva's own would repeat a broken line's, and show bands as opaque.
pub(super) fn legend(all: &[Series]) -> Vec<LegendEntry> {
    let mut entries: Vec<LegendEntry> = Vec::new();
    for series in all {
        let shape = match series.kind {
            Kind::Shade => continue,
            Kind::Line | Kind::LineWithMarkers | Kind::Contour { .. } => LegendShape::Line,
            Kind::Points => LegendShape::Circle,
            Kind::ErrorBars | Kind::HorizontalBars if series.size > 0.0 => LegendShape::Circle,
            Kind::ErrorBars | Kind::HorizontalBars => LegendShape::Marker(kuva::plot::MarkerShape::Plus),
            Kind::Band | Kind::Bars | Kind::Histogram => LegendShape::Rect,
        };
        let label = short(&series.label, LONGEST_LABEL);
        if !label.is_empty() && entries.iter().all(|entry| entry.label != label) {
            let dasharray = series.is_dashed.then(|| "3 4".into());
            entries.push(LegendEntry { label, color: series.hex(series.opacity), shape, dasharray });
        }
    }
    entries
}
