//! A node set, its files and its estimates.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use gibbsquad::{ThinSettings, Thinned, plots};
use pyo3::prelude::*;

use crate::analysis::Analysis;
use crate::columns::{Description, describe};
use crate::draws::Draws;
use crate::error::exception;
use crate::estimates::Estimates;
use crate::figure::Figure;
use crate::results::Results;
use crate::settings::Settings;
use crate::worker::run;

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Nodes(pub Arc<gibbsquad::Nodes>);

impl From<gibbsquad::Nodes> for Nodes {
    fn from(nodes: gibbsquad::Nodes) -> Self {
        Self(Arc::new(nodes))
    }
}

/// The nodes, their gain on smooth functions, and the notes.
type Chosen = (Nodes, Option<f64>, Vec<String>);

fn chosen(Thinned { nodes, gain, notes }: Thinned) -> Chosen {
    (nodes.into(), gain.map(|gain| gain.on_smooth), notes)
}

#[pymethods]
impl Nodes {
    #[new]
    fn from_json(json: &[u8]) -> PyResult<Self> {
        gibbsquad::Nodes::from_json(json).map(Self::from).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_json(),)
    }

    #[staticmethod]
    fn load(py: Python<'_>, csv: PathBuf, record: Option<PathBuf>) -> PyResult<Self> {
        let record = record.unwrap_or_else(|| gibbsquad::Nodes::record_path(&csv));
        run(py, move |_| gibbsquad::Nodes::load(&csv, &record).map(Self::from))
    }

    #[staticmethod]
    fn thin(
        py: Python<'_>,
        draws: &Draws,
        count: usize,
        seed: u64,
        free: bool,
        earlier: Option<PyRef<'_, Self>>,
        results: Option<Results>,
    ) -> PyResult<Chosen> {
        let draws = Arc::clone(&draws.0);
        let earlier = earlier.map(|nodes| Arc::clone(&nodes.0));
        let thinned = run(py, move |caller| {
            let runs = earlier.as_ref().zip(results).map(|(nodes, results)| results.runs(nodes, caller)).transpose()?;
            let earlier = earlier.map(|nodes| nodes.rows().clone());
            let settings = ThinSettings { nodes: count, seed, free, earlier };
            match runs {
                Some(runs) => gibbsquad::steer(&*draws, &settings, &runs, caller),
                None => gibbsquad::thin(&*draws, &settings, caller),
            }
        })?;
        Ok(chosen(thinned))
    }

    fn save(&self, py: Python<'_>, csv: PathBuf, overwrite: bool) -> PyResult<()> {
        py.detach(|| if overwrite { self.0.overwrite(&csv) } else { self.0.save(&csv) }).map_err(exception)
    }

    #[getter]
    fn names(&self) -> &[String] {
        &self.0.rows().names
    }

    #[getter]
    fn description(&self) -> Description {
        describe(&self.0.rows().columns)
    }

    /// For each category and each column of long integers: whether it is a category, and each node's text.
    #[getter]
    fn texts(&self) -> BTreeMap<usize, (bool, Vec<&str>)> {
        let rows = self.0.rows();
        let of_column = |k: usize| {
            let texts = (0..rows.points.len()).map(|node| rows.text(node, k)).collect::<Option<_>>()?;
            Some((k, (rows.columns[k].levels.is_some(), texts)))
        };
        (0..rows.names.len()).filter_map(of_column).collect()
    }

    #[getter]
    fn points(&self) -> Vec<&[f64]> {
        self.0.points().rows().collect()
    }

    #[getter]
    fn draws(&self) -> &[Option<usize>] {
        &self.0.rows().draws
    }

    #[getter]
    fn chains(&self) -> &[Option<i64>] {
        &self.0.rows().chains
    }

    #[getter]
    fn steered(&self) -> &[usize] {
        &self.0.rows().steered
    }

    fn first(&self, count: usize) -> PyResult<Self> {
        self.0.first(count).map(Self::from).map_err(exception)
    }

    fn with_draws(&self, py: Python<'_>, draws: &Draws) -> PyResult<Self> {
        let nodes = Arc::clone(&self.0);
        let sample = Arc::clone(&draws.0);
        run(py, move |_| nodes.with_draws(&*sample).map(Self::from))
    }

    /// From the draws that they hold.
    fn extend(
        &self,
        py: Python<'_>,
        count: usize,
        seed: u64,
        free: bool,
        results: Option<Results>,
    ) -> PyResult<Chosen> {
        let nodes = Arc::clone(&self.0);
        let thinned = run(py, move |caller| {
            let runs = results.map(|results| results.runs(&nodes, caller)).transpose()?;
            let settings = ThinSettings { seed, free, ..ThinSettings::new(count) };
            runs.map_or_else(|| nodes.extend(&settings, caller), |runs| nodes.steer(&settings, &runs, caller))
        })?;
        Ok(chosen(thinned))
    }

    fn plot(&self, py: Python<'_>) -> PyResult<Figure> {
        py.detach(|| plots::nodes(&self.0.held_draws()?, &self.0)).map(Figure).map_err(exception)
    }

    fn check_settings(&self, settings: Settings) -> PyResult<()> {
        settings.parse()?.check(&self.0).map_err(exception)
    }

    fn estimate(&self, py: Python<'_>, results: Results, settings: Settings) -> PyResult<(Estimates, Analysis)> {
        let nodes = Arc::clone(&self.0);
        let settings = settings.parse()?;
        run(py, move |caller| {
            let are_runs = matches!(results, Results::Runs(_));
            let runs = results.runs(&nodes, caller)?;
            let runs =
                if are_runs { runs.without_partial_outputs(&settings, nodes.rows())?.into_owned() } else { runs };
            let analysis = gibbsquad::Analysis::new(&nodes, &runs, &settings, caller)?;
            Ok((analysis.estimates(caller)?.into(), Analysis(analysis.into())))
        })
    }
}
