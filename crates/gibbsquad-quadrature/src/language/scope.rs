//! What the names in an expression stand for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use gibbsquad_core::Column;
use gibbsquad_eval::{Identity, Noise, Outcome, Quantity};

use super::array::Worked;
use super::conditions::Tally;
use super::{Array, Condition, Constant, Expression, Form, Value};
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

pub(crate) struct Scope<'a> {
    pub rows: &'a NodeRows,
    /// What the emulator will learn: the outputs, and whatever the expressions add.
    pub outcomes: Vec<Outcome>,
    pub outputs: Vec<Named>,
    pub conditions: Vec<Condition>,
    /// Constants and definitions.
    arrays: BTreeMap<String, Array>,
    unused: BTreeSet<String>,
    pub(super) tallies: HashMap<Identity, Tally>,
    /// Whether the outputs stand for their expected values, so that a true or false one is a probability.
    pub(super) is_without_noise: bool,
}

impl<'a> Scope<'a> {
    /// With no outputs named yet.
    pub fn new(rows: &'a NodeRows, outcomes: Vec<Outcome>, noise: Option<Noise>) -> Self {
        let (outputs, conditions, arrays, unused, tallies) = Default::default();
        let is_without_noise = noise == Some(Noise::Exclude);
        Self { rows, outcomes, outputs, conditions, arrays, unused, tallies, is_without_noise }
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
            Form::Tree(tree) => self.check_bare_names(expression).and_then(|()| self.work_out(tree, expression))?,
            Form::Function(function) => self.call(&expression.text, &**function)?,
        };
        let per_run = array.elements.iter().filter_map(|value| value.per_run().ok());
        let quantities: Vec<&Quantity> = per_run.map(|value| &value.quantity).collect();
        let is_wide = |it: &&Quantity| it.size() > MOST_OUTPUTS && it.outputs().len() > MOST_OUTPUTS;
        if quantities.iter().any(is_wide) {
            return Err(expression.error(0..expression.text.len(), format!("this needs over {MOST_OUTPUTS} outputs")));
        }
        self.count_runs(&quantities)?;
        Ok(array)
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
    /// The `text` that it came from, as a name that labels can follow.
    pub fn variable_for(&self, text: &str) -> String {
        if self.axes.is_empty() { text.into() } else { format!("({text})") }
    }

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
