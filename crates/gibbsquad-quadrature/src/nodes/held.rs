//! The draws that nodes hold, so that those are not needed again.

use gibbsquad_core::{Dependence, Sample};
use gibbsquad_eval::Population;

use super::Nodes;
use crate::{Error, Result};

impl Nodes {
    /// The draws that they hold: all of a small sample, and a balanced part of a large one.
    ///
    /// # Errors
    ///
    /// If they hold none, as those of a version 1 record.
    pub fn held_draws(&self) -> Result<Sample> {
        let held = self.held()?;
        let labels = held.layout().chain_labels(held.batch_sizes.iter().copied());
        let sample = Sample::named(held.measure()?, self.rows.names.clone(), &self.rows.columns)?;
        Ok(sample.with_order(Some(labels), None, Dependence::Chains)?)
    }

    /// Whether their draws are known to come from chains. Independent draws have a batch to a chain.
    pub(crate) fn have_chains(&self) -> bool {
        let per_chain = &self.summary.batches.per_chain;
        per_chain.iter().any(|&batches| batches > 1)
            && (per_chain.len() > 1 || self.rows.chains.iter().any(Option::is_some))
    }

    fn held(&self) -> Result<&Population> {
        self.population.as_deref().ok_or_else(|| Error::Input("these nodes do not hold their draws".into()))
    }
}
