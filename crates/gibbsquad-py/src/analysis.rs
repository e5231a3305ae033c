//! The fit behind a result, for the questions that are asked of it later.

use std::collections::HashSet;
use std::sync::Arc;

use gibbsquad::plots;
use pyo3::prelude::*;

use crate::arrays::to_bytes;
use crate::draws::Draws;
use crate::estimates::Estimates;
use crate::figure::Figure;
use crate::worker::run;

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Analysis(pub Arc<gibbsquad::Analysis>);

/// Each column's name and its native doubles.
type Columns = Vec<(String, Vec<u8>)>;

fn to_columns(columns: Vec<(String, &[f64])>) -> Columns {
    columns.into_iter().map(|(name, values)| (name, to_bytes(values))).collect()
}

#[pymethods]
impl Analysis {
    /// Gives these `estimates` their drivers.
    fn add_drivers(&self, py: Python<'_>, estimates: &Estimates) -> PyResult<()> {
        let analysis = Arc::clone(&self.0);
        let mut outputs = estimates.answers.outputs.clone();
        let outputs = run(py, move |caller| analysis.add_drivers(&mut outputs, caller).map(|()| outputs))?;
        estimates.keep_drivers(outputs);
        Ok(())
    }

    /// The draws' positions, and the other columns for the outputs of these names.
    fn predictions(
        &self,
        py: Python<'_>,
        names: HashSet<String>,
        draws: Option<&Draws>,
    ) -> PyResult<(Vec<usize>, Columns)> {
        let analysis = Arc::clone(&self.0);
        let draws = draws.map(|draws| Arc::clone(&draws.0));
        let mut all = run(py, move |caller| analysis.predictions(draws.as_deref(), caller))?;
        all.outputs.retain(|(name, _)| names.contains(name));
        let columns = to_columns(all.columns());
        Ok((all.draws, columns))
    }

    /// The draws' positions, each chain's rows among those, and the other columns for the outputs of these names.
    fn samples(
        &self,
        py: Python<'_>,
        names: HashSet<String>,
        draws: Option<&Draws>,
    ) -> PyResult<(Vec<usize>, Vec<Vec<usize>>, Columns)> {
        let analysis = Arc::clone(&self.0);
        let draws = draws.map(|draws| Arc::clone(&draws.0));
        let mut all = run(py, move |caller| analysis.samples(draws.as_deref(), caller))?;
        all.outputs.retain(|(name, _)| names.contains(name));
        let columns = to_columns(all.columns());
        Ok((all.draws, all.chains, columns))
    }

    fn plot_checks(&self, py: Python<'_>, estimates: &Estimates) -> PyResult<Figure> {
        let analysis = Arc::clone(&self.0);
        let outputs = estimates.answers.outputs.clone();
        let level = estimates.answers.level;
        run(py, move |caller| plots::checks(&outputs, level, |shown| analysis.checks(shown, caller)).map(Figure))
    }
}
