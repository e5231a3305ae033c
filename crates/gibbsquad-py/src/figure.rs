//! A figure that saves itself and shows itself in a notebook.

use std::path::{Path, PathBuf};

use gibbsquad::figure::{self, AxisOptions, Kind, Panel, Series};
use gibbsquad::io::write_all;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::error::exception;

/// A figure. A notebook shows it, and `save` writes it.
#[pyclass(frozen, module = "gibbsquad")]
pub struct Figure(pub figure::Figure);

#[pymethods]
impl Figure {
    /// Writes a PNG or SVG file, as the extension asks.
    fn save(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| Ok::<_, gibbsquad::Error>(write_all(&[(&path, &self.0.render(&path)?)])?)).map_err(exception)
    }

    /// What it shows, for your own plotting: a dict for each panel, with its `title`, `x_label`, `y_label`,
    /// `x_categories`, `y_categories` and `series`. Each series has a `name`, a `kind`, and those of the arrays `x`, `y`,
    /// `lower`, `upper` and `z` that it uses.
    fn data<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        self.0.panels().iter().map(|panel| panel_items(py, panel)).collect()
    }

    fn _repr_png_(&self, py: Python<'_>) -> PyResult<Vec<u8>> {
        py.detach(|| self.0.render(Path::new("figure.png"))).map_err(exception)
    }

    fn __repr__(&self) -> &'static str {
        "<gibbsquad.Figure: write it with .save('name.png')>"
    }
}

fn panel_items<'py>(py: Python<'py>, panel: &Panel) -> PyResult<Bound<'py, PyDict>> {
    let items = PyDict::new(py);
    items.set_item("title", &panel.title)?;
    for (name, axis) in [("x", &panel.x), ("y", &panel.y)] {
        items.set_item(format!("{name}_label"), &axis.label)?;
        items.set_item(format!("{name}_categories"), &axis.categories)?;
    }
    // Those without data are only in the legend.
    let drawn = panel.series.iter().filter(|series| !series.x.is_empty());
    items.set_item("series", drawn.map(|series| series_items(py, series, &panel.x)).collect::<PyResult<Vec<_>>>()?)?;
    Ok(items)
}

fn series_items<'py>(py: Python<'py>, series: &Series, x_axis: &AxisOptions) -> PyResult<Bound<'py, PyDict>> {
    let Series { kind, name, x, y, lower, upper, z, .. } = series;
    let items = PyDict::new(py);
    items.set_item("name", name)?;
    let kind = match kind {
        Kind::Line | Kind::LineWithMarkers => "line",
        Kind::Points => "points",
        Kind::Band => "band",
        Kind::ErrorBars => "y_errors",
        Kind::HorizontalBars => "x_errors",
        Kind::Bars => "bars",
        Kind::Histogram => "histogram",
        Kind::Shade => "shade",
        Kind::Contour { .. } => "contour",
    };
    items.set_item("kind", kind)?;
    let numpy = py.import("numpy")?;
    for (key, values) in [("x", x), ("y", y), ("lower", lower), ("upper", upper), ("z", z)] {
        let array = numpy.call_method1("array", (values,))?;
        match key {
            _ if values.is_empty() => {}
            "x" if x_axis.is_time => {
                let microseconds = array.mul(1e6)?.call_method0("round")?;
                items.set_item(key, microseconds.call_method1("astype", ("datetime64[us]",))?)?;
            }
            "z" => items.set_item(key, array.call_method1("reshape", (y.len(), x.len()))?)?,
            _ => items.set_item(key, array)?,
        }
    }
    Ok(items)
}
