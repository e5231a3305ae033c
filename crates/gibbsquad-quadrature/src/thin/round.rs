//! One round of new nodes beside the earlier ones.

use gibbsquad_core::Sample;
use gibbsquad_sampler::{Pick, Request, Selector, Stream, spread_order};

use super::ThinSettings;
use crate::{Monitor, Nodes, Result};

pub(super) struct Round<'a> {
    sample: &'a Sample,
    /// The number of nodes at its end.
    total: usize,
    picks: Vec<Pick>,
    steered: Vec<usize>,
}

impl<'a> Round<'a> {
    pub fn new(sample: &'a Sample, settings: &ThinSettings) -> Result<Self> {
        let (picks, steered) = match &settings.earlier {
            Some(rows) => (rows.picks_in(sample, "the earlier nodes")?, rows.steered.clone()),
            None => Default::default(),
        };
        Ok(Self { sample, total: settings.nodes, picks, steered })
    }

    /// The earlier nodes alone.
    pub fn earlier(self) -> Result<Nodes> {
        Nodes::of_picks(&Request::new(self.sample, 0), &self.picks, self.steered)
    }

    /// The earlier nodes, and then the new ones.
    pub fn choose(mut self, selector: &dyn Selector, rng: &mut Stream, monitor: &dyn Monitor) -> Result<Nodes> {
        let is_balanced = |node: &usize| self.steered.binary_search(node).is_err();
        let fixed: Vec<Pick> = (0..self.picks.len()).filter(is_balanced).map(|node| self.picks[node].clone()).collect();
        let steered: Vec<Pick> = self.steered.iter().map(|&node| self.picks[node].clone()).collect();
        let request = Request::new(self.sample, self.total - self.picks.len()).beside(&fixed).with_steered(&steered);
        let selection = request.ask(selector, rng, monitor)?;
        for pick in spread_order(&request, &selection.picks, monitor)? {
            self.add_balanced(pick);
        }
        for pick in selection.steered {
            self.steered.push(self.picks.len());
            self.picks.push(pick);
        }
        if self.picks.len() < self.total {
            return self.choose(selector, rng, monitor);
        }
        Nodes::of_picks(&request, &self.picks, self.steered)
    }

    /// A draw that was steered to has its run already, so it only changes its role.
    fn add_balanced(&mut self, pick: Pick) {
        match self.steered.iter().position(|&node| self.picks[node] == pick) {
            Some(place) => drop(self.steered.remove(place)),
            None => self.picks.push(pick),
        }
    }
}
