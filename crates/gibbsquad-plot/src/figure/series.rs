//! What the caller says about one series.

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
    /// What is drawn.
    pub kind: Kind,
    /// Positions along the horizontal axis.
    pub x: Vec<f64>,
    /// Positions along the vertical axis.
    pub y: Vec<f64>,
    /// The lower ends of a band or of error bars.
    pub lower: Vec<f64>,
    /// Their upper ends.
    pub upper: Vec<f64>,
    /// A grid's values, row-major with `y` as the row.
    pub z: Vec<f64>,
    /// What it shows, for someone who has only its data.
    pub name: String,
    pub(super) label: String,
    pub(super) colour: Option<Colour>,
    pub(super) size: f64,
    pub(super) opacity: f64,
    pub(super) is_dashed: bool,
}

/// Each is made by the [`Series`] function of its name.
#[derive(Debug, Clone, Copy, PartialEq)]
#[allow(missing_docs)]
pub enum Kind {
    Line,
    LineWithMarkers,
    Points,
    Band,
    ErrorBars,
    HorizontalBars,
    Bars,
    Histogram,
    Shade,
    Contour { level: f64 },
}

impl Series {
    fn new(kind: Kind, x: &[f64], y: &[f64]) -> Self {
        let (size, opacity) = match kind {
            Kind::Line | Kind::Contour { .. } => (1.6, 1.0),
            Kind::Band => (1.0, 0.2),
            Kind::Histogram | Kind::Bars => (1.0, 0.55),
            _ => (3.0, 1.0),
        };
        Self {
            kind,
            x: x.to_vec(),
            y: y.to_vec(),
            lower: Vec::new(),
            upper: Vec::new(),
            z: Vec::new(),
            name: String::new(),
            label: String::new(),
            colour: None,
            size,
            opacity,
            is_dashed: false,
        }
    }

    fn between(self, lower: &[f64], upper: &[f64]) -> Self {
        Self { lower: lower.to_vec(), upper: upper.to_vec(), ..self }
    }

    /// A line, broken wherever a value cannot be shown. An infinite one reaches the panel's edge.
    pub fn line(x: &[f64], y: &[f64]) -> Self {
        Self::new(Kind::Line, x, y)
    }

    /// A line from the panel's foot to its top.
    pub fn vertical(x: f64) -> Self {
        Self::line(&[x, x], &[f64::NEG_INFINITY, f64::INFINITY])
    }

    /// A line with a dot at each point.
    pub fn line_with_markers(x: &[f64], y: &[f64]) -> Self {
        Self::new(Kind::LineWithMarkers, x, y)
    }

    /// Dots.
    pub fn points(x: &[f64], y: &[f64]) -> Self {
        Self::new(Kind::Points, x, y)
    }

    /// The region between two curves. An infinite end reaches the panel's edge.
    pub fn band(x: &[f64], lo: &[f64], hi: &[f64]) -> Self {
        Self::new(Kind::Band, x, &[]).between(lo, hi)
    }

    /// Dots with vertical bars from `lo` to `hi`. An infinite end reaches the panel's edge.
    pub fn error_bars(x: &[f64], y: &[f64], lo: &[f64], hi: &[f64]) -> Self {
        Self::new(Kind::ErrorBars, x, y).between(lo, hi)
    }

    /// Dots with horizontal bars from `lo` to `hi`. An infinite end reaches the panel's edge.
    pub fn horizontal_bars(y: &[f64], x: &[f64], lo: &[f64], hi: &[f64]) -> Self {
        Self::new(Kind::HorizontalBars, x, y).between(lo, hi)
    }

    /// A bar from zero for each category of the y axis.
    pub fn bars(lengths: &[f64]) -> Self {
        Self::new(Kind::Bars, lengths, &(0..lengths.len()).map(|row| row as f64).collect::<Vec<_>>())
    }

    /// Bars that rise from zero, with one more edge than heights. The edges are evenly spaced.
    pub fn histogram(edges: &[f64], heights: &[f64]) -> Self {
        Self::new(Kind::Histogram, edges, heights)
    }

    /// An even grid of cells with a colour bar, and its label in the title. `z` is row-major, with `y` as the row. It hides
    /// earlier series, so add it first.
    pub fn shade(x: &[f64], y: &[f64], z: &[f64]) -> Self {
        Self { z: z.to_vec(), ..Self::new(Kind::Shade, x, y) }
    }

    /// The curve on which `z` equals `level`. `z` is row-major, with `y` as the row.
    pub fn contour(x: &[f64], y: &[f64], z: &[f64], level: f64) -> Self {
        Self { z: z.to_vec(), ..Self::new(Kind::Contour { level }, x, y) }
    }

    /// Names the series in the data alone.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.name = name.into();
        self
    }

    /// Names the series in the legend. Series with one label share an entry.
    pub fn label(mut self, label: impl Into<String>) -> Self {
        self.label = label.into();
        if self.name.is_empty() {
            self.name.clone_from(&self.label);
        }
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

    /// Its colour as it looks over white at this opacity.
    pub(super) fn hex(&self, opacity: f64) -> String {
        // Okabe and Ito's, with a wine and an olive in place of their black and pale yellow.
        const PALETTE: [u32; 8] = [0x0072b2, 0xd55e00, 0x009e73, 0xcc79a7, 0xe69f00, 0x56b4e9, 0x882255, 0x999933];
        let rgb = match self.colour.unwrap_or(Colour::Palette(0)) {
            Colour::Palette(position) => PALETTE[position % PALETTE.len()],
            Colour::Grey => 0x707070,
            Colour::Black => 0x000000,
        };
        let [_, red, green, blue] = rgb.to_be_bytes().map(|part| 255 - (f64::from(255 - part) * opacity) as u8);
        format!("#{red:02x}{green:02x}{blue:02x}")
    }

    /// Every value that the x axis should hold.
    pub(super) fn xs(&self) -> Vec<f64> {
        match self.kind {
            Kind::HorizontalBars => [&self.x[..], &self.lower, &self.upper].concat(),
            _ => self.x.clone(),
        }
    }

    /// Every value that the y axis should hold.
    pub(super) fn ys(&self) -> Vec<f64> {
        match self.kind {
            Kind::Band | Kind::ErrorBars => [&self.y[..], &self.lower, &self.upper].concat(),
            _ => self.y.clone(),
        }
    }
}
