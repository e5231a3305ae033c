//! The Bayes classifier, on features that scikit-learn has validated.

use std::sync::Arc;

use gibbsquad::io::is_missing_label;
use gibbsquad::{Coefficient, FeatureColumn, FeatureRows, FitSettings, TrainingData};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;

use crate::arrays::to_bytes;
use crate::error::exception;
use crate::worker::run;

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    nodes: usize,
    seed: u64,
    method: String,
    standardize: bool,
    prior_sd: f64,
    radius: Option<f64>,
}

#[derive(FromPyObject)]
enum Column {
    Numbers(PyBuffer<f64>),
    /// The cells, and whether their type says that they are categories.
    Texts(Vec<Option<String>>, bool),
}

impl Column {
    fn copied(self, py: Python<'_>) -> PyResult<FeatureColumn> {
        match self {
            Self::Numbers(buffer) => buffer.to_vec(py).map(FeatureColumn::Numbers),
            Self::Texts(texts, true) => Ok(FeatureColumn::Categories(texts)),
            Self::Texts(texts, false) => Ok(FeatureColumn::Texts(
                texts.into_iter().map(|text| text.filter(|text| !is_missing_label(text))).collect(),
            )),
        }
    }
}

#[pyfunction]
pub fn are_categories(cells: Vec<Option<String>>) -> bool {
    gibbsquad::io::are_categories(cells.iter().flatten().map(String::as_str))
}

/// Doubles, with a row for each case and a column for each class.
type Table = Vec<u8>;

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Classifier(Arc<gibbsquad::Classifier>);

#[pymethods]
impl Classifier {
    #[new]
    fn from_json(json: &[u8]) -> PyResult<Self> {
        gibbsquad::Classifier::from_json(json).map(Arc::new).map(Self).map_err(exception)
    }

    fn __getnewargs__(&self) -> (Vec<u8>,) {
        (self.0.to_json(),)
    }

    /// The classifier, and the notes.
    #[staticmethod]
    fn fit(
        py: Python<'_>,
        features: Vec<(String, Column)>,
        labels: Vec<usize>,
        classes: Vec<String>,
        weights: Option<Vec<f64>>,
        settings: Settings,
    ) -> PyResult<(Self, Vec<String>)> {
        let Settings { nodes, seed, method, standardize, prior_sd, radius } = settings;
        let method = method.parse::<gibbsquad::Method>().map_err(exception)?;
        let settings = FitSettings { nodes, seed, method, standardize, prior_sd, radius };
        let columns =
            features.into_iter().map(|(name, column)| Ok((name, column.copied(py)?))).collect::<PyResult<_>>()?;
        run(py, move |caller| {
            let mut data =
                TrainingData { classes, labels, weights, ..TrainingData::default() }.with_columns(columns)?;
            let classifier = gibbsquad::fit(&data, &settings, caller)?;
            data.notes.extend(classifier.background().warning());
            Ok((Self(Arc::new(classifier)), data.notes))
        })
    }

    /// Each feature's name, and whether it has categories.
    #[getter]
    fn features(&self) -> Vec<(&String, bool)> {
        self.0.features().iter().enumerate().map(|(k, name)| (name, !self.0.categories(k).is_empty())).collect()
    }

    /// The number of terms of each feature, but for one that marks gaps, and whether it has that.
    #[getter]
    fn terms(&self) -> Vec<(usize, bool)> {
        (0..self.0.features().len()).map(|k| (self.0.categories(k).len().max(1), self.0.has_gaps(k))).collect()
    }

    /// Each one's term, mean and two ends.
    fn coefficients(&self, level: f64) -> PyResult<Vec<(String, f64, f64, f64)>> {
        let all = self.0.coefficients(level).map_err(exception)?;
        Ok(all.into_iter().map(|Coefficient { term, mean, lower, upper, .. }| (term, mean, lower, upper)).collect())
    }

    /// The probabilities; or at a `level`, the ends of their errors or of their credible intervals. Then the notes.
    fn predict(
        &self,
        py: Python<'_>,
        columns: Vec<Column>,
        level: Option<f64>,
        is_credible: bool,
    ) -> PyResult<(Vec<Table>, Vec<String>)> {
        let columns = columns.into_iter().map(|column| column.copied(py)).collect::<PyResult<_>>()?;
        let classifier = Arc::clone(&self.0);
        run(py, move |caller| {
            let FeatureRows { rows, notes } = classifier.features_of(columns)?;
            let tables = match level {
                None => vec![classifier.all_probabilities(&rows, caller)?],
                Some(level) if is_credible => classifier.credible_intervals(&rows, level, caller)?.into(),
                Some(level) => classifier.predict(&rows, level, caller).map(|all| vec![all.lower, all.upper])?,
            };
            Ok((tables.iter().map(|table| to_bytes(table.values())).collect(), notes))
        })
    }
}
