//! The answers behind a Python `Result`.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gibbsquad::eval::{Interval, Quantile};
use gibbsquad::{Driver, Drivers, EstimatorKind, EventProbability, Output, plots};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;

use crate::arrays::to_bytes;
use crate::figure::Figure;
use crate::pickled::{DecisionRecord, Record};

#[pyclass(frozen, module = "gibbsquad._native")]
pub struct Estimates {
    /// Its outputs have no drivers.
    pub answers: gibbsquad::Estimates,
    /// By output. They are found late and take time, so all selections from one result share them.
    drivers: Arc<Mutex<HashMap<String, Drivers>>>,
}

/// Each parameter's name and share.
type Shares = Vec<(String, f64)>;

impl From<gibbsquad::Estimates> for Estimates {
    fn from(mut answers: gibbsquad::Estimates) -> Self {
        let take = |output: &mut Output| Some((output.name.clone(), output.drivers.take()?));
        let drivers = answers.outputs.iter_mut().filter_map(take).collect();
        Self { answers, drivers: Arc::new(Mutex::new(drivers)) }
    }
}

impl Estimates {
    fn known_drivers(&self) -> MutexGuard<'_, HashMap<String, Drivers>> {
        self.drivers.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes them from copies of its outputs.
    pub fn keep_drivers(&self, outputs: Vec<Output>) {
        self.known_drivers().extend(outputs.into_iter().filter_map(|output| Some((output.name, output.drivers?))));
    }

    /// A copy in which the outputs that are `wanted` have their drivers, as far as those are known.
    fn with_drivers_of(&self, wanted: impl Fn(&str) -> bool) -> gibbsquad::Estimates {
        let known = self.known_drivers();
        let mut answers = self.answers.clone();
        for output in answers.outputs.iter_mut().filter(|output| wanted(&output.name)) {
            output.drivers = known.get(&output.name).cloned();
        }
        answers
    }

    fn output(&self, position: usize) -> PyResult<&Output> {
        self.answers.outputs.get(position).ok_or_else(|| PyIndexError::new_err(position))
    }

    /// Native doubles, one for each output.
    fn array(&self, value: impl Fn(&Interval) -> f64) -> Vec<u8> {
        to_bytes(&Vec::from_iter(self.answers.outputs.iter().map(|output| value(&output.interval))))
    }
}

#[pymethods]
impl Estimates {
    #[staticmethod]
    fn from_record(record: Record) -> Self {
        gibbsquad::Estimates::from(record).into()
    }

    fn to_record(&self) -> Record {
        self.with_drivers_of(|_| true).into()
    }

    #[getter]
    fn level(&self) -> f64 {
        self.answers.level
    }

    #[getter]
    fn pointwise(&self) -> bool {
        self.answers.pointwise
    }

