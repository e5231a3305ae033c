//! Figures as SVG or PNG.
//!
//! ```
//! use gibbsquad_plot::figure::{Figure, Panel, Series};
//!
//! let error = Series::line_with_markers(&[10.0, 100.0, 1000.0], &[0.3, 0.02, 0.001]).label("Gibbs");
//! let panel = Panel::new("nodes", "error").log_x().log_y().with(error);
//! let svg = Figure::new(vec![panel], 1).render("error.svg".as_ref())?;
//! assert!(svg.starts_with(b"<svg"));
//! # Ok::<(), gibbsquad_plot::Error>(())
//! ```
//!
//! A figure is plain data until kuva draws it. Text is drawn as it is written, and values that an axis cannot show
//! are left out. Each detour around kuva says what goes wrong without it.

mod axis;
mod grid;
mod layout;
mod marks;
mod panel;
mod series;
mod text;

use std::path::Path;

use gibbsquad_quadrature::{Error, Result};
use kuva::RasterBackend;
use kuva::backend::svg::SvgBackend;

pub use panel::{AxisOptions, Panel};
pub use series::{Colour, Kind, Series};

const MAX_PANELS: usize = 400;

enum Format {
    Svg,
    Png,
}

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

    /// What it shows, row by row.
    pub fn panels(&self) -> &[Panel] {
        &self.panels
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
        let scene = grid::draw(self);
        match format {
            Format::Svg => Ok(SvgBackend::new().render_scene(&scene).into_bytes()),
            Format::Png => RasterBackend::new().with_scale(2.0).render_scene(&scene).map_err(|why| refusal(path, why)),
        }
    }
}
