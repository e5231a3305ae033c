//! One element of an expression's result.

use std::collections::BTreeSet;

use gibbsquad_eval::{Operation, Quantity};

use super::Statistic;
use super::array::Worked;

/// Limits on a quantity that definitions have built on each other.
const MOST_DEPTH: usize = 256;
const MOST_PARTS: usize = 100_000;

#[derive(Debug, Clone)]
pub(crate) enum Value {
    PerRun(PerRun),
    OfMeans(Statistic),
}

/// A number that each run has.
#[derive(Debug, Clone)]
pub(crate) struct PerRun {
    pub quantity: Quantity,
    /// Those of the scope's conditions without which it is undefined.
    pub conditions: BTreeSet<usize>,
}

impl From<Quantity> for PerRun {
    fn from(quantity: Quantity) -> Self {
        Self { quantity, conditions: BTreeSet::new() }
    }
}

impl From<Quantity> for Value {
    fn from(quantity: Quantity) -> Self {
        Self::PerRun(quantity.into())
    }
}

impl PerRun {
    pub(super) fn of(operation: Operation, arguments: &[&Self]) -> Worked<Self> {
        // As where `cost - cost[usual]` meets the usual option, which is zero by its form and not just in every run.
        if let (Operation::Difference, [first, second]) = (operation, arguments)
            && first.quantity.identity() == second.quantity.identity()
            && first.conditions.is_empty()
            && first.quantity.as_constant().is_none()
        {
            return Ok(Quantity::Constant(0.0).into());
        }
        // Whether an output is defined was learnt as an output of its own.
        if operation == Operation::Defined
            && let Some((Operation::Given, [Quantity::Output(_) | Quantity::Constant(_), test @ Quantity::Output(_)])) =
                arguments[0].quantity.as_operation()
        {
            return Ok(test.clone().into());
        }
        let quantity = operation.of(arguments.iter().map(|argument| argument.quantity.clone()));
        if quantity.depth() > MOST_DEPTH || quantity.size() > MOST_PARTS {
            return Err(format!("with its definitions, this is over {MOST_DEPTH} deep or has over {MOST_PARTS} parts"));
        }
        // `and`, `or` and `if` can have a value where one of their arguments has none.
        let conditions = match (operation, arguments) {
            (Operation::Defined, _) => BTreeSet::new(),
            (Operation::All | Operation::Any, [first, second]) => &first.conditions & &second.conditions,
            (Operation::If, [test, first, second]) => &test.conditions | &(&first.conditions & &second.conditions),
            _ => arguments.iter().flat_map(|argument| &argument.conditions).copied().collect(),
        };
        Ok(Self { quantity, conditions })
    }
}

impl Value {
    pub fn of(operation: Operation, arguments: &[&Self]) -> Worked<Self> {
        match arguments.iter().map(|argument| argument.per_run()).collect::<Worked<Vec<_>>>() {
            Ok(arguments) => PerRun::of(operation, &arguments).map(Self::PerRun),
            Err(_) => Statistic::of(operation, arguments).map(Self::OfMeans),
        }
    }

    pub fn per_run(&self) -> Worked<&PerRun> {
        match self {
            Self::PerRun(value) => Ok(value),
            Self::OfMeans(_) => Err("this needs a value for each run, and a mean is one number for all of them".into()),
        }
    }
}
