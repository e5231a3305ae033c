//! The emulator's answers to blocks of questions, in which the means of sums add up.

use std::collections::{BTreeMap, BTreeSet};

use gibbsquad_core::Error;

use super::comparison::Comparison;
use super::judge::EmulatedJudge;
use super::{BATCHES_IN_A_SOURCE, Emulated, SIMULATED};
use crate::{Assessment, Estimator, Judge, Quantity, Question};

/// Outputs with their coefficients.
type Terms = Vec<(usize, f64)>;

impl Estimator for Emulated {
    /// Each site's residual, each few batches of draws, and each fold.
    fn sources(&self) -> usize {
        self.sites.points.len() + self.layout.weights.len().div_ceil(BATCHES_IN_A_SOURCE) + self.tuning.process.folds
    }

    fn blocks(&self, questions: &[Question]) -> Result<Vec<Vec<usize>>, Error> {
        Ok(self.blocks_of(questions.iter().map(|question| &question.quantity), self.values_of_each()))
    }

    fn assess(&self, block: &[&Question], among: usize) -> Result<Vec<Assessment>, Error> {
        let quantities: Vec<&Quantity> = block.iter().map(|question| &question.quantity).collect();
        let comparisons = self.compare(&quantities)?;

        // Each term falls back on its own, so that the means of sums and differences add up.
        let sums: Vec<Option<Terms>> = quantities.iter().map(|quantity| self.terms_of(quantity)).collect();
        let terms = sums.iter().flatten().flatten().map(|&(output, _)| output).collect();
        let fallbacks = self.fallbacks(terms, &quantities, &comparisons)?;
        let of_sum = |terms: &Terms| terms.iter().map(|(output, factor)| factor * fallbacks[output]).sum();

        let mut assessments = Vec::new();
        for ((question, comparison), terms) in block.iter().zip(&comparisons).zip(&sums) {
            let mut assessment = comparison.assess(&question.wanted(), terms.as_ref().map(of_sum), among);
            if question.quantity.is_known() {
                assessment.take_as_known(self.target.effective_draws);
            }
            assessments.push(assessment);
        }
        Ok(assessments)
    }

    fn judge(&self, parameters: &[Vec<usize>]) -> Result<Box<dyn Judge + '_>, Error> {
        Ok(Box::new(EmulatedJudge::new(self, parameters)?))
    }
}

impl Emulated {
    /// The outputs that a quantity is a sum of, none of which is a sum itself. `None` if it is no sum.
    fn terms_of(&self, quantity: &Quantity) -> Option<Terms> {
        let expanded = |(output, factor): (usize, f64)| {
            self.emulator.terms_of(output).into_iter().map(move |(term, own)| (term, factor * own))
        };
        let terms: Terms = quantity.terms()?.into_iter().flat_map(expanded).collect();
        let is_itself = matches!(quantity, Quantity::Output(output) if terms == [(*output, 1.0)]);
        (!is_itself).then_some(terms)
    }

    /// How far the mean of each of these `outputs` falls back on the node average. Some of them may be among the
    /// `quantities` that have their `comparisons` already.
    fn fallbacks(
        &self,
        mut outputs: BTreeSet<usize>,
        quantities: &[&Quantity],
        comparisons: &[Comparison<'_>],
    ) -> Result<BTreeMap<usize, f64>, Error> {
        let mut fallbacks = BTreeMap::new();
        for (quantity, comparison) in quantities.iter().zip(comparisons) {
            if let Quantity::Output(output) = quantity
                && outputs.remove(output)
            {
                fallbacks.insert(*output, comparison.own_fallback());
            }
        }
        let outputs = Vec::from_iter(outputs);
        let further: Vec<Quantity> = outputs.iter().copied().map(Quantity::Output).collect();
        for block in self.blocks_of(further.iter(), self.values_of_each()) {
            let comparisons = self.compare(&block.iter().map(|&place| &further[place]).collect::<Vec<_>>())?;
            fallbacks.extend(block.iter().zip(comparisons).map(|(&place, it)| (outputs[place], it.own_fallback())));
        }
        Ok(fallbacks)
    }

    /// About the number of a quantity's simulated runs.
    fn values_of_each(&self) -> usize {
        SIMULATED.max(2 * self.draws.weights.len())
    }
}
