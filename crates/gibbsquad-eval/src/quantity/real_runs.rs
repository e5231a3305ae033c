//! Quantities in the runs that were made.

use std::borrow::Cow;
use std::collections::BTreeSet;

use gibbsquad_core::{Error, Points, extent};

use super::{Batch, Operation, Quantity};
use crate::Outcome;

/// Some quantities in each real run that has what they all need.
#[derive(Debug, Clone)]
pub struct RealRuns {
    /// Each run's node, in order.
    pub nodes: Vec<usize>,
    /// For each quantity, its value in each run. NaN is undefined.
    pub values: Vec<Vec<f64>>,
    node_count: usize,
    has_clustered_gaps: bool,
}

impl RealRuns {
    /// From the `outcomes` of all outputs at the `points`.
    ///
    /// # Errors
    ///
    /// If a function fails, or a formula that is not linear needs replicates that cannot be matched.
    pub fn of(quantities: &[&Quantity], outcomes: &[Outcome], points: &Points) -> Result<Self, Error> {
        let outputs: BTreeSet<usize> = Quantity::outputs_of(quantities);
        let needed: Vec<&Outcome> = outputs.iter().map(|&output| &outcomes[output]).collect();
        let are_matched = are_matched(&needed, points.len());
        if !are_matched && !quantities.iter().all(|quantity| quantity.is_linear()) {
            let cause = "some outputs lack replicates that others have, so it is unknown which belong to one run";
            return Err(Error::Settings(format!("{cause}; they can be added and subtracted, but no more")));
        }
        let mut nodes = Vec::new();
        let mut columns = vec![Vec::new(); needed.len()];
        for node in 0..points.len() {
            let runs = if are_matched { needed.iter().map(|it| it.at(node).count()).fold(1, usize::max) } else { 1 };
            nodes.extend(std::iter::repeat_n(node, runs));
            for (column, outcome) in columns.iter_mut().zip(&needed) {
                if are_matched {
                    column.extend(outcome.at(node));
                } else if outcome.values[node].is_finite() {
                    column.push(outcome.mean_at(node, |value| value));
                }
                column.resize(nodes.len(), f64::NAN);
            }
        }

        let at_runs = points.select(nodes.iter().copied());
        let has_gaps = columns.iter().flatten().any(|value| value.is_nan());
        let mut batch = Batch::new(&at_runs, nodes.len(), outputs.into_iter().zip(columns));
        let mut is_gap = vec![false; nodes.len()];
        for quantity in quantities.iter().filter(|_| has_gaps) {
            mark_gaps(quantity, &mut batch, &vec![true; nodes.len()], &mut is_gap)?;
        }
        let values = batch.into_values(quantities)?;
        Ok(Self {
            nodes: without(nodes, &is_gap),
            values: values.into_iter().map(|values| without(values, &is_gap)).collect(),
            node_count: points.len(),
            has_clustered_gaps: needed.iter().any(|outcome| outcome.has_clustered_gaps),
        })
    }

    /// Of something that has these `values` in these runs.
    pub(crate) fn outcome(&self, values: &[f64]) -> Outcome {
        let mut outcome = Outcome::of(&vec![f64::NAN; self.node_count]);
        outcome.has_clustered_gaps = self.has_clustered_gaps;
        for (&node, &value) in self.nodes.iter().zip(values) {
            if value.is_nan() {
                outcome.undefined.push(node);
            } else if outcome.values[node].is_nan() {
                outcome.values[node] = value;
            } else {
                outcome.replicates.push((node, value));
            }
        }
        outcome
    }
}

