//! A node set with all that `estimate` needs.

mod files;
mod quadrature;
mod rows;
mod saved;

use gibbsquad_kernel::Points;
use serde::{Deserialize, Serialize};

pub(crate) use self::quadrature::{Embedded, Quadrature};
pub use self::rows::NodeRows;
pub(crate) use self::rows::{CHAIN, DRAW, NODE, node_of};
use self::saved::SavedNodes;
use crate::record::{self, Record};
use crate::{Error, Result};

/// The most nodes in a set. Intervals take time cubic in their number.
pub const MAX_NODES: usize = 5000;

pub(crate) fn check_count(count: usize) -> Result<()> {
    if (1..=MAX_NODES).contains(&count) {
        Ok(())
    } else {
        Err(Error::Input(format!("the number of nodes must be from 1 to {MAX_NODES}, not {count}")))
    }
}

/// Equally weighted nodes, in an order in which any first part is itself well spread.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(from = "SavedNodes", into = "SavedNodes")]
pub struct Nodes {
    pub(crate) rows: NodeRows,
    pub(crate) quadrature: Quadrature,
    /// Doubts about the draws, which every estimate repeats.
    pub(crate) warnings: Vec<String>,
}

impl Record for Nodes {
    const FORMAT: &'static str = "gibbsquad-nodes";
    const VERSION: u64 = 1;

    fn is_consistent(&self) -> bool {
        let count = self.points().len();
        check_count(count).is_ok() && self.rows.is_consistent() && self.quadrature.is_consistent(count)
    }
}

impl Nodes {
    /// The nodes with their names and origins.
    pub fn rows(&self) -> &NodeRows {
        &self.rows
    }

    /// The nodes.
    pub fn points(&self) -> &Points {
        &self.rows.points
    }

    /// The record, which holds everything.
    pub fn to_json(&self) -> Vec<u8> {
        record::to_json(self)
    }

    /// Reads a record.
    ///
    /// # Errors
    ///
    /// If it is damaged, or of another format or an unknown version.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        record::from_json(json)
    }
}
