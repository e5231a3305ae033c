//! What the names in an expression stand for.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_core::Column;
use gibbsquad_eval::{Operation, Outcome, Quantity};

use super::array::Worked;
use super::{Array, Constant, Expression, Form, PerRun, Value};
use crate::wording::named;
use crate::{Error, NodeRows, Result};

/// The most outputs whose simulated runs one quantity may need at once.
const MOST_OUTPUTS: usize = 4096;

/// An output or a parameter, or one element of a definition.
#[derive(Debug, Clone)]
pub(crate) struct Named {
    pub name: String,
    pub column: Column,
    /// The names of its array's axes, if it has any.
    pub axis_names: Vec<Option<String>>,
    pub value: Value,
}

/// Something that must be true for a value to be defined.
#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub name: String,
    pub test: Quantity,
}

pub(crate) struct Scope<'a> {
    pub rows: &'a NodeRows,
    /// What the emulator will learn: the outputs, and whatever the expressions add.
    pub outcomes: Vec<Outcome>,
    pub outputs: Vec<Named>,
    pub conditions: Vec<Condition>,
    /// Constants and definitions.
    arrays: BTreeMap<String, Array>,
    unused: BTreeSet<String>,
}

impl<'a> Scope<'a> {
    /// With no outputs named yet.
    pub fn new(rows: &'a NodeRows, outcomes: Vec<Outcome>) -> Self {
        let (arrays, unused) = Default::default();
        Self { rows, outcomes, outputs: Vec::new(), conditions: Vec::new(), arrays, unused }
    }

    pub fn set(&mut self, constant: &Constant) -> Result<()> {
        self.add(constant.name(), constant.array())?;
        self.unused.insert(constant.name().into());
        Ok(())
    }

    /// Each element of a new array with this `name`, which later expressions can use.
    pub fn define(&mut self, name: &str, expression: &Expression) -> Result<Vec<Named>> {
        let array = self.resolve(expression)?;
        let elements = array.named(name);
        self.add(name, array)?;
        Ok(elements)
    }

    fn add(&mut self, name: &str, array: Array) -> Result<()> {
        let has_name = |own: &String, column: &Column| own == name || column.variable == name;
        let taken = |kind: &str| Err(Error::Input(format!("{name:?} is {kind} already; choose another name")));
        if self.outputs.iter().any(|output| has_name(&output.name, &output.column)) {
            return taken("an output");
        }
        if self.rows.names.iter().zip(&self.rows.columns).any(|(own, column)| has_name(own, column)) {
            return taken("a parameter");
        }
        self.arrays.insert(name.into(), array).map_or(Ok(()), |_| taken("set or defined"))
    }

    /// A constant that nothing uses is likely a misspelt name.
    pub fn check_constants_are_used(&self) -> Result<()> {
        let unused = |name| Error::Input(format!("{name:?} is set, but no expression uses it"));
        self.unused.first().map_or(Ok(()), |name| Err(unused(name)))
    }

    pub fn resolve(&mut self, expression: &Expression) -> Result<Array> {
        let array = match &expression.form {
            Form::Tree(tree) => self.work_out(tree, expression)?,
            Form::Function(function) => self.call(&expression.text, &**function)?,
        };
        let is_wide = |it: &PerRun| it.quantity.size() > MOST_OUTPUTS && it.quantity.outputs().len() > MOST_OUTPUTS;
        if array.elements.iter().filter_map(|value| value.per_run().ok()).any(is_wide) {
            return Err(expression.error(0..expression.text.len(), format!("this needs over {MOST_OUTPUTS} outputs")));
        }
        Ok(array)
    }

    /// The elements of an event.
    pub fn resolve_event(&mut self, expression: &Expression) -> Result<Array> {
        let array = self.resolve(expression)?;
        self.check_logical(&array).map_err(|cause| expression.error(0..expression.text.len(), cause))?;
        Ok(array)
    }

    pub(super) fn check_logical(&self, array: &Array) -> Worked<()> {
        for value in &array.elements {
            let quantity = &value.per_run()?.quantity;
            // An output with too few results is NaN, and whatever needs it is left out.
            if !quantity.is_logical(&self.outcomes) && !quantity.as_constant().is_some_and(f64::is_nan) {
                return Err("this is a number, where true or false is needed; compare it, as in peak > 30".into());
            }
        }
        Ok(())
    }

