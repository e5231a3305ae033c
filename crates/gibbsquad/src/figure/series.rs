//! What the caller says about one series.

use super::canvas::{Pen, Rgb};

/// The colour of a series.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Colour {
    /// One of eight that colour-blind readers can tell apart: blue, vermilion, green, …. Larger numbers wrap around.
    Palette(usize),
    /// For what is in the background.
    Grey,
    /// For references.
    Black,
}

/// Data, and how to draw them. Slices of different lengths are cut to the shortest.
#[derive(Debug, Clone)]
pub struct Series {
    pub(super) shape: Shape,
    pub(super) x: Vec<f64>,
    pub(super) y: Vec<f64>,
    pub(super) label: String,
    pub(super) colour: Option<Colour>,
    size: f64,
    pub(super) opacity: f64,
    is_dashed: bool,
}

#[derive(Debug, Clone)]
pub(super) enum Shape {
    Line,
    LineWithMarkers,
    Points,
    Band(Intervals),
    ErrorBars(Intervals),
    HorizontalBars(Intervals),
    Histogram,
    Shade(Vec<f64>),
    Contour(Vec<f64>, f64),
}

pub(super) type Intervals = Vec<[f64; 2]>;

fn intervals(lo: &[f64], hi: &[f64]) -> Intervals {
    lo.iter().zip(hi).map(|(&lo, &hi)| [lo, hi]).collect()
}

impl Series {
    fn new(shape: Shape, x: &[f64], y: &[f64]) -> Self {
        let (size, opacity) = match shape {
            Shape::Line | Shape::Contour(..) => (1.6, 1.0),
            Shape::Band(_) => (1.0, 0.2),
            Shape::Histogram => (1.0, 0.55),
            Shape::Shade(_) => (1.0, 0.6),
            _ => (3.0, 1.0),
        };
        let (x, y) = (x.to_vec(), y.to_vec());
        Self { shape, x, y, label: String::new(), colour: None, size, opacity, is_dashed: false }
    }

    /// A line, broken wherever a value cannot be shown.
    pub fn line(x: &[f64], y: &[f64]) -> Self {
        Self::new(Shape::Line, x, y)
    }

    /// A line with a dot at each point.
    pub fn line_with_markers(x: &[f64], y: &[f64]) -> Self {
        Self::new(Shape::LineWithMarkers, x, y)
    }

    /// Dots.
    pub fn points(x: &[f64], y: &[f64]) -> Self {
        Self::new(Shape::Points, x, y)
    }

    /// The region between two curves. An infinite end reaches the panel's edge.
    pub fn band(x: &[f64], lo: &[f64], hi: &[f64]) -> Self {
        Self::new(Shape::Band(intervals(lo, hi)), x, &[])
    }

    /// Dots with vertical bars from `lo` to `hi`. An infinite end reaches the panel's edge.
    pub fn error_bars(x: &[f64], y: &[f64], lo: &[f64], hi: &[f64]) -> Self {
        Self::new(Shape::ErrorBars(intervals(lo, hi)), x, y)
    }

    /// Dots with horizontal bars from `lo` to `hi`. An infinite end reaches the panel's edge.
    pub fn horizontal_bars(y: &[f64], x: &[f64], lo: &[f64], hi: &[f64]) -> Self {
        Self::new(Shape::HorizontalBars(intervals(lo, hi)), x, y)
    }

    /// Bars that rise from zero, with one more edge than heights.
    pub fn histogram(edges: &[f64], heights: &[f64]) -> Self {
        Self::new(Shape::Histogram, edges, heights)
    }

    /// A grid of cells, from white at the least `z` to the colour at the greatest. `z` is row-major, with `y` as the
    /// row. It hides earlier series, so add it first.
    pub fn shade(x: &[f64], y: &[f64], z: &[f64]) -> Self {
        Self::new(Shape::Shade(z.to_vec()), x, y)
    }

    /// The curve on which `z` equals `level`. `z` is row-major, with `y` as the row.
    pub fn contour(x: &[f64], y: &[f64], z: &[f64], level: f64) -> Self {
        Self::new(Shape::Contour(z.to_vec(), level), x, y)
    }

    /// Names the series in the legend. Series with one label share an entry.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        self
    }

    /// Sets the colour.
    pub fn colour(mut self, colour: Colour) -> Self {
        self.colour = Some(colour);
        self
    }

    /// Sets the radius of its dots (3 by default) or, if it has none, the width of its line (1.6), in pixels.
    pub fn size(mut self, size: f64) -> Self {
        self.size = if size.is_nan() { self.size } else { size.clamp(0.0, 50.0) };
        self
    }

    /// Sets the opacity, from 0 to 1.
    pub fn opacity(mut self, opacity: f64) -> Self {
        self.opacity = if opacity.is_nan() { self.opacity } else { opacity.clamp(0.0, 1.0) };
        self
    }

    /// Dashes its line.
    pub fn dashed(mut self) -> Self {
        self.is_dashed = true;
        self
    }

    pub(super) fn rgb(&self) -> Rgb {
        // Okabe and Ito's, with a wine and an olive in place of their black and pale yellow.
        const PALETTE: [u32; 8] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x882255, 0x999933];
        Rgb(match self.colour.unwrap_or(Colour::Palette(0)) {
            Colour::Palette(position) => PALETTE[position % PALETTE.len()],
            Colour::Grey => 0x8c8c8c,
            Colour::Black => 0x000000,
        })
    }

    /// The radius of its dots, if it has any.
    pub(super) fn radius(&self) -> Option<f64> {
        use Shape::{ErrorBars, HorizontalBars, LineWithMarkers, Points};
        matches!(self.shape, LineWithMarkers | Points | ErrorBars(_) | HorizontalBars(_)).then_some(self.size)
    }

    pub(super) fn pen(&self) -> Pen {
        let width = self.radius().map_or(self.size, |radius| (radius / 2.0).max(0.8));
        Pen { colour: self.rgb().faded(self.opacity), width, is_dashed: self.is_dashed }
    }

    /// Every value that the x axis should hold.
    pub(super) fn xs(&self) -> impl Iterator<Item = f64> + Clone {
        let ends = if let Shape::HorizontalBars(ends) = &self.shape { ends.as_flattened() } else { &[] };
        self.x.iter().chain(ends).copied()
    }

    /// Every value that the y axis should hold.
    pub(super) fn ys(&self) -> impl Iterator<Item = f64> + Clone {
        let ends = match &self.shape {
            Shape::Band(ends) | Shape::ErrorBars(ends) => ends.as_flattened(),
            Shape::Histogram => &[0.0],
            _ => &[],
        };
        self.y.iter().chain(ends).copied()
    }

    /// Whether the series should touch the edges that it sets: the x axis's, then the y axis's lower and upper.
    pub(super) fn is_flush(&self) -> [bool; 3] {
        match self.shape {
            Shape::Shade(_) | Shape::Contour(..) => [true; 3],
            Shape::Histogram => [false, true, false],
            _ => [false; 3],
        }
    }
}
