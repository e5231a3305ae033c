//! What the caller says about one panel.

use super::series::{Colour, Series};

/// One pair of axes and what is drawn on them. With no series, it is a gap in the grid.
#[derive(Debug, Clone)]
pub struct Panel {
    /// The text above it.
    pub title: String,
    /// The horizontal axis.
    pub x: AxisOptions,
    /// The vertical axis.
    pub y: AxisOptions,
    /// From the back to the front.
    pub series: Vec<Series>,
}

/// What the caller says about one axis.
#[derive(Debug, Clone, Default)]
pub struct AxisOptions {
    /// The text beside it.
    pub label: String,
    /// Whether it is logarithmic.
    pub is_log: bool,
    /// Whether its values are seconds since 1970.
    pub is_time: bool,
    /// Its ends, if they are not to fit the data.
    pub range: Option<(f64, f64)>,
    /// The names of the positions 0, 1, 2, ….
    pub categories: Vec<String>,
}

impl Panel {
    /// Linear axes that fit the data.
    pub fn new(x_label: impl Into<String>, y_label: impl Into<String>) -> Self {
        let axis = |label| AxisOptions { label, ..AxisOptions::default() };
        Self { title: String::new(), x: axis(x_label.into()), y: axis(y_label.into()), series: Vec::new() }
    }

    /// Sets the title above this panel.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// Makes the x axis logarithmic.
    pub fn log_x(mut self) -> Self {
        self.x.is_log = true;
        self
    }

    /// Makes the y axis logarithmic.
    pub fn log_y(mut self) -> Self {
        self.y.is_log = true;
        self
    }

    /// Fixes the ends of the x axis. An end that the axis cannot show, such as NaN, still fits the data.
    pub fn x_range(mut self, lo: f64, hi: f64) -> Self {
        self.x.range = Some((lo, hi));
        self
    }

    /// Fixes the ends of the y axis, as [`x_range`](Self::x_range) does.
    pub fn y_range(mut self, lo: f64, hi: f64) -> Self {
        self.y.range = Some((lo, hi));
        self
    }

    /// Labels the positions 0, 1, 2, … of the x axis, from the left.
    pub fn x_categories(mut self, names: Vec<String>) -> Self {
        self.x.categories = names;
        self
    }

    /// Labels the positions 0, 1, 2, … of the y axis, from the bottom.
    pub fn y_categories(mut self, names: Vec<String>) -> Self {
        self.y.categories = names;
        self
    }

    /// Draws a series over the earlier ones.
    ///
    /// Unless it has a colour, it takes that of an earlier series with its label; else the next in the palette if it
    /// has a label, and the first if it has none.
    pub fn with(mut self, mut series: Series) -> Self {
        if series.colour.is_none() && !series.label.is_empty() {
            let labelled = || self.series.iter().filter(|earlier| !earlier.label.is_empty());
            let next = labelled().filter_map(|earlier| match earlier.colour {
                Some(Colour::Palette(position)) => Some(position.saturating_add(1)),
                _ => None,
            });
            let namesake = labelled().find(|earlier| earlier.label == series.label);
            series.colour = namesake.map_or(next.max().map(Colour::Palette), |earlier| earlier.colour);
        }
        series.colour.get_or_insert(Colour::Palette(0));
        self.series.push(series);
        self
    }
}