    /// The `value` where a `test` with this `name` is true.
    pub fn restrict(&mut self, value: &PerRun, name: String, test: &PerRun) -> Worked<PerRun> {
        let known = self.conditions.iter().rposition(|condition| condition.name == name);
        let place = known.unwrap_or(self.conditions.len());
        self.conditions.extend(known.is_none().then(|| Condition { name, test: test.quantity.clone() }));
        let mut restricted = PerRun::of(Operation::Given, &[value, test])?;
        restricted.conditions.insert(place);
        Ok(restricted)
    }

    /// The same `value`. If a real run leaves it undefined for no known reason, as in the logarithm of a negative
    /// number, that becomes a condition, by its `name`.
    pub fn with_own_condition(&mut self, mut value: PerRun, name: &str) -> Result<PerRun> {
        if matches!(value.quantity, Quantity::Formula(_)) && value.quantity.terms().is_none() {
            let undefined = |quantity: &Quantity| -> Result<usize> {
                Ok(quantity.outcome(&self.outcomes, &self.rows.points)?.undefined.len())
            };
            let tests = value.conditions.iter().map(|&condition| self.conditions[condition].test.clone());
            let known = tests.fold(Quantity::Parameter(0), Quantity::given);
            if undefined(&value.quantity)? > undefined(&known)? {
                let test = Operation::Defined.of([value.quantity.clone()]);
                value.conditions = BTreeSet::from([self.conditions.len()]);
                self.conditions.push(Condition { name: format!("defined({name})"), test });
            }
        }
        Ok(value)
    }

    /// The column of the parameter with this `name`, if it is a category.
    pub(super) fn category(&self, name: &str) -> Option<usize> {
        self.rows.names.iter().position(|own| own == name).filter(|&column| self.rows.columns[column].levels.is_some())
    }

    /// The array or single value with this `name`, or its part with these `labels`.
    pub(super) fn array_of(&mut self, name: &str, labels: &[String]) -> Worked<Array> {
        if let Some(array) = self.arrays.get(name) {
            self.unused.remove(name);
            return if labels.is_empty() { Ok(array.clone()) } else { array.select(labels) };
        }
        let parameter = |(place, (name, column)): (usize, (&String, &Column))| Named {
            name: name.clone(),
            column: column.clone(),
            axis_names: Vec::new(),
            value: Quantity::Parameter(place).into(),
        };
        let parameters: Vec<Named> =
            self.rows.names.iter().zip(&self.rows.columns).enumerate().map(parameter).collect();
        let found = find(&self.outputs, name, labels).or_else(|| find(&parameters, name, labels));
        found.unwrap_or_else(|| {
            let variables = |all: &[Named]| {
                let mut seen = BTreeSet::new();
                named(all.iter().map(|it| &it.column.variable).filter(|&variable| seen.insert(variable)))
            };
            let (outputs, parameters) = (variables(&self.outputs), variables(&parameters));
            let own = if self.arrays.is_empty() {
                String::new()
            } else {
                format!("; defined: {}", named(self.arrays.keys()))
            };
            Err(format!("nothing is called {name:?} (outputs: {outputs}; parameters: {parameters}{own})"))
        })
    }
}

/// `None` if none of `all` has this `name`.
fn find(all: &[Named], name: &str, labels: &[String]) -> Option<Worked<Array>> {
    let has_labels =
        |it: &Named| it.column.variable == name && it.column.index.iter().map(|label| &label.text).eq(labels);
    if let Some(only) = all.iter().find(|it| (labels.is_empty() && it.name == name) || has_labels(it)) {
        return Some(Ok(Array::single(only.value.clone())));
    }
    let members: Vec<&Named> = all.iter().filter(|it| it.column.variable == name).collect();
    let axis_names = &members.first()?.axis_names;
    let array = Array::of_columns(&members.iter().map(|it| (&it.column, &it.value)).collect::<Vec<_>>(), axis_names);
    let array = array.ok_or_else(|| format!("the elements of {name:?} leave holes, so name them one by one"));
    Some(if labels.is_empty() { array } else { array.and_then(|array| array.select(labels)) })
}

impl Array {
    /// Each element, as one of a `variable`.
    pub fn named(&self, variable: &str) -> Vec<Named> {
        let axis_names: Vec<Option<String>> = self.axes.iter().map(|axis| axis.name.clone()).collect();
        let named = |(index, value): (_, &Value)| {
            let column = Column { index, ..Column::scalar(variable) };
            Named { name: column.to_string(), column, axis_names: axis_names.clone(), value: value.clone() }
        };
        self.indices().zip(&self.elements).map(named).collect()
    }
}
