//! A function in the user's own language, in place of an expression.

use std::collections::BTreeSet;
use std::fmt::Debug;
use std::sync::Arc;

use gibbsquad_eval::{Function, Operation, Quantity, RealRuns};

use super::array::{Worked, check_size, size_of};
use super::{Array, Axis, PerRun, Scope, Value};
use crate::{Error, Result};

/// A function of one run's outputs, parameters, constants and definitions.
pub trait RunFunction: Debug + Send + Sync {
    /// The names of those that it takes.
    fn arguments(&self) -> &[String];

    /// Finds what it returns, by trying it on these `arguments`.
    ///
    /// # Errors
    ///
    /// If it fails, or returns no numbers.
    fn prepare(&self, arguments: &[Argument]) -> Result<Prepared>;
}

/// One argument of a [`RunFunction`], in the real runs.
#[derive(Debug, Clone)]
pub struct Argument {
    /// Those of its array.
    pub axes: Vec<Axis>,
    /// If it is a category, the texts that its values are positions among.
    pub levels: Option<Arc<[String]>>,
    /// Whether it is true or false.
    pub is_logical: bool,
    /// Each element in each run, row-major. NaN is undefined.
    pub elements: Vec<Vec<f64>>,
}

/// A [`RunFunction`] that knows its shapes.
#[derive(Debug, Clone)]
pub struct Prepared {
    /// Those of its result.
    pub axes: Vec<Axis>,
    /// Whether that is true or false.
    pub is_logical: bool,
    /// From all elements of all arguments to each element of the result.
    pub function: Arc<dyn Function>,
}

impl Scope<'_> {
    /// It is called apart for each value of any swept constant.
    pub(super) fn call(&mut self, name: &str, function: &dyn RunFunction) -> Result<Array> {
        let refuse = |cause: String| Error::Input(format!("the function {name:?}: {cause}"));
        let arrays = function.arguments().iter().map(|name| self.array_of(name, &[]));
        let arrays: Vec<Array> = arrays.collect::<Worked<_>>().map_err(refuse)?;
        let (swept, calls) = by_swept_value(&arrays).map_err(refuse)?;
        let Some(first) = calls.first().filter(|inputs| !inputs.is_empty()) else {
            return Err(refuse("its arguments must be named after the outputs or parameters that it needs".into()));
        };

        let quantities: Vec<&Quantity> = first.iter().map(|input| &input.quantity).collect();
        let mut real = RealRuns::of(&quantities, &self.outcomes, &self.rows.points)?.values.into_iter();
        let argument = |(name, array): (&String, &Array)| {
            let axes = array.axes[..array.own_rank()].to_vec();
            let is_logical = |value: &Value| value.per_run().is_ok_and(|it| self.is_logical(&it.quantity));
            Argument {
                elements: real.by_ref().take(size_of(&axes)).collect(),
                levels: self.category(name).and_then(|column| self.rows.columns[column].levels.clone()),
                is_logical: array.elements.iter().all(is_logical),
                axes,
            }
        };
        let prepared = function.prepare(&function.arguments().iter().zip(&arrays).map(argument).collect::<Vec<_>>())?;

        let axes = [&prepared.axes[..], &swept].concat();
        check_size(&axes).map_err(refuse)?;
        let results: Vec<Vec<Value>> = calls.iter().map(|inputs| prepared.results(inputs)).collect();
        let along_sweep = |element: usize| results.iter().map(move |results| results[element].clone());
        Ok(Array { elements: (0..size_of(&prepared.axes)).flat_map(along_sweep).collect(), axes })
    }
}

/// The swept axes of some `arrays`, and for each place on those, all their elements there.
fn by_swept_value(arrays: &[Array]) -> Worked<(Vec<Axis>, Vec<Vec<PerRun>>)> {
    let mut parts = Vec::new();
    for array in arrays {
        let (_, elements) = array.gathered(|axis| axis >= array.own_rank());
        let swept = &array.axes[array.own_rank()..];
        let part = |along: Vec<&Value>| Array { axes: swept.to_vec(), elements: along.into_iter().cloned().collect() };
        parts.extend(elements.into_iter().map(part));
    }
    let mut calls = Vec::new();
    let zipped = Array::zip(&parts, |values| {
        calls.push(values.iter().map(|value| value.per_run().cloned()).collect::<Worked<_>>()?);
        Ok(Quantity::Constant(0.0).into())
    })?;
    Ok((zipped.axes, calls))
}

impl Prepared {
    fn results(&self, inputs: &[PerRun]) -> Vec<Value> {
        let conditions: BTreeSet<usize> = inputs.iter().flat_map(|input| &input.conditions).copied().collect();
        let quantities = inputs.iter().map(|input| input.quantity.clone()).collect();
        let value = |result: Quantity| {
            let quantity =
                if self.is_logical { Operation::Equal.of([Quantity::Constant(1.0), result]) } else { result };
            Value::PerRun(PerRun { quantity, conditions: conditions.clone() })
        };
        Quantity::of_function(&self.function, quantities, size_of(&self.axes)).into_iter().map(value).collect()
    }
}
