//! A node set, its files and its estimates.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use gibbsquad::study::Ledger;
use gibbsquad::{EstimateSettings, Monitor, Runs, ThinSettings, estimate_with, plots};
use pyo3::prelude::*;

use crate::analysis::Analysis;
use crate::arrays::{Entry, results_frame};
use crate::columns::{Description, describe};
use crate::draws::Draws;
use crate::error::exception;
use crate::estimates::Estimates;
use crate::figure::Figure;
use crate::run::Run;
use crate::worker::run;

/// The fields of the Python `Settings`.
#[derive(FromPyObject)]
pub struct Settings(f64, Vec<f64>, bool, Option<String>, Vec<String>, Vec<(String, String)>, bool, Option<String>);

impl Settings {
    pub fn parse(self) -> PyResult<EstimateSettings> {
        let Self(level, quantiles, allow_missing, estimator, events, differences, pointwise, missing) = self;
        let probabilities = events.iter().map(|event| event.parse().map_err(exception)).collect::<PyResult<_>>()?;
        let estimator = estimator.as_deref().map(str::parse).transpose().map_err(exception)?;
        Ok(EstimateSettings {
            level,
            quantiles,
            allow_missing,
            no_data: missing.as_deref().map(str::parse).transpose().map_err(exception)?.unwrap_or_default(),
            estimator,
            probabilities,
            differences,
            pointwise,
            drivers: false,
        })
    }
}

/// Files of results, tables of them, or runs by their nodes' numbers from 1.
#[derive(FromPyObject)]
pub enum Outputs {
    Runs(BTreeMap<usize, Run>),
    Tables(Vec<Vec<Entry>>),
    Files(Vec<PathBuf>),
}

impl Outputs {
    pub fn runs(self, nodes: &gibbsquad::Nodes, monitor: &dyn Monitor) -> gibbsquad::Result<Runs> {
        match self {
            Self::Runs(runs) => {
                let mut ledger = Ledger::default();
                for (number, Run(run)) in runs {
                    ledger.keep(nodes.rows(), number - 1, run)?;
                }
                ledger.runs(nodes.rows())
            }
            Self::Files(paths) => Runs::read_all(&paths, nodes, monitor),
            Self::Tables(tables) => {
                let mut notes = Vec::new();
                let frames = tables.into_iter().map(|table| results_frame(table, &mut notes));
                let mut runs = Runs::from_frames(&frames.collect::<gibbsquad::Result<Vec<_>>>()?, nodes)?;
                runs.notes.append(&mut notes);
                Ok(runs)
            }
        }
    }
}

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Nodes(pub Arc<gibbsquad::Nodes>);

impl From<gibbsquad::Nodes> for Nodes {
    fn from(nodes: gibbsquad::Nodes) -> Self {
        Self(Arc::new(nodes))
    }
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

    /// From the draws that they hold: the nodes, their gain and the notes.
    fn extend(
        &self,
        py: Python<'_>,
        count: usize,
        seed: u64,
        free: bool,
        results: Option<Outputs>,
    ) -> PyResult<(Self, Option<f64>, Vec<String>)> {
        let nodes = Arc::clone(&self.0);
        let thinned = run(py, move |caller| {
            let runs = results.map(|results| results.runs(&nodes, caller)).transpose()?;
            nodes.extend(&ThinSettings { seed, free, runs, ..ThinSettings::new(count) }, caller)
        })?;
        Ok((thinned.nodes.into(), thinned.gain, thinned.notes))
    }

    fn plot(&self, py: Python<'_>) -> PyResult<Figure> {
        py.detach(|| plots::nodes(&self.0.held_draws()?, &self.0)).map(Figure).map_err(exception)
    }

    fn check_settings(&self, settings: Settings) -> PyResult<()> {
        settings.parse()?.check(&self.0).map_err(exception)
    }

    fn estimate(&self, py: Python<'_>, outputs: Outputs, settings: Settings) -> PyResult<(Estimates, Analysis)> {
        let nodes = Arc::clone(&self.0);
        let settings = settings.parse()?;
        run(py, move |caller| {
            let are_runs = matches!(outputs, Outputs::Runs(_));
            let runs = outputs.runs(&nodes, caller)?;
            let runs = Arc::new(if are_runs { runs.without_partial_outputs(&settings)?.into_owned() } else { runs });
            Ok((estimate_with(&nodes, &runs, &settings, caller)?.into(), Analysis { nodes, runs, settings }))
        })
    }
}