    #[getter]
    fn estimator(&self) -> &'static str {
        match self.answers.estimator {
            EstimatorKind::Emulator => "emulator",
            EstimatorKind::Average => "average",
        }
    }

    #[getter]
    fn missing(&self) -> &[usize] {
        &self.answers.missing
    }

    #[getter]
    fn advice(&self) -> &str {
        &self.answers.advice
    }

    #[getter]
    fn notes(&self) -> &[String] {
        &self.answers.notes
    }

    #[getter]
    fn names(&self) -> Vec<&String> {
        self.answers.outputs.iter().map(|output| &output.name).collect()
    }

    /// For each output, the array that it belongs to, or its own name.
    #[getter]
    fn variables(&self) -> Vec<&String> {
        self.answers.outputs.iter().map(|output| &output.column.variable).collect()
    }

    /// One output's label and place along each axis of its array.
    fn index(&self, position: usize) -> PyResult<Vec<(&String, usize)>> {
        Ok(self.output(position)?.column.index.iter().map(|label| (&label.text, label.position)).collect())
    }

    fn axis_names(&self, position: usize) -> PyResult<&[Option<String>]> {
        Ok(&self.output(position)?.axis_names)
    }

    /// Of the output with this name, or of the elements of this array.
    fn positions_of(&self, name: &str) -> Vec<usize> {
        let outputs = self.answers.outputs.iter().enumerate();
        outputs.filter(|(_, output)| output.name == name || output.column.variable == name).map(|(at, _)| at).collect()
    }

    /// The outputs at these positions, with their events and conditions. The advice and any decision are about all
    /// outputs, so they are left out.
    fn select(&self, positions: Vec<usize>) -> PyResult<Self> {
        let outputs: Vec<Output> = positions.iter().map(|&at| self.output(at).cloned()).collect::<PyResult<_>>()?;
        let names: HashSet<&String> = outputs.iter().map(|output| &output.name).collect();
        let conditions: HashSet<&String> = outputs.iter().filter_map(|output| output.given.as_ref()).collect();
        let is_kept = |event: &&EventProbability| {
            names.contains(&event.output) || conditions.iter().any(|given| given.contains(&event.event))
        };
        let events = self.answers.probabilities.iter().filter(is_kept);
        let answers = gibbsquad::Estimates {
            probabilities: events.cloned().collect(),
            outputs,
            missing: self.answers.missing.clone(),
            decisions: Vec::new(),
            scatters: Vec::new(),
            advice: String::new(),
            notes: self.answers.notes.clone(),
            ..self.answers
        };
        Ok(Self { answers, drivers: Arc::clone(&self.drivers) })
    }

    /// Its value for each output, with NaN where there is none.
    fn statistic(&self, name: &str) -> PyResult<Vec<u8>> {
        Ok(match name {
            "estimate" => self.array(|interval| interval.estimate),
            "lower" => self.array(|interval| interval.lower),
            "upper" => self.array(|interval| interval.upper),
            "node_se" => self.array(|interval| interval.node_se),
            "draws_se" => self.array(|interval| interval.draws_se),
            "fit" => self.array(|interval| interval.fit.unwrap_or(f64::NAN)),
            "noise" => self.array(|interval| interval.noise.unwrap_or(f64::NAN)),
            _ => return Err(PyValueError::new_err(format!("there is no statistic {name:?}"))),
        })
    }

    /// Each one's probability, and then its estimate and its two ends for each output.
    fn quantiles(&self) -> Vec<(f64, [Vec<u8>; 3])> {
        let ends = |interval: &Interval, k: usize| interval.quantiles.get(k).map_or([f64::NAN; 3], Quantile::with_ends);
        let arrays = |k: usize| [0, 1, 2].map(|part| self.array(|interval| ends(interval, k)[part]));
        self.answers.quantile_levels().into_iter().enumerate().map(|(k, p)| (p, arrays(k))).collect()
    }

    /// Each output that is taken under conditions, with those.
    fn given(&self) -> Vec<(&String, &String)> {
        self.answers.outputs.iter().filter_map(|output| Some((&output.name, output.given.as_ref()?))).collect()
    }

    fn decisions(&self) -> Vec<DecisionRecord> {
        self.answers.decisions.iter().cloned().map(DecisionRecord::from).collect()
    }

    /// Each event, its label with any conditions, its chance and that one's two ends.
    fn probabilities(&self) -> Vec<(&String, String, f64, f64, f64)> {
        let events = self.answers.probabilities.iter();
        events
            .map(|all @ EventProbability { event, probability: p, .. }| {
                (event, all.label(), p.estimate, p.lower, p.upper)
            })
            .collect()
    }

    #[getter]
    fn has_drivers(&self) -> bool {
        let known = self.known_drivers();
        self.answers.outputs.iter().all(|output| known.contains_key(&output.name))
    }

    /// Each output's name, its shares by column or by variable, and whether those are in doubt.
    fn drivers(&self, by_variable: bool) -> Vec<(String, Shares, bool)> {
        let of_output = |output: Output| {
            let Drivers { columns, variables, are_reliable } = output.drivers.unwrap_or_default();
            let is_in_doubt = !columns.is_empty() && !are_reliable;
            let chosen = if by_variable { variables } else { columns };
            (output.name, chosen.into_iter().map(|Driver { name, share }| (name, share)).collect(), is_in_doubt)
        };
        self.with_drivers_of(|_| true).outputs.into_iter().map(of_output).collect()
    }

    /// With the drivers of the outputs that have these names.
    fn plot(&self, drivers_of: HashSet<String>) -> Figure {
        Figure(plots::estimates(&self.with_drivers_of(|name| drivers_of.contains(name))))
    }
}
