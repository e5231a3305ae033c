//! A node set with all that `estimate` needs.

mod files;
mod rows;

use gibbsquad_core::Points;
use gibbsquad_eval::Summary;
use gibbsquad_sampler::{Pick, Request, spread_order};

pub use self::rows::NodeRows;
pub(crate) use self::rows::{CHAIN, DRAW, NODE, node_of};
use crate::{Error, Monitor, Result, saved};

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
#[derive(Debug, Clone, PartialEq)]
pub struct Nodes {
    pub(crate) rows: NodeRows,
    pub(crate) summary: Summary,
    /// Doubts about the draws, which every estimate repeats.
    pub(crate) warnings: Vec<String>,
}

impl Nodes {
    /// The request's fixed nodes, and then the `new` ones in a well-spread order.
    pub(crate) fn new(request: &Request<'_>, new: &[Pick], monitor: &dyn Monitor) -> Result<Self> {
        let picks = [request.fixed, &spread_order(request, new, monitor)?].concat();
        let rows = NodeRows::of(request.sample, request.points_of(&picks), picks.iter().map(Pick::draw).collect());
        let is_subset = rows.draws.iter().all(Option::is_some);
        let summary = Summary::new(request.sample, request.space()?, &rows.points, is_subset);
        Ok(Self { rows, summary, warnings: Vec::new() })
    }

    /// Whether the parts fit together, so that using them cannot panic.
    pub(crate) fn is_consistent(&self) -> bool {
        let count = self.points().len();
        let has_summary = self.summary.nodes.len() == count && self.summary.is_consistent();
        check_count(count).is_ok() && self.rows.is_consistent() && has_summary
    }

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
        saved::write_nodes(self)
    }

    /// Reads a record.
    ///
    /// # Errors
    ///
    /// If it is damaged, or of another format or an unknown version.
    pub fn from_json(json: &[u8]) -> Result<Self> {
        saved::read_nodes(json)
    }
}
