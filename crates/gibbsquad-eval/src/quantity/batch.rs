//! Working out quantities in many runs at once.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use gibbsquad_core::{Error, Points};

use super::{Formula, Quantity, Rule};

type Values = Arc<Vec<f64>>;

/// Some runs, with the formulas that have been worked out in them so far.
pub(crate) struct Batch<'a> {
    /// The runs go over these in passes.
    points: &'a Points,
    runs: usize,
    outputs: BTreeMap<usize, Values>,
    /// By their addresses, which the lifetime keeps from being reused.
    formulas: HashMap<*const Formula, Values>,
    calls: HashMap<*const Quantity, Vec<Values>>,
}

impl<'a> Batch<'a> {
    /// So many `runs`, with the values of each output that will be needed.
    pub fn new(points: &'a Points, runs: usize, outputs: impl IntoIterator<Item = (usize, Vec<f64>)>) -> Self {
        let outputs = outputs.into_iter().map(|(output, values)| (output, Arc::new(values))).collect();
        Self { points, runs, outputs, formulas: HashMap::new(), calls: HashMap::new() }
    }

    /// Each quantity in each run, with NaN where it is undefined or infinite.
    pub fn into_values(mut self, quantities: &[&'a Quantity]) -> Result<Vec<Vec<f64>>, Error> {
        let all: Vec<Values> = quantities.iter().map(|quantity| self.values(quantity)).collect::<Result<_, _>>()?;
        drop(self);
        let finish = |(quantity, values): (&&Quantity, Values)| {
            let mut values = Arc::unwrap_or_clone(values);
            if !matches!(quantity, Quantity::Output(_)) {
                for value in &mut values {
                    *value = if value.is_finite() { *value } else { f64::NAN };
                }
            }
            values
        };
        Ok(quantities.iter().zip(all).map(finish).collect())
    }

    pub fn values(&mut self, quantity: &'a Quantity) -> Result<Values, Error> {
        Ok(match quantity {
            Quantity::Output(output) => Arc::clone(&self.outputs[output]),
            Quantity::Parameter(column) => {
                Arc::new(self.points.column(*column).repeat(self.runs / self.points.len().max(1)))
            }
            Quantity::Constant(value) => Arc::new(vec![*value; self.runs]),
            Quantity::Formula(formula) => {
                let address = Arc::as_ptr(formula);
                if !self.formulas.contains_key(&address) {
                    let values = self.work_out(formula)?;
                    self.formulas.insert(address, values);
                }
                Arc::clone(&self.formulas[&address])
            }
        })
    }

    fn work_out(&mut self, formula: &'a Formula) -> Result<Values, Error> {
        // All results of one call share their list of arguments.
        let call = formula.arguments.as_ptr();
        if let (Rule::Call(_, place), Some(results)) = (&formula.rule, self.calls.get(&call)) {
            return Ok(Arc::clone(&results[*place]));
        }
        let arguments: Vec<Values> = formula.arguments.iter().map(|it| self.values(it)).collect::<Result<_, _>>()?;
        let arguments: Vec<&[f64]> = arguments.iter().map(|values| &values[..]).collect();
        match &formula.rule {
            Rule::Operation(operation) => Ok(Arc::new(operation.apply(&arguments))),
            Rule::Call(..) if self.runs == 0 => Ok(Values::default()),
            Rule::Call(function, place) => {
                let results: Vec<Values> = function.call(&arguments)?.into_iter().map(Arc::new).collect();
                if results.len() <= *place || results.iter().any(|values| values.len() != self.runs) {
                    return Err(Error::Settings("a function must give each of its results for each run".into()));
                }
                Ok(Arc::clone(&self.calls.entry(call).or_insert(results)[*place]))
            }
        }
    }
}
