//! Figures as SVG or PNG.
//!
//! ```
//! use gibbsquad::figure::{Figure, Panel, Series};
//!
//! let error = Series::line_with_markers(&[10.0, 100.0, 1000.0], &[0.3, 0.02, 0.001]).label("Gibbs");
//! let panel = Panel::new("nodes", "error").log_x().log_y().with(error);
//! let svg = Figure::new(vec![panel], 1).render("error.svg".as_ref())?;
//! assert!(svg.starts_with(b"<svg"));
//! # Ok::<(), gibbsquad::Error>(())
//! ```
//!
//! Text is drawn as it is written, and values that an axis cannot show are left out. kuva does the drawing. Axes and
//! layout are decided here, so that any range of doubles gets readable ticks.

mod axis;
mod canvas;
mod contour;
mod frame;
mod legend;
mod marks;
mod panel;
mod series;
mod ticks;

use std::path::Path;

pub use panel::Panel;
pub use series::{Colour, Series};

use crate::error::{Error, Result};
use canvas::{Anchor, Area, Canvas, Format, Label};
use frame::{Frame, Margins};
use legend::Legend;

const MAX_PANELS: usize = 400;
const BORDER: f64 = 10.0;
const TITLE_SIZE: u32 = 16;
const TITLE_LINE: f64 = 22.0;

/// A grid of panels.
#[derive(Debug, Clone)]
pub struct Figure {
    panels: Vec<Panel>,
    columns: usize,
    title: String,
}

/// Checks, before long work, that [`Figure::render`] knows the path's extension.
///
/// # Errors
///
/// Unless it is `.svg` or `.png`, in either letter case.
pub fn check_format(path: &Path) -> Result<()> {
    format_of(path).map(drop)
}

fn refusal(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("{}: {cause}", path.display()))
}

fn format_of(path: &Path) -> Result<Format> {
    match path.extension() {
        Some(extension) if extension.eq_ignore_ascii_case("svg") => Ok(Format::Svg),
        Some(extension) if extension.eq_ignore_ascii_case("png") => Ok(Format::Png),
        _ => Err(refusal(path, "a plot's name must end in .svg or .png")),
    }
}

impl Figure {
    /// Lays the panels out row by row. If they all have the same legend, it is drawn once.
    pub fn new(panels: Vec<Panel>, columns: usize) -> Self {
        Self { columns: columns.min(panels.len()).max(1), panels, title: String::new() }
    }

    /// Sets the title above all panels.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.title = title.into();
        self
    }

    /// The bytes of an SVG or PNG file, as the path's extension asks. Nothing is written.
    ///
    /// # Errors
    ///
    /// As [`check_format`], and if there are more than 400 panels.
    pub fn render(&self, path: &Path) -> Result<Vec<u8>> {
        let format = format_of(path)?;
        if self.panels.len() > MAX_PANELS {
            return Err(refusal(path, format!("more than the limit of {MAX_PANELS} panels")));
        }
        self.draw().encode(format).map_err(|cause| refusal(path, cause))
    }

    fn draw(&self) -> Canvas {
        let (width, height) = match self.columns {
            1 if self.panels.len() > 2 => (540.0, 170.0),
            1 => (540.0, 340.0),
            2 => (360.0, 260.0),
            3 => (270.0, 210.0),
            _ => (200.0, 165.0),
        };
        let frames: Vec<Frame> = self.panels.iter().map(|panel| Frame::new(panel, width, height)).collect();
        let legends: Vec<Legend> = self.panels.iter().map(|panel| Legend::of(&panel.series)).collect();
        let mut filled = legends.iter().filter(|legend| !legend.is_empty());
        let shared = filled.next().filter(|first| filled.all(|other| other.looks_like(first)));

        // Shared margins keep the axes of a column, and of a row, in line.
        let in_column = |column| frames.iter().skip(column).step_by(self.columns);
        let columns: Vec<Margins> = (0..self.columns).map(|column| Margins::around(in_column(column))).collect();
        let inner_width: f64 = columns.iter().map(|margins| margins.left + width + margins.right).sum();

        let mut canvas = Canvas::new();
        let mut y = BORDER;
        for line in canvas::wrapped(&self.title, TITLE_SIZE, inner_width) {
            let middle = (BORDER + inner_width / 2.0, y + TITLE_LINE / 2.0);
            canvas.text(middle, Label::new(&line, TITLE_SIZE, Anchor::Middle));
            y += TITLE_LINE;
        }
        for (row, legends) in frames.chunks(self.columns).zip(legends.chunks(self.columns)) {
            let margins = Margins::around(row.iter());
            let height = row.iter().map(|frame| frame.height).fold(0.0, f64::max);
            let mut x = BORDER;
            let mut bottom = y + margins.top + height + margins.bottom;
            for ((frame, legend), column) in row.iter().zip(legends).zip(&columns) {
                let area = Area { left: x + column.left, top: y + margins.top, width, height };
                frame.draw(&mut canvas, area);
                if shared.is_none() && !legend.is_empty() {
                    let top = area.bottom() + frame.margins().bottom;
                    bottom = bottom.max(top + legend.draw(&mut canvas, (area.left, top), width) + BORDER);
                }
                x = area.right() + column.right;
            }
            y = bottom;
        }
        if let Some(legend) = shared {
            let left = columns[0].left;
            y += legend.draw(&mut canvas, (BORDER + left, y), inner_width - left - columns[self.columns - 1].right);
        }
        canvas.resize(inner_width + 2.0 * BORDER, y + BORDER);
        canvas
    }
}
