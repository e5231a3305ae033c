//! Extending nodes from the draws that they hold, so that those are not needed again.

use gibbsquad_core::{Dependence, Sample};
use gibbsquad_eval::Population;

use super::{NodeRows, Nodes};
use crate::{Error, Monitor, Result, ThinSettings, Thinned, thin};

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

    fn held(&self) -> Result<&Population> {
        self.population.as_deref().ok_or_else(|| Error::Input("these nodes do not hold their draws".into()))
    }

    /// As [`thin`] with these as the `earlier` nodes, but from the draws that they hold. It is for nodes that are no
    /// rows of a user's draws, such as those of [`sample`](crate::sample), and nor are the new ones.
    ///
    /// # Errors
    ///
    /// As [`thin`] and [`held_draws`](Self::held_draws), and if a node is a draw.
    pub fn extend(&self, settings: &ThinSettings, monitor: &dyn Monitor) -> Result<Thinned> {
        if self.rows.draws.iter().any(Option::is_some) {
            return Err(Error::Input("these nodes are draws: to extend them, give those draws again".into()));
        }
        let settings = ThinSettings { earlier: Some(self.rows.clone()), ..settings.clone() };
        let Thinned { mut nodes, gain, .. } = thin(&self.held_draws()?, &settings, monitor)?;
        let count = nodes.points().len();
        nodes.rows = NodeRows { draws: vec![None; count], chains: vec![None; count], ..nodes.rows };
        nodes.summary.effective_draws = self.summary.effective_draws;
        let nodes = Self { population: self.population.clone(), warnings: self.warnings.clone(), ..nodes };
        Ok(Thinned { notes: nodes.warnings.clone(), nodes, gain })
    }
}
