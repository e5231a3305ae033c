//! A node set's record, in format version 3: that of version 2, and the texts that some columns' numbers stand for.

use std::collections::BTreeMap;

use gibbsquad_eval::Population;
use serde::{Deserialize, Serialize};

use super::nodes_v2;
use crate::Nodes;

/// Both maps go by a column's position.
#[derive(Serialize, Deserialize)]
pub(super) struct Record {
    record: nodes_v2::Record,
    /// Each category's levels, in sorted order.
    levels: BTreeMap<usize, Vec<String>>,
    /// Each node's digits.
    long_integers: BTreeMap<usize, Vec<String>>,
}

impl Record {
    /// `None` if version 2 holds everything.
    pub fn new(nodes: &Nodes, population: &Population) -> Option<Self> {
        let columns = nodes.rows.columns.iter().enumerate();
        let levels: BTreeMap<_, _> = columns.filter_map(|(k, it)| Some((k, it.levels.as_ref()?.to_vec()))).collect();
        let long_integers = nodes.rows.long_integers.clone();
        let is_needed = !(levels.is_empty() && long_integers.is_empty());
        is_needed.then(|| Self { record: nodes_v2::Record::new(nodes, population), levels, long_integers })
    }

    /// `None` if its parts do not fit together.
    pub fn restore(self) -> Option<Nodes> {
        let mut nodes = self.record.restore()?;
        for (k, levels) in self.levels {
            let is_sorted = levels.is_sorted_by(|a, b| a < b);
            nodes.rows.columns.get_mut(k).filter(|_| is_sorted)?.levels = Some(levels.into());
        }
        nodes.rows.long_integers = self.long_integers;
        Some(nodes)
    }
}