impl Quantity {
    /// The [outcome](Self::outcome) of each of some `quantities`. Where no gap or replicate tells their runs apart, what
    /// they share is worked out once.
    ///
    /// # Errors
    ///
    /// As [`RealRuns::of`].
    pub fn outcomes_of<'a>(
        quantities: &[&Self],
        outcomes: &'a [Outcome],
        points: &Points,
    ) -> Result<Vec<Cow<'a, Outcome>>, Error> {
        let formulas: Vec<&Self> = quantities.iter().copied().filter(|it| !matches!(it, Self::Output(_))).collect();
        let is_plain =
            |outcome: &Outcome| outcome.replicates.is_empty() && outcome.values.iter().all(|it| it.is_finite());
        if !Self::outputs_of(&formulas).into_iter().all(|output| is_plain(&outcomes[output])) {
            return quantities.iter().map(|quantity| quantity.outcome(outcomes, points)).collect();
        }
        let runs = RealRuns::of(&formulas, outcomes, points)?;
        let mut values = runs.values.iter();
        let outcome = |quantity: &&Self| match quantity {
            Self::Output(output) => Some(Cow::Borrowed(&outcomes[*output])),
            formula => Some(Cow::Owned(formula.described(runs.outcome(values.next()?), outcomes))),
        };
        Ok(quantities.iter().filter_map(outcome).collect())
    }

    /// Its own `outcome`, with what its form says. A spread that is only rounding, as in (a + 1) − a, is taken out.
    fn described(&self, mut outcome: Outcome, outcomes: &[Outcome]) -> Outcome {
        let (least, most) = extent(&outcome.all());
        if is_rounding(most - least, least) {
            let replicates = outcome.replicates.iter_mut().map(|(_, value)| value);
            outcome
                .values
                .iter_mut()
                .chain(replicates)
                .filter(|value| value.is_finite())
                .for_each(|value| *value = least);
        }
        Outcome { bounds: self.bounds(outcomes), is_logical: self.is_logical(outcomes), ..outcome }
    }

    /// Its values in the real runs, from the `outcomes` of all outputs at the `points`.
    ///
    /// # Errors
    ///
    /// As [`RealRuns::of`].
    pub fn outcome<'a>(&self, outcomes: &'a [Outcome], points: &Points) -> Result<Cow<'a, Outcome>, Error> {
        if let Self::Output(output) = self {
            return Ok(Cow::Borrowed(&outcomes[*output]));
        }
        let runs = RealRuns::of(&[self], outcomes, points)?;
        Ok(Cow::Owned(self.described(runs.outcome(&runs.values[0]), outcomes)))
    }
}

/// Whether a `spread` in numbers of this `size` can come from rounding in a few operations.
pub(crate) fn is_rounding(spread: f64, size: f64) -> bool {
    spread <= 1e-11 * size.abs()
}

/// Whether it is known which of these outputs' replicates belong to one run.
fn are_matched(outcomes: &[&Outcome], nodes: usize) -> bool {
    let have_one_count = |node: usize| {
        let mut counts = outcomes.iter().map(|outcome| outcome.at(node).count()).filter(|&count| count > 0);
        counts.next().is_none_or(|first| counts.all(|count| count == first))
    };
    outcomes.len() < 2 || (outcomes.iter().all(|outcome| !outcome.lacks_replicates) && (0..nodes).all(have_one_count))
}

/// Marks the runs in which a quantity `is_needed` and lacks an output. A false condition needs no value.
fn mark_gaps<'a>(
    quantity: &'a Quantity,
    batch: &mut Batch<'a>,
    is_needed: &[bool],
    is_gap: &mut [bool],
) -> Result<(), Error> {
    let mut runs_where = |quantity: &'a Quantity, holds: fn(f64) -> bool| -> Result<Vec<bool>, Error> {
        Ok(batch.values(quantity)?.iter().zip(is_needed).map(|(&value, &needed)| needed && holds(value)).collect())
    };
    match (quantity, quantity.as_operation()) {
        (Quantity::Output(_), _) => {
            for (is_gap, is_lacking) in is_gap.iter_mut().zip(runs_where(quantity, f64::is_nan)?) {
                *is_gap |= is_lacking;
            }
        }
        (_, Some((Operation::Given, [value, condition]))) => {
            let holds = runs_where(condition, |test| test > 0.5)?;
            mark_gaps(condition, batch, is_needed, is_gap)?;
            mark_gaps(value, batch, &holds, is_gap)?;
        }
        (Quantity::Formula(formula), _) => {
            for argument in &*formula.arguments {
                mark_gaps(argument, batch, is_needed, is_gap)?;
            }
        }
        _ => {}
    }
    Ok(())
}

fn without<T>(items: Vec<T>, is_left_out: &[bool]) -> Vec<T> {
    items.into_iter().zip(is_left_out).filter(|&(_, &is_left_out)| !is_left_out).map(|(item, _)| item).collect()
}
