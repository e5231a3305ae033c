//! Events and conditions, and the real runs in which a value is defined.

use std::collections::BTreeSet;

use gibbsquad_eval::{Operation, Quantity, check_nodes};

use super::array::Worked;
use super::{Array, Expression, PerRun, Scope};
use crate::Result;

/// Something that must be true for a value to be defined.
#[derive(Debug, Clone)]
pub(crate) struct Condition {
    pub name: String,
    /// It is never undefined itself.
    pub test: Quantity,
}

/// How many real runs have some quantity.
#[derive(Debug, Clone)]
pub(super) struct Tally {
    /// It is kept so that its identity stays its own.
    _quantity: Quantity,
    nodes: usize,
    undefined: usize,
}

impl Scope<'_> {
    /// The elements of an event.
    pub fn resolve_event(&mut self, expression: &Expression) -> Result<Array> {
        let array = self.resolve(expression)?;
        self.check_logical(&array, true).map_err(|cause| expression.error(0..expression.text.len(), cause))?;
        Ok(array)
    }

    /// Adds the condition that an `expression` states, and gives its place.
    pub fn resolve_condition(&mut self, expression: &Expression) -> Result<usize> {
        let refuse = |cause: String| expression.error(0..expression.text.len(), cause);
        let array = self.resolve(expression)?;
        self.check_logical(&array, false).map_err(refuse)?;
        let [test] = &array.elements[..] else {
            let remedy = "choose one by its label, or define outputs such as `day given peak > 30`";
            return Err(refuse(format!("this condition has {} elements; {remedy}", array.elements.len())));
        };
        Ok(self.add_condition(expression.to_string(), test.per_run().map_err(refuse)?))
    }

    /// A `test` that is undefined is not met.
    pub fn add_condition(&mut self, name: String, PerRun { quantity, conditions }: &PerRun) -> usize {
        let mut test = quantity.clone();
        if !conditions.is_empty() || !quantity.is_always_finite() {
            test = Operation::All.of([Operation::Defined.of([test.clone()]), test]);
        }
        self.conditions.push(Condition { name, test });
        self.conditions.len() - 1
    }

    /// Whether a quantity is true or false in each simulated run.
    pub(super) fn is_logical(&self, quantity: &Quantity) -> bool {
        let is_worked_out = quantity.as_operation().is_some_and(|(operation, _)| operation.is_logical());
        quantity.is_logical(&self.outcomes) && (is_worked_out || !self.is_without_noise)
    }

    /// An output's probability will do if only its mean is wanted.
    pub(super) fn check_logical(&self, array: &Array, is_only_averaged: bool) -> Worked<()> {
        for value in &array.elements {
            let quantity = &value.per_run()?.quantity;
            // An output with too few results is NaN, and whatever needs it is left out.
            if self.is_logical(quantity) || quantity.as_constant().is_some_and(f64::is_nan) {
                continue;
            }
            if !quantity.is_logical(&self.outcomes) {
                return Err("this is a number, where true or false is needed; compare it, as in peak > 30".into());
            }
            if !is_only_averaged {
                return Err("without its noise this is a probability, and not true or false; include the noise".into());
            }
        }
        Ok(())
    }

    /// Makes the tallies of some `quantities` together, which is quicker where they share their work.
    pub fn count_runs(&mut self, quantities: &[&Quantity]) -> Result<()> {
        let new: Vec<&Quantity> =
            quantities.iter().copied().filter(|it| !self.tallies.contains_key(&it.identity())).collect();
        for block in new.chunks(1024) {
            for (&quantity, outcome) in
                block.iter().zip(Quantity::outcomes_of(block, &self.outcomes, &self.rows.points)?)
            {
                let tally = Tally {
                    _quantity: quantity.clone(),
                    nodes: outcome.present().len(),
                    undefined: outcome.undefined.len(),
                };
                self.tallies.insert(quantity.identity(), tally);
            }
        }
        Ok(())
    }

    fn tally(&mut self, quantity: &Quantity) -> Result<&Tally> {
        self.count_runs(&[quantity])?;
        Ok(&self.tallies[&quantity.identity()])
    }

    /// Whether enough nodes have a value of it for an interval.
    pub fn has_enough(&mut self, quantity: &Quantity) -> Result<bool> {
        Ok(matches!(quantity, Quantity::Output(_)) || check_nodes(self.tally(quantity)?.nodes).is_ok())
    }

    /// The same `value`. If some real runs leave it undefined although its conditions hold, as in the logarithm of a
    /// negative number, its being defined becomes its condition, by its `name`.
    pub fn with_own_condition(&mut self, mut value: PerRun, name: &str) -> Result<PerRun> {
        if !matches!(value.quantity, Quantity::Formula(_)) {
            return Ok(value);
        }
        let &Tally { nodes, undefined, .. } = self.tally(&value.quantity)?;
        if undefined == 0 || (nodes == 0 && !value.conditions.is_empty()) {
            return Ok(value);
        }
        let tests = value.conditions.iter().map(|&condition| self.conditions[condition].test.clone());
        let where_they_hold = tests.fold(Quantity::Constant(1.0), Quantity::given);
        if undefined > self.tally(&where_they_hold)?.undefined {
            let test = Operation::Defined.of([value.quantity.clone()]);
            value.conditions = BTreeSet::from([self.conditions.len()]);
            self.conditions.push(Condition { name: format!("defined({name})"), test });
        }
        Ok(value)
    }
}
