//! Drawing a series within its axes.

use super::axis::{Axis, extent, share};
use super::canvas::{Area, Canvas, Pen, Point, along};
use super::contour;
use super::series::{Intervals, Series, Shape};

/// Two axes, placed on the canvas.
pub(super) struct Plane<'a> {
    pub x: &'a Axis<'a>,
    pub y: &'a Axis<'a>,
    pub area: Area,
}

impl Plane<'_> {
    pub fn x(&self, value: f64) -> f64 {
        self.area.left + self.x.share(value) * self.area.width
    }

    pub fn y(&self, value: f64) -> f64 {
        self.area.bottom() - self.y.share(value) * self.area.height
    }

    pub fn draw(&self, canvas: &mut Canvas, series: &Series) {
        let xs: Vec<f64> = series.x.iter().map(|&x| self.x(x)).collect();
        let ys: Vec<f64> = series.y.iter().map(|&y| self.y(y)).collect();
        let points: Vec<Point> = xs.iter().copied().zip(ys.iter().copied()).collect();
        match &series.shape {
            Shape::Points => {}
            Shape::Line | Shape::LineWithMarkers => self.line(canvas, &points, series.pen()),
            Shape::Band(ends) => self.band(canvas, series, &xs, ends),
            Shape::ErrorBars(ends) => {
                for (&x, ends) in xs.iter().zip(ends).filter(|(x, _)| self.area.holds((**x, self.area.top))) {
                    self.bar(canvas, series, ends.map(|end| (x, self.y(end))), (1.0, 0.0));
                }
            }
            Shape::HorizontalBars(ends) => {
                for (&y, ends) in ys.iter().zip(ends).filter(|(y, _)| self.area.holds((self.area.left, **y))) {
                    self.bar(canvas, series, ends.map(|end| (self.x(end), y)), (0.0, 1.0));
                }
            }
            Shape::Histogram => self.histogram(canvas, series, &xs, &ys),
            Shape::Shade(z) => self.shade(canvas, series, &xs, &ys, z),
            Shape::Contour(z, level) => {
                contour::trace(&xs, &ys, z, *level).iter().for_each(|curve| self.line(canvas, curve, series.pen()));
            }
        }
        if let Some(radius) = series.radius() {
            for point in points.into_iter().filter(|&point| self.area.holds(point)) {
                canvas.dot(point, radius, series.rgb(), series.opacity);
            }
        }
    }

    fn line(&self, canvas: &mut Canvas, points: &[Point], pen: Pen) {
        let mut runs: Vec<Vec<Point>> = Vec::new();
        let mut is_joined = false;
        for pair in points.windows(2) {
            let visible = self.visible(pair[0], pair[1]);
            match (visible, runs.last_mut()) {
                (Some([_, to]), Some(run)) if is_joined => run.push(to),
                (Some(ends), _) => runs.push(ends.to_vec()),
                (None, _) => {}
            }
            is_joined = visible.is_some() && self.area.holds(pair[1]);
        }
        runs.iter().for_each(|run| canvas.line(run, pen));
    }

    /// The part of a segment that is inside the area (Liang and Barsky's clipping).
    fn visible(&self, a: Point, b: Point) -> Option<[Point; 2]> {
        let area = self.area;
        let (mut enters, mut leaves) = (0.0_f64, 1.0_f64);
        for (from, to, lo, hi) in [(a.0, b.0, area.left, area.right()), (a.1, b.1, area.top, area.bottom())] {
            if !(from + to).is_finite() {
                return None;
            }
            // The slack keeps a line that runs along an edge.
            let (at_lo, at_hi) = ((lo - 0.01 - from) / (to - from), (hi + 0.01 - from) / (to - from));
            (enters, leaves) = (enters.max(at_lo.min(at_hi)), leaves.min(at_lo.max(at_hi)));
        }
        (enters <= leaves).then(|| [along(a, b, enters), along(a, b, leaves)])
    }

    fn band(&self, canvas: &mut Canvas, series: &Series, xs: &[f64], ends: &Intervals) {
        // Far outside the area, but within the precision of the rasteriser.
        let near = |pixel: f64| pixel.clamp(-1e6, 1e6);
        let slices: Vec<_> = xs.iter().zip(ends).map(|(&x, ends)| (x, ends.map(|end| near(self.y(end))))).collect();
        for run in slices.split(|(x, ends)| !(x + ends[0] + ends[1]).is_finite()).filter(|run| run.len() > 1) {
            let lower = run.iter().map(|(x, ends)| (near(*x), ends[0]));
            let upper = run.iter().rev().map(|(x, ends)| (near(*x), ends[1]));
            canvas.polygon(&lower.chain(upper).collect::<Vec<_>>(), self.area, series.rgb(), series.opacity);
        }
    }

    /// An interval, with a cap in the direction `across` on each end that is in view.
    fn bar(&self, canvas: &mut Canvas, series: &Series, ends: [Point; 2], across: Point) {
        let pen = series.pen();
        self.line(canvas, &ends.map(|end| self.area.nearest(end)), pen);
        let (dx, dy) = (2.0 * pen.width * across.0, 2.0 * pen.width * across.1);
        for (x, y) in ends.into_iter().filter(|&end| self.area.holds(end)) {
            canvas.line(&[(x - dx, y - dy), (x + dx, y + dy)], Pen { is_dashed: false, ..pen });
        }
    }

    fn histogram(&self, canvas: &mut Canvas, series: &Series, edges: &[f64], tops: &[f64]) {
        for (edges, &top) in edges.windows(2).zip(tops) {
            if let Some(bar) = self.cell((edges[0], self.y(0.0)), (edges[1], top)) {
                canvas.rectangle(bar, series.rgb(), series.opacity);
            }
        }
    }

    fn shade(&self, canvas: &mut Canvas, series: &Series, xs: &[f64], ys: &[f64], z: &[f64]) {
        let Some((least, greatest)) = extent(z.iter().copied()).filter(|_| !xs.is_empty()) else { return };
        // A cell reaches halfway to each neighbour.
        let edges = |centres: &[f64], at: usize| {
            [at.saturating_sub(1), (at + 1).min(centres.len() - 1)].map(|other| (centres[at] + centres[other]) / 2.0)
        };
        for (row, values) in z.chunks(xs.len()).take(ys.len()).enumerate() {
            for (column, &value) in values.iter().enumerate().filter(|(_, value)| value.is_finite()) {
                let ([left, right], [bottom, top]) = (edges(xs, column), edges(ys, row));
                let Some(cell) = self.cell((left, bottom), (right, top)) else { continue };
                let strength = if least < greatest { share(value, least, greatest) } else { 0.5 };
                // Opaque cells that overlap show no seams.
                let corner = self.area.nearest((cell.right() + 1.0, cell.top - 1.0));
                let cell = Area::between((cell.left, cell.bottom()), corner);
                canvas.rectangle(cell, series.rgb().faded(strength * series.opacity), 1.0);
            }
        }
    }

    /// The part of a rectangle that is in view. Its edges fall on whole pixels of a PNG, so neighbours meet cleanly.
    fn cell(&self, a: Point, b: Point) -> Option<Area> {
        let snapped = |(x, y): Point| self.area.nearest(((2.0 * x).round() / 2.0, (2.0 * y).round() / 2.0));
        Some(Area::between(snapped(a), snapped(b))).filter(|cell| cell.width > 0.0 && cell.height > 0.0)
    }
}
