//! The distinct points among some nodes, and which draws they are.

use std::collections::HashMap;

use gibbsquad_core::{Points, bits_of};
use gibbsquad_emulator::Observations;

use crate::Outcome;

pub(crate) struct Sites {
    pub points: Points,
    /// Each node's site.
    pub of_nodes: Vec<usize>,
    /// Each site's nodes.
    pub nodes: Vec<Vec<usize>>,
    /// Each draw that is a site, with that site.
    pub among_draws: Vec<(usize, usize)>,
}

impl Sites {
    /// Among no draws.
    pub fn of(nodes: &Points) -> Self {
        Self::new(nodes, &Points::empty(nodes.dim()))
    }

    pub fn new(nodes: &Points, draws: &Points) -> Self {
        let mut known = HashMap::new();
        let mut members: Vec<Vec<usize>> = Vec::new();
        let mut of_nodes = Vec::new();
        for (node, point) in nodes.rows().enumerate() {
            let site = *known.entry(bits_of(point)).or_insert(members.len());
            members.resize(known.len(), Vec::new());
            members[site].push(node);
            of_nodes.push(site);
        }
        let among_draws =
            draws.rows().enumerate().filter_map(|(draw, point)| Some((draw, *known.get(&bits_of(point))?)));
        Self {
            points: nodes.select(members.iter().map(|nodes| nodes[0])),
            among_draws: among_draws.collect(),
            of_nodes,
            nodes: members,
        }
    }

    /// Copies of a node are replicates of it, unless all agree, as a deterministic simulator's do.
    pub fn observe(&self, outcome: &Outcome) -> Observations {
        let values_at = |nodes: &Vec<usize>| nodes.iter().flat_map(|&node| outcome.at(node)).collect::<Vec<f64>>();
        let by_site: Vec<Vec<f64>> = self.nodes.iter().map(values_at).collect();
        let is_noisy = by_site.iter().any(|values| values.iter().any(|&value| value != values[0]));
        let mut runs = Observations::default();
        runs.bounds = outcome.bounds;
        for (site, values) in by_site.iter().enumerate() {
            runs.push(site, if is_noisy { values } else { &values[..values.len().min(1)] });
        }
        runs
    }
}
